import numpy as np
import pytest
from PIL import Image

from imagehash_app.descriptors import histograms
from imagehash_app.descriptors.gist import Gist
from imagehash_app.descriptors.gist_colour import GistColour
from tests.descriptors.pictures import blobs, grating


def flat(fill):
    return GistColour().describe(Image.new("RGB", (40, 30), fill))


def test_it_starts_with_grey_gist():
    picture = blobs(0)
    assert GistColour().describe(picture)[:512] @ Gist().describe(picture) > 0.995


@pytest.mark.parametrize("size", [(384, 256), (300, 197), (32, 32)])
def test_it_agrees_with_the_vector_that_pillows_resizing_gives(size):
    picture = blobs(0, size)
    plain = picture.resize((128, 128), Image.Resampling.BILINEAR, reducing_gap=1.5)
    assert np.linalg.norm(GistColour().describe(picture) - GistColour().describe(plain)) < 0.04


def test_blue_is_far_from_white_and_close_to_another_blue():
    assert np.linalg.norm(flat("blue") - flat("white")) > 0.5
    assert np.linalg.norm(flat("blue") - flat((5, 5, 245))) < 0.15


def test_a_slow_change_of_hue_never_jumps():
    vectors = np.array([flat(f"hsv({hue},70%,70%)") for hue in range(0, 361, 3)])
    assert np.linalg.norm(np.diff(vectors, axis=0), axis=1).max() < 0.25


def test_the_subject_palette_favours_the_middle():
    pixels = np.full((64, 64, 3), 128, dtype=np.uint8)
    pixels[16:48, 16:48, 2] = 200  # A red square, on a quarter of a grey picture.
    whole, subject = (
        np.square(histogram).reshape(-1, histograms.COLOURS)[:, 1:].sum()
        for histogram in histograms.palettes(pixels, np.zeros((64, 64)))[1:]
    )
    assert whole == pytest.approx(0.25)
    assert subject > 0.6


def test_the_layout_knows_which_side_a_colour_is_on():
    pixels = np.full((64, 64, 3), 128, dtype=np.uint8)
    pixels[:20, 44:, 1] = 255
    cells = histograms.layout(pixels).reshape(3, 3, 3)
    assert np.unravel_index(cells.argmax(), cells.shape) == (0, 2, 1)


@pytest.mark.parametrize("direction", range(histograms.EDGE_DIRECTIONS))
def test_stripes_vote_for_their_own_direction(direction):
    stripes = grating(0.05, np.pi * direction / histograms.EDGE_DIRECTIONS)
    cells = histograms.outlines(*histograms.gradient(stripes)).reshape(
        -1, histograms.EDGE_DIRECTIONS
    )
    assert (cells.argmax(axis=1) == direction).all()


def test_patterns_equal_a_count_made_pixel_by_pixel():
    grey = np.random.default_rng(0).integers(100, 160, size=(12, 12))
    around = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    counts = np.zeros((2, 10))
    for half, y, x in np.ndindex(2, 10, 10):
        steps = np.array([grey[y + 1 + dy, x + 1 + dx] for dy, dx in around]) - grey[y + 1, x + 1]
        ring = (-steps if half else steps) > histograms.PATTERN_CONTRAST
        changes = sum(ring[place] != ring[place - 1] for place in range(8))
        counts[half, ring.sum() if changes <= 2 else 9] += 1
    np.testing.assert_allclose(
        histograms.patterns(grey.astype(np.uint8)) ** 2, counts.ravel() / 200
    )
