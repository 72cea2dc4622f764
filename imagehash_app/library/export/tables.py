"""Lists of images and of duplicates, as CSV, JSON or JSON Lines."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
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
    "labels": lambda image: list(image.labels),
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
    "people": lambda image: list(image.people),
    "favourite": lambda image: image.is_favourite,
    "hidden": lambda image: image.is_hidden,
}

SUFFIXES = (".csv", ".json", ".jsonl")
Record = dict[str, Any]


def columns_with(added: Iterable[str]) -> list[str]:
    return ["path", *added, *_DETAILS]


def write_table(path: Path, records: Iterable[Record], columns: Sequence[str]) -> int:
    """The name's suffix picks the format. Returns the number of rows."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InvalidRequest(
            f"The name of a list must end in .csv, .json or .jsonl, unlike {path.name}."
        )
    if suffix == ".csv":
        return write_csv(path, columns, map(_cells, records))
    return _write_json(path, records, as_array=suffix == ".json")


def record_of(image: ImageInfo, added: Mapping[str, Any] | None = None) -> dict[str, Any]:
    details = {name: value(image) for name, value in _DETAILS.items()}
    return {"path": os.fspath(image.path), **(added or {}), **details}


def _cells(record: dict[str, Any]) -> Iterable[object]:
    return (record | {name: join_labels(record[name]) for name in ("labels", "people")}).values()


def _write_json(path: Path, records: Iterable[Record], as_array: bool) -> int:
    """A line at a time, so that a whole library need not be in memory."""
    start, joint, end = (b"[\n", b",\n", b"\n]\n") if as_array else (b"", b"\n", b"\n")
    count = 0
    with whole_file(path, (".json", ".jsonl")) as file:
        file.write(start)
        for count, record in enumerate(records, start=1):
            file.write((joint if count > 1 else b"") + json.dumps(record).encode())
        file.write(end if count or as_array else b"")
    return count
