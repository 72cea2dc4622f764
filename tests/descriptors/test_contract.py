"""What the rest of the program relies on, for every descriptor in the table."""

import io
import pickle

import numpy as np
import pytest
from PIL import Image

from imagehash_app.descriptors import DESCRIPTORS, descriptor_named
from imagehash_app.errors import InvalidRequest
from tests.descriptors.pictures import blobs
from tests.neural.model import install_real
from tests.neural.tiny import install_tiny_siglip

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def models_home(tmp_path_factory):
    """One for all these tests, so that each model is loaded once."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(params=DESCRIPTORS)
def descriptor(request, monkeypatch, models_home):
    descriptor = descriptor_named(request.param)
    monkeypatch.setenv("IMAGEHASH_APP_HOME", str(models_home))
    if request.param == "siglip2":  # The real one is slow, and has tests of its own.
        install_tiny_siglip(models_home)
    elif descriptor.pretrained:
        install_real(descriptor.pretrained)
    return descriptor


def assert_storable(descriptor, image):
    vector = descriptor.describe(image)
    assert (vector.dtype, vector.shape) == (np.float32, (descriptor.dimensions,))
    np.testing.assert_allclose(vector.astype(np.float16), vector, atol=1e-3, equal_nan=False)


@pytest.mark.parametrize("size", [(1, 1), (2000, 2), (2, 2000), (64, 64), (384, 256)])
def test_any_shape_gives_a_vector_that_float16_can_hold(descriptor, size):
    assert_storable(descriptor, blobs(0, size))


@pytest.mark.parametrize("fill", ["black", "white", "grey", "blue", "red", "lime"])
def test_a_flat_colour_gives_a_finite_vector(descriptor, fill):
    assert_storable(descriptor, Image.new("RGB", (50, 40), fill))


def test_faint_noise_on_a_blank_page_is_not_taken_for_a_picture(descriptor):
    noise = np.random.default_rng(0).integers(199, 202, size=(256, 256, 3), dtype=np.uint8)
    blank = Image.new("RGB", (256, 256), (200, 200, 200))
    page, flat, picture = map(descriptor.describe, (Image.fromarray(noise), blank, blobs(0)))
    assert np.linalg.norm(page - flat) < np.linalg.norm(page - picture)


def test_a_vector_depends_on_its_image_alone_and_the_descriptor_pickles(descriptor):
    image = blobs(0)
    first = descriptor.describe(image)
    descriptor.describe(blobs(1))
    assert np.array_equal(pickle.loads(pickle.dumps(descriptor)).describe(image), first)
    assert image == blobs(0)


def test_a_smaller_compressed_copy_is_nearest_to_its_original(descriptor):
    originals = np.array([descriptor.describe(blobs(seed)) for seed in range(8)])
    file = io.BytesIO()
    blobs(3).reduce(2).save(file, "JPEG", quality=50)
    distances = np.linalg.norm(originals - descriptor.describe(Image.open(file)), axis=1)
    # To a model of subjects, all of these abstract pictures show much the same thing.
    margin = 1 if descriptor.pretrained else 0.6
    assert distances[3] < margin * np.delete(distances, 3).min()


def test_keys_and_titles_are_distinct():
    assert len({entry.key for entry in DESCRIPTORS.values()}) == len(DESCRIPTORS)
    assert len({entry.title for entry in DESCRIPTORS.values()}) == len(DESCRIPTORS)


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InvalidRequest, match="gist-colour"):
        descriptor_named("sift")
