"""Times of day. The scenes share them, so colour alone does not give a label away."""

from typing import NamedTuple

from PIL import ImageColor

Colour = tuple[int, ...]

WHITE: Colour = (255, 252, 244)


class Palette(NamedTuple):
    zenith: Colour
    sky: Colour
    horizon: Colour
    light: Colour
    land: Colour
    shadow: Colour

    @property
    def is_night(self) -> bool:
        return sum(self.zenith) < 150

    def at_depth(self, nearness: float) -> Colour:
        """The colour of land, from the haze of the horizon (0) to the foreground (1)."""
        if nearness < 0.5:
            return mix(mix(self.horizon, self.sky, 0.6), self.land, nearness * 2)
        return mix(self.land, self.shadow, nearness * 2 - 1)


def mix(start: Colour, end: Colour, amount: float) -> Colour:
    return tuple(round(a + (b - a) * amount) for a, b in zip(start, end, strict=True))


def _colours(codes: str) -> list[Colour]:
    return [ImageColor.getrgb(f"#{code}") for code in codes.split()]


DAYS = [
    Palette(*_colours("2f86c9 86cbe8 f4f3dc fffbe6 3c8a99 0f3549")),  # noon
    Palette(*_colours("3c9ca3 a5d6bf fdedbd fffbe3 43937f 0f3b3c")),  # jade
    Palette(*_colours("e2763f f8b258 ffe9ad fffae0 bb5a38 3d1a20")),  # amber
    Palette(*_colours("7b8fd4 e7b3cd ffe6cf fffaee 7a72b3 25244f")),  # dawn
    Palette(*_colours("5d9ab5 f3c6a5 ffe3ad fff9e6 527c92 172b42")),  # peach
]
DUSKS = [
    Palette(*_colours("43307d e2607f ffc47e fff2c4 7c3a78 1f1238")),  # sunset
    Palette(*_colours("962c55 f26a4f ffd07a fff4cf 992f4b 2b0f28")),  # ember
    Palette(*_colours("1d4670 9c7fa6 ffb991 ffeed2 44507f 111a36")),  # blue hour
]
NIGHTS = [
    Palette(*_colours("0a1238 1e3d7d 62a0cc f3f5e6 1d3970 070d26")),  # midnight
    Palette(*_colours("150d38 47297c c96fa8 ffeedd 3b2569 0e0926")),  # violet
    Palette(*_colours("051c2c 0f4f5f 62bba9 f2fadf 10485a 04141f")),  # teal
]
ANY_TIME = DAYS + DUSKS + NIGHTS

ACCENTS = _colours("ef4b4b ff8a3d ffcb47 f77fb0 a883ea 35b8b0 4a8fe7")
AURORAS = _colours("4dffb0 7dff8e 45f0e0 ff7ad1 a98bff")
SANDS = _colours("f5b062 ee9556 f7cd92 e27d52")
GREENS = _colours("6aa84f 8db548 3f9468")
