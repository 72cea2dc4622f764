"""Whether two files hold one picture: the lesser must be what resizing and compressing the better
one would give, everywhere, in colour and in its alpha."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain

import numpy as np
from PIL import Image

from imagehash_app.imaging.stored import UNSTATED, Compression, Stored
from imagehash_app.search.duplicates.fit import Fit
from imagehash_app.search.duplicates.lineage import carries_the_grid, is_rounded_from
from imagehash_app.search.duplicates.prediction import Pair, pair_of
from imagehash_app.search.duplicates.residual import BLOCK, COARSE

VERSION = 3
"""Raise it when a verdict could change, so that the remembered ones are made again."""
LIKE_LENGTH = 0.8
FINER, ALIKE, NEARLY_LOSSLESS = 0.7, 0.83, 2
DITHER_REDUCTION = 2
MOST_CLASSES = 32


class Verdict(IntEnum):
    """Libraries store these numbers."""

    DIFFERENT = 0
    SAME = 1
    FIRST_DERIVED = 2
    """The same picture, and the first file was re-saved or enlarged from the second."""
    SECOND_DERIVED = 3

    def swapped(self) -> "Verdict":
        return Verdict(self ^ 1) if self > Verdict.SAME else self


def judge(first: Stored, second: Stored) -> Verdict:
    if _worth(first) < _worth(second):
        return judge(second, first).swapped()
    better, lesser = first, second
    if not _are_comparable(better, lesser):
        return Verdict.DIFFERENT
    pair = pair_of(better, lesser)
    if pair.is_resized and _have_two_times(better, lesser):
        return Verdict.DIFFERENT  # Shrinking hides what tells tripod frames apart.
    if not pair.is_resized and _must_be_equal(better, lesser, pair):
        return Verdict.SAME if _are_equal(better, lesser, pair) else Verdict.DIFFERENT
    if pair.is_resized and _are_masks(better, lesser, pair):
        return _judge_masks(better, lesser, pair)
    fits = _fits(pair, better, lesser)
    likeliest = next(fits)
    if likeliest.shows_an_edit:  # As most look-alikes do, which spares every other supposition.
        return Verdict.DIFFERENT
    if _has_come_after(better, lesser, pair):
        return Verdict.FIRST_DERIVED
    fit = next((each for each in chain([likeliest], fits) if each.holds), None)
    return _judge_by_fit(better, lesser, pair, fit)


def _judge_by_fit(better: Stored, lesser: Stored, pair: Pair, fit: Fit | None) -> Verdict:
    if fit and not pair.is_rough and _is_saved_alike(pair, better) and fit.overshoots:
        return Verdict.DIFFERENT  # Saving again rounds to the same steps; other grain does not.
    if fit and lesser.compression.is_jpeg and fit.shows_rounding:
        # With steps that are all but alike, either looks like the other, rounded.
        is_alike = _coarseness(better.compression) > ALIKE * _coarseness(lesser.compression)
        return Verdict.SAME if pair.is_resized or is_alike else Verdict.SECOND_DERIVED
    if (reverse := _judge_in_reverse(better, lesser)) is not None:
        return reverse
    if _have_two_times(better, lesser):
        return Verdict.SAME if fit and fit.is_tight else Verdict.DIFFERENT
    if fit and lesser.compression.step and not (pair.is_resized or fit.is_tight):
        return Verdict.SECOND_DERIVED  # A WebP, which has lost what the other still has.
    return Verdict.SAME if fit or _are_siblings(pair, better, lesser) else Verdict.DIFFERENT


def _worth(picture: Stored) -> tuple[int, float, bool, int]:
    return picture.area, -_coarseness(picture.compression), not picture.has_palette, picture.length


def _coarseness(codec: Compression) -> float:
    """Other lossy codecs cannot be weighed against JPEG, and count as coarser."""
    return float(codec.tables[0].ravel()[COARSE].mean()) if codec.step == 0 else np.inf


def _are_comparable(better: Stored, lesser: Stored) -> bool:
    """Only one frame is seen, and of a RAW file only the preview."""
    is_seen_too_small = lesser.format == "RAW" and (
        better.format == "RAW" or lesser.area < better.area
    )
    has_unseen_parts = is_seen_too_small or better.has_more_frames or lesser.has_more_frames
    return not has_unseen_parts and (better.alpha is None) == (lesser.alpha is None)


def _must_be_equal(better: Stored, lesser: Stored, pair: Pair) -> bool:
    """For two files of one size, whether compression accounts for no difference at all."""
    if pair.is_converted:
        return False
    codecs = better.compression, lesser.compression
    if all(codec.is_lossless for codec in codecs):  # In a mask, one level is another class.
        is_one_depth = (better.deep_digest is None) == (lesser.deep_digest is None)
        return is_one_depth and not _is_reduced_to_a_palette(better, lesser)
    # Only JPEG's steps are exact enough to tell a second saving from a second exposure.
    is_alike = better.format == lesser.format and lesser.length > LIKE_LENGTH * better.length
    return is_alike and codecs[0].step == codecs[1].step != 0


def _are_equal(better: Stored, lesser: Stored, pair: Pair) -> bool:
    is_equal_in_depth = better.deep_digest == lesser.deep_digest
    return is_equal_in_depth and _visible_bytes(pair.source) == _visible_bytes(pair.copy)


def _are_masks(better: Stored, lesser: Stored, pair: Pair) -> bool:
    """Lossless pictures of a few levels, to which resizing has added none."""
    if not (better.compression.is_lossless and lesser.compression.is_lossless):
        return False
    levels = pair.source.getcolors(MOST_CLASSES)
    return bool(levels and pair.copy.getcolors(len(levels)))


def _judge_masks(better: Stored, lesser: Stored, pair: Pair) -> Verdict:
    """One level is another class, so each pixel must have been picked from the source."""
    picked = pair.source.resize(pair.copy.size, Image.Resampling.NEAREST)
    if _visible_bytes(picked) != _visible_bytes(pair.copy):
        return Verdict.DIFFERENT
    is_enlarged = _judge_in_reverse(better, lesser) is Verdict.FIRST_DERIVED
    return Verdict.FIRST_DERIVED if is_enlarged else Verdict.SAME


def _visible_bytes(picture: Image.Image) -> bytes:
    return (picture.convert("RGBa") if picture.mode == "RGBA" else picture).tobytes()


def _is_reduced_to_a_palette(source: Stored, copy: Stored) -> bool:
    return copy.has_palette and not source.has_palette and source.pixels.getcolors(256) is None


def _fit(pair: Pair, source: Stored, copy: Stored) -> Fit | None:
    return next((fit for fit in _fits(pair, source, copy) if fit.holds), None)


def _fits(pair: Pair, source: Stored, copy: Stored) -> Iterator[Fit]:
    for prediction in pair.predictions():
        if _is_reduced_to_a_palette(source, copy):  # Dithering cancels out a step away.
            shown, predicted = (each.reduce(DITHER_REDUCTION) for each in (pair.copy, prediction))
            yield Fit(shown, predicted, UNSTATED, is_rough=True)
        else:
            yield Fit(pair.copy, prediction, pair.codec, pair.is_rough)


def _has_come_after(better: Stored, lesser: Stored, pair: Pair) -> bool:
    """Whether the better one bears the marks of a lesser JPEG, and holds nothing more. Such a pair
    fits either way round."""
    if better.format == "RAW" or not pair.codec.is_jpeg:
        return False
    if pair.is_resized:
        is_marked = carries_the_grid(pair)
        return is_marked and _fit(pair_of(lesser, better), lesser, better) is not None
    reverse = pair_of(lesser, better)
    if not (reverse.codec.is_jpeg and is_rounded_from(reverse, pair.codec.tables[0])):
        return False
    # The allowance for a filter also covers an encoder's inexact transform.
    return Fit(reverse.copy, reverse.source, reverse.codec, is_rough=True).holds


def _judge_in_reverse(better: Stored, lesser: Stored) -> Verdict | None:
    """The verdict, if the file that seems the better was made from the other: enlarged, saved
    again, or edited in a place that the other's coarser compression would excuse."""
    if better.format == "RAW" or better.compression.step != 0:
        return None
    pair = pair_of(lesser, better)
    if _is_reduced_to_a_palette(lesser, better):
        is_derived = not pair.is_resized and _fit(pair, lesser, better) is not None
        return Verdict.FIRST_DERIVED if is_derived else None
    if pair.is_resized and not Fit(*pair.sample(), pair.codec, is_rough=True).is_tight:
        return None  # Most pairs end here, with no need to enlarge the whole.
    fit = _fit(pair, lesser, better)
    if fit is None:
        return Verdict.DIFFERENT if _is_edit(pair, lesser) else None
    if pair.is_resized or (better.compression.is_jpeg and not lesser.compression.is_jpeg):
        is_derived = fit.shows_rounding
    else:  # With steps that are nearly alike, a true source fits its copy as well.
        is_finer = _coarseness(better.compression) < FINER * _coarseness(lesser.compression)
        is_derived = fit.is_tight and is_finer
    return Verdict.FIRST_DERIVED if is_derived else None


