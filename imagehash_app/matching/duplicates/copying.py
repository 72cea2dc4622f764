"""The supposition that one file was made from another. Each measure of it is taken once."""

from collections.abc import Iterator
from functools import cached_property
from io import BytesIO
from itertools import chain

from PIL import Image

from imagehash_app.imaging.stored import UNSTATED, Stored
from imagehash_app.matching.duplicates import lineage
from imagehash_app.matching.duplicates.fit import Fit
from imagehash_app.matching.duplicates.prediction import Pair, pair_of
from imagehash_app.matching.duplicates.sample import Sample

DITHER_REDUCTION = 2


class Copying:
    def __init__(self, source: Stored, copy: Stored) -> None:
        self.source, self.copy = source, copy

    @cached_property
    def pair(self) -> Pair:
        return pair_of(self.source, self.copy)

    @cached_property
    def reverse(self) -> "Copying":
        """The supposition that it went the other way."""
        return Copying(self.copy, self.source)

    @cached_property
    def is_equal(self) -> bool:
        """Every pixel that shows is the same."""
        pair, is_equal_in_depth = self.pair, self.source.deep_digest == self.copy.deep_digest
        return is_equal_in_depth and not pair.is_resized and _show_alike(pair.source, pair.copy)

    @cached_property
    def is_picked(self) -> bool:
        """The copy is lossless, and each of its pixels is the nearest one of the source."""
        source, copy = self.pair.source, self.pair.copy
        is_lossless = self.copy.compression.is_lossless
        return is_lossless and _show_alike(source.resize(copy.size, Image.Resampling.NEAREST), copy)

    @cached_property
    def is_reduced_to_a_palette(self) -> bool:
        has_lost_colours = self.copy.has_palette and not self.source.has_palette
        return has_lost_colours and self.source.pixels.getcolors(256) is None

    @cached_property
    def fits_on_a_tile(self) -> bool:
        """A quick look at a resized copy, which often spares resizing the whole source."""
        return Fit(*self.pair.sample(), self.pair.codec, is_rough=True).is_tight

    @property
    def likeliest(self) -> Fit:
        """How the copy fits the likeliest prediction of it."""
        return self._likeliest[1]

    @property
    def fit(self) -> Fit | None:
        """None if no prediction explains the copy."""
        return self._holding and self._holding[1]

    @property
    def prediction(self) -> Image.Image:
        return (self._holding or self._likeliest)[0]

    @cached_property
    def stored(self) -> Image.Image:
        """The prediction, as the copy's steps would store it if it is a JPEG."""
        codec = self.pair.codec
        if not codec.is_jpeg:
            return self.prediction
        tables, jpeg = codec.tables.reshape(2, -1).astype(int).tolist(), BytesIO()
        self.prediction.save(jpeg, "JPEG", qtables=tables, subsampling=codec.subsampling)
        return Image.open(jpeg, formats=["JPEG"])

    @cached_property
    def is_reproduced(self) -> bool:
        """The copy can be made again from the source, to the last bit of every pixel."""
        return self.pair.codec.step == 0 and _show_alike(self.stored, self.pair.copy)

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.pair, self.prediction)

    @cached_property
    def carries_the_grid(self) -> bool:
        return self.pair.codec.is_jpeg and lineage.carries_the_grid(self.pair)

    @cached_property
    def lost_share(self) -> float | None:
        """See ``lineage.lost_share``."""
        if not (self.pair.codec.is_jpeg and self.sample.is_usable):
            return None
        own_steps = self.source.compression.tables[0].ravel() * (not self.pair.is_rough)
        return lineage.lost_share(self.sample, own_steps)

    @property
    def source_is_only_rounded(self) -> bool:
        """The supposed source has next to nothing that the copy's steps would have cost it."""
        return self.lost_share is not None and self.lost_share < lineage.NO_LOSS

    @cached_property
    def _likeliest(self) -> tuple[Image.Image, Fit]:
        return next(self._untried)

    @cached_property
    def _holding(self) -> tuple[Image.Image, Fit] | None:
        trials = chain([self._likeliest], self._untried)
        return next((trial for trial in trials if trial[1].holds), None)

    @cached_property
    def _untried(self) -> Iterator[tuple[Image.Image, Fit]]:
        return _trials(self.pair, self.is_reduced_to_a_palette)


def _trials(pair: Pair, is_dithered: bool) -> Iterator[tuple[Image.Image, Fit]]:
    for prediction in pair.predictions():
        if is_dithered:  # Dithering cancels out a step away.
            shown, predicted = (each.reduce(DITHER_REDUCTION) for each in (pair.copy, prediction))
            yield prediction, Fit(shown, predicted, UNSTATED, is_rough=True)
        else:
            yield prediction, Fit(pair.copy, prediction, pair.codec, pair.is_rough)


def _show_alike(*pictures: Image.Image) -> bool:
    one, other = (each.convert("RGBa") if each.mode == "RGBA" else each for each in pictures)
    return one.tobytes() == other.tobytes()
