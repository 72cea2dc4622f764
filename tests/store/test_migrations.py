import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from imagehash_app.errors import LibraryDamaged, LibraryError
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.store.migrations import open_library
from imagehash_app.store.schema import VERSIONS
from tests.library import faults
from tests.library.faults import is_sound, rows
from tests.library.photos import label, labels_at, tinted_folder
from tests.library.test_workers import wait_until
from tests.systems import needs_permission_bits

TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    yield from faults.watched(tinted_folder(tmp_path_factory.mktemp("photos"), each=2))


@pytest.fixture(scope="module")
def first_format(tmp_path_factory, photos):
    """The first schema, filled with what indexing stores in its columns."""
    home = tmp_path_factory.mktemp("formats")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(home))
        with AppLibrary(home / "today.db") as library:
            library.index(photos)
    open_library(home / "first.db", VERSIONS[:1]).close()
    with closing(sqlite3.connect(home / "first.db", isolation_level=None)) as db:
        db.execute("ATTACH ? AS today", [str(library.path)])
        for (table,) in db.execute(TABLES).fetchall():
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"REPLACE INTO main.{table} SELECT {columns} FROM today.{table}")
    return home / "first.db"


@pytest.fixture
def old(first_format, tmp_path):
    return Path(shutil.copy(first_format, tmp_path / "library.db"))


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return version(path), list(db.iterdump())


def version(path):
    return rows(path, "PRAGMA user_version")[0][0]


def backup_of(path):
    return Path(f"{path}.format-1.backup")


def assert_usable(path, photos):
    query = photos / "red" / "red-0.jpg"
    with AppLibrary(path) as library:
        assert library.labels.counts() == {"blue": 2, "green": 2, "red": 2}
        assert library.search(query)[0].path == query
        assert library.index().added == 0
        label(library, query, "mine")
        assert labels_at(library, query) == ("mine",)
    assert is_sound(path)
    assert version(path) == len(VERSIONS)


def test_the_first_format_is_upgraded_after_a_backup(old, photos, tmp_path):
    old.chmod(0o600)
    before, vectors = dump(old), faults.descriptors(old)
    assert_usable(old, photos)
    assert faults.descriptors(old) == vectors
    assert dump(backup_of(old)) == before
    assert backup_of(old).stat().st_mode == old.stat().st_mode
    assert_usable(backup_of(old).rename(tmp_path / "restored.db"), photos)


def test_a_failed_upgrade_leaves_the_old_file_whole(old):
    before = old.read_bytes()
    with pytest.raises(LibraryError, match=r"could not be upgraded.*no such table"):
        open_library(old, [*VERSIONS, "DELETE FROM codes;\nDROP TABLE missing"])
    assert old.read_bytes() == before


def test_there_is_no_upgrade_without_a_backup(old):
    before = old.read_bytes()
    backup_of(old).mkdir()
    with pytest.raises(LibraryError, match=r"not be upgraded.*backup could not be written: \w"):
        open_library(old)
    assert old.read_bytes() == before
    assert set(old.parent.iterdir()) == {old, backup_of(old)}


def test_a_damaged_file_is_not_upgraded(old):
    before = old.read_bytes()[:-16384] + b"\xaa" * 16384
    old.write_bytes(before)
    with pytest.raises(LibraryDamaged):
        open_library(old)
    assert old.read_bytes() == before
    assert not backup_of(old).exists()


@pytest.mark.parametrize(
    "protected", ["library.db", pytest.param(".", marks=needs_permission_bits)]
)
def test_a_read_only_old_file_or_folder_says_what_it_needs(old, protected):
    before = old.read_bytes()
    (old.parent / protected).chmod(0o555)
    message = faults.complaint(old, "status", prefix=faults.bound_by_permissions())
    (old.parent / protected).chmod(0o755)
    assert "could not be upgraded" in message and "read-only" in message
    assert "Errno" not in message
    assert old.read_bytes() == before
    assert list(old.parent.iterdir()) == [old]


def test_a_kill_during_an_upgrade_leaves_the_old_format(old, photos):
    endless = """DELETE FROM codes;\nCREATE TABLE ballast AS
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e10)
        SELECT zeroblob(1000) FROM n WHERE i < 9000"""
    script = (
        "import pathlib, sys; from imagehash_app.store.migrations import VERSIONS, open_library\n"
        "open_library(pathlib.Path(sys.argv[1]), [*VERSIONS, sys.argv[2]])"
    )
    before, log = dump(old), Path(f"{old}-wal")
    with faults.start("-c", script, old, endless) as victim:
        try:
            wait_until(lambda: backup_of(old).exists() and log.stat().st_size > 1_000_000)
        finally:
            victim.kill()
    assert dump(old) == dump(backup_of(old)) == before
    assert_usable(old, photos)


def test_processes_may_create_or_upgrade_a_file_at_once(old, tmp_path):
    script = (
        "import pathlib, sys; from imagehash_app.store.migrations import open_library\n"
        "for line in sys.stdin: open_library(pathlib.Path(line[:-1])).close(); print(flush=True)"
    )
    copies = [Path(shutil.copy(old, tmp_path / f"old-{number}.db")) for number in range(10)]
    with faults.start("-c", script) as first, faults.start("-c", script) as second:
        for path in [*copies, *(tmp_path / f"new-{number}.db" for number in range(20))]:
            for process in (first, second):
                print(path, file=process.stdin, flush=True)
            assert first.stdout.readline() == second.stdout.readline() == "\n"
            assert version(path) == len(VERSIONS)
    assert {version(backup_of(path)) for path in copies} == {1}