def _is_edit(pair: Pair, source: Stored) -> bool:
    """For a copy that does not fit: whether it was made from the source all the same."""
    if pair.is_rough or _coarseness(source.compression) <= NEARLY_LOSSLESS:
        return False
    fit = Fit(pair.copy, pair.source, pair.codec, is_rough=False)
    return fit.shows_rounding if pair.codec.is_jpeg else fit.is_tight


def _are_siblings(pair: Pair, better: Stored, lesser: Stored) -> bool:
    """Two exports of one master differ by the steps of both. With equal steps they would not."""
    own, other = pair.codec, better.compression
    if not other.is_jpeg or own.step is None or _is_saved_alike(pair, better):
        return False
    if own.step and not pair.is_resized:  # A WebP's allowance is wide enough by itself.
        return False
    prediction = next(pair.predictions())
    # A picture that fits but for one place is an edit of the other, and gets no wider allowance.
    if Fit(pair.copy, prediction, own, pair.is_rough).is_tight:
        return False
    tables = own.tables + _shrunk(other.tables, pair.copy.width / pair.source.width)
    return Fit(pair.copy, prediction, Compression(tables, own.step), pair.is_rough).holds


def _is_saved_alike(pair: Pair, source: Stored) -> bool:
    has_one_table = np.array_equal(pair.codec.tables, source.compression.tables)
    return pair.codec.is_jpeg and has_one_table and not pair.is_resized


def _shrunk(tables: np.ndarray, scale: float) -> np.ndarray:
    """Shrinking weakens a source's errors, and makes faster waves of them."""
    slower = np.ceil(np.arange(BLOCK) * min(scale, 1)).astype(int)
    return scale * tables[:, slower][:, :, slower]


def _have_two_times(one: Stored, other: Stored) -> bool:
    """Many programs drop the fraction of a second."""
    if not (one.exposed_at and other.exposed_at):
        return False
    (second, fraction), (other_second, other_fraction) = one.exposed_at, other.exposed_at
    return second != other_second or bool(
        fraction and other_fraction and fraction != other_fraction
    )
