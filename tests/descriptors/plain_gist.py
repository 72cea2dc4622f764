"""GIST the plain way, with one full-size inverse FFT a filter. It shares no code with ours."""

from functools import cache

import numpy as np
from numpy.fft import fft2, fftfreq, ifft2


def plain_gist(grey, scales=4):
    """Raw energies of a square array of grey levels, as (scale, orientation, row, column)."""
    size = len(grey)
    intensity = np.log(1.0 + grey)
    low_pass = 0.5 ** ((np.hypot(*frequencies(size)) * size / 4) ** 2)
    detail = intensity - filtered(intensity, low_pass).real
    pixels = detail / (0.2 + np.sqrt(np.abs(filtered(detail**2, low_pass))))
    magnitudes = np.abs(filtered(pixels, gabor_bank(scales, size)))
    return magnitudes.reshape(-1, 4, size // 4, 4, size // 4).mean(axis=(2, 4)).ravel()


def filtered(pixels, gains):
    margin = len(pixels) // 4
    spectrum = fft2(np.pad(pixels, margin, mode="symmetric"))
    return ifft2(spectrum * gains)[..., margin:-margin, margin:-margin]


def frequencies(size):
    along_axis = fftfreq(size + 2 * (size // 4))
    return np.meshgrid(along_axis, along_axis, indexing="ij")


@cache
def gabor_bank(scales, size):
    fy, fx = frequencies(size)
    filters = []
    for scale in range(scales):
        for orientation in range(8):
            radius = np.hypot(fy, fx) / (0.3 / 1.85**scale)
            angle = (np.arctan2(fy, fx) - np.pi * orientation / 8 + np.pi) % (2 * np.pi) - np.pi
            filters.append(np.exp(-3.5 * (radius - 1) ** 2 - 2 * np.pi * angle**2))
    return np.array(filters)
