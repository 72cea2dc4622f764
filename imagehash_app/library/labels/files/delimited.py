"""Label files of text: tables as spreadsheets save them, with or without a header."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from imagehash_app.library.labels.files import plain_list
from imagehash_app.library.labels.files.columns import (
    FLAGS,
    SAMPLE_ROWS,
    Chooser,
    Columns,
    is_export,
    is_header,
    is_native,
    key,
)
from imagehash_app.library.labels.files.finder import ImageFinder
from imagehash_app.library.labels.files.rows import (
    LONGEST_ENTRY,
    NOT_UTF8,
    Contents,
    LabelRow,
    Options,
    fault,
    refusal,
)
from imagehash_app.library.output import unguarded

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 100
_LONGEST_HEADER = 100_000
_WIDEST_WITHOUT_HEADER = 32
_UNKNOWN = (
    "It has no header row that names columns such as “path” and “label”, "
    "and its lines do not start with an image's name and go on with a label."
)

_Record = tuple[int, list[str]]
"""The line that it starts on, and its cells."""


def read_text(text: TextIO, file: Path, options: Options, finder: ImageFinder) -> Contents:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ENTRY))
    top = list(islice(iter(lambda: text.readline(_LONGEST_HEADER), ""), _HEADER_WITHIN_LINES))
    text.seek(0)
    source = _Text(_lines(text, file), file, options, finder)
    if header := _find_header(top, options):
        return source.below_header(*header)
    if any("\0" in line for line in top):
        raise refusal(file, NOT_UTF8)
    if file.suffix.lower() in (".json", ".jsonl"):
        raise refusal(file, "It does not start as JSON does, with an object or a list of them.")
    return source.without_header()


def _lines(text: TextIO, file: Path) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_ENTRY + 1), ""), start=1):
        if len(line) > LONGEST_ENTRY:
            raise fault(file, number, f"A line may have up to {LONGEST_ENTRY:,} characters.")
        yield line


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _find_header(top: list[str], options: Options) -> tuple[int, str, list[str]] | None:
    """Its line, delimiter and headings. Whatever stands above it is a title."""
    splits = [
        (number, delimiter, _cells(line, delimiter))
        for number, line in enumerate(top, start=1)
        for delimiter in _DELIMITERS
        if delimiter in line
    ]
    # An export comes first, since a folder's name in it may hold what looks like a header.
    export = (split for split in splits if split[0] == 1 and is_export(split[2]))
    native = (split for split in splits if is_native(split[2]))
    other = (split for split in splits if is_header(split[2], options))
    return next(chain(export, native, other), None) or _spaced_header(top, options)


def _spaced_header(top: list[str], options: Options) -> tuple[int, str, list[str]] | None:
    """Any title has spaces, so they separate headings only in the first line, and only where the
    next has no other delimiter between its cells."""
    lines = [(number, line) for number, line in enumerate(top, start=1) if line.strip()]
    if len(lines) < 2 or set(lines[1][1].split(" ")[0]) & set(_DELIMITERS):
        return None
    cells = _cells(lines[0][1].strip(), " ")
    return (lines[0][0], " ", cells) if is_header(cells, options) else None


class _Text:
    def __init__(
        self, lines: Iterator[str], file: Path, options: Options, finder: ImageFinder
    ) -> None:
        self._lines, self._file, self._options, self._finder = lines, file, options, finder

    def below_header(self, header_line: int, delimiter: str, header: list[str]) -> Contents:
        lines = islice(self._lines, header_line, None)
        if delimiter == " " and len(header) == 2 and is_header([header[0], "label"], Options()):
            return self._as_list(lines, header_line + 1)
        return self._table(self._records(lines, delimiter, header_line + 1), delimiter, header)

    def without_header(self) -> Contents:
        top = list(islice(self._lines, SAMPLE_ROWS))
        lines = chain(top, self._lines)
        top = [line[:_LONGEST_HEADER] for line in top if line.strip()]
        counts = {each: sum(self._is_row(line, each) for line in top) for each in _DELIMITERS}
        delimiter = max(counts, key=counts.__getitem__)
        if sum(plain_list.is_entry(line, self._finder) for line in top) > counts[delimiter]:
            delimiter = " "
        elif not counts[delimiter]:
            delimiter = self._any_delimiter(top)
        if delimiter == " " and self._options.path_column is self._options.label_column is None:
            return self._as_list(lines, 1)
        records = (each for each in self._records(lines, delimiter, 1) if "".join(each[1]).strip())
        if not (first := next((each for each in records if not self._is_title(each[1])), None)):
            raise refusal(self._file, _UNKNOWN)
        if self._has_headings(first[1]):
            return self._table(records, delimiter, first[1])
        sample = [first, *islice(records, SAMPLE_ROWS)]
        columns = self._chooser(sample).by_content(first[1])
        return Contents(self._rows(chain(sample, records), delimiter, columns, first[1]))

    def _is_title(self, cells: list[str]) -> bool:
        is_alone = not "".join(cells[1:]).strip() and not self._finder.seems_image(cells[0])
        return is_alone or cells[0].startswith("sep=")

    def _is_row(self, line: str, delimiter: str) -> bool:
        """Whether the delimiter leaves a cell that names an image, and others beside it."""
        cells = _cells(line, delimiter)[:_WIDEST_WITHOUT_HEADER] if delimiter in line else []
        return len(cells) > 1 and any(map(self._finder.seems_image, cells))

    def _any_delimiter(self, top: list[str]) -> str:
        """For a table in which no image is recognised, so that its columns can be asked about."""
        for delimiter in _DELIMITERS + " " * (self._options.path_column is not None):
            if top and all(delimiter in line for line in top[:2]):
                return delimiter
        raise refusal(self._file, _UNKNOWN)

    def _has_headings(self, cells: list[str]) -> bool:
        """Headings that we do not know. Names and ids have digits or suffixes, and they do not."""
        return not any(map(self._finder.seems_image, cells[:_WIDEST_WITHOUT_HEADER])) and not any(
            map(str.isdigit, cells[0])
        )

    def _as_list(self, lines: Iterable[str], first_line: int) -> Contents:
        numbered = enumerate(lines, first_line)
        return Contents(plain_list.rows(numbered, self._file, self._options, self._finder))

    def _chooser(self, sample: list[_Record]) -> Chooser:
        return Chooser(self._file, self._options, self._finder, [cells for _, cells in sample])

    def _table(self, records: Iterator[_Record], delimiter: str, header: list[str]) -> Contents:
        sample = list(islice(records, SAMPLE_ROWS))
        chooser = self._chooser(sample)
        if flagged := chooser.flagged(header):
            return Contents(self._flagged_rows(chain(sample, records), header, *flagged))
        columns = chooser.by_heading(header)
        rows = self._rows(chain(sample, records), delimiter, columns, header)
        return Contents(rows, columns.is_native, columns.is_export)

    def _flagged_rows(
        self, records: Iterable[_Record], header: list[str], path: int, classes: list[int]
    ) -> Iterator[LabelRow]:
        for line, cells in records:
            if not "".join(cells).strip():
                continue
            cells = cells + [""] * len(header)
            flags = {at: FLAGS.get(cells[at].strip()) for at in classes}
            if None in flags.values():
                raise fault(self._file, line, "Each class's column must hold 1 or 0.")
            yield LabelRow(
                line, unguarded(cells[path]), [header[at] for at in classes if flags[at]]
            )

    def _rows(
        self, records: Iterable[_Record], delimiter: str, columns: Columns, first: Sequence[str]
    ) -> Iterator[LabelRow]:
        # A spreadsheet pads the header with empty cells to the width of its longest row.
        used = (columns.path, columns.label)
        width = 1 + max(*used, *(at for at, cell in enumerate(first) if cell.strip()))
        headings = [columns.header[at].strip().casefold() for at in used if columns.header]
        keys = [] if columns.is_native else list(map(key, columns.header))
        # Open Images lists what is known to be absent too, with a confidence of 0.
        confidence = keys.index("confidence") if "confidence" in keys else None
        for line, cells in records:
            if len(cells) > width and "".join(cells[width:]).strip():
                cause = (
                    f"It has more cells than the {'header' if headings else 'first row'}. Use one "
                    "row for each label, give any other column a heading, and quote any cell that "
                    f"holds {delimiter!r}."
                )
                raise fault(self._file, line, cause)
            path, label = (unguarded(cells[at]) if at < len(cells) else "" for at in used)
            if [path.strip().casefold(), label.strip().casefold()] in (headings, ["", ""]):
                continue
            if len(cells) <= max(used) and any(each in path + label for each in _DELIMITERS):
                raise fault(self._file, line, f"Its cells are not separated by {delimiter!r}.")
            if confidence is None or cells[confidence : confidence + 1] != ["0"]:
                yield columns.row(line, path, label)

    def _records(self, lines: Iterable[str], delimiter: str, first_line: int) -> Iterator[_Record]:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        line = first_line
        try:
            for cells in reader:
                yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            cause = f"A quotation mark is unclosed or misplaced ({error})."
            raise fault(self._file, line, cause) from error
