import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw

from imagehash_app.imaging.decode import normalise
from imagehash_app.imaging.ground import DARK, WHITE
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
@pytest.mark.parametrize(("ink", "ground"), [(0, WHITE), (255, DARK)])
def test_art_lands_on_a_ground_that_shows_it(format, mode, ink, ground):
    art = Image.new("RGBA", (64, 64), (0, 0, 0, 0))
    art.paste((ink, ink, ink, 255), (0, 0, 32, 64))
    levels = grey_levels(encoded(art.convert(mode), format))
    assert np.abs(levels[:, :24].astype(int) - ink).max() < 8
    assert np.abs(levels[:, 40:].astype(int) - ground).max() < 8


def ring(draw):
    draw.ellipse((100, 100, 900, 500), outline="white", width=2)


def emblem_and_white_name(draw):
    draw.ellipse((50, 150, 350, 450), "red")
    draw.text((400, 220), "Harbour", "white", font_size=140)


def faint_watermark(draw):
    draw.text((100, 220), "Sample", (255, 255, 255, 90), font_size=200)


def outlined_white(draw):
    draw.ellipse((100, 100, 900, 500), "white", "black", 8)


def rounded_page(draw):
    draw.rounded_rectangle((0, 0, 999, 599), 30, "white")
    draw.text((100, 220), "Invoice", "black", font_size=60)


@pytest.mark.parametrize(
    ("paint", "ground"),
    [
        *((paint, DARK) for paint in (ring, emblem_and_white_name, faint_watermark)),
        *((paint, WHITE) for paint in (outlined_white, rounded_page)),
    ],
)
@pytest.mark.parametrize("hidden", [0, 255])
def test_the_rim_picks_the_ground_for_files_and_pasted_pixels(paint, ground, hidden):
    art = Image.new("RGBA", (1000, 600), (hidden, hidden, hidden, 0))
    paint(ImageDraw.Draw(art))
    for pixels in (decoded(encoded(art, "PNG")).pixels, normalise(art.resize((500, 300)), 2000)):
        assert pixels.getpixel((0, 0)) == (ground,) * 3


@pytest.mark.parametrize(
    "data",
    [
        handmade.psd(np.uint8([[[255] * 3]] * 3 + [[[255, 128, 0]]]), 3, transparent=True),
        handmade.psd(np.uint8([[[255] * 3], [[255, 128, 0]]]), 1, version=2, transparent=True),
        handmade.tiff(
            handmade.tiff_page(np.uint16([[[65535] * 2, [32896] * 2, [0, 0]]]), ExtraSamples=1)
        ),
        handmade.tiff(
            handmade.tiff_page(
                np.uint8([[[0, 0, 0, 0, alpha] for alpha in (255, 128, 0)]]),
                PhotometricInterpretation=5,
                ExtraSamples=2,
            )
        ),
    ],
    ids=["PSD", "grey PSB", "premultiplied deep TIFF", "CMYK TIFF"],
)
def test_white_art_in_formats_with_readers_of_their_own(data):
    assert grey_levels(data).tolist() == [[255, 156, DARK]]


def test_a_photoshop_composite_is_not_blended_with_white_twice():
    half_blue = np.uint8([[[127]], [[127]], [[255]], [[128]]])
    assert decoded(handmade.psd(half_blue, 3, transparent=True)).pixels.getpixel((0, 0)) == (
        127,
        127,
        255,
    )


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
