"""The frozen values that pass between the library and its callers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Union

if TYPE_CHECKING:
    import numpy as np
    from PIL.Image import Image

LOOK, SUBJECT = "look", "subject"
"""A library's indexes: by how pictures look, and by what they show."""
FACE = "face"
"""A picture may also be searched by its largest face, though no index has that name."""


@dataclass(frozen=True)
class Hit:
    """One search result: a file, and the number of bits in which it differs from the query."""

    path: Path
    distance: int
    time: float | None = field(default=None, kw_only=True)
    """In a video, the seconds from its start to its best moment."""


@dataclass(frozen=True)
class WordsHit(Hit):
    """A result of a search with words. A higher ``score`` is better."""

    score: float
    good: bool
    line: str | None = field(default=None, kw_only=True)
    """If the text in the picture found it, the line that matched."""


@dataclass(frozen=True)
class Line:
    """Of the text in a picture. ``corners`` are x and y in fractions of the upright picture,
    clockwise from the top of the first letter."""

    text: str
    corners: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Coverage:
    """How many of the library's images an index holds."""

    images: int = 0
    total: int = 0

    @property
    def is_partial(self) -> bool:
        return self.images < self.total


@dataclass(frozen=True)
class Understood:
    """What some words of a sentence were taken for."""

    field: str
    value: str | int
    words: str
    negated: bool


class Hits(list[Hit]):
    """Results, best first, with how much of the library the search covered."""

    def __init__(
        self, hits: Iterable[Hit], coverage: Coverage, understood: Iterable[Understood] = ()
    ) -> None:
        super().__init__(hits)
        self.coverage, self.understood = coverage, list(understood)


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class IndexReport:
    """What one run of indexing did, counted in files. It is incomplete if folders ``vanished``."""

    added: int
    changed: int
    removed: int
    skipped: int
    vanished: tuple[Path, ...] = ()


@dataclass(frozen=True)
class ModelInfo:
    method: str
    bits: int
    descriptor: str


@dataclass(frozen=True)
class IndexInfo:
    """``images`` is how many it covers. The rest is None until it has a model."""

    descriptor: str | None
    method: str | None
    bits: int | None
    images: int
    requested_bits: int | None = None


@dataclass(frozen=True)
class PassStatus:
    """How far a pass has come, counted in images."""

    on: bool
    done: int
    total: int
    failed: int

    @property
    def waiting(self) -> int:
        return self.total - self.done - self.failed if self.on else 0


@dataclass(frozen=True)
class Status:
    """``method``, ``bits`` and ``descriptor`` are None until a model has been trained."""

    images: int
    method: str | None
    bits: int | None
    descriptor: str | None
    skipped: tuple[Skipped, ...]
    folders: tuple[Path, ...]
    offline: tuple[Path, ...]
    excluded: tuple[Path, ...] = ()
    requested_bits: int | None = None
    """What the method was asked for. ``bits`` is more for STPH on a partly labelled library."""
    indexes: dict[str, IndexInfo] = field(default_factory=dict, hash=False)
    """``look``, whose model the fields above describe, and ``subject`` while it is on."""
    subjects_paused: bool = False
    protected: tuple[Path, ...] = ()
    damaged: tuple[Path, ...] = ()
    """Images that are cut short, and were indexed from what is there."""
    passed_over: dict[str, int] = field(default_factory=dict, hash=False)
    """How many files are of a kind that is not read, by suffix: ".indd", or "" for none."""
    videos: bool = False
    """Whether videos are indexed. They then count among the ``images``."""
    unread_parts: tuple[Skipped, ...] = ()
    """Videos that are listed, though parts of them could not be read."""
    passes: dict[str, PassStatus] = field(default_factory=dict, hash=False)
    paused: bool = False


@dataclass(frozen=True)
class FolderInfo:
    """A root or one of its sub-folders. ``images`` counts those below it too."""

    path: Path
    root: Path
    images: int
    online: bool


@dataclass(frozen=True)
class CollectionInfo:
    """``missing`` counts further entries, whose files are not in the library now."""

    id: int
    name: str
    images: int
    missing: int


DateSource = Literal["exif", "xmp", "sidecar", "iptc", "png", "takeout", "name", "saved", "mtime"]
"""Where a date came from, the most trusted first. "saved" is metadata's time of saving."""


REJECTED, MAX_RATING = -1, 5
"""The ends of a rating, as in XMP. 0 is no rating."""


