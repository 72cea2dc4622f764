"""Writes the files that the user asks for. Each appears only once it is whole."""

import csv
import io
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.file_system import cause_of, native, usable_name
from imagehash_app.library.drafts import draft_in

# The byte-order mark makes Excel read UTF-8. The escapes carry file names that are not text.
ENCODING, ERRORS = "utf-8-sig", "surrogateescape"

# A spreadsheet that expects another delimiter starts a cell after it, too.
_CELL_START, _FORMULA = r"(?:^|(?<=[;\t\r\n]))", r"""(?=[ "']*[-+=@])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARD = re.compile(_CELL_START + "'" + _FORMULA)
_JOINED_LABEL = re.compile(r'(?:\A|\|)(?:"((?:[^"]|"")*+)"(?=\||\Z)|([^|]*))')


@contextmanager
def whole_file(
    path: Path, replaceable: Collection[str], is_private: bool = False
) -> Iterator[BinaryIO]:
    """An existing file is replaced only if it has one of these suffixes, or is empty."""
    if usable_name(path.name) != path.name:
        raise InvalidRequest(f"A file cannot be called {path} on this system. Choose another name.")
    target = native(path)
    try:
        _require_replaceable(path, replaceable)
        with draft_in(path.parent) as draft:
            draft.touch(0o600 if is_private else 0o666, exist_ok=False)
            with open(draft, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _require_replaceable(path, replaceable)
            if target.exists() and not is_private:
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InvalidRequest(f"{path} cannot be written: {cause_of(error)}.") from error


def _require_replaceable(path: Path, suffixes: Collection[str]) -> None:
    """A slip of the shell's completion must not cost a photo, a sidecar or the library."""
    target = native(path)
    if not target.exists():
        return
    if not target.is_file() or (target.stat().st_size and path.suffix.lower() not in suffixes):
        raise InvalidRequest(f"{path} exists, and is left as it is. Choose another name.")
    if not os.access(target, os.W_OK):
        raise InvalidRequest(f"{path} is read-only. Choose another name.")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> int:
    """CSV in which a spreadsheet takes no cell for a formula. Returns the number of rows."""
    count = 0
    with whole_file(path, (".csv", ".txt")) as file:
        text = io.TextIOWrapper(file, ENCODING, ERRORS, newline="", write_through=True)
        csv.writer(text).writerow(columns)
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        for row in rows:
            writer.writerow(map(guarded, row))
            count += 1
        text.detach()
    return count


def join_labels(names: Iterable[str]) -> str:
    """With bars between them. One that holds a bar, or starts as a quotation or a list does, is
    quoted as in CSV."""
    return "|".join(
        '"' + name.replace('"', '""') + '"' if "|" in name or name[:1] in ('"', "[", "(") else name
        for name in names
    )


def split_labels(cell: str) -> list[str]:
    parts = _JOINED_LABEL.findall(cell)
    return [in_quotes.replace('""', '"') or plain for in_quotes, plain in parts]


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell)


def guarded(cell: object) -> object:
    return _UNGUARDED.sub("'", cell) if isinstance(cell, str) else cell
