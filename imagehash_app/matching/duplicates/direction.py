"""Whether a copy leans one way from its source: in tone, colour, sharpness or grain.

Compression errs as often up as down. An edit does not, so it shows in sums over many blocks,
however faint each block's share of it is. A sum counts only past three of its standard errors.
"""

from enum import IntEnum

import numpy as np
from PIL import Image

from imagehash_app.matching.duplicates.copying import Copying
from imagehash_app.matching.duplicates.lineage import TRANSFORM_ERROR
from imagehash_app.matching.duplicates.prediction import Pair, on_black
from imagehash_app.matching.duplicates.residual import BLOCK
from imagehash_app.matching.duplicates.sample import Sample

STANDARD_ERRORS = 3

CELL, BINS, LEAST_BIN, GRID = 16, 8, 12, 4
# In levels. A resizer that cuts fractions off darkens by half a level, and only JPEG's rounding of
# colour can be done over exactly.
MOST_TONE, MOST_TINT, MOST_TINT_OF_OTHER_CODECS, MOST_SHIFT_OF_A_PALETTE = 0.55, 0.4, 0.7, 3
PLAIN_TONE = 1.5
"""Past this, a change of tone is named before the change of contrast that comes with it."""
MOST_SATURATION, MOST_SATURATION_OF_OTHER_CODECS = 0.008, 0.04

GREY = 2
"""The squared strength of a colour whose saturation nobody can see."""

MOST_GAIN, GAIN_PER_SPREAD, LEAST_WAVES = 0.006, 0.05, 20
THRIFT = 0.25
"""The share of a step by which a thrifty encoder, such as mozjpeg, rounds towards zero."""
CLEARLY_CLOSER = 0.3
ON_THE_BRINK, LEAST_ON_THE_BRINK, LEAST_TIPPED = 0.15, 30, 4

FAINT_GRAIN, GRAIN_PER_DETAIL = 0.9, 0.1
MOST_GRAIN, MOST_GRAIN_OF_OTHER_CODECS = 0.1, 0.32

