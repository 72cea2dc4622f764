"""Puts the true source first among matches of one size, such as the frames of a burst."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from imagehash_app.errors import InvalidRequest, UnreadableImage
from imagehash_app.imaging.decode import normalise
from imagehash_app.imaging.file_system import native
from imagehash_app.library.copies.query import Placement
from imagehash_app.library.copies.threads import ahead
from imagehash_app.library.images.images import Images
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.copies.alignment import scale_of
from imagehash_app.matching.copies.changes import Match
from imagehash_app.matching.copies.likeness import Misfit, Template, unlikeness
from imagehash_app.records import ImageInfo

SIMILAR_AREA = 1.25
FINALISTS = 8
UNDECIDED = 8.0
"""A lead in likeness that thumbnails give by chance."""
SIFTING_SIDE = 640
FINAL_SIDE = 1024
THREADS = 3  # One more than there are decoders to wait for.


@dataclass(frozen=True, eq=False)
class Found:
    """A content that matches. ``holders`` are the ids of its images, and ``info`` is the first."""

    info: ImageInfo
    holders: list[int]
    distance: int
    placement: Placement
    agreement: float
    describe: Callable[[], Match]

    @cached_property
    def match(self) -> Match:
        return self.describe()


class LookAlikes:
    """``in_detail`` gives the query with all the pixels that it has."""

    def __init__(
        self, workspace: Workspace, query: Image.Image, in_detail: Callable[[], Image.Image]
    ) -> None:
        self._images = Images(workspace)
        self._query, self._in_detail = query, in_detail

    def settle(self, ranked: list[Found]) -> list[Found]:
        """Those about as large as the first swap places. Other sizes are other versions."""
        places = [place for place, each in enumerate(ranked) if _is_as_large(each, ranked[0])]
        if len(places) < 2:
            return ranked
        try:
            rivals = self._likest_first([ranked[place] for place in places])
        except (UnreadableImage, InvalidRequest):  # One went out of reach just now.
            return ranked
        moved = dict(zip(places, rivals, strict=True))
        return [moved.get(place, each) for place, each in enumerate(ranked)]

    def _likest_first(self, rivals: list[Found]) -> list[Found]:
        """Thumbnails first. Then the files, ever fewer and in ever more detail."""
        rivals, scores = _by_likeness(rivals, self._query, self._images.thumbnail_pixels)
        if rivals[0].info.time is not None:  # A stored frame is seldom the very one.
            return rivals
        undecided = max(FINALISTS, int((scores < scores[0] + UNDECIDED).sum()))
        # A thumbnail would lose to any file, so one that is offline leaves it to the thumbnails.
        if not all(
            each.info.online and native(each.info.path).exists() for each in rivals[:undecided]
        ):
            return rivals
        query = self._in_detail()
        if undecided > FINALISTS:
            rivals[:undecided] = self._by_files(rivals[:undecided], query, SIFTING_SIDE)
        return self._by_files(rivals[:FINALISTS], query, FINAL_SIDE) + rivals[FINALISTS:]

    def _by_files(self, rivals: list[Found], query: Image.Image, side: int) -> list[Found]:
        def load(info: ImageInfo) -> Image.Image:
            return self._images.preview(info.id, side)

        return _by_likeness(rivals, normalise(query, side), load, refines=side == FINAL_SIDE)[0]


def _is_as_large(one: Found, other: Found) -> bool:
    ratio = one.info.width * one.info.height / (other.info.width * other.info.height)
    return 1 / SIMILAR_AREA < ratio < SIMILAR_AREA


def _by_likeness(
    rivals: list[Found],
    query: Image.Image,
    load: Callable[[ImageInfo], Image.Image],
    refines: bool = False,
) -> tuple[list[Found], np.ndarray]:
    first = load(rivals[0].info)
    template = Template(query, scale_of(rivals[0].placement.warp(query, first)))

    def misfit(rival: Found) -> Misfit:
        image = first if rival is rivals[0] else load(rival.info)
        warp = rival.placement.warp(query, image)
        return template.misfit(image, template.refined(image, warp) if refines else warp)

    scores = unlikeness(list(ahead(misfit, rivals, THREADS)))
    order = np.argsort(scores, kind="stable")
    return [rivals[place] for place in order], scores[order]
