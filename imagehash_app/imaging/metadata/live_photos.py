"""Tells the video of a Live Photo or motion photo from a film that shares a picture's name."""

import os
import re
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO

from imagehash_app.imaging.file_system import is_placeholder, native
from imagehash_app.imaging.metadata import annotations, moments, movies
from imagehash_app.imaging.metadata.containers import read_record
from imagehash_app.imaging.metadata.dates import Dated

LARGEST_BYTES = 20 << 20
LONGEST_SECONDS = 7.0
"""Most last three. Phones lengthen them when shots follow each other."""

_SUFFIXES = (".mov", ".mp4", ".mp")
_MAKER_NOTE = 37500
_IDENTIFIER = re.compile(rb"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_APART = timedelta(seconds=LONGEST_SECONDS)


def may_be_live(name: str, size: int) -> bool:
    return name.lower().endswith(_SUFFIXES) and size <= LARGEST_BYTES


def is_live(video: bytes | Path, pictures: Iterable[bytes | Path]) -> bool | None:
    """Whether it is brief, and shares its identifier or its time with one of the pictures. None if
    a file cannot be read now."""
    if os.fsdecode(video).lower().endswith(".mp"):  # Only Google's motion photos have the suffix.
        return True
    try:
        with _opened(video) as file:
            movie = movies.read_movie(file)
        return movie.seconds <= LONGEST_SECONDS and any(
            _goes_with(movie, each) for each in pictures
        )
    except OSError:
        return None


def _goes_with(movie: movies.Movie, picture: bytes | Path) -> bool:
    with _opened(picture) as file:
        record = read_record(file)
        notes = b"".join(tag.data() for tag in record.tagged(_MAKER_NOTE))
        taken = annotations.annotations_in(record, "xmp").dates
    if movie.identifier and _IDENTIFIER.search(notes):
        return movie.identifier.encode() in notes
    filmed = movies.movie_annotations(movie, {}).dates
    return any(_coincide(one, other) for one in filmed[:1] for other in taken if other.has_time)


def _coincide(filmed: Dated, taken: Dated) -> bool:
    gap = taken.moment - filmed.moment
    if not filmed.is_utc:
        return abs(gap) <= _APART
    zone = moments.as_zone(gap, _APART)
    return zone is not None and (taken.zone in (None, zone) or not zone)


def _opened(path: bytes | Path) -> BinaryIO:
    if is_placeholder(os.stat(name := native(os.fsencode(path)))):
        raise OSError("Reading it would download it.")
    return open(name, "rb")
