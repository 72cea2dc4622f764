import numpy as np
import pytest

from imagehash_app.hashing.signs import RotatedSigns, agreement


def test_agreement_is_the_product_with_the_signs():
    rng = np.random.default_rng(0)
    projection, codes = rng.standard_normal(64), rng.integers(0, 256, (50, 8), np.uint8)
    plain = (2.0 * np.unpackbits(codes, axis=1) - 1) @ projection
    assert agreement(projection, codes) == pytest.approx(plain, abs=1e-4)


def test_words_far_from_every_picture_still_find_theirs():
    rng = np.random.default_rng(0)
    meanings = rng.standard_normal((500, 256))
    pictures = meanings + 5 * rng.standard_normal(256)
    signs = RotatedSigns.fit(pictures)
    codes = signs.transform(pictures)
    for row in range(20):
        words = meanings[row] + rng.standard_normal(256)
        assert agreement(signs.project(words), codes).argmax() == row