_LIGHTNESS_AND_COLOUR = np.array(
    [[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], np.float32
)
_FREQUENCIES = np.hypot(*np.indices((BLOCK, BLOCK))).ravel()[1:]
_BANDS = np.digitize(_FREQUENCIES, [1.9, 3.1, 4.6, 6.6])


class Difference(IntEnum):
    """What sets a file apart from its source. Libraries store these numbers."""

    PICTURE = 0
    NONE = 1
    """Nothing but resizing and compression. With no source, the pixels are equal."""
    UNEXPLAINED = 2
    TONE = 3
    COLOUR = 4
    SHARPNESS = 5
    GRAIN = 6


def lean(way: Copying) -> Difference | None:
    pair, is_dithered = way.pair, way.is_reduced_to_a_palette
    cells = _Cells(*(on_black(each)[0] for each in (pair.copy, way.prediction, way.stored)))
    tone, *tints = cells.worst_shifts()
    if is_dithered:
        return Difference.TONE if max(tone, *tints) > MOST_SHIFT_OF_A_PALETTE else None
    is_exact = pair.codec.step == 0 and not pair.is_converted
    most_tint = MOST_TINT if is_exact else MOST_TINT_OF_OTHER_CODECS
    most_saturation = MOST_SATURATION if is_exact else MOST_SATURATION_OF_OTHER_CODECS
    if max(tints) > max(tone, most_tint) or (
        tone <= MOST_TONE and cells.saturation() > most_saturation
    ):
        return Difference.COLOUR
    if _has_other_sharpness(way.sample, pair) or _differs_only_at_edges(way):
        return Difference.TONE if tone > PLAIN_TONE else Difference.SHARPNESS
    if tone > MOST_TONE or max(tints) > most_tint:
        return Difference.TONE
    most_grain = MOST_GRAIN if is_exact else MOST_GRAIN_OF_OTHER_CODECS
    return Difference.GRAIN if _grain(way.sample, pair) > most_grain else None


class _Cells:
    """The mean lightness and colour of small squares. Rounding moves a flat ground as a whole, so
    the copy is set beside the prediction both as it is and as the copy's codec would store it."""

    def __init__(self, copy: Image.Image, prediction: Image.Image, as_stored: Image.Image) -> None:
        shown, predicted, stored = map(_means, (copy, prediction, as_stored))
        rows, columns = np.indices(shown.shape[:2])
        self._places = (GRID * rows // len(shown) * GRID + GRID * columns // shown.shape[1]).ravel()
        self._predicted = predicted.reshape(-1, 3)
        self._errors = np.stack([shown - predicted, shown - stored]).reshape(2, -1, 3)

    def worst_shifts(self) -> np.ndarray:
        """Of lightness and both axes of colour, in any range of levels or part of the picture."""
        bins = max(1, min(BINS, len(self._predicted) // LEAST_BIN))
        orders = np.argsort(self._predicted, axis=0).T
        ranges = [cells for order in orders for cells in np.array_split(order, bins)]
        parts = [np.flatnonzero(self._places == place) for place in np.unique(self._places)]
        return np.max([_sure_mean(self._errors[:, cells]) for cells in ranges + parts], axis=0)

    def saturation(self) -> float:
        """The share by which colours are stronger or weaker."""
        colours, errors = self._predicted[:, 1:].ravel(), self._errors[..., 1:].reshape(2, -1)
        strength = colours @ colours + GREY * len(colours)
        slopes = errors @ colours / strength
        doubts = np.linalg.norm((errors - np.outer(slopes, colours)) * colours, axis=1) / strength
        return float(_sure(slopes, doubts))


def _sure_mean(errors: np.ndarray) -> np.ndarray:
    return _sure(errors.mean(axis=1), errors.std(axis=1) / np.sqrt(errors.shape[1]))


def _sure(sizes: np.ndarray, standard_errors: np.ndarray) -> np.ndarray:
    """As much as both of two measures show beyond doubt."""
    shared = np.abs(sizes).min(axis=0) * (sizes[0] * sizes[1] > 0)
    return shared - STANDARD_ERRORS * standard_errors.min(axis=0)


def _means(picture: Image.Image) -> np.ndarray:
    """Not by Pillow, which would round them to whole levels."""
    side = max(1, min(CELL, min(picture.size) // 8))
    rows, columns = picture.height // side, picture.width // side
    pixels = np.asarray(picture)[: rows * side, : columns * side]
    strips = pixels.reshape(rows, side, -1).sum(axis=1, dtype=np.uint16)
    sums = strips.reshape(rows, columns, side, 3).sum(axis=2, dtype=np.float32)
    return sums @ _LIGHTNESS_AND_COLOUR.T / side**2


def _has_other_sharpness(sample: Sample, pair: Pair) -> bool:
    """Whether its strong waves are, in any band, stronger than the sharpest usual filter leaves
    them or weaker than the softest."""
    sharp, soft = map(sample.resized_by, (Image.Resampling.LANCZOS, Image.Resampling.BILINEAR))
    usual = [sharp, soft]
    if pair.is_sampled and sample.excess(sample.predicted) < CLEARLY_CLOSER * sample.excess(sharp):
        usual.append(sample.predicted)  # A filter that only picks pixels is sharper still.
    stored = [sample.rounded(each) for each in usual]
    errors = [sample.shown - each for each in (*stored, sample.rounded(sample.predicted))]
    steps = np.broadcast_to(sample.steps, sharp.shape)

    def is_beyond(is_chosen: np.ndarray, side: int) -> bool:
        if np.count_nonzero(is_chosen) < LEAST_WAVES:
            return False
        weights = side * sharp[is_chosen] / np.square(sharp[is_chosen]).sum()
        gain = min((sample.shown - each)[is_chosen] @ weights for each in stored)
        doubt = min(np.linalg.norm(each[is_chosen] * weights) for each in errors)
        leeway = MOST_GAIN + GAIN_PER_SPREAD * abs((sharp - soft)[is_chosen] @ weights)
        thrift = THRIFT * (steps[is_chosen] @ np.abs(weights)) * (side < 0 and may_be_thrifty)
        return bool(gain > STANDARD_ERRORS * doubt + leeway + thrift)

    may_be_thrifty = pair.is_resized or not pair.codec.is_jpeg
    size = np.abs(sharp)
    # Denoising spares strong edges, which would outweigh all that it takes from faint texture.
    detail = np.square(sharp).sum(axis=1, keepdims=True)
    is_texture = (detail <= np.median(detail)) & (size > np.maximum(1.5 * steps, 2))
    return (pair.codec.is_jpeg and is_beyond(is_texture, -1)) or any(
        is_beyond((band == _BANDS) & (size > np.maximum(0.7 * steps, 2)), 1)
        or is_beyond((band == _BANDS) & (size > np.maximum(1.5 * steps, 2)), -1)
        for band in np.unique(_BANDS)
    )


def _differs_only_at_edges(way: Copying) -> bool:
    """Another program's arithmetic tips waves over to the next step everywhere. If it has tipped
    none in the smoother blocks, the copy was made just as predicted, and then sharpened."""
    sample = way.sample
    if not way.pair.codec.is_jpeg or sample.is_clipped:
        return False
    is_tipped = sample.rounded(sample.shown) != sample.rounded(sample.waves_in(way.stored))
    gaps = sample.steps / 2 - np.abs(sample.predicted - sample.rounded(sample.predicted))
    order = np.argsort(np.square(sample.predicted).sum(axis=1))
    smooth = order[np.cumsum((gaps[order] < ON_THE_BRINK).sum(axis=1)) <= 2 * LEAST_ON_THE_BRINK]
    is_conclusive = (gaps[smooth] < ON_THE_BRINK).sum() >= LEAST_ON_THE_BRINK
    return bool(is_conclusive and not is_tipped[smooth].any() and is_tipped.sum() >= LEAST_TIPPED)


def _grain(sample: Sample, pair: Pair) -> float:
    """How far the smoother blocks' waves stand out of the prediction's, as a multiple of what
    grain too faint to see would do."""
    detail = np.sqrt(np.square(sample.predicted).mean(axis=1, keepdims=True))
    is_smooth = detail[:, 0] <= np.median(detail)
    shown, predicted = sample.shown[is_smooth], sample.predicted[is_smooth]
    reach = (
        np.abs(predicted) + sample.steps * (0.5 if pair.codec.step == 0 else 1) + TRANSFORM_ERROR
    )
    spread = FAINT_GRAIN + pair.is_rough * GRAIN_PER_DETAIL * (abs(predicted) + detail[is_smooth])
    grainy = predicted + spread * np.random.default_rng(0).standard_normal(predicted.shape)
    found, faint = (
        np.maximum(abs(each) - reach, 0).sum() for each in (shown, sample.rounded(grainy))
    )
    return float(found / (faint + 0.002 * shown.size + 5))
