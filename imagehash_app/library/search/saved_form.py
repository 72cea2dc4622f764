"""A search as it is stored: JSON, and the bytes of ordinary image files."""

import io
from pathlib import Path
from typing import Any

from PIL import Image

from imagehash_app.imaging.decode import DETAIL_SIZE, decode, normalise
from imagehash_app.library.search.conditions import And, Condition, Is, Not, Or, all_of
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.search import Mark, Query, Search
from imagehash_app.records import Example, Origin
from imagehash_app.store.saved_searches import StoredSearch

_PLAIN_FIELDS = ("words", "by", "wants_copies", "by_date", "order")
_BRANCHES = {"and": And, "or": Or, "not": Not}


def packed(name: str | None, search: Search) -> StoredSearch:
    files: list[bytes] = []

    def place_of(file: bytes) -> int:
        files.append(file)
        return len(files) - 1

    def entry(query: Query, source: Origin | None = None) -> dict[str, Any]:
        example, detail = query.example, _file_of(source)
        return {
            "name": query.name,
            "digest": example.digest and example.digest.hex(),
            "path": example.path and str(example.path),
            "image_id": example.image_id,
            "pixels": place_of(_png(example.pixels)),
            "source": None if detail is None else place_of(detail),
        }

    query = search.query
    question = {field: getattr(search, field) for field in _PLAIN_FIELDS} | {
        "condition": _as_json(search.condition),
        "picture": query and entry(query.whole, query.whole.source),
        "part": entry(query) if query and query.cut_from else None,
        "box": list(query.part) if query and query.part else None,
        "marks": [entry(mark.query) | {"good": mark.good} for mark in search.marks],
    }
    return StoredSearch(name, question, tuple(files))


def unpacked(stored: StoredSearch) -> Search:
    question, files = stored.question, stored.pictures

    def picture(entry: dict[str, Any]) -> Query:
        digest, path = entry["digest"], entry["path"]
        pixels = _pixels(files[entry["pixels"]])
        source: Origin | None = None
        if entry["source"] is not None:  # A picture without a digest never was a file.
            source = files[entry["source"]] if digest else _pixels(files[entry["source"]])
        example = Example(
            pixels, digest and bytes.fromhex(digest), path and Path(path), entry["image_id"]
        )
        return Query(example, entry["name"], source)

    query = question["picture"] and picture(question["picture"])
    if question["part"]:
        part = picture(question["part"])
        query = Query(part.example, part.name, query.source, query, tuple(question["box"]))
    return Search(
        query=query,
        marks=tuple(Mark(picture(entry), entry["good"]) for entry in question["marks"]),
        condition=condition_in(stored),
        **{field: question[field] for field in _PLAIN_FIELDS if field in question},
    )


def condition_in(stored: StoredSearch) -> Condition:
    return all_of(_from_json(stored.question["condition"]))


def _as_json(condition: Any) -> dict[str, Any]:
    if isinstance(condition, Is):
        value = condition.wanted
        return {"field": condition.field, "value": value if isinstance(value, int) else str(value)}
    return {type(condition).__name__.lower(): [*map(_as_json, condition.parts)]}


def _from_json(node: dict[str, Any]) -> Condition:
    if field := FIELDS.get(node.get("field", "")):
        value = node["value"]
        return Is(field.name, field.kind.parse(value) if isinstance(value, str) else value)
    ((branch, parts),) = node.items()
    return _BRANCHES[branch](tuple(map(_from_json, parts)))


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
