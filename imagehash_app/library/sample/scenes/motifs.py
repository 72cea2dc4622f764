"""The things that scenes are composed of."""

from itertools import pairwise
from math import cos, pi, sin

import numpy as np

from imagehash_app.library.sample.scenes.canvas import Canvas, Point
from imagehash_app.library.sample.scenes.palettes import ACCENTS, WHITE, Colour, Palette, mix

_BIRD = [(-1, -0.3), (-0.4, -0.42), (0, -0.05), (0.45, -0.5), (1, -0.45), (0.45, -0.3), (0, 0.2)]
_BIRD += [(-0.45, -0.22)]


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def sky(canvas: Canvas, palette: Palette, horizon: float) -> Point:
    """Paint a sky with its sun or moon, and return where that is."""
    canvas.gradient(0, horizon, (palette.zenith, palette.sky, palette.horizon))
    sun = (canvas.between(0.2, 0.8), horizon * canvas.between(0.35, 0.75))
    radius = canvas.between(0.05, 0.08 if palette.is_night else 0.14)
    if palette.is_night:
        stars(canvas, horizon * 0.8)
    canvas.glow(sun, radius * 4, mix(palette.horizon, palette.light, 0.4))
    for ring in (1.9, 1.4) if canvas.random.random() < 0.5 else ():
        canvas.disc(sun, radius * ring, palette.light, 0.13)
    canvas.disc(sun, radius, palette.light)
    for _ in range(canvas.random.randint(0, 1 if palette.is_night else 4)):
        cloud(canvas, (canvas.between(0, 1), horizon * canvas.between(0.2, 0.7)), palette)
    return sun


def stars(canvas: Canvas, lowest: float) -> None:
    for _ in range(130):
        at = (canvas.between(0, 1), canvas.between(0, lowest))
        canvas.disc(at, 0.0012 + 0.003 * canvas.between(0, 1) ** 5, WHITE, canvas.between(0.3, 1))


def cloud(canvas: Canvas, at: Point, palette: Palette) -> None:
    x = np.linspace(-1, 1, 80)
    puffs = [(-0.75, 0.14), (-0.45, 0.24), (-0.05, 0.36), (0.38, 0.26), (0.72, 0.15)]
    puffs = [(centre, radius * canvas.between(0.9, 1.25)) for centre, radius in puffs]
    top = np.max([(r**2 - (x - centre) ** 2).clip(0) ** 0.5 for centre, r in puffs], axis=0)
    outline = zip(x[top > 0], -0.8 * top[top > 0], strict=True)
    base = [(x[top > 0][-1], 0), (x[top > 0][0], 0)]
    colour = mix(palette.horizon, palette.light, 0.5)
    canvas.shape(at, canvas.between(0.12, 0.26), [*outline, *base], colour, 0.55)


def birds(canvas: Canvas, palette: Palette) -> None:
    flock = (canvas.between(0.2, 0.8), canvas.between(0.14, 0.3))
    for _ in range(0 if palette.is_night else canvas.random.choice((0, 3, 5))):
        at = canvas.offset(flock, canvas.between(-0.2, 0.2), canvas.between(-0.08, 0.08))
        canvas.shape(at, canvas.between(0.012, 0.024), _BIRD, palette.shadow, 0.8)


def ranges(canvas: Canvas, palette: Palette, levels: list[float], height: float) -> None:
    """Misty mountain ranges, one for each level, from far to near."""
    for row, level in enumerate(levels):
        colour = palette.at_depth(0.2 + 0.17 * row)
        mist = mix(colour, palette.horizon, 0.55 - 0.09 * row)
        canvas.land(canvas.peaks(level, height * 0.8**row), colour, mist, 0.08)


def ripples(canvas: Canvas, shore: float, colour: Colour, count: int) -> None:
    for _ in range(count):
        nearness = canvas.between(0.1, 1) ** 2
        at = (canvas.between(0, 1), shore + (1 - shore) * nearness)
        canvas.disc(at, canvas.between(0.03, 0.06) + 0.1 * nearness, colour, 0.22, squash=0.025)


def sea(canvas: Canvas, palette: Palette, horizon: float, sun: Point) -> None:
    shallows = mix(palette.sky, palette.land, 0.35)
    canvas.gradient(horizon, 1, (shallows, palette.land, mix(palette.zenith, palette.shadow, 0.6)))
    ripples(canvas, horizon, palette.horizon, 50)
    for nearness in np.linspace(0.1, 1, 26) ** 2:
        spread = 0.04 + 0.1 * nearness
        row = (sun[0], horizon + (1 - horizon) * nearness)
        at = canvas.offset(row, canvas.between(-0.6, 0.6) * spread, 0)
        length = spread * canvas.between(0.5, 1.4)
        canvas.disc(at, length, palette.light, 0.9 - 0.6 * nearness, squash=0.04)


