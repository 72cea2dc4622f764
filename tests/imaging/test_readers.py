"""The formats that need more than a Pillow plugin: RAW, deep TIFF, PSD, JPEG 2000 and JPEG XL."""

import struct
import zlib
from base64 import b64decode
from datetime import datetime
from io import BytesIO

import numpy as np
import pillow_jxl
import pytest
import tifffile
from PIL import Image

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.readers import base
from tests.imaging.handmade import dng, psd, tiff, tiff_page
from tests.imaging.pictures import card, decoded, difference, encoded, exif, noise

LEVELS = np.asarray(noise())
FLOATS = (LEVELS / 255).astype("<f4")
PLANES = LEVELS.transpose(2, 0, 1)


def test_a_raw_file_is_not_taken_for_its_tiny_thumbnail():
    data = dng(card(600, 400), noise(48, 32), Model="One", DateTime="2011:02:03 04:05:06")
    picture = decoded(data)
    assert (picture.format, picture.width, picture.height) == ("RAW", 600, 400)
    assert (picture.camera, picture.taken) == ("Acme One", datetime(2011, 2, 3, 4, 5, 6))
    assert difference(picture.pixels, card(300, 200)) < 30


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_raw_preview_is_used_and_turned_upright(orientation):
    preview = card(300, 200)
    upright = decoded(encoded(preview, "PNG", exif=exif(Orientation=orientation)))
    picture = decoded(dng(noise(600, 400), preview, Orientation=orientation))
    assert difference(picture.pixels, upright.pixels) == 0
    assert (picture.width, picture.height) == (2 * upright.width, 2 * upright.height)


def test_a_developed_raw_is_turned_once():
    picture = decoded(dng(card(600, 400), noise(48, 32), Orientation=6))
    assert difference(picture.pixels, card(300, 200).rotate(-90, expand=True)) < 30


def test_a_tiff_exported_from_a_camera_is_still_a_tiff():
    data = tiff(tiff_page(LEVELS, Make="Canon"), sub_page=tiff_page(LEVELS[::2, ::2]))
    assert difference(decoded(data).pixels, LEVELS) == 0


@pytest.mark.parametrize("samples", [FLOATS, FLOATS.astype("<f2"), LEVELS.astype("<u2") * 257])
def test_deep_colour_tiff(samples):
    picture = decoded(tiff(tiff_page(samples, Orientation=3)))
    assert difference(picture.pixels, LEVELS[::-1, ::-1]) == 0


def test_float_tiff_in_compressed_strips_with_a_predictor():
    high_bytes_first = FLOATS.astype(">f4").view("u1").reshape(64, -1, 4).transpose(0, 2, 1)
    rows = np.diff(high_bytes_first.reshape(64, -1, 3), axis=1, prepend=np.uint8(0))
    tags, _ = tiff_page(FLOATS, Compression=8, Predictor=3, RowsPerStrip=50)
    strips = [zlib.compress(strip.tobytes()) for strip in (rows[:50], rows[50:])]
    assert difference(decoded(tiff((tags, strips))).pixels, LEVELS) == 0


def test_float_tiff_in_tiles_and_separate_planes():
    padded = np.pad(FLOATS, ((0, 16), (0, 64), (0, 0)))
    tiles = [padded[:, left : left + 80, plane].tobytes() for plane in range(3) for left in (0, 80)]
    tags, _ = tiff_page(FLOATS, TileWidth=80, TileLength=80, PlanarConfiguration=2)
    assert difference(decoded(tiff((tags, tiles))).pixels, LEVELS) == 0


@pytest.mark.parametrize("bits", [4, 10, 12, 14, 24])
@pytest.mark.parametrize("channels", [1, 3])
def test_tiff_with_packed_samples(bits, channels):
    levels = LEVELS[:, :95, :channels] // 68 * 17  # Dim, and exact in 4 bits; rows need padding.
    samples = (levels / 255 * (2**bits - 1)).round().astype(int)
    rows = np.packbits((samples[..., None] >> np.arange(bits)[::-1] & 1).reshape(64, -1), axis=1)
    tags, _ = tiff_page(levels, BitsPerSample=[bits] * channels)
    pixels = np.asarray(decoded(tiff((tags, [rows.tobytes()]))).pixels)
    assert difference(pixels[..., :channels], levels) == 0


