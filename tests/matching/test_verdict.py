from io import BytesIO

import numpy as np
import pytest
import scipy
import tifffile
from imagecodecs import png_encode
from PIL import Image, ImageFilter

from imagehash_app.imaging.decode import decode
from imagehash_app.imaging.stored import decode_stored
from imagehash_app.imaging.vp8 import coarsest_step
from imagehash_app.matching.duplicates import residual
from imagehash_app.matching.duplicates.verdict import TWO_PICTURES, Difference, Verdict, judge
from tests.library import hard_pairs
from tests.library.hard_pairs import KINDS, encoded, grainy, hard_pair, planted_copy

EQUAL, SECOND_DERIVED, FIRST_DERIVED = (Verdict(Difference.NONE, source) for source in (0, 1, -1))


def photo(seed, size=(301, 203)):
    """Detail at every scale, the coarser the stronger, and some of it clipped."""
    random, levels = np.random.default_rng(seed), np.full((*size[::-1], 3), 128.0)
    for cells in (3, 9, 30, 90):
        grain = random.normal(0, 70 / cells**0.4, (cells, cells, 1))
        grain = grain + random.normal(128, 90 / cells, (cells, cells, 3))
        layer = Image.fromarray(grain.clip(0, 255).astype(np.uint8))
        levels += np.asarray(layer.resize(size, Image.Resampling.BICUBIC)) - 128.0
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def verdict(*files):
    first, second = (decode_stored(BytesIO(data), allow_large=False) for _, data in files)
    found = judge(first, second)
    assert judge(second, first) == found.swapped()
    return found