def pine(canvas: Canvas, foot: Point, height: float, colour: Colour) -> None:
    tiers = 7 if height > 0.2 else 4
    side = []
    for tier in range(1, tiers + 1):
        reach, y = 0.21 * tier / tiers * canvas.between(0.85, 1.15), 0.9 * tier / tiers - 1
        side += [(reach, y), (reach * 0.45, y - 0.02)]
    side += [(0.015, -0.12), (0.015, 0.08)]
    canvas.shape(foot, height, [(0, -1), *side, *((-x, y) for x, y in side[::-1])], colour)


def palm(canvas: Canvas, foot: Point, height: float, colour: Colour) -> None:
    lean = canvas.between(0.05, 0.35) * (1 if foot[0] < 0.5 else -1)
    rise = np.linspace(0, 1, 12)
    left, right = ([(lean * t**2 + s * (2 - t), -t) for t in rise] for s in (-0.012, 0.012))
    canvas.shape(foot, height, left + right[::-1], colour)
    crown = canvas.offset(foot, lean * height, -height)
    for angle in np.linspace(-0.3, pi + 0.3, 9) + canvas.between(-0.1, 0.1):
        along = np.linspace(0, 1, 25)
        x, y = along * cos(angle), 0.5 * along**2 - along * sin(angle)
        blade = 0.17 * np.sin(along * pi) * (1 - 0.6 * (np.arange(25) % 2))
        spine = list(zip(x, y, strict=True))
        fringe = list(zip(x + blade * sin(angle) * np.sign(x), y + blade, strict=True))
        canvas.shape(crown, height * canvas.between(0.34, 0.44), spine + fringe[::-1], colour)


def sailboat(canvas: Canvas, at: Point, size: float, palette: Palette) -> None:
    canvas.disc(canvas.offset(at, 0, size * 0.02), size * 0.5, palette.shadow, 0.35, squash=0.1)
    jib = mix(canvas.random.choice(ACCENTS[:3]), palette.land, 0.2)
    canvas.shape(at, size, [(0.02, -1.1), (0.26, -0.7), (0.44, -0.17), (0.02, -0.17)], WHITE)
    canvas.shape(at, size, [(-0.03, -0.95), (-0.03, -0.17), (-0.42, -0.17)], jib)
    canvas.shape(at, size, box(-0.015, -1.14, 0.015, -0.1), palette.shadow)
    canvas.shape(at, size, [(-0.5, -0.13), (0.46, -0.11), (0.36, 0), (-0.32, 0)], palette.shadow)


def balloon(canvas: Canvas, at: Point, radius: float, palette: Palette, haze: float) -> None:
    profile = [(sin(angle), -cos(angle)) for angle in np.linspace(0, 2.25, 20)] + [(0.2, 1.25)]
    stripes = [canvas.random.choice(ACCENTS)]
    stripes.append(canvas.random.choice([c for c in (*ACCENTS[:3], WHITE) if c not in stripes]))
    for rope in (-0.15, 0.15):
        canvas.shape(at, radius, box(rope - 0.01, 1.2, rope + 0.01, 1.5), palette.shadow, 0.7)
    basket = [(-0.18, 1.45), (0.18, 1.45), (0.14, 1.68), (-0.14, 1.68)]
    canvas.shape(at, radius, basket, mix(palette.shadow, palette.sky, haze))
    for gore, (left, right) in enumerate(pairwise(np.sin(np.linspace(-pi / 2, pi / 2, 10)))):
        outline = [(x * left, y) for x, y in profile] + [(x * right, y) for x, y in profile[::-1]]
        shaded = mix(stripes[gore % 2], palette.land, 0.45 * (gore / 8) ** 2)
        canvas.shape(at, radius, outline, mix(shaded, palette.sky, haze))


def flower(canvas: Canvas, at: Point, radius: float, petals: int, colour: Colour) -> None:
    turn = canvas.between(0, pi)
    for petal in range(petals):
        angle = turn + 2 * pi * petal / petals
        centre = canvas.offset(at, 0.6 * radius * cos(angle), 0.5 * radius * sin(angle))
        canvas.disc(centre, radius * 2.4 / petals, mix(colour, WHITE, 0.12 + 0.12 * sin(angle)))
    heart = (92, 48, 40) if colour != WHITE else ACCENTS[2]
    canvas.disc(at, radius * 0.32, heart, squash=0.85)
