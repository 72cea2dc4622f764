"""A query in every pose that its original might have, and the check of one candidate."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from imagehash_app.descriptors import fingerprint
from imagehash_app.descriptors.fingerprint import grid, spans
from imagehash_app.imaging.borders import WHOLE, Box, area, inside_border, within
from imagehash_app.matching.copies import alignment
from imagehash_app.matching.copies.changes import Match, compare
from imagehash_app.matching.copies.shortlist import Candidate, Probe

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
# Where each pose takes a point, in fractions of the sides.
_X, _Y, _BACK_X, _BACK_Y = (1, 0, 0), (0, 1, 0), (-1, 0, 1), (0, -1, 1)
_POSINGS = {
    None: (_X, _Y),
    _TURN.FLIP_LEFT_RIGHT: (_BACK_X, _Y),
    _TURN.ROTATE_90: (_Y, _BACK_X),
    _TURN.ROTATE_270: (_BACK_Y, _X),
    _TURN.ROTATE_180: (_BACK_X, _BACK_Y),
    _TURN.FLIP_TOP_BOTTOM: (_X, _BACK_Y),
    _TURN.TRANSPOSE: (_Y, _X),
    _TURN.TRANSVERSE: (_BACK_Y, _BACK_X),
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
LEAST_STILL, LEAST_STILL_AGREEMENT = 0.5, 0.4
LEAST_SIBLINGS = 5
PLAIN_GAP = 6  # Levels of 255.


@dataclass(frozen=True, eq=False)
class View:
    pixels: Image.Image
    grey: Image.Image
    box: Box
    turn: Image.Transpose | None


@dataclass(frozen=True, eq=False)
class Placement:
    """Where the unposed query lies on an image, as a warp between fractions of their sides."""

    fractions: np.ndarray

    @property
    def share(self) -> float:
        """The query's area, in areas of the image."""
        return abs(float(np.linalg.det(self.fractions[:2, :2])))

    @property
    def drift(self) -> float:
        """How far the query's middle is from the image's, in fractions of its sides."""
        return float(np.hypot(*((self.fractions @ (0.5, 0.5, 1))[:2] - 0.5)))

    def warp(self, query: Image.Image, image: Image.Image) -> np.ndarray:
        """For the two pictures at any size."""
        return _sides(image) @ self.fractions @ np.linalg.inv(_sides(query))


IN_PLACE = Placement(np.eye(3))


@dataclass(frozen=True)
class CopyCheck:
    """An image that aligns with the query. Without ``describe`` it only has the same layout.
    Describing takes as long as aligning, and most look-alikes are never shown."""

    placement: Placement
    agreement: float
    describe: Callable[[], Match] | None = None

    @property
    def is_match(self) -> bool:
        return self.describe is not None