@pytest.mark.parametrize("compression", [None, "lzw", "packbits", "zlib", "lzma", "zstd"])
def test_float_tiff_in_each_compression_whole_and_cut_short(compression):
    tifffile.imwrite(file := BytesIO(), FLOATS, photometric="rgb", compression=compression)
    assert difference(decoded(file.getvalue()).pixels, LEVELS) == 0
    with pytest.raises(UnreadableImage, match="cut short"):
        decoded(file.getvalue()[:-1000])


@pytest.mark.parametrize("missing", [1, 4])
@pytest.mark.parametrize("layout", [{"rowsperstrip": 50}, {"tile": (48, 64)}])
def test_a_deflated_tiff_that_lacks_only_its_checksum_is_read(layout, missing):
    tifffile.imwrite(file := BytesIO(), FLOATS, photometric="rgb", compression="zlib", **layout)
    assert difference(decoded(file.getvalue()[:-missing]).pixels, LEVELS) == 0


def test_a_deflated_last_strip_may_be_padded_to_full_height():
    padded = np.pad(FLOATS, ((0, 36), (0, 0), (0, 0)))
    tags, _ = tiff_page(FLOATS, Compression=8, RowsPerStrip=50)
    strips = [zlib.compress(strip.tobytes()) for strip in (padded[:50], padded[50:])]
    assert difference(decoded(tiff((tags, strips))).pixels, LEVELS) == 0


def test_a_float_tiff_that_lacks_a_strip_is_refused():
    tags, _ = tiff_page(FLOATS, Compression=8, RowsPerStrip=50)
    with pytest.raises(UnreadableImage, match="damaged"):
        decoded(tiff((tags, [zlib.compress(FLOATS[:50].tobytes())])))


def test_32_bit_unsigned_grey_tiff():
    data = tiff(tiff_page(np.array([[0, 0x40404040, 0xFFFFFFFF]], "<u4")))
    assert np.asarray(decoded(data).pixels)[..., 0].tolist() == [[0, 64, 255]]


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_big_endian_bigtiff_of_compressed_floats():
    strip = zlib.compress(np.array([0, 0.2, 1], ">f4").tobytes())
    tags = {256: 3, 257: 1, 258: 32, 259: 8, 262: 1, 273: 16, 279: len(strip), 339: 3}
    entries = b"".join(struct.pack(">HHQH6x", tag, 3, 1, value) for tag, value in tags.items())
    header = b"MM\0+\0\x08\0\0" + (16 + len(strip)).to_bytes(8)
    data = header + strip + len(tags).to_bytes(8) + entries + bytes(8)
    assert np.asarray(decoded(data).pixels)[..., 0].tolist() == [[0, 51, 255]]


def test_16_bit_tiff_in_which_zero_is_white():
    data = tiff(tiff_page(np.array([[0, 0x4040, 0xFFFF]], "<u2"), PhotometricInterpretation=0))
    assert np.asarray(decoded(data).pixels)[..., 0].tolist() == [[255, 191, 0]]


