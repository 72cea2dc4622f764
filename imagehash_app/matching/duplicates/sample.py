"""The waves of a fair sample of a copy's blocks, beside those of its source in their place."""

from functools import cached_property

import numpy as np
from PIL import Image

from imagehash_app.matching.duplicates.prediction import Pair, lightness, tiles_by_detail
from imagehash_app.matching.duplicates.residual import BLOCK, ROUNDING, clipped_pixels, coefficients

SIDE, BUSY_TILES, OTHER_TILES = 64, 24, 24
LEAST_BLOCKS = 8
STEP_PER_ERROR, STEP_PER_WEBP_STEP = 3.5, 0.5


class Sample:
    """Waves have a row for each block, and leave out its mean. Blocks in which a decoder may have
    cut errors off at an end of the scale are left out too, unless ``is_clipped``: most are such."""

    def __init__(self, pair: Pair, prediction: Image.Image) -> None:
        self._pair = pair
        self._boxes = sampled_tiles(pair.copy, SIDE, BUSY_TILES, OTHER_TILES)
        self._prediction = prediction
        self.is_usable = bool(self._boxes)

    @property
    def is_clipped(self) -> bool:
        return bool(self._is_unclipped.sum() < max(LEAST_BLOCKS, 0.1 * len(self._is_unclipped)))

    @cached_property
    def shown(self) -> np.ndarray:
        return self._waves(self._tiles)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.waves_in(self._prediction)

    def waves_in(self, picture: Image.Image) -> np.ndarray:
        """For a picture of the copy's size."""
        return self._waves([picture.crop(box) for box in self._boxes])

    def between_blocks(self) -> np.ndarray:
        """The prediction's waves half a block further on, where no JPEG has rounded them."""
        inward = np.array([1, 1, -1, -1]) * BLOCK // 2
        return waves_of([self._prediction.crop(tuple(box + inward)) for box in self._boxes])

    def resized_by(self, kind: Image.Resampling) -> np.ndarray:
        """The source's waves under one filter."""
        if not self._pair.is_resized:
            return self.predicted
        size = self._tiles[0].size
        return self._waves([part.resize(size, kind, box) for part, box in self._parts])

    @cached_property
    def steps(self) -> np.ndarray:
        """The copy's own or, for a codec that has none, those that would err as much."""
        codec = self._pair.codec
        if codec.step == 0:
            return codec.tables[0].ravel()[1:]
        if codec.step is None:
            step = STEP_PER_ERROR * float((self.shown - self.predicted).std())
        else:
            step = STEP_PER_WEBP_STEP * codec.step
        return np.full(BLOCK**2 - 1, step, np.float32)

    def rounded(self, waves: np.ndarray) -> np.ndarray:
        """As the copy would store them, if it is a JPEG."""
        return rounded(waves, self.steps) if self._pair.codec.is_jpeg else waves

    def excess(self, waves: np.ndarray) -> float:
        """How far the copy's waves typically lie beyond half a step from these."""
        beyond = np.maximum(np.abs(self.shown - waves) - self.steps / 2 - ROUNDING, 0)
        return float(np.sqrt(np.square(beyond).mean()))

    def _waves(self, tiles: list[Image.Image]) -> np.ndarray:
        return waves_of(tiles)[self._is_unclipped | self.is_clipped]

    @cached_property
    def _tiles(self) -> list[Image.Image]:
        return [self._pair.copy.crop(box) for box in self._boxes]

    @cached_property
    def _is_unclipped(self) -> np.ndarray:
        return coefficients(clipped_in(self._tiles))[:, 0] == 0

    @cached_property
    def _parts(self) -> list[tuple[Image.Image, tuple[float, float, float, float]]]:
        return [(lightness(part), box) for part, box in map(self._pair.behind, self._boxes)]


def sampled_tiles(
    picture: Image.Image, side: int, busy: int, others: int
) -> list[tuple[int, int, int, int]]:
    """Squares of one size: the busiest, where sharpness shows, and some down to the smoothest."""
    side = min(side, min(picture.size) // BLOCK * BLOCK)
    if side < 2 * BLOCK:
        return []
    tiles = tiles_by_detail(picture, side)
    whole = [box for box in tiles if box[2] - box[0] == box[3] - box[1] == side]
    rest = whole[busy:][::-1]
    return whole[:busy] + rest[:: max(1, -(-len(rest) // others))]


def plane_of(tiles: list[Image.Image]) -> np.ndarray:
    """Their lightness, one below the other."""
    return np.concatenate([each if each.mode in ("L", "F") else lightness(each) for each in tiles])


def waves_of(tiles: list[Image.Image]) -> np.ndarray:
    return coefficients(plane_of(tiles))[:, 1:]


def clipped_in(tiles: list[Image.Image]) -> np.ndarray:
    return plane_of([clipped_pixels(tile.convert("RGB")) for tile in tiles]) > 0


def rounded(waves: np.ndarray, steps: np.ndarray) -> np.ndarray:
    return np.round(waves / steps) * steps if steps.all() else waves
