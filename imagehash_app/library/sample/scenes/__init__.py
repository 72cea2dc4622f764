"""Poster-like scenes painted from a seed: labelled pictures that need no download.

Others use the names below.
"""

from collections.abc import Callable
from random import Random

from PIL import Image

from imagehash_app.library.sample.scenes import land, skies
from imagehash_app.library.sample.scenes.canvas import Canvas

SCENES: dict[str, Callable[[Canvas], None]] = {
    "Aurora": skies.aurora,
    "Balloons": skies.balloons,
    "Cities": skies.cities,
    "Dunes": land.dunes,
    "Flowers": land.flowers,
    "Forests": land.forests,
    "Mountains": land.mountains,
    "Palms": land.palms,
    "Planets": skies.planets,
    "Sailing": land.sailing,
}

_LANDSCAPE, _PORTRAIT = (480, 320), (320, 480)
_PORTRAIT_SHARE = 0.15


def paint_scene(label: str, seed: int) -> Image.Image:
    """An RGB picture of one of ``SCENES``. The same label and seed give the same pixels."""
    random = Random(f"{label} {seed}")
    canvas = Canvas(_PORTRAIT if random.random() < _PORTRAIT_SHARE else _LANDSCAPE, random)
    SCENES[label](canvas)
    return canvas.finish()
