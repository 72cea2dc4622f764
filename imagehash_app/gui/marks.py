"""The pictures that the user offers to search with, and changes to the marks of a search."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.search.search import Mark, Marks, Query

MAX_MARKS = 100


@dataclass(frozen=True)
class OfferedPicture:
    """Something to search with. An ``int`` is the id of an indexed image."""

    source: Path | bytes | Image.Image | int
    name: str = ""
    time: float | None = None
    """Of an indexed video, the frame. By default it is the poster."""


def check_count(count: int) -> None:
    if count > MAX_MARKS:
        raise InvalidRequest(
            f"A search takes up to {MAX_MARKS} examples, and that would make {count:,}."
        )


def without(marks: Marks, pictures: Sequence[Query]) -> Marks:
    gone = {picture.identity for picture in pictures}
    return tuple(mark for mark in marks if mark.query.identity not in gone)


def added(marks: Marks, pictures: Sequence[Query], good: bool) -> Marks:
    new = {picture.identity: Mark(picture, good) for picture in pictures}
    return (*without(marks, pictures), *new.values())


def toggled(marks: Marks, pictures: Sequence[Query], good: bool) -> Marks:
    """Give these pictures the mark or, if they all have it already, take it away."""
    already = {mark.query.identity for mark in marks if mark.good == good}
    if all(picture.identity in already for picture in pictures):
        return without(marks, pictures)
    return added(marks, pictures, good)
