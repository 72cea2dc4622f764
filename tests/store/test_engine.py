"""What differs in an old SQLite. docs/architecture.md says how to test on a real one."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from imagehash_app.errors import LibraryError
from imagehash_app.store import engine
from imagehash_app.store.migrations import open_library


@pytest.mark.parametrize("in_hex", sorted({True, engine._JOINS_IN_HEX}))
@pytest.mark.parametrize("parts", [[], [b""], [b"\0a", b"", bytes(range(256)), b"\0"]])
def test_joined_bytes_keep_every_byte(monkeypatch, in_hex, parts):
    monkeypatch.setattr(engine, "_JOINS_IN_HEX", in_hex)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE parts (part BLOB)")
        db.executemany("INSERT INTO parts VALUES (?)", zip(parts))
        (joined,) = db.execute(f"SELECT {engine.joined_bytes('part')} FROM parts").fetchone()
    assert engine.as_bytes(joined) == b"".join(parts)


def test_no_sql_is_newer_than_the_oldest_sqlite():
    """Most runs are on a newer SQLite, which would accept it."""
    too_new = re.compile(
        r"RETURNING|ON CONFLICT\s+DO|MATERIALIZED|DROP COLUMN|\) STRICT|->>|unixepoch\("
        r"|(?:RIGHT|FULL)(?: OUTER)? JOIN"
    )
    modules = [each for each in Path(engine.__file__).parent.rglob("*.py") if each.stem != "engine"]
    assert len(modules) > 10
    found = {each.name: too_new.findall(each.read_text("utf-8")) for each in modules}
    assert {name: words for name, words in found.items() if words} == {}


def test_an_older_sqlite_is_refused_before_a_file_is_made(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(LibraryError, match=r"needs SQLite 3\.34 .* has 3\.31\.1"):
        open_library(tmp_path / "library.db")
    assert not any(tmp_path.iterdir())


def test_a_sqlite_without_json_is_refused(monkeypatch, tmp_path):
    without_json = sqlite3.connect(":memory:")
    without_json.execute("CREATE TABLE json_each (hides_the_function)")
    monkeypatch.setattr(sqlite3, "connect", lambda _: without_json)
    with pytest.raises(LibraryError, match=r"JSON functions.* built without them"):
        open_library(tmp_path / "library.db")
