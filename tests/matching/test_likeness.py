import numpy as np
from PIL import Image

from imagehash_app.matching.copies.likeness import Template, unlikeness
from tests.library.look_alikes import page


def test_a_page_that_fits_everywhere_wins_although_its_margins_fit_no_better():
    pages = [page(seed).crop((20, 30, 320, 330)) for seed in range(4)]
    template = Template(pages[2].resize((100, 100), Image.Resampling.LANCZOS), scale=3)
    misfits = [template.misfit(each, np.diag([3.0, 3, 1])) for each in pages]
    assert unlikeness(misfits).argmin() == 2
