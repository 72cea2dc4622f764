import numpy as np
import pytest
from PIL import Image, ImageCms

from tests.imaging import handmade
from tests.imaging.pictures import card, decoded, difference, encoded, noise

RAMP = np.tile(np.arange(256), (4, 1))


def grey_levels(data):
    return np.asarray(decoded(data).pixels)[..., 0]


@pytest.mark.parametrize(
    ("format", "mode"),
    [
        *((format, "RGBA") for format in ["PNG", "GIF", "WEBP", "TIFF", "AVIF", "HEIF", "JXL"]),
        ("PNG", "LA"),
        ("PNG", "P"),
    ],
)
def test_black_art_on_a_transparent_ground_lands_on_white(format, mode):
    art = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    art.paste((0, 0, 0, 255), (0, 0, 32, 64))
    levels = grey_levels(encoded(art.convert(mode), format))
    assert levels[:, :24].max() < 8
    assert levels[:, 40:].min() > 247


def test_half_transparent_is_half_white():
    data = encoded(Image.new("RGBA", (4, 4), (0, 0, 255, 128)), "PNG")
    assert decoded(data).pixels.getpixel((0, 0)) == (127, 127, 255)


@pytest.mark.parametrize(("mode", "key"), [("L", 9), ("RGB", (9, 9, 9)), ("I;16", 9)])
def test_a_colour_key_is_transparent(mode, key):
    assert grey_levels(encoded(Image.new(mode, (4, 4), key), "PNG", transparency=key)).min() == 255


@pytest.mark.parametrize("mode", ["RGBA", "P", "1"])
def test_the_storage_mode_does_not_change_the_resized_picture(mode):
    image = noise(1600, 40).convert(mode)
    plain = decoded(encoded(image.convert("RGB"), "PNG")).pixels
    assert difference(decoded(encoded(image, "PNG")).pixels, plain) == 0


@pytest.mark.parametrize(
    ("format", "samples"),
    [
        ("PNG", np.uint16(RAMP * 257)),
        ("JPEG2000", np.uint16(RAMP * 257)),
        ("TIFF", (RAMP * 257).astype(">u2")),
        ("TIFF", np.uint16(RAMP * 4095 / 255)),
        ("TIFF", np.int32(RAMP * 100_000 - 7)),
        ("TIFF", np.float32(RAMP / 255)),
        ("TIFF", np.float32(RAMP)),
    ],
)
def test_deep_grey_is_scaled_and_not_clipped(format, samples):
    assert difference(grey_levels(encoded(Image.fromarray(samples), format)), RAMP) < 0.5


def test_a_dim_16_bit_picture_stays_dim():
    data = encoded(Image.fromarray(np.uint16(RAMP // 4 * 257)), "PNG")
    assert difference(grey_levels(data), RAMP // 4) == 0


def test_floats_that_are_no_numbers_do_not_spoil_the_rest():
    data = encoded(Image.fromarray(np.float32([[np.nan, np.inf, -np.inf, 0.2]])), "TIFF")
    assert grey_levels(data).tolist() == [[0, 255, 0, 51]]


@pytest.mark.parametrize(("format", "mode"), [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("TIFF", "LAB")])
def test_other_colour_models_become_rgb(format, mode):
    data = encoded(card(768, 512).convert(mode), format)
    assert difference(decoded(data).pixels, card(384, 256)) < 3


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
def test_a_profile_is_applied(format):
    data = encoded(card(), format, icc_profile=handmade.profile_with_red_and_blue_swapped())
    assert difference(decoded(data).pixels, np.asarray(card())[..., ::-1]) < 5


@pytest.mark.parametrize(
    "profile",
    [
        b"broken" * 50,
        handmade.profile_with_red_and_blue_swapped()[:200],
        ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes(),
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
    ],
    ids=["junk", "cut", "another colour model", "sRGB"],
)
def test_a_broken_or_needless_profile_changes_nothing(profile):
    assert difference(decoded(encoded(noise(), "PNG", icc_profile=profile)).pixels, noise()) == 0