@dataclass(frozen=True)
class Shot:
    """How a photo was taken: ``shutter`` in seconds, ``aperture`` as an f-number, and
    ``focal_length`` in millimetres."""

    lens: str = ""
    shutter: float | None = None
    aperture: float | None = None
    iso: int | None = None
    focal_length: float | None = None


NO_SHOT = Shot()


Position = tuple[float, float]
"""Latitude and longitude."""


@dataclass(frozen=True)
class Place:
    """``country`` is an ISO 3166-1 code. ``names`` are all that find it, besides the region's and
    the country's. Whatever is not known is empty."""

    town: str = ""
    region: str = ""
    country: str = ""
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class ImageInfo:
    """An indexed file. ``date`` is when it was taken or, failing that, last saved or modified."""

    id: int
    path: Path
    digest: bytes
    size: int
    width: int
    height: int
    format: str
    date: datetime
    camera: str
    labels: tuple[str, ...]
    online: bool
    caption: str = ""
    date_source: DateSource = "mtime"
    damaged: bool = False
    """The file is cut short, and part of its picture is missing."""
    rating: int = 0
    """Stars, or ``REJECTED``. Here and in ``is_favourite``, the user's word beats the file's."""
    shot: Shot = NO_SHOT
    duration: float | None = None
    """Of a video, in seconds."""
    time: float | None = None
    """Which of a video's frames is meant."""
    frame_digest: bytes | None = None
    """That frame's, unless it is the poster."""
    former_folders: tuple[str, ...] = ()
    """Where its duplicates lay before they went to the trash."""
    position: Position | None = None
    place: Place = Place()
    people: tuple[str, ...] = ()
    is_favourite: bool = False
    is_hidden: bool = False

    @property
    def picture_digest(self) -> bytes:
        """Names the thumbnail to show."""
        return self.frame_digest or self.digest


Order = Literal["date", "newest", "oldest", "name", "folder", "size", "colour"]
"""How a library is browsed. The newest, the largest, and those with most of the wanted
colour come first. Without such a condition, "colour" is "date". A collection keeps its own order
unless that is "newest" or "oldest"."""


@dataclass(frozen=True, eq=False)
class Listing:
    """Image ids in an ``Order``. By date and by folder they form runs, which begin at ``starts``:
    one for each of the ``days`` or the ``folders``."""

    ids: np.ndarray
    starts: np.ndarray | None = None
    days: np.ndarray | None = None
    folders: tuple[Path, ...] = ()
    about: Callable[[int], tuple[str, str]] | None = None
    """For a day's number, the event and the place that most of its images have."""


Origin = Union[Path, bytes, "Image"]
"""What a picture was read from."""


@dataclass(frozen=True, eq=False)
class Example:
    """A picture to search with, already decoded, so that it outlives a temporary file.

    ``pixels`` is upright sRGB at working size. ``image_id`` is set for an indexed file.
    """

    pixels: Image
    digest: bytes | None = None
    path: Path | None = None
    image_id: int | None = None
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Any that were computed along with the pixels, by their descriptor's key."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """Image ids, best first, with their distances from ``query_code`` (packed, ``bits`` long)."""

    ids: np.ndarray
    distances: np.ndarray
    query_code: np.ndarray
    bits: int
    coverage: Coverage = Coverage()
    scores: np.ndarray | None = None
    """Only with words. They then decide the order, and the first ``good`` are good matches."""
    good: int = 0
    liked_codes: tuple[np.ndarray, ...] = ()
    """Those of further good examples. A distance is then from the nearest of all the codes."""
    times: Mapping[int, float] = field(default_factory=dict)
    """Each video's best moment, by image id."""

    def measured_from(self, code: np.ndarray) -> np.ndarray:
        """The code that the distance of an image with this code is counted from."""
        own = int.from_bytes(code.tobytes())
        codes = (self.query_code, *self.liked_codes)
        return min(codes, key=lambda each: (own ^ int.from_bytes(each.tobytes())).bit_count())

    def hit(self, place: int, path: Path, line: str | None = None) -> Hit:
        distance, time = int(self.distances[place]), self.times.get(int(self.ids[place]))
        if self.scores is None:
            return Hit(path, distance, time=time)
        score = round(float(self.scores[place]), 4)
        return WordsHit(path, distance, score, place < self.good, time=time, line=line)

    def distances_by_id(self) -> dict[int, int]:
        return dict(zip(self.ids.tolist(), self.distances.tolist(), strict=True))
