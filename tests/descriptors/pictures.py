"""Pictures whose content is known exactly."""

import numpy as np
from PIL import Image


def grating(frequency, angle, size=64):
    """Stripes, in cycles a pixel, whose wave runs at an angle from the x axis toward y."""
    y, x = np.mgrid[:size, :size]
    wave = np.cos(2 * np.pi * frequency * (x * np.cos(angle) + y * np.sin(angle)))
    return np.rint(128 + 60 * wave).astype(np.uint8)


def blobs(seed, size=(192, 128)):
    """Coloured patches at several scales, with a spectrum roughly like a photo's."""
    rng = np.random.default_rng(seed)
    layers = [
        Image.fromarray(rng.integers(256, size=(side, side, 3), dtype=np.uint8)).resize(size)
        for side in (3, 8, 32)
    ]
    return Image.fromarray(np.average(layers, axis=0, weights=[4, 2, 1]).astype(np.uint8))
