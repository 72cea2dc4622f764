"""Puts the true source first among matches of one size, such as the frames of a burst."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from imagehash_app.errors import InvalidRequest, UnreadableImage
from imagehash_app.library.copies.query import Placement
from imagehash_app.library.images.images import Images
from imagehash_app.library.workers.pictures import from_thumbnail
from imagehash_app.records import ImageInfo
from imagehash_app.search.copies.alignment import scale_of
from imagehash_app.search.copies.changes import Match
from imagehash_app.search.copies.likeness import Template, unlikeness

SIMILAR_AREA = 1.25
FINALISTS = 16
DETAIL_SIDE = 1024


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
        self, images: Images, query: Image.Image, in_detail: Callable[[], Image.Image]
    ) -> None:
        self._images, self._query, self._in_detail = images, query, in_detail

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
        rivals = _by_likeness(rivals, self._query, self._thumbnail)
        finalists = rivals[:FINALISTS]
        # A thumbnail would lose to any file, so one offline finalist leaves it to the thumbnails.
        if all(each.info.online and each.info.path.exists() for each in finalists):
            query = self._in_detail().copy()
            query.thumbnail((DETAIL_SIDE, DETAIL_SIDE), Image.Resampling.LANCZOS)
            finalists = _by_likeness(finalists, query, self._preview, refines=True)
        return finalists + rivals[FINALISTS:]

    def _thumbnail(self, info: ImageInfo) -> Image.Image:
        return from_thumbnail(self._images.thumbnail(info.id))

    def _preview(self, info: ImageInfo) -> Image.Image:
        return self._images.preview(info.id, DETAIL_SIDE)


def _is_as_large(one: Found, other: Found) -> bool:
    ratio = one.info.width * one.info.height / (other.info.width * other.info.height)
    return 1 / SIMILAR_AREA < ratio < SIMILAR_AREA


def _by_likeness(
    rivals: list[Found],
    query: Image.Image,
    load: Callable[[ImageInfo], Image.Image],
    refines: bool = False,
) -> list[Found]:
    template, misfits = None, []
    for rival in rivals:
        image = load(rival.info)
        warp = rival.placement.warp(query, image)
        template = template or Template(query, scale_of(warp))
        warp = template.refined(image, warp) if refines else warp
        misfits.append(template.misfit(image, warp))
    return [rivals[place] for place in np.argsort(unlikeness(misfits), kind="stable")]