def test_a_tiff_past_pillows_own_limit_is_read(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert difference(decoded(tiff(tiff_page(LEVELS))).pixels, LEVELS) == 0


def test_16_bit_grey_tiff_with_alpha():
    samples = np.array([[[0, 0], [0x4040, 0xFFFF]]], "<u2")
    pixels = decoded(tiff(tiff_page(samples, ExtraSamples=2))).pixels
    assert np.asarray(pixels)[..., 0].tolist() == [[255, 64]]


def test_cmyk_tiff_with_alpha():
    samples = np.uint8([[[255, 0, 0, 0, 255], [0, 0, 0, 255, 0]]])
    pixels = decoded(tiff(tiff_page(samples, PhotometricInterpretation=5, ExtraSamples=2))).pixels
    assert np.asarray(pixels).tolist() == [[[0, 255, 255], [255, 255, 255]]]


def test_16_bit_lab_tiff():
    samples = np.frombuffer(card().convert("LAB").tobytes(), "u1").reshape(64, 96, 3)
    data = tiff(tiff_page(samples.astype("<u2") << 8, PhotometricInterpretation=8))
    assert difference(decoded(data).pixels, card()) < 2


def test_16_bit_tiff_in_separate_planes():
    tags, _ = tiff_page(LEVELS.astype("<u2"), PlanarConfiguration=2)
    planes = [(plane.astype("<u2") * 257).tobytes() for plane in PLANES]
    assert difference(decoded(tiff((tags, planes))).pixels, LEVELS) == 0


def test_white_stays_white_in_16_bit_jpeg_2000():
    white_black_red = b64decode(
        "/0//UQAvAAAAAAADAAAAAQAAAAAAAAAAAAAAAwAAAAEAAAAAAAAAAAADDwEBDwEBDwEB/1IADAAAAAEBAAQEAAH/"
        "XAAEQID/ZAAlAAFDcmVhdGVkIGJ5IE9wZW5KUEVHIHZlcnNpb24gMi41LjD/kAAKAAAAAAAgAAH/k9/4kDgL8Nby"
        "A25IgN/4kBANQP/Z"
    )
    pixels = decoded(white_black_red).pixels
    assert np.asarray(pixels).tolist() == [[[255, 255, 255], [0, 0, 0], [255, 0, 0]]]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("planes", "colour_mode"),
    [
        (PLANES, 3),
        (np.concatenate([PLANES, 0 * PLANES[:2]]), 3),
        ((PLANES.astype(int) * 257).astype(">u2"), 3),
        ((PLANES / 255).astype(">f4"), 3),
        (np.concatenate([PLANES, np.full_like(PLANES[:1], 255)]), 4),
    ],
    ids=["8-bit", "with masks", "16-bit", "32-bit", "CMYK"],
)
def test_psd_composite(planes, colour_mode, packed, version):
    picture = decoded(psd(planes, colour_mode, packed, version))
    assert picture.format == "PSD"
    assert difference(picture.pixels, LEVELS) == 0


def test_a_psd_that_is_cut_short_says_so():
    with pytest.raises(UnreadableImage, match="cut short"):
        decoded(psd(PLANES, 3)[:-10])


@pytest.mark.parametrize("in_container", [False, True])
@pytest.mark.parametrize("size", [(64, 64), (96, 64), (40, 8), (601, 7), (7, 601), (160, 90)])
def test_jpeg_xl_is_measured_by_its_header(size, in_container, monkeypatch):
    data = encoded(Image.new("RGB", size), "JXL", use_container=in_container, effort=1)
    monkeypatch.setattr(base, "MAX_PIXELS", size[0] * size[1])
    assert decoded(data).width == size[0]
    monkeypatch.setattr(base, "MAX_PIXELS", size[0] * size[1] - 1)
    monkeypatch.setattr(pillow_jxl.JpegXLImagePlugin, "Decoder", None)
    with pytest.raises(UnreadableImage, match="megapixels"):
        decoded(data)


def test_16_bit_grey_jpeg_xl_with_alpha():
    clear_then_black = b64decode(
        "AAAADEpYTCANCocKAAAAFGZ0eXBqeGwgAAAAAGp4bCAAAAAJanhsbAoAAAApanhsY/8KCBD8CH4AihYBCBAQAEAA"
        "SxiLFcJJGuQFDgAAACNBTg=="
    )
    assert np.asarray(decoded(clear_then_black).pixels)[..., 0].tolist() == [[255, 0]] * 2


def test_a_jpeg_recompressed_as_jpeg_xl_keeps_its_orientation(tmp_path):
    original = tmp_path / "original.jpg"
    original.write_bytes(encoded(card(), "JPEG", exif=exif(Orientation=6)))
    with Image.open(original) as image:
        recompressed = encoded(image, "JXL", lossless_jpeg=True)
    assert difference(decoded(recompressed).pixels, decoded(original.read_bytes()).pixels) == 0
