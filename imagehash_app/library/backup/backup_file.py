"""A backup's format: JSON Lines in gzip, with a heading and then one line for each piece of work.

docs/reference/backups.md describes it.
"""

import base64
import gzip
import json
import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.file_system import cause_of, native
from imagehash_app.library.output import whole_file
from imagehash_app.store.faces import Standing
from imagehash_app.store.opinions import VALUES
from imagehash_app.store.saved_searches import StoredSearch
from imagehash_app.store.work import KINDS, SETTINGS, Row
from imagehash_app.user_folders import BACKUP_SUFFIX

FORMAT, VERSION = "imagehash-app backup", 1

Work = Mapping[str, Iterable[Row]]
"""Rows by their kind."""

_Spelling = tuple[Callable[[Any], Any], Callable[[Any], Any]]
_AS_IT_IS: _Spelling = (lambda value: value, lambda value: value)
_SPELLINGS: dict[str, _Spelling] = {
    **dict.fromkeys(("digest", "other_digest"), (bytes.hex, bytes.fromhex)),
    **dict.fromkeys(("root", "folder"), (os.fsdecode, os.fsencode)),
    "pictures": (
        lambda files: [base64.b64encode(each).decode() for each in files],
        lambda texts: tuple(map(base64.b64decode, texts)),
    ),
}
"""How each field that is not JSON already is written, and read."""


def write(path: Path, work: Work, library: str) -> dict[str, int]:
    """Returns how many rows there were of each kind. ``library`` is the identity of their own."""
    counts = dict.fromkeys(work, 0)
    heading = {"format": FORMAT, "version": VERSION, "made": datetime.now(UTC).isoformat()}
    heading["library"] = library
    with (
        whole_file(path, (BACKUP_SUFFIX,), is_private=True) as file,
        gzip.open(file, "wt", compresslevel=3, encoding="ascii") as lines,
    ):
        lines.write(json.dumps(heading) + "\n")
        for kind, rows in work.items():
            fields = [(name, _SPELLINGS.get(name, _AS_IT_IS)[0]) for name in KINDS[kind].fields]
            for row in rows:
                values = {
                    name: spell(value) for (name, spell), value in zip(fields, row, strict=True)
                }
                lines.write(json.dumps({"kind": kind, **values}) + "\n")
                counts[kind] += 1
    return counts


def read(path: Path) -> tuple[dict[str, list[Row]], str]:
    """The work, all of it checked, and the identity of the library that it came from."""
    work = defaultdict(list)
    try:
        with gzip.open(native(path), "rt", encoding="utf-8") as lines:
            _check_heading(path, heading := json.loads(lines.readline(1000)))
            for line in map(json.loads, lines):
                fields = KINDS[line["kind"]].fields
                row = (_SPELLINGS.get(name, _AS_IT_IS)[1](line[name]) for name in fields)
                _check_line(line)
                work[line["kind"]].append(tuple(row))
    except InvalidRequest:
        raise
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError, TypeError) as error:
        if path.match("*.format-*.backup"):
            raise InvalidRequest(
                f"{path} is a whole library from before an upgrade. Open a copy of it as a library."
            ) from error
        raise InvalidRequest(f"{path} is not a backup of this app, or it is damaged.") from error
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be read: {cause_of(error)}.") from error
    return work, str(heading.get("library"))


def _check_line(line: dict[str, Any]) -> None:
    """The format is documented, so a person may have edited it."""
    kind = line["kind"]
    texts = [line[name] for name in ("name", "label", "collection") if name in line]
    is_sound = all(
        isinstance(text, str) or (text is None and kind == "renamed_label") for text in texts
    )
    if kind == "setting":
        is_sound &= line["name"] in SETTINGS and isinstance(line["value"], int)
    if kind == "face":
        is_sound &= line["standing"] in get_args(Standing) and isinstance(line["person"], str)
        is_sound &= all(0 <= abs(line[name]) < 10 for name in KINDS[kind].fields[1:5])
    if kind == "opinion":
        is_sound &= line["value"] in VALUES[line["name"]]
    if kind == "saved_search":
        from imagehash_app.library.search.saved_form import condition_in

        condition_in(StoredSearch(None, line["question"]))
        is_sound &= line["question"].keys() >= {"words", "picture", "part", "marks"}
    if not is_sound:
        raise ValueError(kind)


def _check_heading(path: Path, heading: dict[str, Any]) -> None:
    if heading["format"] != FORMAT:
        raise ValueError(heading["format"])
    if heading["version"] > VERSION:
        raise InvalidRequest(f"{path} was made by a newer version of this app. Update the app.")
