"""Measures, block by block, how a picture differs from a prediction of it.

JPEG rounds each cosine coefficient of each 8×8 block to a step that the file states, so a true copy
is within half a step of its source in every one. What lies beyond that is the *excess*. Sizes of
blocks are Euclidean norms: an error of one level in all 64 pixels has a size of 8.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageChops, ImageFilter

BLOCK = 8
STRIP_PIXELS = 1 << 18
ROUNDING = 0.6
"""What rounding pixels to whole levels may add to a coefficient."""

_ORDER = np.arange(BLOCK)
_COSINES = np.cos(np.pi * np.outer(_ORDER, _ORDER + 0.5) / BLOCK) / 2
_COSINES[0] /= np.sqrt(2)
_TRANSFORM = np.kron(_COSINES, _COSINES).T.astype(np.float32)
COARSE = (np.add.outer(_ORDER, _ORDER) <= 3).ravel()
"""The ten slowest waves, which every codec keeps and every resizing filter treats alike."""
_ODD_LEVELS = [255, *[0] * 254, 255]


@dataclass(frozen=True, eq=False)
class Residual:
    """Arrays with a value for each block."""

    excess: np.ndarray
    detail: np.ndarray
    """The size of the prediction's finest detail, the most of the block's and its neighbours'."""
    level: np.ndarray
    """The prediction's mean."""
    shift: np.ndarray
    """The picture's mean, less the prediction's."""
    clipped: np.ndarray
    """The share of pixels that the decoder may have clipped; 1 if the edge cuts the block."""
    rounded: np.ndarray
    """How many coarse coefficients are not zero. One near zero has a small error at any step."""
    squared_steps: np.ndarray
    """The sum of their squared errors, in steps."""
    overshoots: np.ndarray
    """How many of them are off by more than rounding allows."""
    energy: np.ndarray
    """The sum of the squared errors of the waves."""


def residual(
    picture: Image.Image, prediction: Image.Image, steps: np.ndarray, clipped: Image.Image | None
) -> Residual:
    """For two planes of one size. ``clipped`` is a mask of that size."""
    rows = BLOCK * max(1, STRIP_PIXELS // (BLOCK * picture.width))
    shown, predicted = _whole_blocks(picture, prediction)
    strips = [
        _measure(shown[top : top + rows], predicted[top : top + rows], steps.ravel())
        for top in range(0, picture.height, rows)
    ]
    measures = {name: np.concatenate([strip[name] for strip in strips]) for name in strips[0]}
    return Residual(
        detail=_detail(prediction), clipped=_clipped_shares(picture, clipped), **measures
    )


def misfits(picture: Image.Image, predictions: list[Image.Image], steps: np.ndarray) -> list[float]:
    """A figure by which to rank each prediction of a small plane."""
    differences = np.asarray(picture, np.float32) - np.stack(
        [np.asarray(each) for each in predictions]
    )
    whole = np.pad(differences, [(0, 0), (0, -picture.height % BLOCK), (0, -picture.width % BLOCK)])
    errors = np.abs(coefficients(np.concatenate(whole))).reshape(len(predictions), -1, BLOCK**2)
    excess = np.maximum(errors - (steps.ravel() / 2 + ROUNDING), 0)
    return (
        (excess**2).mean(axis=(1, 2)) + 0.02 * (errors[..., COARSE] ** 2).mean(axis=(1, 2))
    ).tolist()


def clipped_pixels(picture: Image.Image) -> Image.Image:
    """A mask of those that are at an end of the scale in any channel."""
    return picture.point(_ODD_LEVELS * 3).convert("L", (1, 1, 1, 0))


def _measure(
    picture: np.ndarray, prediction: np.ndarray, steps: np.ndarray
) -> dict[str, np.ndarray]:
    shown, predicted = coefficients(picture), coefficients(prediction)
    errors = shown - predicted
    beyond = np.maximum(np.abs(errors) - (steps / 2 + ROUNDING), 0)
    is_rounded = np.abs(shown[:, COARSE]) > steps[COARSE] / 2
    in_steps = errors[:, COARSE] / np.maximum(steps[COARSE], 1) * is_rounded
    return {
        "excess": np.sqrt(_dots(beyond, beyond)),
        "level": predicted[:, 0] / BLOCK,
        "shift": errors[:, 0] / BLOCK,
        "rounded": is_rounded.sum(axis=1, dtype=np.uint8),
        "squared_steps": _dots(in_steps, in_steps),
        "overshoots": (is_rounded & (beyond[:, COARSE] > 0)).sum(axis=1, dtype=np.uint8),
        "energy": _dots(errors[:, 1:], errors[:, 1:]),
    }


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


def _whole_blocks(picture: Image.Image, prediction: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    """Both are filled up with the prediction's edge, so that the filling has no error."""
    padding = (0, -picture.height % BLOCK), (0, -picture.width % BLOCK)
    if padding == ((0, 0), (0, 0)):
        return np.asarray(picture), np.asarray(prediction)
    predicted = np.pad(np.asarray(prediction), padding, "edge")
    shown = predicted.copy()
    shown[: picture.height, : picture.width] = picture
    return shown, predicted


def coefficients(plane: np.ndarray) -> np.ndarray:
    """A row of 64 for each block."""
    height, width = plane.shape
    blocks = plane.reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK).swapaxes(1, 2)
    return blocks.astype(np.float32, order="C").reshape(-1, BLOCK**2) @ _TRANSFORM


def _detail(plane: Image.Image) -> np.ndarray:
    fine = ImageChops.difference(plane, plane.filter(ImageFilter.BoxBlur(1)))
    squares = np.square(np.asarray(fine), dtype=np.float32)
    sizes = BLOCK * np.sqrt(np.asarray(Image.fromarray(squares).reduce(BLOCK)))
    # An edge rings into the next block.
    around = np.zeros(np.add(sizes.shape, 2), np.float32)
    around[1:-1, 1:-1] = sizes / 2
    beside = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    return np.maximum.reduce([sizes, *beside]).ravel()


def _clipped_shares(picture: Image.Image, mask: Image.Image | None) -> np.ndarray:
    shares = np.zeros((-(-picture.height // BLOCK), -(-picture.width // BLOCK)), np.float32)
    if mask:
        shares += np.asarray(mask.reduce(BLOCK)) / 255
    shares[picture.height // BLOCK :] = shares[:, picture.width // BLOCK :] = 1
    return shares.ravel()
