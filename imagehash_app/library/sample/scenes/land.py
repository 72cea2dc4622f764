"""Scenes of land and water."""

import numpy as np

from imagehash_app.library.sample.scenes import motifs
from imagehash_app.library.sample.scenes.canvas import OUTLINE_X, Canvas, point_on
from imagehash_app.library.sample.scenes.palettes import (
    ACCENTS,
    ANY_TIME,
    DAYS,
    DUSKS,
    GREENS,
    SANDS,
    WHITE,
    mix,
)


def mountains(canvas: Canvas) -> None:
    palette = canvas.random.choice(ANY_TIME)
    horizon = canvas.between(0.52, 0.66)
    motifs.sky(canvas, palette, horizon)
    levels = np.linspace(horizon, 1.02, canvas.random.randint(4, 5)).tolist()
    motifs.ranges(canvas, palette, levels, canvas.between(0.2, 0.3))
    motifs.birds(canvas, palette)


def forests(canvas: Canvas) -> None:
    palette = canvas.random.choice(ANY_TIME + DAYS[:2])
    horizon = canvas.between(0.45, 0.6)
    motifs.sky(canvas, palette, horizon)
    motifs.ranges(canvas, palette, [horizon + 0.05], canvas.between(0.08, 0.2))
    for row, level in enumerate(np.linspace(horizon + 0.1, 1, 4)):
        colour = palette.at_depth(0.35 + 0.21 * row)
        ground = canvas.hills(level, 0.04)
        canvas.land(ground, colour, mix(colour, palette.horizon, 0.45 - 0.14 * row), 0.06)
        for x in np.linspace(
            0, 1, (44, 28, 15, 7)[row] * canvas.width // max(canvas.width, canvas.height)
        ):
            height = (0.09, 0.15, 0.25, 0.5)[row] * canvas.between(0.6, 1.3)
            motifs.pine(canvas, point_on(ground, x + canvas.between(-0.03, 0.03)), height, colour)
    motifs.birds(canvas, palette)


def dunes(canvas: Canvas) -> None:
    palette = canvas.random.choice(ANY_TIME)
    sand = mix(canvas.random.choice(SANDS), palette.sky, 0.65 if palette.is_night else 0.15)
    horizon = canvas.between(0.42, 0.62)
    motifs.sky(canvas, palette, horizon)
    canvas.gradient(horizon, 1, (mix(sand, palette.horizon, 0.6), sand))
    for row, level in enumerate(np.linspace(horizon, 0.92, 5)):
        lit = mix(sand, palette.horizon, 0.55 - 0.13 * row)
        shade = mix(lit, mix(palette.land, palette.shadow, 0.1 * row), 0.35 + 0.1 * row)
        summit = canvas.between(0.12, 0.45) + 0.43 * (row % 2)
        x = OUTLINE_X
        rise = canvas.between(0.09, 0.13) + 0.02 * row
        crest = level + 0.07 - rise * np.exp(-np.hypot(x - summit, 0.02) * 3.2)
        canvas.land(crest, lit, mix(lit, shade, 0.45))
        # The lee side: from the summit, a ridge snakes down towards the viewer.
        down = np.linspace(0, 1, 40)
        top = point_on(crest, summit)[1]
        ridge_x = summit + canvas.between(0.1, 0.2) * down**0.7 * np.sin(down * 7) + 0.5 * down**2
        ridge = list(zip(ridge_x, top + 0.45 * down, strict=True))
        lee = list(zip(x[x > summit], crest[x > summit], strict=True))
        canvas.polygon([*lee, (1.1, top + 0.45), *ridge[::-1]], shade)


def flowers(canvas: Canvas) -> None:
    palette = canvas.random.choice(DAYS + DUSKS[:2])
    green = mix(canvas.random.choice(GREENS), palette.land, 0.3)
    horizon = canvas.between(0.34, 0.52)
    motifs.sky(canvas, palette, horizon)
    canvas.land(canvas.hills(horizon - 0.03, 0.04), palette.at_depth(0.25), palette.horizon)
    meadow = (mix(green, palette.horizon, 0.4), mix(green, palette.shadow, 0.75))
    canvas.land(canvas.hills(horizon + 0.03, 0.015), *meadow, depth=1 - horizon)
    colours = canvas.random.sample([*ACCENTS[:5], WHITE], 2)
    petals = canvas.random.choice((5, 6, 9))
    for nearness in np.linspace(0, 1, 330) ** 3:
        at = (canvas.between(0, 1), horizon + 0.06 + (0.9 - horizon) * nearness**0.75)
        radius = (0.004 + 0.05 * nearness**1.5) * canvas.between(0.7, 1.2)
        colour = colours[canvas.random.random() < 0.3]
        if radius < 0.011:
            canvas.disc(at, radius, mix(colour, palette.horizon, 0.2), squash=0.7)
            continue
        sway = canvas.between(-0.6, 0.6)
        stem = [(-0.07, 0), (0.07, 0), (sway, 4)]
        leaf = [(sway, 4), (sway + 0.9, 1.8), (sway / 2 + 0.2, 2.6)]
        canvas.shape(at, radius, stem + leaf, green)
        motifs.flower(canvas, at, radius, petals, colour)


def sailing(canvas: Canvas) -> None:
    palette = canvas.random.choice(ANY_TIME + DUSKS)
    horizon = canvas.between(0.48, 0.66)
    sun = motifs.sky(canvas, palette, horizon)
    coast = canvas.peaks(horizon + 0.04, 0.09) + 0.2 * (OUTLINE_X - 0.3)
    canvas.land(coast, palette.at_depth(0.35), palette.at_depth(0.1))
    motifs.sea(canvas, palette, horizon, sun)
    lanes = canvas.random.sample((0.2, 0.42, 0.62, 0.8), 3)
    fleet = list(zip(lanes, (0.08, 0.25, 0.6), strict=True))
    for x, nearness in fleet[canvas.random.randrange(3) :]:
        size = (0.07 + 0.42 * nearness) * canvas.between(0.8, 1.2)
        motifs.sailboat(canvas, (x, horizon + (1 - horizon) * nearness), size, palette)
    motifs.birds(canvas, palette)


def palms(canvas: Canvas) -> None:
    palette = canvas.random.choice(ANY_TIME + DUSKS)
    horizon = canvas.between(0.62, 0.74)
    motifs.sea(canvas, palette, horizon, motifs.sky(canvas, palette, horizon))
    beach = canvas.hills(0.92, 0.015) + 0.15 * (OUTLINE_X - 0.5)
    canvas.land(beach - 0.012, palette.horizon, palette.land)
    canvas.land(beach, palette.at_depth(0.8), palette.shadow)
    for x in canvas.random.sample((0.08, 0.2, 0.33, 0.88), canvas.random.randint(2, 3)):
        height = canvas.between(0.4, 0.68) * (canvas.height / canvas.unit) ** 0.7
        motifs.palm(canvas, point_on(beach + 0.03, x), height, palette.shadow)
    motifs.birds(canvas, palette)