def opened(file):
    return Image.open(BytesIO(file[1]))


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_hard_pair_is_two_pictures_and_a_copy_of_either_is_one(kind):
    for seed in range(3):
        random = np.random.default_rng(seed)
        first, second = hard_pair(kind, photo(seed), random)
        assert verdict(first, second) == TWO_PICTURES
        if opened(first).mode == "RGB":
            assert verdict(first, planted_copy(opened(first), seed, random)).is_one_picture


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".gif", ".jp2"])
@pytest.mark.parametrize("kind", [Image.Resampling.NEAREST, Image.Resampling.LANCZOS])
def test_a_copy_is_known_in_any_format_and_an_edited_one_is_not(suffix, kind):
    source, edited = hard_pairs.blurred_plate(photo(1), np.random.default_rng(0))
    copy, edit = (encoded(each.resize((210, 142), kind), suffix) for each in (source, edited))
    assert verdict(encoded(source, ".png"), copy).is_one_picture
    assert verdict(encoded(source, ".png"), edit) == TWO_PICTURES


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_upright_copy_of_a_turned_file_is_the_same_picture(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    turned = encoded(photo(2), ".jpg", exif=exif, quality=60)
    upright = decode(BytesIO(turned[1]), 1000).pixels
    assert verdict(turned, encoded(upright, ".jpg", quality=97)) == SECOND_DERIVED
    assert verdict(turned, encoded(upright.rotate(180), ".png")) == TWO_PICTURES


def test_a_profile_may_be_stripped_or_applied():
    source = encoded(photo(3), ".jpg", quality=92, icc_profile=hard_pairs.wide_gamut_profile())
    for pixels in (opened(source), decode(BytesIO(source[1])).pixels):
        assert verdict(source, encoded(pixels.resize((200, 135)), ".jpg")) == SECOND_DERIVED


def test_two_exports_of_one_master_are_one_picture():
    master = grainy(photo(4), 3, np.random.default_rng(0))
    assert verdict(
        *(encoded(master, ".jpg", quality=quality) for quality in (85, 70))
    ).is_one_picture


def test_alpha_counts_and_the_colour_under_it_does_not():
    logo, _ = hard_pairs.white_logos(None, np.random.default_rng(0))
    on_black = Image.composite(logo, Image.new("RGBA", logo.size), logo)
    faint = logo.copy()
    faint.putalpha(logo.getchannel("A").point(lambda level: 0.9 * level))
    others = on_black, logo.resize((170, 170)), faint, logo.convert("RGB")
    found = [
        verdict(encoded(logo, ".png"), encoded(each, ".png")).is_one_picture for each in others
    ]
    assert found == [True, True, False, False]


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_lossless_files_of_one_size_must_be_equal(depth):
    mask = np.full((64, 64), np.iinfo(depth).max // 2, depth)
    first = encoded(Image.fromarray(mask), ".png")
    assert verdict(first, encoded(Image.fromarray(mask), ".tif")) == EQUAL
    mask[5, 5] += 1
    assert verdict(first, encoded(Image.fromarray(mask), ".png")) == TWO_PICTURES


@pytest.mark.parametrize("suffix", [".webp", ".avif"])
def test_two_exposures_saved_alike_differ_by_their_grain(suffix):
    frames = hard_pairs.time_lapse(photo(5), np.random.default_rng(0))
    assert verdict(*(encoded(each, suffix, quality=85) for each in frames)) == TWO_PICTURES


def test_faint_grain_tells_two_jpegs_of_one_quality_apart_and_a_second_saving_does_not():
    random = np.random.default_rng(0)
    drawing = photo(5).convert("L").point(lambda level: 2 * level - 40).convert("RGB")
    first, second = (encoded(grainy(drawing, 0.8, random), ".jpg", quality=85) for _ in range(2))
    assert verdict(first, second) == TWO_PICTURES
    assert verdict(first, encoded(opened(first), ".jpg", quality=85)) == SECOND_DERIVED


def test_enlarged_pixel_art_is_derived():
    art = photo(6, (40, 30))
    large = art.resize((160, 120), Image.Resampling.NEAREST)
    assert verdict(encoded(large, ".png"), encoded(art, ".png")) == FIRST_DERIVED


def test_deep_colour_must_be_equal_in_its_low_bits_too():
    def as_tiff(samples):
        tifffile.imwrite(file := BytesIO(), samples, photometric="rgb")
        return ".tif", file.getvalue()

    flow, other = np.random.default_rng(0).integers(32768, 32900, (2, 40, 60, 3), np.uint16)
    png = ".png", png_encode(flow)
    assert verdict(png, as_tiff(flow)) == EQUAL
    assert verdict(png, (".png", png_encode(other))) == TWO_PICTURES
    assert verdict(as_tiff(flow), as_tiff(other)) == TWO_PICTURES


def test_a_smaller_mask_must_have_the_same_classes():
    mask = photo(1).convert("L").point(lambda level: level // 100)
    small = mask.resize((150, 101), Image.Resampling.NEAREST)
    assert verdict(encoded(mask, ".png"), encoded(small, ".png")) == Verdict(Difference.UNEXPLAINED)
    small.paste(2 - small.getpixel((0, 0)) // 2, (0, 0, 3, 3))
    assert verdict(encoded(mask, ".png"), encoded(small, ".png")) == TWO_PICTURES


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_an_enlargement_by_an_unknown_filter_is_derived_and_a_soft_source_is_not(suffix):
    def enlarged(picture):
        large = picture.resize((560, 378), Image.Resampling.BICUBIC)
        return encoded(large.filter(ImageFilter.GaussianBlur(0.7)), suffix, quality=92)

    master = grainy(photo(2), 6, np.random.default_rng(0))
    small = encoded(master, ".jpg")
    assert verdict(enlarged(opened(small)), small) == FIRST_DERIVED
    soft = enlarged(master)
    assert verdict(soft, encoded(opened(soft).resize(master.size), ".jpg")) == SECOND_DERIVED


@pytest.mark.parametrize("quality", [70, 72, 78, 80])
def test_a_jpeg_saved_again_at_a_like_quality_is_never_taken_for_the_source(quality):
    source = encoded(grainy(photo(3), 6, np.random.default_rng(0)), ".jpg", quality=75)
    found = verdict(source, encoded(opened(source), ".jpg", quality=quality))
    assert found == SECOND_DERIVED


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_an_edit_of_a_coarse_file_does_not_hide_in_its_compression(suffix):
    source = encoded(photo(4), ".webp", quality=50)
    edit = opened(source).convert("RGB")
    assert verdict(source, encoded(edit, suffix, quality=92)) == SECOND_DERIVED
    box = 100, 100, 116, 116
    edit.paste(edit.crop(box).filter(ImageFilter.GaussianBlur(1.5)), box)
    assert verdict(source, encoded(edit, suffix, quality=92)) == TWO_PICTURES


def test_a_webp_states_a_step_that_bounds_its_error():
    source = photo(7)
    for quality in (20, 60, 90):
        copy = encoded(source, ".webp", quality=quality)
        error = np.asarray(opened(copy).convert("L"), float) - np.asarray(source.convert("L"))
        assert 0.05 < error.std() / coarsest_step(BytesIO(copy[1])) < 0.2
    assert coarsest_step(BytesIO(encoded(source, ".webp", lossless=True)[1])) is None


def test_the_excess_in_strips_is_that_of_a_plain_transform(monkeypatch):
    monkeypatch.setattr(residual, "STRIP_PIXELS", 1000)
    one, other = (photo(seed, (48, 40)).convert("L") for seed in (8, 9))
    steps = np.arange(64, dtype=np.float32).reshape(8, 8)
    errors = (np.asarray(one, float) - np.asarray(other)).reshape(5, 8, 6, 8).swapaxes(1, 2)
    waves = np.abs(scipy.fft.dctn(errors, axes=(2, 3), norm="ortho"))
    plain = np.linalg.norm(np.maximum(waves - steps / 2 - residual.ROUNDING, 0), axis=(2, 3))
    assert residual.residual(one, other, steps, None).excess == pytest.approx(plain.ravel(), 1e-4)
