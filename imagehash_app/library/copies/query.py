"""A query in every pose that its original might have, and the check of one candidate."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image, ImageChops

from imagehash_app.descriptors import fingerprint
from imagehash_app.descriptors.fingerprint import grid, spans
from imagehash_app.imaging.borders import WHOLE, Box, area, inside_border, within
from imagehash_app.matching.copies import alignment
from imagehash_app.matching.copies.alignment import Alignment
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
LEAST_EVIDENCE, LEAST_EVIDENCE_IF_WHOLE = 15, 10
"""Chance has far fewer ways to lay a whole picture on a whole one than to lay it on a part."""
WHOLE_SHARE, WHOLE_DRIFT = 0.8, 0.1
LEAST_STILL, LEAST_STILL_AGREEMENT = 0.5, 0.4
LEAST_SIBLINGS = 5
PLAIN_GAP = 6  # Levels of 255.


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

    @property
    def is_whole(self) -> bool:
        """Whether the query is framed about as the image is."""
        return WHOLE_SHARE < self.share < 1 / WHOLE_SHARE and self.drift < WHOLE_DRIFT

    def warp(self, query: Image.Image, image: Image.Image) -> np.ndarray:
        """For the two pictures at any size."""
        return _sides(image) @ self.fractions @ np.linalg.inv(_sides(query))


IN_PLACE = Placement(np.eye(3))


class Pose:
    """The query, mirrored or turned by quarters."""

    def __init__(
        self, unposed: Image.Image, grey: Image.Image, turn: Image.Transpose | None
    ) -> None:
        self._unposed, self.turn = unposed, turn
        self.grey = self._posed(grey)
        self.posing = np.array([*_POSINGS[turn], (0, 0, 1)])

    @cached_property
    def pixels(self) -> Image.Image:
        return self._posed(self._unposed)

    def boxes(self, unposed: list[Box]) -> list[Box]:
        corners = np.reshape(unposed, (-1, 2, 2)) @ self.posing[:2, :2].T + self.posing[:2, 2]
        return list(map(tuple, np.sort(corners, axis=1).reshape(-1, 4).tolist()))

    def placement(self, image: Image.Image, warp: np.ndarray) -> Placement:
        return Placement(np.linalg.inv(_sides(image)) @ warp @ _sides(self.grey) @ self.posing)

    def is_plainly(self, grey: Image.Image, in_colour: Callable[[], Image.Image]) -> bool:
        """Without detail to align, only the same colours in the same places make a copy."""
        is_close = _gap(self.grey, grey) <= 2 * PLAIN_GAP
        return is_close and _gap(self.pixels, in_colour()) <= PLAIN_GAP

    def _posed(self, picture: Image.Image) -> Image.Image:
        return picture if self.turn is None else picture.transpose(self.turn)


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
        self._views: list[tuple[Pose, Box]] = []
        """What each probe was made of."""
        self._fits: dict[tuple[int, int], list[tuple[Pose, np.ndarray]]] = defaultdict(list)
        """How the matches so far lie, by their size."""
        self._aligned: dict[Hashable, Alignment | None] = {}
        grey = pixels.convert("L")
        inner = inside_border(grey)
        boxes = [WHOLE, within(inner, MIDDLE), *_if_bordered(inner), *PARTS]
        waves = fingerprint.amplitudes(grey, boxes)
        for turn in POSES:
            self._add_pose(Pose(pixels, grey, turn), boxes, waves, may_be_part and turn is None)

    def verify(
        self, candidate: Candidate, grey: Image.Image, in_colour: Callable[[], Image.Image]
    ) -> CopyCheck | None:
        """``grey`` is the candidate's thumbnail. Few are needed ``in_colour``."""
        pose, box = self._views[candidate.probe]
        boxes = pose.grey, box, grey, fingerprint.window(grey, candidate.window)
        warps = [alignment.box_warp(*boxes, stretch=False)]
        if box == WHOLE and candidate.window in fingerprint.WHOLE_WINDOWS:
            warps.append(alignment.box_warp(*boxes, stretch=True))
        guesses = [(pose, warp) for warp in warps]
        if len(fits := self._fits[grey.size]) >= LEAST_SIBLINGS:
            guesses.append(fits[0])  # Lines of text mislead a guess, but not all of a crowd's.
        verdict = None
        for guessed, guess in guesses:
            if not (aligned := self._align(guessed, candidate.id, grey, guess)):
                continue
            warp, agreement, evidence = aligned
            placement = guessed.placement(grey, warp)
            if evidence < (LEAST_EVIDENCE_IF_WHOLE if placement.is_whole else LEAST_EVIDENCE):
                continue
            if agreement >= LEAST_AGREEMENT:
                fits.append((guessed, warp))
                return _matched(guessed, grey, in_colour, warp, agreement)
            verdict = CopyCheck(placement, agreement)
        if box == WHOLE and pose.is_plainly(grey, in_colour):
            warp = alignment.box_warp(pose.grey, WHOLE, grey, WHOLE, stretch=True)
            return _matched(pose, grey, in_colour, warp, 1.0)
        return verdict

    def _align(
        self, pose: Pose, content_id: int, grey: Image.Image, warp: np.ndarray
    ) -> Alignment | None:
        """The guesses at one image often start from the same place, which is tried only once."""
        start = content_id, pose.turn, *warp.round(6).flat
        if start not in self._aligned:
            self._aligned[start] = alignment.align(pose.grey, grey, warp)
        return self._aligned[start]

    def whole_frames(self) -> list[Placement]:
        """How the query lies if it is a whole frame, with or without bars around it."""
        pose, _ = self._views[0]
        warps = (
            alignment.box_warp(pose.grey, box, pose.grey, WHOLE, stretch=True)
            for box in (WHOLE, *_if_bordered(inside_border(pose.grey)))
        )
        return [pose.placement(pose.grey, warp) for warp in warps]

    def verify_still(
        self, placement: Placement, frame: Image.Image, in_colour: Callable[[], Image.Image]
    ) -> CopyCheck | None:
        """Things that move on a plain ground hold most of the detail, and so mislead ``verify``."""
        pose, _ = self._views[0]
        if (placement.fractions.diagonal() < 0.5).any():  # Posed, or a small part.
            return None
        warp = placement.warp(pose.grey, frame)
        still, agreement = alignment.still_agreement(pose.grey, frame, warp)
        if still < LEAST_STILL or agreement < LEAST_STILL_AGREEMENT:
            return None
        return _matched(pose, frame, in_colour, warp, still * agreement)

    def _add_pose(self, pose: Pose, boxes: list[Box], waves: np.ndarray, is_thorough: bool) -> None:
        codes, masks = fingerprint.probes(fingerprint.posed(waves, pose.posing[:2, :2]))
        for number, box in enumerate(pose.boxes(boxes)):
            code, mask, is_whole = codes[number], masks[number], number < len(boxes) - len(PARTS)
            windows = fingerprint.LARGE_WINDOWS if is_whole else fingerprint.WHOLE_WINDOWS
            self.probes.append(Probe(code, mask, None if is_thorough else windows))
            if pose.turn is None:
                windows = fingerprint.LARGE_WINDOWS
            self.frame_probes.append(Probe(code, mask, None if is_thorough else windows))
            self._views.append((pose, box))


def _if_bordered(inner: Box) -> list[Box]:
    """The box inside a border, unless it is nearly the whole picture."""
    return [inner] if area(inner) < 0.97 else []


def _matched(
    pose: Pose,
    grey: Image.Image,
    in_colour: Callable[[], Image.Image],
    warp: np.ndarray,
    agreement: float,
) -> CopyCheck:
    def describe() -> Match:
        match = compare(pose.pixels, in_colour(), warp, agreement)
        return replace(match, changes=POSES[pose.turn] + match.changes)

    return CopyCheck(pose.placement(grey, warp), agreement, describe)


def _sides(picture: Image.Image) -> np.ndarray:
    return np.diag([*picture.size, 1.0])


def _gap(one: Image.Image, other: Image.Image) -> int:
    small = (each.resize((64, 64), Image.Resampling.BOX) for each in (one, other))
    return int(np.asarray(ImageChops.difference(*small)).max())
