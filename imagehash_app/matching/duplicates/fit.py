"""Whether a picture is no further from a prediction than compression and resizing explain.

A codec's share comes from the steps that its file states. Any further allowance is only as wide as
the whole picture shows that it must be, and has a cap: a change in one place then stands out of
it, and a change everywhere goes past the cap. Sizes are those of ``residual``.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image, ImageChops

from imagehash_app.imaging.stored import Compression
from imagehash_app.matching.duplicates.prediction import on_black
from imagehash_app.matching.duplicates.residual import (
    BLOCK,
    COARSE,
    Residual,
    clipped_pixels,
    residual,
)

UNSEEN, UNSEEN_COLOUR = 6.0, 14.0
"""An excess that nobody could see: one pixel off by six levels, or a whole block by under one."""
GROSS = 24.0
TIGHT = 0.75
"""The typical excess of a copy that was made in just the way that is supposed."""

# Rounding leaves errors of 0.29 steps on average, and none past half a step.
LEAST_FULLNESS, OVERSHOOTS = 0.22, 0.015
LOSSLESS_ENERGY = 3.0

# Filters differ by a share of a block's finest detail, which is the slack.
LEAST_SLACK, MOST_TYPICAL_SLACK, MOST_SLACK = 0.15, 0.35, 1.0
SLACK_PER_TYPICAL = 3.0
DETAIL_FLOOR = 8.0
COLOUR_SLACK = 0.8

# Clipping moves part of the ringing, and of the error in colour, to other coefficients.
RINGING_PER_DETAIL, CLIPPED_RINGING, CLIPPED_COLOUR, CLIPPED_DRIFT = 2.0, 0.7, 1.2, 0.4

# A WebP's worst block is off by 1.5 of its step in lightness, and 0.55 in colour. Without a
# stated step, the typical error stands in for it, with more room.
NOISE_PER_STEP, COLOUR_NOISE_PER_STEP, DRIFT_PER_STEP = 1.6, 0.6, 0.13
# Where no filter's slack covers it, a rare worse block gets room, but the typical one does not.
RARE_BLOCK, TYPICAL_PER_STEP = 1.15, 1.25
STEP_PER_TYPICAL, MOST_STEP = 2.0, 200.0
# No codec adds to a smooth place what is not there.
NOISE_PER_DETAIL, SMOOTH_NOISE = 3.0, 30.0

TONE_BINS, LEAST_BIN = 12, 24
MOST_TONE_SHIFT, MOST_TONE_EXCESS = 1.1, 0.3  # In levels.

_COLOUR_AXES = ((-0.168736, -0.331264, 0.5, 128), (0.5, -0.418688, -0.081312, 128))
_UNCHECKED = 1e4


@dataclass(frozen=True, eq=False)
class _Plane:
    """Lightness, one axis of colour, or alpha."""

    residual: Residual
    excused: np.ndarray | float = 0
    """How much of each block's excess the codec may have caused."""
    drift: np.ndarray | float = 0
    """How far the codec may have moved each block's mean."""
    is_colour: bool = False

    @cached_property
    def excess(self) -> np.ndarray:
        return np.maximum(self.residual.excess - self.excused, 0)

    def is_explained(self, is_rough: bool) -> bool:
        detail = self.residual.detail + DETAIL_FLOOR
        typical = slack = 0.0
        if is_rough or self.is_colour:
            typical = _typical(self.excess / detail, self.residual)
            slack = min(MOST_SLACK, LEAST_SLACK + SLACK_PER_TYPICAL * typical)
        elif _typical(self.excess, self.residual) > TIGHT:
            return False
        allowed = (UNSEEN_COLOUR if self.is_colour else UNSEEN) + slack * detail
        is_within = typical <= MOST_TYPICAL_SLACK and bool((self.excess <= allowed).all())
        return is_within and self._keeps_tone((self.drift + typical * detail) / BLOCK)

    def _keeps_tone(self, leeway: np.ndarray) -> bool:
        """No range of levels has moved as a whole."""
        level, shift = self.residual.level, self.residual.shift
        beyond = shift - shift.clip(-leeway, leeway)
        bins = max(1, min(TONE_BINS, len(level) // LEAST_BIN))
        return not beyond.any() or not any(
            abs(shift[some].mean()) > MOST_TONE_SHIFT
            and abs(beyond[some].mean()) > MOST_TONE_EXCESS
            for some in np.array_split(np.argsort(level), bins)
        )


class Fit:
    """``is_rough`` says that the prediction went through a filter or a profile."""

    def __init__(
        self, picture: Image.Image, prediction: Image.Image, codec: Compression, is_rough: bool
    ) -> None:
        self._picture, self._alpha = on_black(picture)
        self._prediction, self._predicted_alpha = on_black(prediction)
        self._codec = codec
        self._is_rough = is_rough

    @property
    def holds(self) -> bool:
        step = 0 if self._is_rough else self._codec.step
        if (
            step
            and _typical(self._measured.excess, self._measured) > TYPICAL_PER_STEP * step + UNSEEN
        ):
            return False
        return all(plane.is_explained(self._is_rough) for plane in self._planes())

    @property
    def is_tight(self) -> bool:
        """Most blocks are right to within JPEG's steps or the rounding of pixels."""
        excess = self._lightness.excess if self._codec.is_jpeg else self._measured.excess
        return _typical(excess, self._measured) <= TIGHT

    @property
    def shows_an_edit(self) -> bool:
        """It fits tightly, but for a place that is further off than any filter could make it."""
        most = GROSS + MOST_SLACK * self._measured.detail
        return self.is_tight and bool((self._lightness.excess > most).any())

    @property
    def shows_rounding(self) -> bool:
        """The picture is the prediction rounded to its steps, and so was made from it. A source
        that is predicted from its own copy is off by the copy's steps instead."""
        measured = self._measured
        if not self._codec.is_jpeg:
            is_exact = self.is_tight and measured.energy.mean() < LOSSLESS_ENERGY
            return is_exact and measured.detail.max() > DETAIL_FLOOR
        is_full = self._per_coefficient(measured.squared_steps) > LEAST_FULLNESS**2
        return self.is_tight and is_full and not self.overshoots

    @property
    def overshoots(self) -> bool:
        """More than a few coarse coefficients are further off than rounding can take them."""
        return self._per_coefficient(self._measured.overshoots) >= OVERSHOOTS

    def _per_coefficient(self, sums: np.ndarray) -> float:
        """Of those that were rounded, in the blocks that were not clipped."""
        whole = self._measured.clipped == 0
        return float(sums[whole].sum() / max(int(self._measured.rounded[whole].sum()), 1))

    def _planes(self) -> Iterator[_Plane]:
        yield self._lightness
        yield from map(self._colour, self._colour_pairs)
        if self._alpha and self._predicted_alpha:
            measured = residual(self._alpha, self._predicted_alpha, self._codec.tables[0], None)
            is_lossless = self._codec.step is not None  # As WebP keeps it.
            yield (
                _Plane(measured) if is_lossless else self._noisy(measured, _guessed_step(measured))
            )

    @cached_property
    def _measured(self) -> Residual:
        clipped = clipped_pixels(self._picture) if self._codec.is_jpeg else None
        planes = self._picture.convert("L"), self._prediction.convert("L")
        return residual(*planes, self._codec.tables[0], clipped)

    @cached_property
    def _step(self) -> float:
        return _guessed_step(self._measured) if self._codec.step is None else self._codec.step

    @cached_property
    def _lightness(self) -> _Plane:
        measured, table = self._measured, self._codec.tables[0]
        if not self._codec.is_jpeg:
            return self._noisy(measured, self._step * (1 if self._is_rough else RARE_BLOCK))
        ringing = np.minimum(RINGING_PER_DETAIL * measured.detail, np.linalg.norm(table) / 12**0.5)
        errors = [
            np.asarray(ImageChops.difference(*pair), np.float32) for pair in self._colour_pairs
        ]
        in_colour = BLOCK * np.asarray(Image.fromarray(np.add(*errors)).reduce(BLOCK // 2)).ravel()
        clipping = np.sqrt(measured.clipped) * (
            CLIPPED_RINGING * ringing + CLIPPED_COLOUR * in_colour
        )
        return _Plane(measured, clipping, table[0, 0] / 2 + CLIPPED_DRIFT * clipping)

    @staticmethod
    def _noisy(measured: Residual, step: float) -> _Plane:
        noise = np.minimum(NOISE_PER_STEP * step, SMOOTH_NOISE + NOISE_PER_DETAIL * measured.detail)
        return _Plane(measured, noise, DRIFT_PER_STEP * step)

    @cached_property
    def _colour_pairs(self) -> list[tuple[Image.Image, Image.Image]]:
        """At half size, which is how most codecs keep colour."""
        picture, prediction = self._picture.reduce(2), self._prediction.reduce(2)
        return [
            (picture.convert("L", axis), prediction.convert("L", axis)) for axis in _COLOUR_AXES
        ]

    def _colour(self, pair: tuple[Image.Image, Image.Image]) -> _Plane:
        """Only the coarse waves, since decoders differ in how they bring colour back to size."""
        table = np.where(COARSE.reshape(BLOCK, BLOCK), self._codec.tables[1], _UNCHECKED)
        measured = residual(*pair, table, None)
        blur = COLOUR_SLACK * measured.detail
        drift = (table[0, 0] + blur) / 2 + DRIFT_PER_STEP * self._step
        return _Plane(measured, blur + COLOUR_NOISE_PER_STEP * self._step, drift, is_colour=True)


def _guessed_step(measured: Residual) -> float:
    return min(MOST_STEP, STEP_PER_TYPICAL * _typical(measured.excess, measured))


def _typical(values: np.ndarray, measured: Residual) -> float:
    """Nine in ten blocks stay under it. Blank ground agrees in any two pages, and is left out."""
    shown = values[measured.detail > 1]
    return float(np.quantile(shown if len(shown) else values, 0.9))
