"""All that a search asks, and its stored form: JSON, and the bytes of ordinary image files."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path
from typing import Any, get_args, get_type_hints

from PIL import Image

from imagehash_app.imaging.decode import decode, normalise
from imagehash_app.library.images.examples import DETAIL_SIZE, Origin
from imagehash_app.records import LOOK, NO_FILTERS, Example, Filters, Order
from imagehash_app.store.saved_searches import StoredSearch

_PLAIN_FIELDS = ("words", "by", "wants_copies", "by_date", "order", "box")
_FILTER_TYPES = {name: get_args(hint) for name, hint in get_type_hints(Filters).items()}


@dataclass(frozen=True, eq=False)
class SearchPicture:
    name: str
    example: Example
    source: Origin | None = None
    """The picture in detail, for cutting parts and for telling copies from look-alikes."""


@dataclass(frozen=True)
class Search:
    words: str = ""
    picture: SearchPicture | None = None
    part: SearchPicture | None = None
    """What is searched for in place of the whole ``picture``."""
    box: Sequence[float] | None = None
    """The part's left, top, width and height, in fractions of the picture."""
    marks: Sequence[tuple[SearchPicture, bool]] = ()
    """Each with whether it is a good example."""
    filters: Filters = NO_FILTERS
    by: str = LOOK
    wants_copies: bool = False
    by_date: bool = False
    order: Order = "date"


def packed(name: str | None, search: Search) -> StoredSearch:
    files: list[bytes] = []

    def place_of(file: bytes) -> int:
        files.append(file)
        return len(files) - 1

    def entry(picture: SearchPicture) -> dict[str, Any]:
        example, detail = picture.example, _file_of(picture.source)
        return {
            "name": picture.name,
            "digest": example.digest and example.digest.hex(),
            "path": example.path and str(example.path),
            "image_id": example.image_id,
            "pixels": place_of(_png(example.pixels)),
            "source": None if detail is None else place_of(detail),
        }

    question = {field: getattr(search, field) for field in _PLAIN_FIELDS} | {
        "filters": _filters_as_json(search.filters),
        "picture": search.picture and entry(search.picture),
        "part": search.part and entry(search.part),
        "marks": [entry(picture) | {"good": good} for picture, good in search.marks],
    }
    return StoredSearch(name, question, tuple(files))


def unpacked(stored: StoredSearch) -> Search:
    question, files = stored.question, stored.pictures

    def picture(entry: dict[str, Any]) -> SearchPicture:
        digest, path = entry["digest"], entry["path"]
        pixels = _pixels(files[entry["pixels"]])
        source: Origin | None = None
        if entry["source"] is not None:  # A picture without a digest never was a file.
            source = files[entry["source"]] if digest else _pixels(files[entry["source"]])
        example = Example(
            pixels, digest and bytes.fromhex(digest), path and Path(path), entry["image_id"]
        )
        return SearchPicture(entry["name"], example, source)

    return Search(
        picture=question["picture"] and picture(question["picture"]),
        part=question["part"] and picture(question["part"]),
        marks=tuple((picture(entry), entry["good"]) for entry in question["marks"]),
        filters=filters_in(stored),
        **{field: question[field] for field in _PLAIN_FIELDS if field in question},
    )


def filters_in(stored: StoredSearch) -> Filters:
    given = stored.question["filters"]
    return Filters(**{name: _filter_value(name, value) for name, value in given.items()})


def _filters_as_json(filters: Filters) -> dict[str, Any]:
    values = {field.name: getattr(filters, field.name) for field in fields(filters)}
    return {
        name: str(value) if isinstance(value, Path | date) else value
        for name, value in values.items()
        if value is not None
    }


def _filter_value(name: str, value: Any) -> Any:
    if Path in _FILTER_TYPES[name]:
        return Path(value)
    return date.fromisoformat(value) if date in _FILTER_TYPES[name] else value


def _file_of(source: Origin | None) -> bytes | None:
    """A file that was too large to hold in memory is not copied into the library either."""
    if isinstance(source, Image.Image):
        return _png(normalise(source, DETAIL_SIZE))
    return source if isinstance(source, bytes) else None


def _png(pixels: Image.Image) -> bytes:
    """Lossless, so that the search ranks as it did."""
    pixels.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def _pixels(png: bytes) -> Image.Image:
    return decode(io.BytesIO(png), DETAIL_SIZE).pixels
