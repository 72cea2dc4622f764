"""Scenes that look up."""

from math import cos, pi, sin

import numpy as np

from imagehash_app.library.sample.scenes import motifs
from imagehash_app.library.sample.scenes.canvas import OUTLINE_X, Canvas, Point, point_on
from imagehash_app.library.sample.scenes.palettes import (
    ACCENTS,
    ANY_TIME,
    AURORAS,
    DAYS,
    DUSKS,
    NIGHTS,
    WHITE,
    Colour,
    mix,
)


def aurora(canvas: Canvas) -> None:
    palette = canvas.random.choice(NIGHTS)
    shore = canvas.between(0.7, 0.84)
    canvas.gradient(0, 1, (palette.shadow, palette.zenith, palette.sky, palette.horizon))
    motifs.stars(canvas, shore)
    lights = (canvas.random.choice(AURORAS[2:]), canvas.random.choice(AURORAS[:3]))
    for level, colour in zip((0.3, 0.46), lights, strict=True):
        hem = canvas.hills(level, 0.08, waves=1.5) + canvas.between(-0.3, 0.3) * (OUTLINE_X - 0.5)
        above = hem - np.linspace(0, 1, 120)[:, None]
        rays = canvas.hills(0.13, 0.035, waves=2) + canvas.hills(0, 0.014, waves=16)
        curtain = np.exp(-np.maximum(above / rays, (above / 0.025) ** 2 * (above < 0)))
        canvas.veil(curtain * canvas.hills(0.72, 0.22), colour)
    snow = mix(palette.horizon, WHITE, 0.25)
    canvas.land(canvas.peaks(shore, canvas.between(0.1, 0.2)), snow, palette.land, 0.02)
    canvas.land(canvas.peaks(shore, 0.05), palette.land, palette.shadow, 0.02)
    canvas.mirror_below(shore, palette.zenith)
    motifs.ripples(canvas, shore, lights[1], 14)
    bank = canvas.hills(1, 0.01) + 0.2 * (OUTLINE_X - 0.4)
    canvas.land(bank, palette.shadow, palette.shadow)
    for _ in range(canvas.random.randint(3, 7)):
        foot = point_on(bank, canvas.between(0, 0.3))
        motifs.pine(canvas, foot, canvas.between(0.15, 0.4), palette.shadow)


def balloons(canvas: Canvas) -> None:
    palette = canvas.random.choice(DAYS + DUSKS)
    motifs.sky(canvas, palette, 0.85)
    for row, level in enumerate((0.8, 0.87, 0.95)):
        colour = palette.at_depth(0.2 + 0.22 * row)
        canvas.land(canvas.hills(level, 0.03, 1.5), colour, mix(colour, palette.horizon, 0.3))
    lanes = canvas.random.sample((0.1, 0.27, 0.73, 0.9), canvas.random.randint(2, 4))
    for x in lanes:
        radius = canvas.between(0.03, 0.085)
        motifs.balloon(canvas, (x, canvas.between(0.15, 0.62)), radius, palette, 0.6 - 6 * radius)
    nearest = (canvas.between(0.42, 0.58), canvas.between(0.28, 0.44))
    motifs.balloon(canvas, nearest, canvas.between(0.14, 0.21), palette, haze=0)


def cities(canvas: Canvas) -> None:
    palette = canvas.random.choice(ANY_TIME + NIGHTS)
    shore = canvas.between(0.7, 0.84)
    motifs.sky(canvas, palette, shore)
    centre, tallest = canvas.between(0.3, 0.7), canvas.between(0.42, 0.6)
    for row, nearness in enumerate((0.2, 0.5, 0.85)):
        x = -0.02
        while x < 1:
            width = canvas.between(0.06, 0.12)
            height = tallest * canvas.between(0.4, 1.1) * (1 - abs(x - centre)) * (1 - 0.15 * row)
            _tower(canvas, (x, shore), width, height, palette.at_depth(nearness), 0.2 * row)
            x = canvas.offset((x, shore), width * canvas.between(0.9, 1.2), 0)[0]
    canvas.mirror_below(shore, palette.zenith)
    canvas.polygon(motifs.box(0, shore - 0.008, 1, shore + 0.004), palette.shadow)
    motifs.ripples(canvas, shore, palette.horizon, 45)


