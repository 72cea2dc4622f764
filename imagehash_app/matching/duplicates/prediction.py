"""What one picture would look like in another's place: turned, sized and coloured as that is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from PIL import Image

from imagehash_app.imaging import colour
from imagehash_app.imaging.decode import TURNS
from imagehash_app.imaging.stored import UNSTATED, Compression, Stored
from imagehash_app.matching.duplicates.residual import BLOCK, misfits

Size = tuple[int, int]
Box = tuple[float, float, float, float]
Resize = Callable[[Image.Image, Size, Box], Image.Image]

TILE = 96
CLOSE_SECOND = 1.3
_OPPOSITE_TURNS = {6: 8, 8: 6}


def _filtered(kind: Image.Resampling, image: Image.Image, size: Size, box: Box) -> Image.Image:
    return image.resize(size, kind, box)


def _sampled(kind: Image.Resampling, image: Image.Image, size: Size, box: Box) -> Image.Image:
    """With no averaging first, as OpenCV and graphics cards do."""
    return image.transform(size, Image.Transform.EXTENT, box, kind)


_SAMPLERS: tuple[Resize, ...] = (
    partial(_filtered, Image.Resampling.NEAREST),
    partial(_sampled, Image.Resampling.BILINEAR),
    partial(_sampled, Image.Resampling.BICUBIC),
)
RESIZES: tuple[Resize, ...] = (
    _SAMPLERS[0],
    *(partial(_filtered, k) for k in Image.Resampling if k),
    *_SAMPLERS[1:],
)


@dataclass(frozen=True, eq=False)
class Pair:
    """A supposed source and its copy, both RGB or both RGBA, lying as the copy is stored.

    ``codec`` is the copy's, unless a change of colours has voided its steps.
    """

    source: Image.Image
    copy: Image.Image
    codec: Compression
    is_converted: bool

    @property
    def is_resized(self) -> bool:
        return self.source.size != self.copy.size

    @property
    def is_rough(self) -> bool:
        """Programs differ in how they resize and convert, so a prediction may be a little off."""
        return self.is_resized or self.is_converted

    def predictions(self) -> Iterator[Image.Image]:
        """The source at the copy's size, by the one or two likeliest filters."""
        if not self.is_resized:
            yield self.source
            return
        (least, _), *_ = self._trials
        for score, resize in self._trials[:2]:
            if score <= CLOSE_SECOND * least:
                yield resize(self.source, self.copy.size, (0, 0, *self.source.size))

    @property
    def is_sampled(self) -> bool:
        """The likeliest filter passes over pixels, and so would also undo many an enlargement."""
        return self.is_resized and self._trials[0][1] in _SAMPLERS

    def sample(self) -> tuple[Image.Image, Image.Image]:
        """A busy tile of a resized copy, and the best prediction of it."""
        tile, part, box = self._tile
        return tile, self._trials[0][1](part, tile.size, box)

    def behind(self, box: Box) -> tuple[Image.Image, Box]:
        """The part of the source that a filter reads for a box of the copy, and the box in it."""
        across, down = np.divide(self.source.size, self.copy.size).tolist()
        scaled = box[0] * across, box[1] * down, box[2] * across, box[3] * down
        return _around(self.source, scaled, 4 * max(across, down, 1))

    @cached_property
    def _tile(self) -> tuple[Image.Image, Image.Image, Box]:
        """The tile, the part of the source around it, and its box in that part."""
        box = tiles_by_detail(self.copy, TILE)[0]
        return self.copy.crop(box), *self.behind(box)

    @cached_property
    def _trials(self) -> list[tuple[float, Resize]]:
        """Each filter with its misfit on the tile's lightness, the best first."""
        tile, part, box = self._tile
        grey = lightness(part)
        predictions = [resize(grey, tile.size, box) for resize in RESIZES]
        scores = misfits(lightness(tile), predictions, self.codec.tables[0])
        return sorted(zip(scores, RESIZES, strict=True), key=lambda trial: trial[0])


