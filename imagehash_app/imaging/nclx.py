"""The colour that AVIF and HEIF name by ITU-T H.273 codes, in place of an ICC profile."""

import numpy as np
from PIL import Image

_LINEAR, _PQ, _HLG = 8, 16, 18
_D65 = (0.3127, 0.3290)
_SRGB = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
_P3 = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
_BT2020 = ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046))
_WIDE_PRIMARIES = {9: _BT2020, 11: _P3, 12: _P3}
_PAPER_WHITE_NITS = 203
_HLG_PEAK_NITS = 1000
_KNEE = 0.7
"""HDR light below this share of paper white is kept as it is."""


def to_srgb(image: Image.Image, primaries: int, transfer: int) -> Image.Image:
    """Convert an "RGB" image. Codes that are unknown, or close to sRGB's, count as sRGB's."""
    if primaries not in _WIDE_PRIMARIES and transfer not in (_LINEAR, _PQ, _HLG):
        return image
    to_xyz = _to_xyz(_WIDE_PRIMARIES.get(primaries, _SRGB))
    light = _light(np.arange(256, dtype=np.float32) / 255, transfer)[np.asarray(image)]
    if transfer == _HLG:  # It records the scene; a display adds a gamma of 1.2 to the luminance.
        light *= (light @ to_xyz[1])[..., None] ** 0.2 * (_HLG_PEAK_NITS / _PAPER_WHITE_NITS)
    light = light @ np.linalg.solve(_to_xyz(_SRGB), to_xyz).T
    if transfer in (_PQ, _HLG):
        light = _roll_off_highlights(light)
    light = light.clip(0, 1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray((signal * 255).round().astype(np.uint8))


def _light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Linear light. The constants of PQ and HLG are those of ITU-R BT.2100."""
    if transfer == _LINEAR:
        return signal
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        ratio = (root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)
        return ratio ** (1 / 0.1593017578125) * (10_000 / _PAPER_WHITE_NITS)
    if transfer == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> np.ndarray:
    columns = np.array([(x / y, 1, (1 - x - y) / y) for x, y in (*primaries, _D65)], np.float32).T
    colours, white = columns[:, :3], columns[:, 3]
    return colours * np.linalg.solve(colours, white)


def _roll_off_highlights(light: np.ndarray) -> np.ndarray:
    """Squeeze everything above the knee under white, by one factor a pixel, which keeps hues."""
    peak = light.max(axis=-1, keepdims=True).clip(_KNEE)
    excess, room = peak - _KNEE, 1 - _KNEE
    return light * ((_KNEE + room * excess / (excess + room)) / peak)
