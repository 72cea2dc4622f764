import numpy as np
import pytest
from PIL import Image

from imagehash_app.descriptors.base import squeeze
from imagehash_app.descriptors.gist import Gist
from imagehash_app.errors import InvalidRequest
from tests.descriptors.pictures import blobs, grating
from tests.descriptors.plain_gist import plain_gist


def energies(pixels):
    return Gist(normalise=False).transform([pixels]).reshape(4, 8, 4, 4)


def assert_close_to_plain(image, scales=4, size=64):
    grey = np.asarray(squeeze(image.convert("L"), size))
    fast = Gist(scales, size, normalise=False).transform([grey])[0]
    plain = plain_gist(grey, scales)
    assert fast @ plain / np.linalg.norm(fast) / np.linalg.norm(plain) >= 0.995
    assert fast.sum() == pytest.approx(plain.sum(), rel=0.02)


@pytest.mark.parametrize("scale", range(4))
@pytest.mark.parametrize("orientation", range(8))
def test_a_grating_excites_the_matching_filter(scale, orientation):
    responses = energies(grating(0.3 / 1.85**scale, np.pi * orientation / 8)).sum(axis=(2, 3))
    assert np.unravel_index(responses.argmax(), responses.shape) == (scale, orientation)


def test_a_patch_excites_its_own_cell():
    pixels = np.full((64, 64), 128, dtype=np.uint8)
    pixels[16:32, 48:] = grating(0.3, 0, size=16)
    responses = energies(pixels)
    assert np.unravel_index(responses.argmax(), responses.shape) == (0, 0, 1, 3)


@pytest.mark.parametrize(("scales", "size"), [(4, 64), (3, 32), (4, 32), (4, 128)])
def test_it_matches_the_plain_version(scales, size):
    assert_close_to_plain(blobs(0), scales, size)


def test_it_matches_the_plain_version_on_photos(shared_data):
    paths = sorted((shared_data / "photos" / "corel1000").rglob("*.jpg"))[::50]
    assert paths
    for path in paths:
        with Image.open(path) as photo:
            assert_close_to_plain(photo)


def test_normalising_takes_roots_and_gives_length_one():
    raw = Gist(normalise=False).describe(blobs(0))
    np.testing.assert_allclose(Gist().describe(blobs(0)), np.sqrt(raw / raw.sum()), rtol=1e-5)


def test_every_form_of_a_picture_gives_the_same_vector():
    grey = np.asarray(blobs(0).convert("L"))
    forms = [
        grey[..., None],
        np.dstack([grey] * 3),
        Image.fromarray(grey).convert("RGBA"),
        Image.fromarray(grey.astype(np.uint16) * 257),
        Image.fromarray(grey.astype(np.float32) / 255),
    ]
    differences = Gist().transform(forms) - Gist().transform([grey])
    assert np.linalg.norm(differences, axis=1).max() < 0.03


def test_transparent_pixels_count_as_white():
    hidden = blobs(0)
    hidden.putalpha(0)
    assert not Gist().describe(hidden).any()


@pytest.mark.parametrize("pixels", [np.zeros((8, 8)), np.zeros(8, "u1"), np.zeros((0, 8), "u1")])
def test_an_array_that_is_no_picture_is_refused(pixels):
    with pytest.raises(InvalidRequest, match="uint8 array"):
        Gist().transform([pixels])


@pytest.mark.parametrize("parameters", [{"scales": 0}, {"scales": 7}, {"size": 8}, {"size": 30}])
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(InvalidRequest):
        Gist(**parameters)
