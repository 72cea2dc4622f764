"""The worker task of indexing: files in; digests, vectors and thumbnails out."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, BinaryIO, TypeVar

import numpy as np

from imagehash_app.descriptors import DESCRIPTORS
from imagehash_app.errors import AppError, UnreadableImage
from imagehash_app.imaging import video
from imagehash_app.imaging.decode import WORKING_SIZE, LargeImage, Picture, decode
from imagehash_app.imaging.formats import is_video_name
from imagehash_app.imaging.metadata import dates
from imagehash_app.imaging.metadata.annotations import (
    Annotations,
    embedded_annotations,
    merged,
)
from imagehash_app.imaging.metadata.dates import Dated
from imagehash_app.imaging.metadata.gazetteer import place_of
from imagehash_app.imaging.metadata.moments import settled
from imagehash_app.imaging.metadata.sidecars import READERS, sidecar_names
from imagehash_app.imaging.palette import palette_of
from imagehash_app.imaging.walk import file_stamp
from imagehash_app.library.workers.pictures import (
    as_thumbnail,
    digest_of,
    kept_alive,
    open_local,
    reason_for,
)
from imagehash_app.library.workers.process import WorkerCrashed
from imagehash_app.records import Place


@dataclass(frozen=True)
class Task:
    """``key`` is the caller's own name for the file."""

    key: int
    path: bytes
    size: int
    digest_only: bool = False
    allow_large: bool = False
    is_suspect: bool = False
    sidecars: bytes = b""
    metadata_only: bool = False

    @property
    def load(self) -> int:
        """Its cost, counted in pictures."""
        return 1

    @property
    def bytes_read(self) -> int:
        return 0 if self.metadata_only else self.size


@dataclass(frozen=True, eq=False)
class Poster(Picture):
    """The frame that stands for a video, with the video's own details."""

    time: float = 0
    duration: float = 0


@dataclass(frozen=True, eq=False)
class Described:
    dimensions: tuple[int, int]
    format: str
    taken: datetime | None
    camera: str
    palette: bytes
    vector: np.ndarray
    thumbnail: bytes
    damaged: bool = False
    duration: float | None = None
    """Of a video, whose poster this describes."""
    time: float = 0


@dataclass(frozen=True)
class Metadata:
    annotations: Annotations = field(default_factory=Annotations)
    date: Dated | None = None
    place: Place | None = None
    is_complete: bool = True
    """Otherwise something could not be read, and the next scan tries again."""


@dataclass(frozen=True)
class Read:
    digest: bytes
    stamp: tuple[int, int]
    described: Described | None
    metadata: Metadata


@dataclass(frozen=True)
class Failed:
    """``try_again`` is for a cause that may pass while the file stays the same. There is no
    ``reason`` for a file that vanished, or that is still being written."""

    reason: str | None
    try_again: bool


@dataclass(frozen=True)
class TooLarge:
    """To be read again, with no other large image in memory."""


Outcome = Read | Failed | TooLarge

CHANGED = Failed(None, try_again=True)
"""The file has vanished, or is no longer the one that was asked for."""

_Result = TypeVar("_Result")


def guarded(work: Callable[..., _Result], *arguments: Any) -> _Result | Failed | TooLarge:
    """Do some work on one file. Only what is no fault of the file is raised."""
    try:
        return work(*arguments)
    except LargeImage:
        return TooLarge()
    except UnreadableImage as error:
        return Failed(str(error), try_again=False)
    except MemoryError:
        return Failed("There is not enough memory to read it.", try_again=True)
    except FileNotFoundError:
        return CHANGED
    except OSError as error:
        return Failed(reason_for(error), try_again=True)
    except (AppError, ImportError, WorkerCrashed):
        raise
    except Exception as error:
        return Failed(f"Reading it failed unexpectedly: {error!r:.200}", try_again=False)


