"""The default descriptor: GIST for structure, with a histogram for colour."""

import numpy as np
from PIL import Image

from imagehash_app.descriptors.base import squeeze
from imagehash_app.descriptors.gist import Gist


class GistColour:
    title = "GIST and colour"
    key = "gist-colour/0"
    dimensions = 620

    def describe(self, image: Image.Image) -> np.ndarray:
        square = squeeze(image, 64)
        hsv = np.asarray(square.convert("HSV")).reshape(-1, 3) * np.array([12, 3, 3]) >> 8
        colours = np.sqrt(np.bincount(hsv @ [9, 3, 1], minlength=108) / len(hsv))
        return np.concatenate([Gist().describe(square), 0.4 * colours], dtype=np.float32)
