"""Reading text with the real models, from the folder in IMAGEHASH_APP_TEST_MODELS."""

import os

import numpy as np
import pytest
from PIL import Image

from imagehash_app.descriptors import writing
from imagehash_app.imaging.decode import shrunk
from imagehash_app.library.app_library import AppLibrary
from tests.library.pages import page_of
from tests.library.photos import photo

MODELS = os.environ.get("IMAGEHASH_APP_TEST_MODELS")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not MODELS, reason="needs the text models")]
LINES = ["Booking number 7731904", "Platform seven", "Keep this ticket", "Total 12.50"]


@pytest.fixture(autouse=True)
def library(tmp_path):
    with AppLibrary(tmp_path / "library.db") as library:
        library.text.get_model(MODELS)
        yield library


def read(picture):
    small = shrunk(picture, writing.GLANCE_SIDE)
    return writing.read_text(small, lambda side: shrunk(picture, side))


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 12])
def test_a_page_is_read_in_order_however_it_is_turned(angle):
    page = page_of(LINES, (420, 300), 26, 50)
    lines = read(page.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    assert [line.text for line in lines] == LINES
    along = complex(*np.subtract(lines[0].corners[1], lines[0].corners[0]))
    assert abs(np.angle(along * np.exp(1j * np.radians(angle)))) < 0.15


def test_a_worker_reads_the_end_of_a_long_screenshot(library, tmp_path):
    (tmp_path / "in").mkdir()
    page_of(LINES, (1080, 10_000), 24, 2480).save(tmp_path / "in/long.png")
    library.index(tmp_path / "in", read_text=True)
    (image,) = library.list("12.50")
    lines = library.texts.lines_in(image.digest)
    assert [line.text for line in lines] == LINES
    assert np.mean(lines[-1].corners, axis=0)[1] == pytest.approx(0.9935, abs=0.002)


def test_small_print_in_a_photo_passes_the_glance():
    lines = [" ".join(LINES)] * 4
    picture = photo(1, size=(3000, 4000))
    picture.paste(page_of(lines, (1400, 260), 33, 44), (900, 2000))
    assert [line.text for line in read(picture)] == lines


def test_a_photo_without_text_is_not_decoded_again():
    assert writing.read_text(photo(1, size=(480, 360)), pytest.fail) == []


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (5, 4000)])
def test_any_shape_will_do(size):
    assert read(photo(1, size=size)) == []


@pytest.mark.parametrize("name", ["ko-desktop", "ko-phone", "ru-desktop", "ru-phone"])
def test_a_script_that_is_not_read_gives_no_junk(shared_data, name):
    with Image.open(shared_data / f"text/screenshots/{name}.png") as picture:
        assert read(picture.convert("RGB")) == []
