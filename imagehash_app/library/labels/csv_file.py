"""The label file: CSV with the columns path and label, as spreadsheets save and open it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.output import ENCODING, ERRORS, unguarded

COLUMNS = ("path", "label")
MAX_BYTES = 1 << 30

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 100
_LONGEST_HEADER = 100_000
_NOT_TEXT = re.compile(r"[\x00\udc80-\udcff]")
_NOT_UTF8 = "It is not UTF-8 text. Save the file as “CSV UTF-8”."


class Row(NamedTuple):
    line: int
    path: str
    label: str


def fault(file: Path, line: int, cause: str) -> InvalidRequest:
    return InvalidRequest(f"{file}, line {line}: {cause} No label was changed.")


def read_rows(file: Path) -> list[Row]:
    try:
        if file.exists() and not file.is_file():
            raise InvalidRequest(f"{file} is not a file.")
        if file.stat().st_size > MAX_BYTES:
            raise InvalidRequest(f"{file} is larger than a label file may be, which is 1 GB.")
        with open(file, encoding=ENCODING, errors=ERRORS, newline="") as text:
            return list(_rows(text, file))
    except OSError as error:
        raise InvalidRequest(f"{file} cannot be read: {error.strerror}.") from error


def _rows(text: TextIO, file: Path) -> Iterator[Row]:
    header_line, delimiter, header = _find_header(text, file)
    if any(header.count(column) > 1 for column in COLUMNS):
        raise fault(file, header_line, "A column appears twice. Use one row for each label.")
    columns = [header.index(column) for column in COLUMNS]
    # A spreadsheet pads the header with empty cells to the width of its longest row.
    width = max(at for at, heading in enumerate(header, start=1) if heading)
    for line, cells in _records(text, delimiter, header_line + 1, file):
        if any(cell.strip() for cell in cells[width:]):
            cause = (
                "It has more cells than the header. Use one row for each label, give any other "
                f"column a heading, and quote any cell that holds {delimiter!r}."
            )
            raise fault(file, line, cause)
        path, label = (unguarded(cells[at]) if at < len(cells) else "" for at in columns)
        if _NOT_TEXT.search(label):
            raise fault(file, line, _NOT_UTF8)
        if "\n" in label.strip():
            raise fault(file, line, "The label spans lines. Use one row for each label.")
        if (path + label).strip() and (_heading(path), _heading(label)) != COLUMNS:
            if len(cells) <= max(columns) and _has_delimiter(path + label):
                raise fault(file, line, f"Its cells are not separated by {delimiter!r}.")
            yield Row(line, path, label)


def _has_delimiter(cell: str) -> bool:
    return any(delimiter in cell for delimiter in _DELIMITERS)


def _find_header(text: TextIO, file: Path) -> tuple[int, str, list[str]]:
    """Its line, delimiter and headings. Whatever stands above it is a title."""
    lines = islice(iter(lambda: text.readline(_LONGEST_HEADER), ""), _HEADER_WITHIN_LINES)
    is_text = True
    for number, line in enumerate(lines, start=1):
        is_text = is_text and "\0" not in line
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            header = list(map(_heading, cells))
            if set(COLUMNS) <= set(header):
                return number, delimiter, header
    cause = "It has no header row that names the columns “path” and “label”."
    raise InvalidRequest(f"{file} cannot be imported. {cause if is_text else _NOT_UTF8}")


def _heading(cell: str) -> str:
    return cell.strip().casefold()


def _records(
    text: TextIO, delimiter: str, first_line: int, file: Path
) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it starts on."""
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise fault(file, line, f"A quotation mark is unclosed or misplaced ({error}).") from error
