"""Whether two pictures are one picture in one framing, judged by their pixels."""

import numpy as np
from PIL import Image


def same_shape(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Whether sizes (..., 2) have one aspect ratio, but for rounding to whole pixels."""
    skew = np.log(first[..., 0] / first[..., 1]) - np.log(second[..., 0] / second[..., 1])
    return np.abs(skew) <= 0.01 + (1 / np.minimum(first, second)).sum(axis=-1)


def same_picture(first: Image.Image, second: Image.Image) -> bool:
    one, other = (
        np.asarray(p.resize((32, 32), Image.Resampling.BOX), float) for p in (first, second)
    )
    return bool(np.abs(one - other).max() < 24 and np.abs(one - other).mean() < 4)
