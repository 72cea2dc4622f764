"""The few frames that stand for a film."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import BinaryIO

from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.imaging.video.film import opened
from imagehash_app.imaging.video.frame_summary import Glance
from imagehash_app.imaging.video.pixels import picture_of
from imagehash_app.imaging.video.skimming import MAX_GAP, SEAM, skim
from imagehash_app.imaging.video.stills import Still

MAX_FRAMES = 10_000
_STRETCH = 60.0
# However wildly a picture moves, a stretch gives no more than this many and so many a second.
_SPARE_FRAMES, _FRAMES_A_SECOND = 40, 2


def stretches(duration: float) -> list[tuple[float, float]]:
    count = max(1, round(duration / _STRETCH))
    return list(pairwise([*(duration * number / count for number in range(count)), duration]))


def telling_frames(file: BinaryIO, start: float, end: float, duration: float) -> Iterator[Still]:
    """Those from ``start`` up to ``end``, in order. A damaged part gives none."""
    length = end - start
    share = int((MAX_FRAMES - 1) * length / duration)  # One is left for the poster.
    allowed = min(share, _SPARE_FRAMES + int(_FRAMES_A_SECOND * length))
    # The rest is earned as the stretch goes on, so that a busy opening cannot use up its end's.
    advance = 1 + max(0, allowed - length / MAX_GAP) / 2
    count = 0
    with opened(file) as scout, opened(file) as film:
        before = start - (MAX_GAP - SEAM) if start else 0
        after = end + SEAM if end < duration else end
        for glance in _chosen(skim(film, scout, start, end), before, after):
            earned = advance + (allowed - advance) * (glance.time - start) / length
            if count < min(earned, allowed):
                count += 1
                yield Still(glance.time, picture_of(glance.frame, film.stream, WORKING_SIZE))


def _chosen(glances: Iterable[Glance], before: float, after: float) -> Iterator[Glance]:
    """Every glance is within reach of a chosen one of its own shot. No gap is over ``MAX_GAP``,
    counting from ``before`` and up to ``after``."""
    chooser = _Chooser(before)
    for glance in glances:
        yield from chooser.fill_gap(glance.time)
        yield from chooser.see(glance)
    yield from chooser.settle()
    yield from chooser.fill_gap(after)
    yield from chooser.at_least_one()


class _Chooser:
    """The first glance that no chosen one stands for is wanting. The candidate to stand for it
    moves on with the picture while it still can, so that it reaches as far ahead as back."""

    def __init__(self, before: float) -> None:
        self._chosen_at = before
        self._has_chosen = False
        self._cover: Glance | None = None
        self._wanting: Glance | None = None
        self._candidate: Glance | None = None
        self._previous: Glance | None = None

    def see(self, glance: Glance) -> Iterator[Glance]:
        self._previous = glance
        if glance.is_black:
            yield from self.settle()
            self._cover = None
            return
        if self._wanting and self._candidate:
            if self._wanting.distance(glance) <= 1:
                if _is_better(glance, self._candidate, self._wanting):
                    self._candidate = glance
                return
            yield from self.settle()
        if self._cover is None or self._cover.distance(glance) > 1:
            self._wanting = self._candidate = glance

    def settle(self) -> Iterator[Glance]:
        if candidate := self._candidate:
            self._wanting = self._candidate = None
            yield self._choose(candidate)

    def fill_gap(self, next_time: float) -> Iterator[Glance]:
        earliest = round(next_time - MAX_GAP, 3)
        if self._chosen_at < earliest:
            yield from self.settle()
        previous = self._previous
        if previous and self._chosen_at < min(previous.time, earliest):
            yield self._choose(previous)

    def at_least_one(self) -> Iterator[Glance]:
        if self._previous and not self._has_chosen:
            yield self._choose(self._previous)

    def _choose(self, glance: Glance) -> Glance:
        self._cover, self._chosen_at, self._has_chosen = glance, glance.time, True
        return glance


def _is_better(glance: Glance, candidate: Glance, wanting: Glance) -> bool:
    """It is further into a fade-in, or the picture has moved on and is not fading out."""
    if glance.contrast > 1.03 * candidate.contrast:
        return True
    is_fading = glance.contrast < 0.85 * max(candidate.contrast, wanting.contrast)
    return not is_fading and glance.distance(candidate) > 0.15