class CopyQuery:
    """``may_be_part`` compares every box of the upright query with every window, which finds much
    smaller parts of an image and takes longer."""

    def __init__(self, pixels: Image.Image, may_be_part: bool) -> None:
        self.probes: list[Probe] = []
        self.frame_probes: list[Probe] = []
        """Between two frames of a pan, a part of the query is only a part of either."""
        self._views: list[View] = []
        self._fits: dict[tuple[int, int], list[tuple[View, np.ndarray]]] = defaultdict(list)
        """How the matches so far lie, by their size."""
        self._aligned: dict[Hashable, tuple[np.ndarray, float] | None] = {}
        for turn in POSES:
            posed = pixels if turn is None else pixels.transpose(turn)
            self._add_pose(posed, turn, is_thorough=may_be_part and turn is None)

    def verify(self, candidate: Candidate, image: Image.Image) -> CopyCheck | None:
        view, grey = self._views[candidate.probe], image.convert("L")
        boxes = view.grey, view.box, grey, fingerprint.window(grey, candidate.window)
        warps = [alignment.box_warp(*boxes, stretch=False)]
        if view.box == WHOLE and candidate.window in fingerprint.WHOLE_WINDOWS:
            warps.append(alignment.box_warp(*boxes, stretch=True))
        guesses = [(view, warp) for warp in warps]
        if len(fits := self._fits[image.size]) >= LEAST_SIBLINGS:
            guesses.append(fits[0])  # Lines of text mislead a guess, but not all of a crowd's.
        verdict = None
        for guessed, warp in guesses:
            if aligned := self._align(guessed, candidate.id, grey, warp):
                if aligned[1] >= LEAST_AGREEMENT:
                    fits.append((guessed, aligned[0]))
                    return _matched(guessed, image, *aligned)
                verdict = CopyCheck(_placement(guessed, image, aligned[0]), aligned[1])
        if view.box == WHOLE and _is_plainly_the_same(view.pixels, image):
            warp = alignment.box_warp(view.pixels, WHOLE, image, WHOLE, stretch=True)
            return _matched(view, image, warp, 1.0)
        return verdict

    def _align(
        self, view: View, content_id: int, grey: Image.Image, warp: np.ndarray
    ) -> tuple[np.ndarray, float] | None:
        """The guesses at one image often start from the same place, which is tried only once."""
        start = content_id, view.turn, *warp.round(6).flat
        if start not in self._aligned:
            self._aligned[start] = alignment.align(view.grey, grey, warp)
        return self._aligned[start]

    def whole_frames(self) -> list[Placement]:
        """How the query lies if it is a whole frame, with or without bars around it."""
        view = self._views[0]
        warps = (
            alignment.box_warp(view.grey, box, view.grey, WHOLE, stretch=True)
            for box in (WHOLE, *_if_bordered(inside_border(view.grey)))
        )
        return [_placement(view, view.grey, warp) for warp in warps]

    def verify_still(self, placement: Placement, frame: Image.Image) -> CopyCheck | None:
        """Things that move on a plain ground hold most of the detail, and so mislead ``verify``."""
        view = self._views[0]
        if (placement.fractions.diagonal() < 0.5).any():  # Posed, or a small part.
            return None
        warp = placement.warp(view.pixels, frame)
        still, agreement = alignment.still_agreement(view.grey, frame.convert("L"), warp)
        if still < LEAST_STILL or agreement < LEAST_STILL_AGREEMENT:
            return None
        return _matched(view, frame, warp, still * agreement)

    def _add_pose(
        self, pixels: Image.Image, turn: Image.Transpose | None, is_thorough: bool
    ) -> None:
        grey = pixels.convert("L")
        inner = inside_border(grey)
        wholes = [WHOLE, within(inner, MIDDLE), *_if_bordered(inner)]
        boxes = [*wholes, *PARTS]
        for number, (code, mask) in enumerate(zip(*fingerprint.probes(grey, boxes), strict=True)):
            windows = (
                fingerprint.LARGE_WINDOWS if number < len(wholes) else fingerprint.WHOLE_WINDOWS
            )
            self.probes.append(Probe(code, mask, None if is_thorough else windows))
            if turn is None:
                windows = fingerprint.LARGE_WINDOWS
            self.frame_probes.append(Probe(code, mask, None if is_thorough else windows))
            self._views.append(View(pixels, grey, boxes[number], turn))


def _if_bordered(inner: Box) -> list[Box]:
    """The box inside a border, unless it is nearly the whole picture."""
    return [inner] if area(inner) < 0.97 else []


def _matched(view: View, image: Image.Image, warp: np.ndarray, agreement: float) -> CopyCheck:
    def describe() -> Match:
        match = compare(view.pixels, image, warp, agreement)
        return replace(match, changes=POSES[view.turn] + match.changes)

    return CopyCheck(_placement(view, image, warp), agreement, describe)


def _placement(view: View, image: Image.Image, warp: np.ndarray) -> Placement:
    posing = np.array([*_POSINGS[view.turn], (0, 0, 1)])
    return Placement(np.linalg.inv(_sides(image)) @ warp @ _sides(view.pixels) @ posing)


def _sides(picture: Image.Image) -> np.ndarray:
    return np.diag([*picture.size, 1.0])


def _samples(picture: Image.Image) -> np.ndarray:
    return np.asarray(picture.resize((64, 64), Image.Resampling.BOX), dtype=np.float32)


def _is_plainly_the_same(query: Image.Image, image: Image.Image) -> bool:
    """Without detail to align, only the same colours in the same places make a copy."""
    return bool(np.abs(_samples(query) - _samples(image)).max() <= PLAIN_GAP)
