"""A group of duplicates or of similar shots, and which of its files may go to the trash."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from imagehash_app.imaging.inventory import DITHERED_INDICES, FULL_COLOUR, OF_EVERY_SHOT, Inventory
from imagehash_app.library.duplicates.appraiser import NAME_DATE
from imagehash_app.library.duplicates.keepers import File, reason_to_keep
from imagehash_app.library.duplicates.picture_sets import SEQUENCE
from imagehash_app.matching.duplicates.verdict import Ancestor, Difference, Verdict
from imagehash_app.records import ImageInfo

_UNCHECKED = "What it holds could not be read."
_KEEPER_UNCHECKED = "What the keeper holds could not be read."
_NOTHING, _EQUAL = Inventory(), Verdict(Difference.NONE)
_OWN_BYTES = Inventory({"own bytes": "the picture itself, not a link"})
_USUAL_BETWEEN_SHOTS = {*OF_EVERY_SHOT, NAME_DATE, SEQUENCE, DITHERED_INDICES}
"""Any two exposures differ in these, so they are no cause for a warning."""
_MOST_NAMED = 3
_EDITS = {
    Difference.TONE: "Its tones differ from the keeper’s, so one of them is an edit.",
    Difference.COLOUR: "Its colours differ from the keeper’s, so one of them is an edit.",
    Difference.SHARPNESS: "Its sharpness differs from the keeper’s, so one may be an edit.",
    Difference.GRAIN: "Its grain differs from the keeper’s, so one may be an edit.",
    Difference.UNEXPLAINED: "It differs from the keeper by more than resizing and compression.",
}


@dataclass(frozen=True)
class Group:
    """``images`` starts with the keeper, and ``reason`` says why that one. ``protected`` holds
    the ids of those in protected folders, and ``spared`` of those outside a compared folder.
    In an exact group all have the same bytes, and a similar one has the sharpest first.
    ``doubts`` says, by id, why a file is not known to hold the keeper's picture. ``verdicts`` has
    what the pixels say of pairs, by their digests, and ``inventories`` what each file has that
    another might lack."""

    kind: Literal["exact", "near", "similar"]
    images: tuple[ImageInfo, ...]
    reason: str
    protected: frozenset[int]
    spared: frozenset[int] = frozenset()
    doubts: Mapping[int, str] = field(default_factory=dict, hash=False)
    verdicts: Mapping[tuple[bytes, bytes], Verdict] = field(default_factory=dict, hash=False)
    inventories: Mapping[int, Inventory] = field(default_factory=dict, hash=False)

    @property
    def paths(self) -> list[Path]:
        return [image.path for image in self.images]

    @property
    def keep(self) -> Path:
        return self.images[0].path

    @property
    def labels(self) -> dict[Path, list[str]]:
        return {image.path: list(image.labels) for image in self.images}

    @property
    def has_differing_labels(self) -> bool:
        return len({image.labels for image in self.images}) > 1

    @property
    def stays(self) -> dict[Path, str]:
        """Why each file is not proposed for the trash, but for the keeper."""
        return {each.path: why for each in self.images[1:] if (why := self._why_it_stays(each))}

    @cached_property
    def surplus(self) -> list[ImageInfo]:
        """The files that are proposed for the trash."""
        return [image for image in self.images[1:] if not self._why_it_stays(image)]

    def caution(self, keeper: ImageInfo, image: ImageInfo) -> str:
        """What might be lost with ``image``, in sentences. Empty if it is shown to add nothing to
        ``keeper``, which may be any file of the group, or to a twin. The disk is not asked."""
        return "" if image.id in self.twins(keeper) else self.caution_alone(keeper, image)

    def twins(self, keeper: ImageInfo) -> dict[int, ImageInfo]:
        """By id, for each file that adds to the keeper but not to an identical file that stays:
        that file. So the backup of an edit can go, although the edit cannot."""
        if keeper.id not in self._twins:
            staying: dict[Hashable, ImageInfo] = {}
            twins = self._twins[keeper.id] = {}
            for image in self.images:
                if image.id not in self.doubts and self.caution_alone(keeper, image):
                    held = frozenset(self.inventories.get(image.id, _NOTHING).held)
                    twin = staying.setdefault(image.digest, image)
                    if self.losses(twin, image):
                        twin = staying.setdefault((image.digest, held), image)
                    twins.update({} if twin is image else {image.id: twin})
        return self._twins[keeper.id]

    @cached_property
    def _twins(self) -> dict[int, dict[int, ImageInfo]]:
        return {}

    def caution_alone(self, keeper: ImageInfo, image: ImageInfo) -> str:
        """As ``caution``, if no twin stays."""
        losses, gains = self.losses(keeper, image), self.losses(image, keeper)
        lacking = _listed([name for name in losses if name not in gains])
        differing = _listed([name for name in losses if name in gains])
        sentences = (
            self._doubt(keeper, image),
            lacking and f"It has {lacking}, which the keeper lacks.",
            differing and f"Both have {differing}, but not the same.",
        )
        return " ".join(filter(None, sentences))

    def losses(self, keeper: ImageInfo, image: ImageInfo) -> tuple[str, ...]:
        """In plain words, what ``image`` holds and ``keeper`` lacks."""
        held, kept = (self.inventories.get(each.id, _NOTHING) for each in (image, keeper))
        names, verdict = held.beyond(kept), self._verdict(keeper, image)
        if self.kind == "similar":
            names = [name for name in names if name not in _USUAL_BETWEEN_SHOTS]
        elif (
            verdict and verdict.source == Ancestor.FIRST
        ):  # Copying makes up new colours and palettes.
            names = [name for name in names if name not in (FULL_COLOUR, DITHERED_INDICES)]
        elif verdict and verdict.source == Ancestor.SECOND:
            names.insert(0, "more pixels" if image.width > keeper.width else "the original quality")
        if keeper.format == "SVG" and image.format != "SVG":
            names.append("a finished rendering")  # Each program draws an SVG in its own way.
        if keeper.damaged and image.digest != keeper.digest:
            names.insert(0, "the whole picture" if not image.damaged else "more of the picture")
        return tuple(names)

    def _why_it_stays(self, image: ImageInfo) -> str:
        if self.kind == "similar":
            return "It is a similar shot, not a duplicate."
        if image.id in self.protected:
            return "It is in a protected folder."
        if image.id in self.spared:
            return "It lies outside the compared folder."
        return self.caution(self.images[0], image)

    def _doubt(self, keeper: ImageInfo, image: ImageInfo) -> str:
        if self.kind == "similar" or image.id in self.doubts:
            return self.doubts.get(image.id, "")
        verdict = self._verdict(keeper, image)
        if verdict is None or (keeper.id in self.doubts and image.digest != keeper.digest):
            return "It has not been shown to add nothing to this keeper."
        if verdict == Verdict(Difference.UNEXPLAINED):
            return "The pixels do not show whether it or the keeper came first."
        return _EDITS.get(verdict.difference, "")

    def _verdict(self, keeper: ImageInfo, image: ImageInfo) -> Verdict | None:
        """A keeper with the first one's very pixels has its verdicts too."""
        first = self.images[0].digest
        stand_in = first if self.verdicts.get((keeper.digest, first)) == _EQUAL else keeper.digest
        if image.digest in (keeper.digest, stand_in):
            return _EQUAL
        return self.verdicts.get((keeper.digest, image.digest)) or self.verdicts.get(
            (stand_in, image.digest)
        )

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
        verdicts={
            (file.info.digest, other): verdict
            for file in files
            for other, verdict in file.verdicts.items()
        },
        inventories=_inventories(files),
    )


