"""The default descriptor: GIST for structure, with histograms of colour and texture."""

import numpy as np
from PIL import Image

from imagehash_app.descriptors import histograms
from imagehash_app.descriptors.base import squeeze
from imagehash_app.descriptors.gist import Gist

_GIST = Gist()


class GistColour:
    """A vector starts with the 512 values of grey GIST.

    The weights trade scenes, which colour tells apart, against objects, which shape does. They
    were chosen on Caltech-101 and on the Corel-1000 images that are never reported as queries.
    """

    title = "GIST and colour"
    purpose = "Layout and Colour"
    key = "gist-colour/1"
    dimensions = 917
    pretrained = None

    def describe(self, image: Image.Image) -> np.ndarray:
        detailed = squeeze(image, 2 * _GIST.size)
        square = detailed.reduce(2)
        pixels = np.asarray(square.convert("YCbCr"))
        strength, direction = histograms.gradient(pixels[..., 0])
        by_roughness, whole, subject = histograms.palettes(pixels, strength)
        blocks = [
            _GIST.describe(square),
            1.1 * histograms.outlines(strength, direction),
            0.9 * histograms.patterns(np.asarray(detailed.convert("L"))),
            0.2 * by_roughness,
            0.3 * whole,
            0.33 * subject,
            0.04 * histograms.layout(pixels),
        ]
        return np.concatenate(blocks, dtype=np.float32)
