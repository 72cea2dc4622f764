"""What the pixels of two files say: whether they are one picture, which is the source, and
whether the other is shown to add nothing to it."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from imagehash_app.imaging.stored import Stored
from imagehash_app.matching.duplicates import direction, lineage
from imagehash_app.matching.duplicates.copying import Copying
from imagehash_app.matching.duplicates.direction import Difference
from imagehash_app.matching.duplicates.sameness import are_one_picture, worth

__all__ = ["TWO_PICTURES", "VERSION", "Ancestor", "Difference", "Verdict", "judge"]

VERSION = 5
"""Raise it when a verdict could change, so that the remembered ones are made again."""


class Ancestor(IntEnum):
    """Which of two files is shown to carry what the other has."""

    FIRST = 1
    NEITHER = 0
    SECOND = -1


class Verdict(NamedTuple):
    difference: Difference
    source: Ancestor = Ancestor.NEITHER

    @property
    def is_one_picture(self) -> bool:
        return self.difference is not Difference.PICTURE

    def swapped(self) -> "Verdict":
        return Verdict(self.difference, Ancestor(-self.source))

    def as_number(self) -> int:
        return 3 * self.difference + self.source + 1

    @classmethod
    def from_number(cls, number: int) -> "Verdict":
        return cls(Difference(number // 3), Ancestor(number % 3 - 1))


TWO_PICTURES = Verdict(Difference.PICTURE)


def judge(first: Stored, second: Stored) -> Verdict:
    if worth(first) < worth(second):
        return judge(second, first).swapped()
    forward = Copying(first, second)
    if not are_one_picture(forward):
        return TWO_PICTURES
    if forward.is_equal:  # A lossless file of a lossy one's very pixels was made from it.
        lossless = first.compression.is_lossless, second.compression.is_lossless
        return Verdict(Difference.NONE, Ancestor(lossless[1] - lossless[0]))
    verdicts = [Verdict(_difference(copying), source) for copying, source in _likely(forward)]
    shown = [each for each in verdicts if each.difference is Difference.NONE]
    if len(shown) == 1 or (verdicts and not shown):
        return (shown or verdicts)[0]
    return Verdict(Difference.UNEXPLAINED)


def _likely(forward: Copying) -> Iterator[tuple[Copying, Ancestor]]:
    """Each way round that the pixels speak for."""
    reverse = forward.reverse
    if not forward.pair.is_resized:
        ways = (forward, reverse, Ancestor.FIRST), (reverse, forward, Ancestor.SECOND)
        yield from ((way, source) for way, back, source in ways if _is_saved_from(way, back))
    elif forward.source.format == "RAW":
        yield forward, Ancestor.FIRST
    elif forward.pair.copy.getcolors(1):  # A flat colour is the same at any size.
        return
    elif forward.carries_the_grid:
        yield reverse, Ancestor.SECOND
    elif _has_lost_to_its_steps(forward):
        yield forward, Ancestor.FIRST
    elif reverse.is_picked or (reverse.fits_on_a_tile and reverse.is_reproduced):
        yield reverse, Ancestor.SECOND
    else:
        detail = lineage.detail_beyond(reverse.pair)
        if forward.pair.is_sampled:  # Only stated steps can vouch for such a filter.
            is_shown = detail.is_plain and forward.pair.codec.step == 0
        else:
            is_shown = detail.is_plain or (forward.is_reproduced and detail.is_past_rounding)
        if is_shown:
            yield forward, Ancestor.FIRST
        elif not (detail.is_past_rounding or forward.is_reproduced or forward.is_picked):
            is_exact = reverse.copy.compression.is_lossless and reverse.likeliest.shows_rounding
            yield from [(reverse, Ancestor.SECOND)] if is_exact else []


def _is_saved_from(way: Copying, back: Copying) -> bool:
    """For two files of one size, whether the supposed source has detail that the copy has lost, or
    the copy has none beyond the source's rounding."""
    source, copy = way.source.compression, way.copy.compression
    if way.source_is_only_rounded or back.is_reduced_to_a_palette:
        return False
    if back.source_is_only_rounded or way.is_reduced_to_a_palette or way.source.deep_digest:
        return True
    if copy.is_jpeg:
        has_lost = (way.lost_share or 0) >= lineage.LEAST_LOSS
        return (has_lost or way.is_reproduced) and (has_lost or not back.is_reproduced)
    if copy.is_lossless:  # Decoders differ by a level here and there.
        return not source.is_lossless and way.likeliest.shows_rounding
    # Other codecs state no bound. The source must then be too far off to be the copy's copy.
    return source.step == 0 and not back.likeliest.is_tight


def _has_lost_to_its_steps(way: Copying) -> bool:
    """Whether the smaller file is the larger, rounded: no further off, and no closer."""
    pair, sample, source = way.pair, way.sample, way.source.compression
    if pair.is_sampled or not sample.is_usable or source.step is None:
        return False
    if pair.codec.step:
        source_step = (source.step or source.tables[0, 1, 1]) * pair.copy.width / pair.source.width
        return lineage.has_lost_as_webp(sample, pair.codec.step, source_step)
    has_lost = (way.lost_share or 0) >= lineage.LEAST_LOSS
    return has_lost and sample.excess(sample.predicted) < lineage.MOST_EXCESS


def _difference(way: Copying) -> Difference:
    """What resizing and compressing the source do not explain in the copy."""
    if way.copy.deep_digest:  # Only eight of its bits were compared.
        return Difference.UNEXPLAINED
    if way.is_reproduced or way.is_picked:
        return Difference.NONE
    if not way.sample.is_usable:
        return Difference.UNEXPLAINED
    return direction.lean(way) or (Difference.NONE if way.fit else Difference.UNEXPLAINED)
