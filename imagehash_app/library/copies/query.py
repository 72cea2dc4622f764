"""A query in every pose that its original might have, and the check of one candidate."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from imagehash_app.descriptors import fingerprint
from imagehash_app.descriptors.fingerprint import grid, spans
from imagehash_app.imaging.borders import WHOLE, Box, area, inside_border, within
from imagehash_app.search.copies import alignment
from imagehash_app.search.copies.changes import Match, compare
from imagehash_app.search.copies.shortlist import Candidate, Probe

_TURN = Image.Transpose
POSES = {
    None: (),
    _TURN.FLIP_LEFT_RIGHT: ("mirrored",),
    _TURN.ROTATE_90: ("turned",),
    _TURN.ROTATE_270: ("turned",),
    _TURN.ROTATE_180: ("turned",),
    _TURN.FLIP_TOP_BOTTOM: ("flipped",),
    _TURN.TRANSPOSE: ("mirrored", "turned"),
    _TURN.TRANSVERSE: ("mirrored", "turned"),
}
# Where a whole library image may lie in a query that holds more.
PARTS = (
    *grid([(0, 1), *spans(0.8)], [(0, 1), *spans(0.8)])[1:],
    *grid(spans(0.62), spans(0.62)),
    *grid(spans(0.5, 2), [(0, 1)]),
    *grid([(0, 1)], spans(0.5, 2)),
)
MIDDLE: Box = (0.08, 0.08, 0.92, 0.92)
LEAST_AGREEMENT = 0.58
PLAIN_GAP = 6  # Levels of 255.


@dataclass(frozen=True, eq=False)
class View:
    pixels: Image.Image
    grey: Image.Image
    box: Box
    changes: tuple[str, ...]


class CopyQuery:
    """``may_be_part`` compares every box of the upright query with every window, which finds much
    smaller parts of an image and takes longer."""

    def __init__(self, pixels: Image.Image, may_be_part: bool) -> None:
        self.probes: list[Probe] = []
        self._views: list[View] = []
        for turn, changes in POSES.items():
            posed = pixels if turn is None else pixels.transpose(turn)
            self._add_pose(posed, changes, is_thorough=may_be_part and turn is None)

    def verify(self, candidate: Candidate, image: Image.Image) -> Match | None:
        view, grey = self._views[candidate.probe], image.convert("L")
        boxes = view.grey, view.box, grey, fingerprint.window(grey, candidate.window)
        warps = [alignment.box_warp(*boxes, stretch=False)]
        if view.box == WHOLE and candidate.window in fingerprint.WHOLE_WINDOWS:
            warps.append(alignment.box_warp(*boxes, stretch=True))
        for warp in warps:
            aligned = alignment.align(view.grey, grey, warp)
            if aligned and aligned[1] >= LEAST_AGREEMENT:
                return _posed(compare(view.pixels, image, *aligned), view)
        return _plain_match(view, image) if view.box == WHOLE else None

    def _add_pose(self, pixels: Image.Image, changes: tuple[str, ...], is_thorough: bool) -> None:
        grey = pixels.convert("L")
        inner = inside_border(grey)
        wholes = [WHOLE, within(inner, MIDDLE), *([inner] if area(inner) < 0.97 else [])]
        boxes = [*wholes, *PARTS]
        for number, (code, mask) in enumerate(zip(*fingerprint.probes(grey, boxes), strict=True)):
            windows = (
                fingerprint.LARGE_WINDOWS if number < len(wholes) else fingerprint.WHOLE_WINDOWS
            )
            self.probes.append(Probe(code, mask, None if is_thorough else windows))
            self._views.append(View(pixels, grey, boxes[number], changes))


def _posed(match: Match, view: View) -> Match:
    return replace(match, changes=view.changes + match.changes)


def _samples(picture: Image.Image) -> np.ndarray:
    return np.asarray(picture.resize((64, 64), Image.Resampling.BOX), dtype=np.float32)


def _plain_match(view: View, image: Image.Image) -> Match | None:
    """Without detail to align, only the same colours in the same places make a copy."""
    if np.abs(_samples(view.pixels) - _samples(image)).max() > PLAIN_GAP:
        return None
    warp = alignment.box_warp(view.pixels, WHOLE, image, WHOLE, stretch=True)
    return _posed(compare(view.pixels, image, warp, 1.0), view)
