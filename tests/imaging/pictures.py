"""Small pictures whose right decoding is known."""

from io import BytesIO

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401
from PIL import Image

from imagehash_app.imaging.decode import decode

pillow_heif.register_heif_opener()


def card(width=96, height=64):
    """Four different quarters, so that every turn and flip shows."""
    quarters = [[(200, 40, 40), (40, 170, 60)], [(40, 60, 200), (230, 220, 90)]]
    return Image.fromarray(np.uint8(quarters)).resize((width, height), Image.Resampling.NEAREST)


def noise(width=96, height=64):
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))


def encoded(image, format, **options):
    file = BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def decoded(data, **options):
    return decode(BytesIO(data), **options)


def difference(first, second):
    """The mean difference in levels between two pictures of one size."""
    assert np.shape(first) == np.shape(second)
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


def exif(**tags):
    block = Image.Exif()
    for name, value in tags.items():
        block[Image.ExifTags.Base[name]] = value
    return block.tobytes()
