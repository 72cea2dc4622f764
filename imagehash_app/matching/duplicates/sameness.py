"""Whether two files hold one picture: the lesser must be about what resizing and compressing the
better one would give, everywhere, in colour and in its alpha. That makes them a group. It takes
more to propose either for the trash."""

import numpy as np

from imagehash_app.imaging.stored import Compression, Stored
from imagehash_app.matching.duplicates.copying import Copying
from imagehash_app.matching.duplicates.fit import Fit
from imagehash_app.matching.duplicates.residual import BLOCK, COARSE

LIKE_LENGTH = 0.8
FINER, NEARLY_LOSSLESS = 0.7, 2
MOST_CLASSES = 32


def worth(picture: Stored) -> tuple[int, float, bool, int]:
    """Orders two files by which seems the better, before their pixels are compared."""
    return picture.area, -_coarseness(picture.compression), not picture.has_palette, picture.length


def are_one_picture(forward: Copying) -> bool:
    """``forward`` supposes that the lesser file was made from the better."""
    better, lesser = forward.source, forward.copy
    if not _are_comparable(better, lesser):
        return False
    pair = forward.pair
    if pair.is_resized and _have_two_times(better, lesser):
        return False  # Shrinking hides what tells tripod frames apart.
    if not pair.is_resized and _must_be_equal(forward):
        return forward.is_equal
    if pair.is_resized and _are_masks(forward):  # One level is another class.
        return forward.is_picked
    if forward.likeliest.shows_an_edit:  # As most look-alikes do, which spares the rest.
        return False
    return _has_come_after(forward) or _fits_either_way(forward)


def _fits_either_way(forward: Copying) -> bool:
    fit = forward.fit
    if fit and not forward.pair.is_rough and _is_saved_alike(forward) and fit.overshoots:
        return False  # Saving again rounds to the same steps; other grain does not.
    if fit and forward.copy.compression.is_jpeg and fit.shows_rounding:
        return True
    if (reverse := _fits_in_reverse(forward.reverse)) is not None:
        return reverse
    if _have_two_times(forward.source, forward.copy):
        return bool(fit and fit.is_tight)
    return bool(fit) or _are_siblings(forward)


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


def _must_be_equal(forward: Copying) -> bool:
    """For two files of one size, whether compression accounts for no difference at all."""
    better, lesser = forward.source, forward.copy
    if forward.pair.is_converted:
        return False
    codecs = better.compression, lesser.compression
    if all(codec.is_lossless for codec in codecs):  # In a mask, one level is another class.
        is_one_depth = (better.deep_digest is None) == (lesser.deep_digest is None)
        return is_one_depth and not forward.is_reduced_to_a_palette
    # Only JPEG's steps are exact enough to tell a second saving from a second exposure.
    is_alike = better.format == lesser.format and lesser.length > LIKE_LENGTH * better.length
    return is_alike and codecs[0].step == codecs[1].step != 0


def _are_masks(forward: Copying) -> bool:
    """Lossless pictures of a few levels, to which resizing has added none."""
    if not (forward.source.compression.is_lossless and forward.copy.compression.is_lossless):
        return False
    levels = forward.pair.source.getcolors(MOST_CLASSES)
    return bool(levels and forward.pair.copy.getcolors(len(levels)))


def _has_come_after(forward: Copying) -> bool:
    """Whether the better one bears the marks of a lesser JPEG, and holds nothing more."""
    if forward.source.format == "RAW" or not forward.pair.codec.is_jpeg:
        return False
    if forward.pair.is_resized:
        return forward.carries_the_grid and forward.reverse.fit is not None
    pair = forward.reverse.pair
    # The allowance for a filter also covers an encoder's inexact transform.
    return (
        pair.codec.is_jpeg
        and forward.source_is_only_rounded
        and Fit(pair.copy, pair.source, pair.codec, is_rough=True).holds
    )


def _fits_in_reverse(reverse: Copying) -> bool | None:
    """True if the file that seems the better was enlarged or saved again from the other, and False
    if it was edited in a place that the other's coarser compression would excuse."""
    lesser, better, pair = reverse.source, reverse.copy, reverse.pair
    if better.format == "RAW" or better.compression.step != 0:
        return None
    if reverse.is_reduced_to_a_palette:
        return (not pair.is_resized and reverse.fit is not None) or None
    if pair.is_resized and not reverse.fits_on_a_tile:
        return None  # Most pairs end here, with no need to enlarge the whole.
    if reverse.fit is None:
        return False if _is_edit(reverse) else None
    if pair.is_resized or (better.compression.is_jpeg and not lesser.compression.is_jpeg):
        return reverse.fit.shows_rounding or None
    is_finer = _coarseness(better.compression) < FINER * _coarseness(lesser.compression)
    return (reverse.fit.is_tight and is_finer) or None


def _is_edit(copying: Copying) -> bool:
    """For a copy that does not fit: whether it was made from the source all the same."""
    if copying.pair.is_rough or _coarseness(copying.source.compression) <= NEARLY_LOSSLESS:
        return False
    fit = copying.likeliest
    return fit.shows_rounding if copying.pair.codec.is_jpeg else fit.is_tight


def _are_siblings(forward: Copying) -> bool:
    """Two exports of one master differ by the steps of both. With equal steps they would not."""
    pair = forward.pair
    own, other = pair.codec, forward.source.compression
    if not other.is_jpeg or own.step is None or _is_saved_alike(forward):
        return False
    if own.step and not pair.is_resized:  # A WebP's allowance is wide enough by itself.
        return False
    # A picture that fits but for one place is an edit of the other, and gets no wider allowance.
    if forward.likeliest.is_tight:
        return False
    tables = own.tables + _shrunk(other.tables, pair.copy.width / pair.source.width)
    return Fit(pair.copy, forward.prediction, Compression(tables, own.step), pair.is_rough).holds


def _is_saved_alike(copying: Copying) -> bool:
    pair = copying.pair
    has_one_table = np.array_equal(pair.codec.tables, copying.source.compression.tables)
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