def _tower(
    canvas: Canvas, foot: Point, width: float, height: float, colour: Colour, lit_share: float
) -> None:
    canvas.shape(foot, 1, motifs.box(0, -height, width, 0), colour)
    if canvas.random.random() < 0.45:
        canvas.shape(foot, 1, motifs.box(0.2 * width, -height - 0.025, 0.8 * width, 0), colour)
        spire = [(0.42 * width, -height), (width / 2, -height * 1.28), (0.58 * width, -height)]
        canvas.shape(foot, 1, spire, colour)
    for y in np.arange(0.02 - height, -0.02, 0.028).tolist():
        for x in (0.16 * width, 0.43 * width, 0.7 * width):
            if canvas.random.random() < lit_share:
                window = motifs.box(x, y, x + 0.13 * width, y + 0.011)
                canvas.shape(foot, 1, window, (255, 222, 150), canvas.between(0.4, 1))


def planets(canvas: Canvas) -> None:
    palette = canvas.random.choice(NIGHTS + DUSKS[::2])
    canvas.gradient(0, 1, (palette.shadow, palette.zenith, palette.land))
    canvas.glow((canvas.between(0, 1), canvas.between(0.4, 1)), 0.7, palette.sky)
    motifs.stars(canvas, 1)
    at, radius = (canvas.between(0.4, 0.6), canvas.between(0.38, 0.6)), canvas.between(0.16, 0.27)
    colour, tilt = canvas.random.choice(ACCENTS), canvas.between(-0.5, 0.5)
    for x in (canvas.between(0.08, 0.2), canvas.between(0.8, 0.92)):
        moon = (x, canvas.random.choice((0.15, 0.82)) + canvas.between(-0.05, 0.05))
        _globe(canvas, moon, canvas.between(0.025, 0.07), tilt, palette.horizon, palette.shadow)
    canvas.glow(at, radius * 2.2, colour)
    rings = [(1.3, 1.55), (1.6, 1.75), (1.82, 1.87)][: canvas.random.choice((0, 2, 3, 3))]
    ring_colour = mix(colour, palette.light, 0.7)
    for inner, outer in rings:
        canvas.shape(at, radius, _half_ring(-inner, -outer, tilt), ring_colour, 0.7)
    _globe(canvas, at, radius, tilt, colour, palette.shadow)
    for inner, outer in rings:
        canvas.shape(at, radius, _half_ring(inner, outer, tilt), ring_colour, 0.8)


def _globe(
    canvas: Canvas, at: Point, radius: float, tilt: float, colour: Colour, night: Colour
) -> None:
    # Each band is a cap of the disc, laid over the larger ones before it.
    for reach in np.linspace(pi, 0.5, 10):
        angles = np.linspace(-reach, reach, 60) + canvas.between(-0.04, 0.04)
        cap = _turned([(sin(a), cos(a)) for a in angles], tilt)
        canvas.shape(at, radius, cap, mix(colour, WHITE, canvas.between(0, 0.55)))
    limb = [(sin(a), cos(a)) for a in np.linspace(0, pi, 40)]
    for lit in (0.1, 0.4, 0.7):
        crescent = limb + [(x * lit, y) for x, y in limb[::-1]]
        canvas.shape(at, radius, _turned(crescent, tilt + 0.5), night, 0.22)


def _half_ring(inner: float, outer: float, tilt: float) -> list[Point]:
    arc = [(cos(angle), 0.26 * sin(angle)) for angle in np.linspace(0, pi, 50)]
    outline = [(x * outer, y * outer) for x, y in arc]
    return _turned(outline + [(x * inner, y * inner) for x, y in arc[::-1]], tilt)


def _turned(outline: list[Point], angle: float) -> list[Point]:
    c, s = cos(angle), sin(angle)
    return [(x * c - y * s, x * s + y * c) for x, y in outline]
