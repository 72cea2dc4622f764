"""Lists of images and of duplicates, as CSV or JSON."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.output import join_labels, whole_file, write_csv
from imagehash_app.records import ImageInfo

_DETAILS: dict[str, Callable[[ImageInfo], Any]] = {
    "width": lambda image: image.width,
    "height": lambda image: image.height,
    "bytes": lambda image: image.size,
    "format": lambda image: image.format,
    "date": lambda image: image.date.isoformat(timespec="seconds"),
    "camera": lambda image: image.camera,
    "labels": lambda image: image.labels,
    "date_source": lambda image: image.date_source,
    "digest": lambda image: image.digest.hex(),
    "rating": lambda image: image.rating or None,
    "caption": lambda image: image.caption,
    "duration": lambda image: image.duration,
    "latitude": lambda image: image.position and round(image.position[0], 6),
    "longitude": lambda image: image.position and round(image.position[1], 6),
    "town": lambda image: image.place.town,
    "region": lambda image: image.place.region,
    "country": lambda image: image.place.country,
    "people": lambda image: image.people,
    "favourite": lambda image: image.is_favourite,
    "hidden": lambda image: image.is_hidden,
}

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
    details = {name: value(image) for name, value in _DETAILS.items()}
    return {"path": os.fspath(image.path), **(added or {}), **details}


def _cells(record: dict[str, Any]) -> Iterable[object]:
    return (record | {name: join_labels(record[name]) for name in ("labels", "people")}).values()


def _write_json(path: Path, records: Iterator[dict[str, Any]]) -> int:
    """One array, written a line at a time so that a whole library need not be in memory."""
    count = 0
    with whole_file(path, (".json",)) as file:
        file.write(b"[")
        for count, record in enumerate(records, start=1):
            file.write((b"\n" if count == 1 else b",\n") + json.dumps(record).encode())
        file.write(b"\n]\n")
    return count
