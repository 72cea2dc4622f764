"""CSV that spreadsheets open correctly, and in which no cell becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from imagehash_app.library.output import whole_file

# The byte-order mark makes Excel read UTF-8. The escapes carry file names that are not text.
ENCODING, ERRORS = "utf-8-sig", "surrogateescape"

# A spreadsheet that expects another delimiter starts a cell after it, too.
_CELL_START, _FORMULA = r"(?:^|(?<=[;\t\r\n]))", r"""(?=[ "']*[-+=@])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARD = re.compile(_CELL_START + "'" + _FORMULA)


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> int:
    """Returns the number of rows."""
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


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell)


def guarded(cell: object) -> object:
    return _UNGUARDED.sub("'", cell) if isinstance(cell, str) else cell
