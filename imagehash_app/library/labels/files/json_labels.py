"""Label files in JSON: COCO's, and lists with an object for each image, such as our exports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from imagehash_app.library.labels.files.columns import SAMPLE_ROWS, Chooser
from imagehash_app.library.labels.files.finder import ImageFinder
from imagehash_app.library.labels.files.json_stream import JsonStream
from imagehash_app.library.labels.files.rows import (
    Contents,
    LabelRow,
    Options,
    fault,
    quoted,
    refusal,
)

_Entry = tuple[int, dict[str, Any]]
_COCO_LISTS = ("images", "annotations", "categories")


def read_json(text: TextIO, file: Path, options: Options, finder: ImageFinder) -> Contents:
    stream = JsonStream(text, file)
    if stream.peek() == "{" and file.suffix.lower() not in (".jsonl", ".ndjson"):
        return Contents(_Coco(stream, file, options).rows())
    entries = _entries(stream)
    if not (sample := list(islice(entries, SAMPLE_ROWS))):
        return Contents([])
    header = list(dict.fromkeys(name for _, entry in sample for name in islice(entry, 100)))[:100]
    cells = [[_text(entry.get(name)) for name in header] for _, entry in sample]
    columns = Chooser(file, options, finder, cells).by_heading(header)
    names = header[columns.path], header[columns.label]
    rows = (_row(*entry, *names, options.separator, file) for entry in chain(sample, entries))
    return Contents(rows, is_export=columns.is_export)


def _entries(stream: JsonStream) -> Iterator[_Entry]:
    if stream.peek() == "[":
        yield from stream.objects()
        stream.end()
    while stream.peek():
        yield stream.object()


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _row(
    line: int, entry: dict[str, Any], path: str, label: str, separator: str | None, file: Path
) -> LabelRow:
    if label not in entry:
        raise fault(file, line, f"An entry has no {quoted(label)}.")
    value = entry[label]
    names = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(name, str) for name in names):
        raise fault(file, line, f"{quoted(label)} holds neither a label nor a list of them.")
    if separator:
        names = [part for name in names for part in name.split(separator)]
    return LabelRow(line, _text(entry.get(path)), names)


class _Coco:
    """An image gets the categories of its annotations. One that has none is left alone."""

    def __init__(self, stream: JsonStream, file: Path, options: Options) -> None:
        self._stream, self._file, self._options = stream, file, options
        self._images: dict[str, tuple[int, str]] = {}
        self._categories: dict[str, tuple[int, str]] = {}
        self._annotated: dict[str, dict[str, int]] = defaultdict(dict)
        """By image id and category id, the line of an annotation."""

    def rows(self) -> Iterator[LabelRow]:
        self._read()
        for image_id, categories in self._annotated.items():
            line, path = self._look_up(self._images, "image", image_id, min(categories.values()))
            names = [
                self._look_up(self._categories, "category", *each)[1] for each in categories.items()
            ]
            yield LabelRow(line, path, names)

    def _read(self) -> None:
        stream, missing = self._stream, list(_COCO_LISTS)
        path_key, label_key = self._options.path_column, self._options.label_column
        for name in stream.keys():  # noqa: SIM118
            if name not in missing or stream.peek() != "[":
                stream.skip()
                continue
            missing.remove(name)
            if name == "images":
                self._note(stream.objects(), self._images, str(path_key or "file_name"))
            elif name == "categories":
                self._note(stream.objects(), self._categories, str(label_key or "name"))
            else:
                self._note_annotations(stream.objects())
        stream.end()
        if missing:
            cause = "A label file in JSON is COCO's, or a list with an object for each image."
            raise refusal(self._file, f"{cause} This one lacks COCO's {quoted(*missing)}.")

    def _note(
        self, entries: Iterable[_Entry], known: dict[str, tuple[int, str]], name: str
    ) -> None:
        for line, entry in entries:
            id_, value = self._field(line, entry, "id"), self._field(line, entry, name)
            if (former := known.setdefault(id_, (line, value))[1]) != value:
                cause = f"The id {quoted(id_)} is given twice, to {quoted(former, value)}."
                raise fault(self._file, line, cause)

    def _note_annotations(self, entries: Iterable[_Entry]) -> None:
        for line, entry in entries:
            image_id = self._field(line, entry, "image_id")
            segments = entry.get("segments_info")  # Panoptic files have one entry an image.
            for part in segments if isinstance(segments, list) else [entry]:
                self._annotated[image_id].setdefault(self._field(line, part, "category_id"), line)

    def _field(self, line: int, entry: object, name: str) -> str:
        if isinstance(entry, dict) and isinstance(value := entry.get(name), str):
            return value
        others = f" Its keys are {quoted(*entry)}." if isinstance(entry, dict) and entry else ""
        raise fault(self._file, line, f"An entry has no text or number as {quoted(name)}.{others}")

    def _look_up(
        self, known: dict[str, tuple[int, str]], kind: str, id_: str, line: int
    ) -> tuple[int, str]:
        if id_ not in known:
            cause = f"An annotation names the {kind} {quoted(id_)}, which the file does not list."
            raise fault(self._file, line, cause)
        return known[id_]