def read_files(tasks: list[Task], descriptor: str) -> list[Outcome]:
    """Each step is taken for all the pictures, while the processor's caches hold its code and
    tables. That saves an eighth of a small photo's time."""
    opened = [guarded(_open, task) for task in tasks]
    pictures = [each[1] for each in opened if isinstance(each, tuple) and each[1]]
    steps = (palette_of, DESCRIPTORS[descriptor].describe, as_thumbnail)
    results = zip(
        *([guarded(step, each.pixels) for each in pictures] for step in steps), strict=True
    )
    return [_completed(*each, results) if isinstance(each, tuple) else each for each in opened]


def _completed(read: Read, picture: Picture | None, results: Iterator[tuple[Any, ...]]) -> Outcome:
    if picture is None:
        return read
    parts = next(results)
    failures = [each for each in parts if isinstance(each, Failed)]
    return failures[0] if failures else replace(read, described=_described(picture, *parts))


def _open(task: Task) -> tuple[Read, Picture | None] | Failed:
    """All that needs the file. The picture is to complete the ``Read``."""
    with open_local(task.path) as file:
        stamp = file_stamp(os.fstat(file.fileno()))
        picture = None if task.digest_only or task.metadata_only else decode_file(file, task)
        digest = b"" if task.metadata_only else digest_of(file)
        read = Read(digest, stamp, None, read_metadata(file, task.path, task.sidecars, picture))
        return (read, picture) if file_stamp(os.fstat(file.fileno())) == stamp else CHANGED


def decode_file(file: BinaryIO, task: Task, longest_side: int = WORKING_SIZE) -> Picture:
    """A picture, or a video's poster."""
    if not is_video_name(task.path.decode("latin-1")):
        return decode(file, longest_side, task.allow_large)
    if not file.seek(0, os.SEEK_END):
        raise UnreadableImage("The file is empty.")
    file.seek(0)
    if not video.is_video(file):
        with suppress(UnreadableImage):  # The web is full of GIFs with a video's suffix.
            return decode(file, longest_side, task.allow_large)
    file = kept_alive(file)
    clip, still = video.probe(file), video.poster(file)
    said = clip.annotations
    taken = next((each.moment for each in said.dates), None)
    facts = clip.width, clip.height, clip.format, taken, said.capture.camera, clip.damaged, said
    return Poster(still.pixels, *facts, time=still.time, duration=clip.duration)


def _described(picture: Picture, palette: bytes, vector: np.ndarray, thumbnail: bytes) -> Described:
    described = Described(
        dimensions=(picture.width, picture.height),
        format=picture.format,
        taken=picture.taken,
        camera=picture.camera,
        palette=palette,
        vector=vector.astype(np.float16),
        thumbnail=thumbnail,
        damaged=picture.damaged,
    )
    if isinstance(picture, Poster):
        return replace(described, duration=picture.duration, time=picture.time)
    return described


def read_metadata(
    file: BinaryIO, path: bytes, sidecars: bytes, picture: Picture | None = None
) -> Metadata:
    """All that is said of a file. ``picture`` brings its own share, if that has been read."""
    found, is_complete = [], True
    for name in sorted(sidecar_names(sidecars), key=lambda name: name.lower().endswith(b"json")):
        try:
            with open_local(os.path.normpath(os.path.join(os.path.dirname(path), name))) as sidecar:
                found.append(READERS[name[name.rfind(b".") :].lower()](sidecar))
        except OSError:
            is_complete = False
    own, seconds = _own_share(file, path, picture)
    by_name = dates.from_name(os.fsdecode(os.path.basename(path)))
    said = merged(*found, own, Annotations(dates=(by_name,) if by_name else ()))
    date, place = (
        settled(said.dates, said.position, seconds),
        place_of(said.position, said.typed_place),
    )
    return Metadata(said, date, place, is_complete)


def _own_share(file: BinaryIO, path: bytes, picture: Picture | None) -> tuple[Annotations, float]:
    """With a video's length."""
    if picture and picture.annotations:
        return picture.annotations, picture.duration if isinstance(picture, Poster) else 0
    if is_video_name(path.decode("latin-1")) and video.is_video(file):
        return video.annotations_of(kept_alive(file))
    return embedded_annotations(file), 0
