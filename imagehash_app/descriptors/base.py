"""What every descriptor offers."""

from typing import Protocol

import numpy as np
from PIL import Image

from imagehash_app.descriptors.neural.pretrained import Pretrained


class Descriptor(Protocol):
    @property
    def title(self) -> str:
        """Its technical name."""

    @property
    def purpose(self) -> str:
        """What it compares, in the plain words that menus lead with."""

    @property
    def key(self) -> str:
        """Name, parameters and version. Stored vectors are reused for as long as it is the same."""

    @property
    def dimensions(self) -> int:
        """The length of a vector."""

    @property
    def pretrained(self) -> Pretrained | None:
        """The model that must be on this machine before it can run, if there is one."""

    def describe(self, image: Image.Image) -> np.ndarray:
        """A float32 vector of shape (dimensions,) for an RGB image of any shape.

        It depends on this image alone, and is ready to be compared by Euclidean distance.
        """


def squeeze(image: Image.Image, size: int) -> Image.Image:
    """The whole image as a square, so that a grid cell is the same share of every picture."""
    return image.resize((size, size), Image.Resampling.BILINEAR, reducing_gap=1.5)
