"""Checks one candidate against a query, in pixels of the two files."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PIL import Image

from imagehash_app.errors import InvalidRequest, UnreadableImage
from imagehash_app.imaging.decode import decode
from imagehash_app.library.copies.query import IN_PLACE, CopyCheck, CopyQuery, Placement
from imagehash_app.library.images.images import Images
from imagehash_app.library.workers.pictures import open_local
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.copies.changes import Match, unchanged
from imagehash_app.matching.copies.grey import grey_thumbnail
from imagehash_app.matching.copies.shortlist import Candidate
from imagehash_app.records import Example, ImageInfo

PATIENCE = 30
"""How many guesses in a row may fail before the rest of the shortlist is given up."""
LEAST_RESIZE = 1.1
NEVER_REDUCED_BELOW = 256  # Pixels; see the decoder.


class Judge:
    def __init__(self, workspace: Workspace, example: Example) -> None:
        self._workspace, self._images = workspace, Images(workspace)
        self.example = example
        self.query = CopyQuery(example.pixels, may_be_part=example.digest is None)

    def thumbnail(self, info: ImageInfo) -> Image.Image | None:
        try:
            return self._images.thumbnail_pixels(info)
        except (UnreadableImage, InvalidRequest):  # Out of reach, or just removed.
            return None

    def verdict(
        self, candidate: Candidate, info: ImageInfo, if_still: Placement | None = None
    ) -> CopyCheck | None:
        """``if_still`` is where the query lies on a frame if the camera has not moved."""
        if info.picture_digest == self.example.digest:
            own = self.example.pixels
            return CopyCheck(IN_PLACE, 1.0, lambda: _at_full_size(unchanged(own), _zoom(info, own)))
        cached = grey_thumbnail(self._workspace.thumbnails.get(info.picture_digest))
        if not (pixels := cached or self.thumbnail(info)):
            return None
        grey = pixels.convert("L")

        def in_colour() -> Image.Image:
            return self.thumbnail(info) or grey.convert("RGB")

        verdict, zoom = self.query.verify(candidate, grey, in_colour), _zoom(info, grey)
        if if_still and not (verdict and verdict.is_match):
            verdict = self.query.verify_still(if_still, grey, in_colour)
        if verdict and (describe := verdict.describe):
            return replace(verdict, describe=lambda: self._sized(describe(), zoom))
        return verdict

    def _sized(self, match: Match, zoom: float) -> Match:
        match = _at_full_size(match, zoom)
        resized = () if self._zoom is None else _resized(match.scale / self._zoom)
        return replace(match, changes=match.changes + resized)

    @cached_property
    def _zoom(self) -> float | None:
        """Pixels of the query's file to one of the example's, if that can be known."""
        example = self.example
        if example.digest is None:  # A boxed part, or a picture in memory.
            return None
        for info in self._images.info([example.image_id or 0]):
            return _zoom(info, example.pixels)
        if (longest := max(example.pixels.size)) < NEVER_REDUCED_BELOW:
            return 1.0
        if example.path:
            with suppress(UnreadableImage, OSError):
                return self._workspace.decode(_longest_side, example.path) / longest
        return None


def _longest_side(path: Path) -> int:
    with open_local(path) as file:
        picture = decode(file)
    return max(picture.width, picture.height)


def _zoom(info: ImageInfo, pixels: Image.Image) -> float:
    return max(info.width, info.height) / max(pixels.size)


def _at_full_size(match: Match, zoom: float) -> Match:
    """In pixels of the image's file, not of its thumbnail."""
    return replace(match, scale=match.scale * zoom, extent=match.extent * zoom**2)


def _resized(scale: float) -> tuple[str, ...]:
    if scale > LEAST_RESIZE:
        return ("smaller",)
    return ("larger",) if scale < 1 / LEAST_RESIZE else ()