def pair_of(source: Stored, copy: Stored) -> Pair:
    """A copy may have lost its profile, or have been converted by it: the closer is assumed."""
    is_converted = _is_converted(source, copy)
    laid = _laid(_in_rgb(source, is_converted), source.orientation, copy.orientation)
    is_voided = is_converted and _has_own_colours(copy)
    codec = UNSTATED if is_voided else copy.compression
    return Pair(laid, _in_rgb(copy, is_converted), codec, is_converted)


def on_black(picture: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """The colours as far as they show, and the alpha."""
    if picture.mode != "RGBA":
        return picture, None
    *colours, alpha = picture.convert("RGBa").split()
    return Image.merge("RGB", colours), alpha


def lightness(picture: Image.Image) -> Image.Image:
    colours, alpha = on_black(picture)
    grey = colours.convert("L")
    return grey if alpha is None else Image.blend(grey, alpha, 0.5)


def tiles_by_detail(picture: Image.Image, side: int) -> list[tuple[int, int, int, int]]:
    """The busiest first. Each starts on a block, and those at the edges are cut."""
    coarse = np.asarray(lightness(picture.reduce(BLOCK)), np.float32)
    change = np.abs(np.diff(coarse, axis=0, prepend=coarse[:1]))
    change += np.abs(np.diff(coarse, axis=1, prepend=coarse[:, :1]))
    blocks = side // BLOCK
    padded = np.pad(change, [(0, -length % blocks) for length in change.shape])
    busy = np.asarray(Image.fromarray(padded).reduce(blocks))
    corners = side * np.array(np.unravel_index(np.argsort(-busy, None, "stable"), busy.shape))
    width, height = picture.size
    return [(x, y, min(x + side, width), min(y + side, height)) for y, x in corners.T.tolist()]


def _around(picture: Image.Image, box: Box, margin: float) -> tuple[Image.Image, Box]:
    left, top = (max(0, int(edge - margin)) for edge in box[:2])
    right, bottom = np.minimum(np.add(box[2:], margin).astype(int), picture.size).tolist()
    part = picture.crop((left, top, right, bottom))
    inner_right, inner_bottom = min(box[2] - left, part.width), min(box[3] - top, part.height)
    return part, (box[0] - left, box[1] - top, inner_right, inner_bottom)


def _is_converted(source: Stored, copy: Stored) -> bool:
    pictures = source, copy
    if (source.profile, source.pixels.mode) == (copy.profile, copy.pixels.mode):
        return False
    own = [_has_own_colours(each) for each in pictures]
    if own[0] == own[1]:
        return own[0]

    def gap(converted: bool) -> float:
        first, second = (_rgb(each.miniature, each, converted) for each in pictures)
        first = _laid(first, source.orientation, copy.orientation)
        return float(np.square(np.asarray(first, np.float32) - np.asarray(second)).sum())

    return gap(True) < gap(False)


def _has_own_colours(picture: Stored) -> bool:
    """Whether its profile makes a difference to it."""
    plain, converted = (_rgb(picture.miniature, picture, each) for each in (False, True))
    return plain.tobytes() != converted.tobytes()


def _rgb(pixels: Image.Image, picture: Stored, converted: bool) -> Image.Image:
    if converted:
        return colour.to_srgb(pixels, picture.profile)
    return pixels if pixels.mode == "RGB" else pixels.convert("RGB")


def _in_rgb(picture: Stored, converted: bool) -> Image.Image:
    pixels = _rgb(picture.pixels, picture, converted)
    return Image.merge("RGBA", (*pixels.split(), picture.alpha)) if picture.alpha else pixels


def _laid(picture: Image.Image, orientation: int, wanted: int) -> Image.Image:
    """Turned upright, and from there as a file of the wanted orientation stores it."""
    if orientation != wanted:
        for turn in (orientation, _OPPOSITE_TURNS.get(wanted, wanted)):
            picture = picture.transpose(TURNS[turn]) if turn in TURNS else picture
    return picture
