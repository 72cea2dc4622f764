"""The pictures of a search: its query, and the good and bad examples that refine it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.images.examples import Origin
from imagehash_app.records import Example

MAX_MARKS = 100


@dataclass(frozen=True)
class OfferedPicture:
    """Something to search with. An ``int`` is the id of an indexed image."""

    source: Path | bytes | Image.Image | int
    name: str = ""
    time: float | None = None
    """Of an indexed video, the frame. By default it is the poster."""


@dataclass(frozen=True, eq=False)
class Query:
    example: Example
    name: str
    picture: QImage
    """The whole picture, even when ``example`` is a part of it."""
    source: Origin | None = None
    """What parts are cut from, unless that is the example's own file."""
    cut_from: "Query | None" = None
    part: QRectF | None = None

    @property
    def identity(self) -> object:
        """The digest, so that a file's copies count as one. Pasted pixels have none."""
        return self.example.digest or self


@dataclass(frozen=True)
class Mark:
    query: Query
    good: bool


Marks = tuple[Mark, ...]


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
