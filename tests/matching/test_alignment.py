import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from imagehash_app.matching.copies.grey import blurred


@pytest.mark.parametrize("shape", [(4, 5), (2, 15, 64), (2, 97, 140), (3, 65)], ids=str)
@pytest.mark.parametrize("sigma", [0.6, 2.5])
def test_the_blur_is_a_gaussian_filter(shape, sigma):
    pixels = np.random.default_rng(0).random(shape, np.float32)
    expected = gaussian_filter(pixels, [0] * (len(shape) - 2) + [sigma] * 2)
    np.testing.assert_allclose(blurred(pixels, sigma), expected, atol=1e-5)
