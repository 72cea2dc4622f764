import numpy as np
import pytest
from PIL import Image

from imagehash_app.matching.copies import likeness
from imagehash_app.matching.copies.likeness import Template, unlikeness
from tests.library.look_alikes import page
from tests.library.photos import photo


def test_a_page_that_fits_everywhere_wins_although_its_margins_fit_no_better():
    pages = [page(seed).crop((20, 30, 320, 330)) for seed in range(4)]
    template = Template(pages[2].resize((100, 100), Image.Resampling.LANCZOS), scale=3)
    misfits = [template.misfit(each, np.diag([3.0, 3, 1])) for each in pages]
    assert unlikeness(misfits).argmin() == 2


@pytest.mark.parametrize("axes", [(1, 0, 0, 1), (-1, 0, 0, 1), (0, -1, 1, 0), (0, -1, -1, 0)])
@pytest.mark.parametrize("span", [90, 190], ids=["inside", "beyond"])
def test_resizing_lays_an_upright_image_as_warping_does(axes, span, monkeypatch):
    image, size = photo(0, size=(160, 120)), (40, 30)
    warp = np.eye(3)
    warp[:2, :2] = np.reshape(axes, (2, 2)) * span / 40
    warp[:2, 2] = (85.3, 57.6) - warp[:2, :2] @ (20, 15)
    template = Template(Image.new("RGB", size), scale=2)
    quick = template._laid(image, warp, size, Image.Resampling.LANCZOS)
    monkeypatch.setattr(likeness, "MOST_SLANT", -1)
    plain = template._laid(image, warp, size, Image.Resampling.LANCZOS)
    assert 0 < np.abs(np.asarray(quick, int) - np.asarray(plain)).mean() < 3
