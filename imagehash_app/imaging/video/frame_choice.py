"""The few frames that stand for a film."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import BinaryIO

from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.imaging.video.film import opened
from imagehash_app.imaging.video.frame_summary import FrameSummary
from imagehash_app.imaging.video.pixels import picture_of
from imagehash_app.imaging.video.skimming import MAX_GAP, SEAM, skim
from imagehash_app.imaging.video.stills import Still

MAX_FRAMES = 10_000
_SEGMENT = 60.0
# However wildly a picture moves, a segment gives no more than this many and so many a second.
_SPARE_FRAMES, _FRAMES_A_SECOND = 40, 2


def segments(duration: float) -> list[tuple[float, float]]:
    count = max(1, round(duration / _SEGMENT))
    return list(pairwise([*(duration * number / count for number in range(count)), duration]))


def representative_frames(
    file: BinaryIO, start: float, end: float, duration: float
) -> Iterator[Still]:
    """Those from ``start`` up to ``end``, in order. A damaged part gives none."""
    length = end - start
    share = int((MAX_FRAMES - 1) * length / duration)  # One is left for the poster.
    allowed = min(share, _SPARE_FRAMES + int(_FRAMES_A_SECOND * length))
    # The rest is earned as the segment goes on, so that a busy opening cannot use up its end's.
    advance = 1 + max(0, allowed - length / MAX_GAP) / 2
    count = 0
    with opened(file) as scout, opened(file) as film:
        before = start - (MAX_GAP - SEAM) if start else 0
        after = end + SEAM if end < duration else end
        for summary in _chosen(skim(film, scout, start, end), before, after):
            earned = advance + (allowed - advance) * (summary.time - start) / length
            if count < min(earned, allowed):
                count += 1
                yield Still(summary.time, picture_of(summary.frame, film.stream, WORKING_SIZE))


def _chosen(
    summaries: Iterable[FrameSummary], before: float, after: float
) -> Iterator[FrameSummary]:
    """Every summary is within reach of a chosen one of its own shot. No gap is over ``MAX_GAP``,
    counting from ``before`` and up to ``after``."""
    chooser = _Chooser(before)
    for summary in summaries:
        yield from chooser.fill_gap(summary.time)
        yield from chooser.see(summary)
    yield from chooser.settle()
    yield from chooser.fill_gap(after)
    yield from chooser.at_least_one()


class _Chooser:
    """The first summary that no chosen one stands for is wanting. The candidate to stand for it
    moves on with the picture while it still can, so that it reaches as far ahead as back."""

    def __init__(self, before: float) -> None:
        self._chosen_at = before
        self._has_chosen = False
        self._cover: FrameSummary | None = None
        self._wanting: FrameSummary | None = None
        self._candidate: FrameSummary | None = None
        self._previous: FrameSummary | None = None

    def see(self, summary: FrameSummary) -> Iterator[FrameSummary]:
        self._previous = summary
        if summary.is_black:
            yield from self.settle()
            self._cover = None
            return
        if self._wanting and self._candidate:
            if self._wanting.distance(summary) <= 1:
                if _is_better(summary, self._candidate, self._wanting):
                    self._candidate = summary
                return
            yield from self.settle()
        if self._cover is None or self._cover.distance(summary) > 1:
            self._wanting = self._candidate = summary

    def settle(self) -> Iterator[FrameSummary]:
        if candidate := self._candidate:
            self._wanting = self._candidate = None
            yield self._choose(candidate)

    def fill_gap(self, next_time: float) -> Iterator[FrameSummary]:
        earliest = round(next_time - MAX_GAP, 3)
        if self._chosen_at < earliest:
            yield from self.settle()
        previous = self._previous
        if previous and self._chosen_at < min(previous.time, earliest):
            yield self._choose(previous)

    def at_least_one(self) -> Iterator[FrameSummary]:
        if self._previous and not self._has_chosen:
            yield self._choose(self._previous)

    def _choose(self, summary: FrameSummary) -> FrameSummary:
        self._cover, self._chosen_at, self._has_chosen = summary, summary.time, True
        return summary


def _is_better(summary: FrameSummary, candidate: FrameSummary, wanting: FrameSummary) -> bool:
    """It is further into a fade-in, or the picture has moved on and is not fading out."""
    if summary.contrast > 1.03 * candidate.contrast:
        return True
    is_fading = summary.contrast < 0.85 * max(candidate.contrast, wanting.contrast)
    return not is_fading and summary.distance(candidate) > 0.15
