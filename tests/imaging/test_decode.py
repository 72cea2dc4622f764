import errno
import random
import re
import struct
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageOps

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.decode import WORKING_SIZE, LargeImage, decode, normalise
from imagehash_app.imaging.formats import EXTENSIONS
from imagehash_app.imaging.readers import base
from tests.imaging import handmade
from tests.imaging.pictures import card, decoded, difference, encoded, exif, noise

FORMATS = ["JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF", "JXL", "JPEG2000"]


@pytest.mark.parametrize("format", FORMATS)
def test_the_content_picks_the_decoder(format):
    picture = decoded(encoded(card(), format))
    assert (picture.format, picture.width, picture.height) == (format, 96, 64)
    assert picture.pixels.mode == "RGB"
    assert difference(picture.pixels, card()) < 5


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_every_orientation_comes_out_upright(format, orientation):
    tagged = card()
    tagged.info["exif"] = exif(Orientation=orientation)
    upright = ImageOps.exif_transpose(tagged)
    picture = decoded(encoded(card(), format, exif=tagged.info["exif"]))
    assert (picture.width, picture.height) == upright.size
    assert difference(picture.pixels, upright) < 5


@pytest.mark.parametrize(
    "block", [b"Exif\0\0junk", b"Exif\0\0II*\0\xff\xff\xff\x7f", exif(Orientation=99)]
)
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_odd_metadata_never_stops_the_decode(block):
    picture = decoded(encoded(card(), "JPEG", exif=block))
    assert difference(picture.pixels, card()) < 5
    assert (picture.taken, picture.camera) == (None, "")


def test_the_date_and_the_camera_come_from_exif():
    block = Image.Exif()
    block.load(exif(Make="NIKON CORPORATION", Model="NIKON D70 ", DateTime="2020:01:01 00:00:00"))
    block.get_ifd(0x8769)[0x9003] = "2004:05:06 07:08:09"
    picture = decoded(encoded(card(), "JPEG", exif=block))
    assert (picture.taken, picture.camera) == (datetime(2004, 5, 6, 7, 8, 9), "NIKON D70")

    unset_clock = exif(Make="Apple", Model="iPhone", DateTime="0000:00:00 00:00:00")
    picture = decoded(encoded(card(), "JPEG", exif=unset_clock))
    assert (picture.taken, picture.camera) == (None, "Apple iPhone")


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP", "TIFF", "AVIF", "MPO"])
def test_the_first_frame_stands_for_the_rest(format):
    data = encoded(card(), format, save_all=True, append_images=[noise()])
    assert difference(decoded(data).pixels, card()) < 5


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
@pytest.mark.parametrize(
    ("size", "reduced"), [((1, 1), (1, 1)), ((2000, 2), (384, 1)), ((79, 36861), (1, 384))]
)
def test_extreme_shapes_keep_at_least_a_pixel(format, size, reduced):
    picture = decoded(encoded(Image.new("RGB", size), format))
    assert (picture.pixels.size, (picture.width, picture.height)) == (reduced, size)


def test_only_the_working_size_may_come_out_smaller_than_asked():
    data = encoded(card(2400, 1600), "JPEG", exif=exif(Orientation=6))
    picture = decoded(data)
    assert (picture.pixels.size, picture.width, picture.height) == ((200, 300), 1600, 2400)
    assert decoded(data, longest_side=390).pixels.size == (260, 390)
    assert decoded(data, longest_side=5000).pixels.size == (1600, 2400)


def test_a_200_megapixel_jpeg_is_not_large_because_it_decodes_reduced():
    data = encoded(Image.new("L", (16320, 12240), 90), "JPEG")
    picture = decoded(data, allow_large=False)
    assert (picture.width, picture.pixels.size) == (16320, (384, 288))


@pytest.mark.parametrize("format", FORMATS)
def test_a_large_image_waits_until_it_is_allowed(format, monkeypatch):
    monkeypatch.setattr(base, "LARGE_PIXELS", 96 * 64 - 1)
    data = encoded(card(), format)
    with pytest.raises(LargeImage):
        decoded(data, allow_large=False)
    assert decoded(data).width == 96


def jpeg_header(width, height, **options):
    data = encoded(card(), "JPEG", **options)
    return data.replace(struct.pack(">BHH", 8, 64, 96), struct.pack(">BHH", 8, height, width))


def test_a_progressive_jpeg_is_large_at_any_scale():
    with pytest.raises(LargeImage):
        decoded(jpeg_header(9000, 9000, progressive=True), allow_large=False)


@pytest.mark.parametrize(
    "header",
    [
        handmade.png_header(25000, 20001),
        jpeg_header(60000, 60000),
        b"\xff\x0a" + (0b110 | 29_999 << 3 | 1 << 33).to_bytes(9, "little"),
        struct.pack(">4sH6xHIIHH", b"8BPS", 1, 3, 30000, 30000, 8, 3),
    ],
    ids=["PNG", "JPEG", "JXL", "PSD"],
)
def test_over_500_megapixels_is_refused_by_the_header(header):
    with pytest.raises(UnreadableImage, match="500 megapixels"):
        decoded(header, allow_large=False)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("lost", [1, 2])
def test_a_jpeg_needs_no_end_marker(progressive, lost):
    data = encoded(noise(), "JPEG", progressive=progressive)
    assert difference(decoded(data[:-lost]).pixels, decoded(data).pixels) == 0
    assert not decoded(data[:-lost]).damaged


