"""The everyday name of a picture's main colour."""

from functools import cache

import numpy as np
from PIL import Image

COLOURS = {
    "red": "#d93636",
    "orange": "#f08c24",
    "yellow": "#f2d233",
    "green": "#3fa34d",
    "teal": "#22b0b0",
    "blue": "#3a6fd8",
    "purple": "#8a4fd0",
    "pink": "#f07fb5",
    "brown": "#8a5a33",
    "black": "#161616",
    "grey": "#8c8c8c",
    "white": "#ffffff",
}
"""A swatch for each name."""

_HUE_ENDS = {14: "red", 42: "orange", 68: "yellow", 160: "green", 192: "teal", 255: "blue"}
_HUE_ENDS |= {295: "purple", 342: "pink", 360: "red"}
_SAMPLES = (24, 24)
# People call a red car on a wide grey road a red picture.
_WEIGHTS = np.array([0.35 if name in ("black", "grey", "white") else 1 for name in COLOURS])


def dominant_colour(image: Image.Image) -> str:
    sample = image.resize(_SAMPLES, Image.Resampling.NEAREST).convert("HSV")
    hue, saturation, value = np.asarray(sample).reshape(-1, 3).T
    named = _names()[hue >> 2, saturation >> 5, value >> 5]
    return list(COLOURS)[(np.bincount(named, minlength=len(COLOURS)) * _WEIGHTS).argmax()]


@cache
def _names() -> np.ndarray:
    """Positions in ``COLOURS``, for 64 hues, 8 saturations and 8 values."""
    order = list(COLOURS)
    names = [
        order.index(_name((hue + 0.5) * 360 / 64, (saturation + 0.5) / 8, (value + 0.5) / 8))
        for hue, saturation, value in np.ndindex(64, 8, 8)
    ]
    return np.reshape(names, (64, 8, 8))


def _name(hue: float, saturation: float, value: float) -> str:
    if value < 0.125 or saturation * value < 0.14:
        return "black" if value < 0.25 else "grey" if value < 0.85 else "white"
    name = next(name for end, name in _HUE_ENDS.items() if hue < end)
    if name == "orange" and (value < 0.7 or saturation < 0.4):
        return "brown"
    if name == "yellow" and value < 0.6:
        return "green" if hue > 54 else "brown"
    return "pink" if name == "red" and saturation < 0.5 and value > 0.7 else name
