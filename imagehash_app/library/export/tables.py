"""Lists of images and of duplicates, as CSV or JSON."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.output import join_labels, whole_file, write_csv
from imagehash_app.records import ImageInfo

_DETAILS = ("width", "height", "bytes", "format", "date", "camera", "labels", "date_source")

Row = tuple[ImageInfo, Mapping[str, Any]]
"""An image, and its values in the columns that this list adds."""


def write_table(path: Path, rows: Iterable[Row], added: Sequence[str] = ()) -> int:
    """The name's suffix picks the format. Returns the number of rows."""
    columns = ("path", *added, *_DETAILS)
    records = (record_of(*row) for row in rows)
    if path.suffix.lower() == ".json":
        return _write_json(path, records)
    if path.suffix.lower() == ".csv":
        return write_csv(path, columns, map(_cells, records))
    raise InvalidRequest(f"The name of a list must end in .csv or .json, unlike {path.name}.")


def record_of(image: ImageInfo, added: Mapping[str, Any] | None = None) -> dict[str, Any]:
    date = image.date.isoformat(timespec="seconds")
    details = (image.width, image.height, image.size, image.format, date, image.camera)
    named = zip(_DETAILS, (*details, image.labels, image.date_source), strict=True)
    return {"path": os.fspath(image.path), **(added or {}), **dict(named)}


def _cells(record: dict[str, Any]) -> Iterable[object]:
    return (record | {"labels": join_labels(record["labels"])}).values()


def _write_json(path: Path, records: Iterator[dict[str, Any]]) -> int:
    """One array, written a line at a time so that a whole library need not be in memory."""
    count = 0
    with whole_file(path, (".json",)) as file:
        file.write(b"[")
        for count, record in enumerate(records, start=1):
            file.write((b"\n" if count == 1 else b",\n") + json.dumps(record).encode())
        file.write(b"\n]\n")
    return count