@pytest.mark.parametrize(
    "options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}], ids=str
)
def test_a_jpeg_that_is_cut_anywhere_is_read_as_damaged_unless_no_pixel_is_left(options):
    data = encoded(noise(), "JPEG", **options)
    scans = [found.start() for found in re.finditer(b"\xff\xda|\xff\xc4", data)]
    pixels_start = data.index(b"\xff\xda") + 14
    near_markers = (start + past for start in scans for past in (0, 1, 2, 3, 4, 9, 10))
    for length in [*range(20, len(data) - 60, 47), *near_markers]:
        if length > pixels_start:
            assert decoded(data[:length]).damaged, length
        else:
            with pytest.raises(UnreadableImage, match="cut short"):
                decoded(data[:length])


@pytest.mark.parametrize("filling", [b"", b"\xff\xd9", bytes(9000)], ids=["none", "end", "zeros"])
def test_a_cut_jpeg_shows_what_is_there_however_it_was_filled_in(filling):
    data = encoded(noise(), "JPEG")
    cut, top = decoded(data[: len(data) * 3 // 4] + filling), (0, 0, 96, 24)
    assert cut.damaged
    assert difference(cut.pixels.crop(top), decoded(data).pixels.crop(top)) == 0


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("padding", [0, 100])
def test_a_whole_jpeg_that_is_grey_or_padded_is_not_damaged(progressive, optimize, padding):
    grey = Image.new("RGB", (640, 480), (128, 128, 128))
    data = encoded(grey, "JPEG", progressive=progressive, optimize=optimize)
    assert not decoded(data + bytes(padding)).damaged


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"BMW service notes, 2019", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        (encoded(noise(), "PNG")[:5000], "cut short"),
        (b"\x89PNG" + bytes(50), "PNG data is damaged"),
        (b"FUJIFILMCCD-RAW " + bytes(200), "RAW file is damaged"),
    ],
    ids=["empty", "text", "PostScript", "half a PNG", "false PNG", "false RAW"],
)
def test_bad_content_is_refused_with_its_cause(data, cause):
    with pytest.raises(UnreadableImage, match=cause):
        decoded(data)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.filterwarnings("ignore")
def test_damage_raises_nothing_but_unreadable_image(format, tmp_path):
    data, chance = encoded(noise(), format), random.Random(0)
    with suppress(UnreadableImage):
        assert decoded(data[: len(data) // 2]).damaged
    for _ in range(15):
        damaged = bytearray(data)
        damaged[chance.randrange(300)] = chance.randrange(256)
        (tmp_path / "damaged").write_bytes(damaged)
        with (tmp_path / "damaged").open("rb") as file, suppress(UnreadableImage, LargeImage):
            assert decode(file, allow_large=False).pixels.mode == "RGB"


class FailingDisk(BytesIO):
    def read(self, size=-1):
        if size < 0 or self.tell() + size > 1000:
            raise OSError(errno.EIO, "Input/output error")
        return super().read(size)


@pytest.mark.parametrize("format", FORMATS)
def test_a_failing_disk_is_not_blamed_on_the_image(format):
    with pytest.raises(OSError, match="Input/output"):
        decode(FailingDisk(encoded(noise(), format)))


def test_normalise_matches_decode_and_leaves_its_input_alone():
    profile = handmade.profile_with_red_and_blue_swapped()
    data = encoded(card(900, 600), "PNG", exif=exif(Orientation=6), icc_profile=profile)
    image = Image.open(BytesIO(data))
    result = normalise(image)
    assert difference(result, decoded(data).pixels) == 0
    assert difference(normalise(result), result) == 0
    assert difference(image, card(900, 600)) == 0
    assert (image.getexif()[0x0112], image.info["icc_profile"]) == (6, profile)


@pytest.mark.parametrize("mode", Image.MODES)
def test_normalise_takes_every_mode_and_returns_a_copy(mode):
    image = Image.new(mode, (500, 4))
    assert (normalise(image).mode, normalise(image).size) == ("RGB", (384, 3))
    assert normalise(image, 500) is not image


def test_normalise_refuses_an_image_without_pixels():
    with pytest.raises(UnreadableImage, match="no pixels"):
        normalise(Image.new("RGB", (0, 5)))


def test_a_jpeg_loads_no_other_formats_library():
    script = (
        "import io, sys; from imagehash_app.imaging.decode import decode;"
        "decode(io.BytesIO(sys.stdin.buffer.read()));"
        "assert not {'pillow_heif', 'pillow_jxl', 'rawpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], input=encoded(card(), "JPEG"), check=True)


def test_every_real_sample_decodes(shared_data):
    pictures = {}
    for path in (shared_data / "formats").rglob("*"):
        if path.suffix.lower() in EXTENSIONS:
            with path.open("rb") as file:
                pictures[path.name] = decode(file).pixels
    assert len(pictures) == 250
    assert all(max(pixels.size) <= WORKING_SIZE for pixels in pictures.values())
    for name, original in [
        *((f"Landscape_{turn}.jpg", "Landscape_1.jpg") for turn in range(9)),
        ("kimono.rotate90.avif", "kimono.avif"),
        ("hopper.Lab.tif", "hopper.png"),
        ("hopper_bigtiff.tif", "hopper.png"),
    ]:
        assert difference(pictures[name], pictures[original]) < 6, name
    assert np.asarray(pictures["colorchart.dng"]).std() > 20
