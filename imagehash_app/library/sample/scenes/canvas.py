"""A seeded canvas with the few brushes of a flat illustration.

Places are fractions of the width and of the height, from the top left. Sizes are fractions of the
shorter side, so a circle stays round in either orientation.
"""

from collections.abc import Iterable, Sequence
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from imagehash_app.library.sample.scenes.palettes import Colour

Point = tuple[float, float]

# Pillow draws hard edges, so the picture is painted larger and then reduced.
_OVERSAMPLING = 2
OUTLINE_X = np.linspace(0, 1, 161)
_HALO = Image.radial_gradient("L").point(lambda v: 255 * max(0, 1 - v / 180) ** 2.2)


class Canvas:
    def __init__(self, size: tuple[int, int], random: Random) -> None:
        self.random = random
        self.width, self.height = (side * _OVERSAMPLING for side in size)
        self.unit = min(self.width, self.height)
        self._image = Image.new("RGB", (self.width, self.height))
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def finish(self) -> Image.Image:
        picture = self._image.reduce(_OVERSAMPLING)
        return ImageOps.mirror(picture) if self.random.random() < 0.5 else picture

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def offset(self, origin: Point, right: float, down: float) -> Point:
        return (
            origin[0] + right * self.unit / self.width,
            origin[1] + down * self.unit / self.height,
        )

    def gradient(self, top: float, bottom: float, colours: Sequence[Colour]) -> None:
        """Fill from ``top`` downwards, reaching the last colour at ``bottom``."""
        first = round(top * self.height)
        self._image.paste(self._ramp(first, bottom, colours), (0, first))

    def polygon(self, points: Iterable[Point], colour: Colour, opacity: float = 1) -> None:
        pixels = [(x * self.width, y * self.height) for x, y in points]
        self._draw.polygon(pixels, (*colour, round(255 * opacity)))

    def shape(
        self, at: Point, size: float, outline: Iterable[Point], colour: Colour, opacity: float = 1
    ) -> None:
        """Draw an outline that is given around its own origin, in multiples of ``size``."""
        self.polygon((self.offset(at, x * size, y * size) for x, y in outline), colour, opacity)

    def disc(
        self, at: Point, radius: float, colour: Colour, opacity: float = 1, squash: float = 1
    ) -> None:
        x, y, r = at[0] * self.width, at[1] * self.height, radius * self.unit
        box = (x - r, y - r * squash, x + r, y + r * squash)
        self._draw.ellipse(box, (*colour, round(255 * opacity)))

    def glow(self, at: Point, radius: float, colour: Colour) -> None:
        reach = round(radius * self.unit)
        halo = _HALO.resize((2 * reach, 2 * reach), Image.Resampling.NEAREST)
        corner = (round(at[0] * self.width) - reach, round(at[1] * self.height) - reach)
        self._image.paste(colour, corner, halo)

    def veil(self, opacity: np.ndarray, colour: Colour) -> None:
        """Lay a colour over the picture through a coarse map of opacities, smoothly enlarged."""
        mask = Image.fromarray((255 * opacity.clip(0, 1)).astype(np.uint8))
        self._image.paste(colour, mask=mask.resize(self._image.size, Image.Resampling.BILINEAR))

    def hills(self, level: float, height: float, waves: float = 1) -> np.ndarray:
        """A rolling skyline around ``level``, as heights from left to right."""
        swell = sum(
            np.sin(OUTLINE_X * self.between(3, 6) * waves * k + self.between(0, 7)) / k**2
            for k in (1, 2)
        )
        return level + height * np.asarray(swell)

    def peaks(self, level: float, height: float) -> np.ndarray:
        """A jagged skyline that rises from ``level`` by about ``height``."""
        skyline = np.full_like(OUTLINE_X, level)
        for knots, share in ((self.random.randint(5, 8), 1), (17, 0.22), (47, 0.07)):
            rises = [self.between(0, 0.55) + 0.45 * (knot % 2) for knot in range(knots)]
            places = np.linspace(-self.between(0, 0.2), self.between(1, 1.2), knots)
            skyline -= height * share * np.interp(OUTLINE_X, places, rises)
        return skyline

    def land(self, skyline: np.ndarray, crest: Colour, foot: Colour, depth: float = 0.15) -> None:
        """Fill all below a skyline, fading to ``foot`` at ``depth`` under its lowest point."""
        first = max(0, int(skyline.min() * self.height))
        if first >= self.height:
            return
        ramp = self._ramp(first, skyline.max() + depth, (crest, foot))
        edge = zip(OUTLINE_X * self.width, skyline * self.height - first, strict=True)
        mask = Image.new("1", ramp.size)
        ImageDraw.Draw(mask).polygon([*edge, ramp.size, (0, ramp.height)], 1)
        self._image.paste(ramp, (0, first), mask)

    def mirror_below(self, shore: float, tint: Colour) -> None:
        """Turn all below ``shore``, which is past half way down, into still water."""
        line = round(shore * self.height)
        above = self._image.crop((0, 2 * line - self.height, self.width, line))
        self._image.paste(ImageOps.flip(above), (0, line))
        self.polygon([(0, shore), (1, shore), (1, 1), (0, 1)], tint, 0.35)

    def _ramp(self, first: int, end: float, colours: Sequence[Colour]) -> Image.Image:
        rows = np.arange(first, self.height)
        stops = np.linspace(first, end * self.height, len(colours))
        channels = [np.interp(rows, stops, values) for values in np.array(colours).T]
        column = Image.fromarray(np.stack(channels, axis=-1).astype(np.uint8)[:, None])
        return column.resize((self.width, len(rows)), Image.Resampling.NEAREST)


def point_on(skyline: np.ndarray, x: float) -> Point:
    return x, float(np.interp(x, OUTLINE_X, skyline))
