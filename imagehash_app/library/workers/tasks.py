"""The worker task of indexing: files in; digests, vectors and thumbnails out."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import BinaryIO

import numpy as np

from imagehash_app.descriptors import DESCRIPTORS
from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging import video
from imagehash_app.imaging.decode import WORKING_SIZE, LargeImage, Picture, decode
from imagehash_app.imaging.formats import is_video_name
from imagehash_app.imaging.metadata import dates
from imagehash_app.imaging.metadata.annotations import (
    Annotations,
    embedded_annotations,
    merged,
    sidecar_annotations,
    takeout_annotations,
)
from imagehash_app.imaging.metadata.sidecars import XMP_SUFFIX, sidecar_names
from imagehash_app.imaging.palette import palette_of
from imagehash_app.imaging.walk import Stamp, file_stamp
from imagehash_app.library.workers.child import keep_alive
from imagehash_app.library.workers.pictures import (
    as_thumbnail,
    digest_of,
    has_stamp,
    kept_alive,
    open_local,
    reason_for,
)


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
    stand_in: bytes = b""
    """A thumbnail to describe in place of the file."""
    time: float | None = None
    """Asks for one frame of a video."""
    stretch: tuple[float, float, float] | None = None
    """Asks for the representative frames from a start to an end, of a video of some duration."""
    stamp: Stamp = (0, None)
    """Either of those is read only if the file still has this size and mtime."""


@dataclass(frozen=True, eq=False)
class Poster(Picture):
    """The frame that stands for a video, with the video's own details."""

    time: float = 0
    duration: float = 0


@dataclass(frozen=True, eq=False)
class DescribedFrame:
    time: float
    vector: np.ndarray
    thumbnail: bytes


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
    is_complete: bool = True
    """Otherwise something could not be read, and the next scan tries again."""


@dataclass(frozen=True)
class Read:
    digest: bytes
    stamp: tuple[int, int]
    described: Described | None
    metadata: Metadata
    frames: tuple[DescribedFrame, ...] = ()
    """Of a stretch. There is a ``problem`` if it could not be read to its end."""
    problem: str | None = None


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

_OUT_OF_MEMORY = Failed("There is not enough memory to read it.", try_again=True)


def read_files(tasks: list[Task], descriptor: str) -> list[Outcome]:
    opened = [_open(task, descriptor) for task in tasks]
    described = iter(_describe([picture for _, picture in opened if picture], descriptor))
    return [
        _completed(outcome, next(described)) if picture else outcome for outcome, picture in opened
    ]


def _completed(read: Outcome, described: Described | None) -> Outcome:
    assert isinstance(read, Read)
    return replace(read, described=described) if described else _OUT_OF_MEMORY


def _open(task: Task, descriptor: str) -> tuple[Outcome, Picture | None]:
    """All that needs the file. A picture comes only with a ``Read``, which it is to complete."""
    try:
        if task.stand_in:
            return Read(b"", (0, 0), None, Metadata()), _decode(io.BytesIO(task.stand_in), task)
        with open_local(task.path) as file:
            stamp = file_stamp(os.fstat(file.fileno()))
            if task.stretch or task.time is not None:
                return _read_in_video(file, task, descriptor)
            picture = None if task.digest_only else _decode(file, task)
            digest = digest_of(file)
            metadata = read_metadata(
                file, task.path, task.sidecars, picture.annotations if picture else None
            )
            if file_stamp(os.fstat(file.fileno())) != stamp:
                return Failed(None, try_again=True), None
            return Read(digest, stamp, None, metadata), picture
    except LargeImage:
        return TooLarge(), None
    except UnreadableImage as error:
        return Failed(str(error), try_again=False), None
    except MemoryError:
        return _OUT_OF_MEMORY, None
    except FileNotFoundError:
        return Failed(None, try_again=True), None
    except OSError as error:
        return Failed(reason_for(error), try_again=True), None


def _decode(file: BinaryIO, task: Task) -> Picture:
    if task.stand_in or not is_video_name(task.path.decode("latin-1")):
        return decode(file, allow_large=task.allow_large)
    if not file.seek(0, os.SEEK_END):
        raise UnreadableImage("The file is empty.")
    file.seek(0)
    if not video.is_video(file):
        with suppress(UnreadableImage):  # The web is full of GIFs with a video's suffix.
            return decode(file, allow_large=task.allow_large)
    file = kept_alive(file)
    clip, still = video.probe(file), video.poster(file)
    facts = clip.width, clip.height, clip.format, clip.taken, clip.camera, clip.damaged
    return Poster(still.pixels, *facts, time=still.time, duration=clip.duration)


def _read_in_video(file: BinaryIO, task: Task, descriptor: str) -> tuple[Outcome, Picture | None]:
    if not has_stamp(file, task.stamp):
        return Failed(None, try_again=True), None
    read, picture = Read(b"", (0, 0), None, Metadata()), None
    if task.stretch:
        read = _with_frames(
            read, video.representative_frames(kept_alive(file), *task.stretch), descriptor
        )
    elif task.time is not None:
        pixels = video.frame_at(kept_alive(file), task.time, WORKING_SIZE).pixels
        picture = Picture(pixels, *pixels.size, "", None, "")
    return (read, picture) if has_stamp(file, task.stamp) else (Failed(None, try_again=True), None)


def _with_frames(read: Read, stills: Iterator[video.Still], descriptor: str) -> Read:
    frames, problem = [], None
    try:
        for still in stills:
            vector = DESCRIPTORS[descriptor].describe(still.pixels).astype(np.float16)
            frames.append(DescribedFrame(still.time, vector, as_thumbnail(still.pixels)))
            keep_alive()
    except UnreadableImage as error:  # What came before the damage still counts.
        problem = str(error)
    return replace(read, frames=tuple(frames), problem=problem)


def _describe(pictures: list[Picture], descriptor: str) -> Sequence[Described | None]:
    """Each step is taken for all the pictures, while the processor's caches hold its code and
    tables. That saves an eighth of a small photo's time. None is for want of memory."""
    try:
        palettes = [palette_of(each.pixels) for each in pictures]
        vectors = [DESCRIPTORS[descriptor].describe(each.pixels) for each in pictures]
        thumbnails = [as_thumbnail(each.pixels) for each in pictures]
    except MemoryError:
        return [None] * len(pictures)
    return list(map(_described, pictures, palettes, vectors, thumbnails))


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
    file: BinaryIO, path: bytes, sidecars: bytes, embedded: Annotations | None = None
) -> Metadata:
    """All that is said of a file. ``embedded`` is its own share, if that has been read."""
    found, is_complete = [], True
    for name in sidecar_names(sidecars):
        try:
            with open_local(os.path.join(os.path.dirname(path), name)) as sidecar:
                is_xmp = name.lower().endswith(XMP_SUFFIX)
                found.append((sidecar_annotations if is_xmp else takeout_annotations)(sidecar))
        except OSError:
            is_complete = False
    by_name = Annotations(date=dates.from_name(os.fsdecode(os.path.basename(path))))
    return Metadata(merged(*found, embedded or embedded_annotations(file), by_name), is_complete)