def as_similar_group(files: list[File]) -> Group:
    """The files come sharpest first."""
    return replace(as_group(files), kind="similar", reason="sharpest", doubts={})


def _inventories(files: list[File]) -> dict[int, Inventory]:
    """By image id. Files with the same bytes are not opened."""
    is_exact = len({file.info.digest for file in files}) == 1
    has_links = any(file.is_link for file in files)
    return {
        file.info.id: ((None if is_exact else file.inside) or _NOTHING)
        | (file.outside or _NOTHING)
        | (_OWN_BYTES if has_links and not file.is_link else _NOTHING)
        for file in files
    }


def _listed(names: Sequence[str]) -> str:
    names = [*names[:_MOST_NAMED], "more"] if len(names) > _MOST_NAMED + 1 else names
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _unchecked(file: File, keeper: File) -> str | None:
    if file.outside is None:
        return _UNCHECKED if file.status else "It is offline, so its sidecars are unknown."
    if keeper.status is None and file is not keeper:
        return "The keeper is offline, so it could not be checked."
    if keeper.info.damaged and file is not keeper:
        return "Every copy is cut short."
    if file.info.digest == keeper.info.digest:
        return None
    if file.inside is None:
        return _UNCHECKED
    return _KEEPER_UNCHECKED if keeper.inside is None else None
