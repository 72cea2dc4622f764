"""The ground on which transparent art is shown: white, unless the art would be lost on it."""

import numpy as np
from PIL import Image, ImageFilter

WHITE = 255
DARK = 56
"""Not black, so that the black parts of light art still show."""

_SAMPLE_SIDE = 256
_LIGHT = 200
_LIGHT_SHARE = 0.3
_LEAST_CLEAR_SHARE = 0.03
_PLAIN_TOLERANCE = 12


def ground_for(art: Image.Image) -> int:
    """The grey level to put behind an "LA" or "RGBA" picture.

    Only the rim counts, where the art meets the ground: white inside an outline shows on white,
    and the white name beside a coloured emblem does not.
    """
    if art.getchannel("A").getextrema() == (255, 255):
        return WHITE
    size = min(art.width, _SAMPLE_SIDE), min(art.height, _SAMPLE_SIDE)
    grey, alpha = art.resize(size, Image.Resampling.BOX).convert("LA").split()
    cover = np.asarray(alpha) / 255
    is_light = np.asarray(grey) >= _LIGHT
    # A page with rounded corners is no cut-out, but a white plate with fine holes is.
    if 1 - cover.mean() < _LEAST_CLEAR_SHARE and cover[~is_light].any():
        return WHITE
    rim = cover * (1 - np.asarray(alpha.filter(ImageFilter.BoxBlur(1))) / 255)
    return DARK if rim[is_light].sum() > _LIGHT_SHARE * rim.sum() else WHITE


def may_show_ground(flattened: Image.Image) -> bool:
    """False if too little of the picture has a ground's colour for it to be light art on one."""
    levels = np.asarray(flattened.convert("RGB"), np.int16)
    is_dark_ground = (np.abs(levels - DARK) <= 1).all(axis=2)
    is_white = (levels >= WHITE - _PLAIN_TOLERANCE).all(axis=2)
    return bool((is_white | is_dark_ground).mean() >= _LEAST_CLEAR_SHARE / 2)
