"""A group of duplicates or of similar shots, and which of its files may go to the trash."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from imagehash_app.imaging.holdings import FULL_COLOUR, Holdings, key_of
from imagehash_app.library.duplicates.appraiser import essence_of
from imagehash_app.library.duplicates.keepers import LOSSLESS_FORMATS, File, reason_to_keep
from imagehash_app.records import ImageInfo

_UNCHECKED = "What it holds could not be read."
_KEEPER_UNCHECKED = "What the keeper holds could not be read."
_NOTHING = Holdings()
_LOSSY = {"JPEG", "WEBP", "AVIF", "HEIF", "JXL"}


@dataclass(frozen=True)
class Group:
    """``images`` starts with the keeper, and ``reason`` says why that one. ``protected`` holds
    the ids of those in protected folders, and ``spared`` of those outside a compared folder.
    In an exact group all have the same bytes, and a similar one has the sharpest first.
    ``doubts`` says, by id, why a file is not known to hold the keeper's picture. ``derived``
    holds the ids of those that were re-saved or enlarged from another of the group, and
    ``holdings`` what each has that another might lack."""

    kind: Literal["exact", "near", "similar"]
    images: tuple[ImageInfo, ...]
    reason: str
    protected: frozenset[int]
    spared: frozenset[int] = frozenset()
    doubts: Mapping[int, str] = field(default_factory=dict, hash=False)
    derived: frozenset[int] = frozenset()
    holdings: Mapping[int, Holdings] = field(default_factory=dict, hash=False)

    @property
    def paths(self) -> list[Path]:
        return [image.path for image in self.images]

    @property
    def keep(self) -> Path:
        return self.images[0].path

    def losses(self, keeper: ImageInfo, image: ImageInfo) -> tuple[str, ...]:
        """In plain words, what ``image`` holds and ``keeper`` lacks. The disk is not asked."""
        held, kept = (self.holdings.get(each.id, _NOTHING) for each in (image, keeper))
        names = held.beyond(kept)
        gain = image.width * image.height - keeper.width * keeper.height
        is_source = image.id not in self.derived
        if FULL_COLOUR in names and (gain < 0 or not is_source):
            names.remove(FULL_COLOUR)  # Resizing or compressing a palette makes up new colours.
        is_master = gain == 0 and image.format in LOSSLESS_FORMATS and keeper.format in _LOSSY
        is_keeper_worse = is_master or (keeper.id in self.derived and image.digest != keeper.digest)
        if is_source and gain > 0:
            names.insert(0, "more pixels")
        elif is_source and is_keeper_worse:
            names.insert(0, "the original quality")
        if keeper.format == "SVG" and image.format != "SVG":
            names.append("a finished rendering")  # Each program draws an SVG in its own way.
        if keeper.damaged and image.digest != keeper.digest:
            names.insert(0, "the whole picture" if not image.damaged else "more of the picture")
        return tuple(names)

    @property
    def surplus(self) -> list[ImageInfo]:
        """The files that are proposed for the trash."""
        if self.kind == "similar":
            return []
        staying = self.protected | self.spared | self.doubts.keys()
        keeper, *others = self.images
        return [each for each in others if each.id not in staying and not self.losses(keeper, each)]

    @property
    def savings(self) -> int:
        return sum(image.size for image in self.surplus)


class Groups(list[Group]):
    """``unread`` gives the cause for each file of a compared folder that could not be read."""

    def __init__(self, groups: Iterable[Group], unread: Mapping[Path, str]) -> None:
        super().__init__(groups)
        self.unread = unread


def as_group(files: list[File]) -> Group:
    images = tuple(file.info for file in files)
    is_comparison = any(file.is_inside for file in files)
    is_exact = len({image.digest for image in images}) == 1
    doubts = {file.info.id: file.doubt or _unchecked(file, files[0]) for file in files}
    return Group(
        kind="exact" if is_exact else "near",
        images=images,
        reason=reason_to_keep(files[0], files[1]),
        protected=frozenset(file.info.id for file in files if file.is_protected),
        spared=frozenset(file.info.id for file in files if is_comparison and not file.is_inside),
        doubts={id_: doubt for id_, doubt in doubts.items() if doubt},
        derived=frozenset(file.info.id for file in files if file.is_derived),
        holdings=holdings_of(files),
    )


def as_similar_group(files: list[File]) -> Group:
    """The files come sharpest first."""
    return replace(as_group(files), kind="similar", reason="sharpest", doubts={})


def holdings_of(files: list[File]) -> dict[int, Holdings]:
    """By image id, for those that hold anything. Files with the same bytes are not opened."""
    is_exact = len({file.info.digest for file in files}) == 1
    has_links = any(file.is_link for file in files)
    found = {}
    for file in files:
        inner = (None if is_exact else file.holdings) or _NOTHING
        held = dict(inner.held)
        for sidecar in file.sidecars or ():
            held[key_of(essence_of(sidecar))] = "a video" if sidecar.is_video else "a sidecar"
        if has_links and not file.is_link:
            held["own bytes"] = "the picture itself, not a link"
        if held or inner.covered:
            found[file.info.id] = Holdings(held, inner.covered)
    return found


def _unchecked(file: File, keeper: File) -> str | None:
    if file.sidecars is None:
        return _UNCHECKED if file.status else "It is offline, so its sidecars are unknown."
    if keeper.status is None and file is not keeper:
        return "The keeper is offline, so it could not be checked."
    if keeper.info.damaged and file is not keeper:
        return "Every copy is cut short."
    if file.info.digest == keeper.info.digest:
        return None
    if file.holdings is None:
        return _UNCHECKED
    return _KEEPER_UNCHECKED if keeper.holdings is None else None
