"""Camera RAW with a JPEG preview, in files that LibRaw knows and in files that it does not."""

import struct
from datetime import datetime

import pytest
from PIL import Image, ImageOps

from imagehash_app.errors import UnreadableImage
from tests.imaging.handmade import dng, tiff, tiff_page
from tests.imaging.pictures import card, decoded, difference, encoded, exif, noise

SENSOR, PREVIEW = noise(720, 480), card(720, 480)
TAKEN = datetime(2011, 2, 3, 4, 5, 6)
TAGS = {"Make": "Acme", "Model": "One", "DateTime": "2011:02:03 04:05:06", "Orientation": 6}


def upright(orientation):
    image = PREVIEW.copy()
    image.info["exif"] = exif(Orientation=orientation)
    return ImageOps.exif_transpose(image)


def assert_shows(picture, expected):
    assert (picture.format, picture.width, picture.height) == ("RAW", *expected.size)
    assert difference(picture.pixels, expected.resize(picture.pixels.size)) < 3


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("stated_by", ["file", "preview", "both"])
def test_a_jpeg_preview_is_turned_once(orientation, stated_by):
    own = b"" if stated_by == "file" else exif(Orientation=orientation)
    tags = {} if stated_by == "preview" else {"Orientation": orientation}
    picture = decoded(dng(SENSOR, encoded(PREVIEW, "JPEG", exif=own), **tags))
    assert_shows(picture, upright(orientation))
    assert picture.taken is None


@pytest.mark.parametrize("orientation", [6, 8])
def test_a_preview_that_was_stored_upright_is_not_turned_again(orientation):
    data = dng(SENSOR, encoded(upright(orientation), "JPEG"), Orientation=orientation)
    assert_shows(decoded(data), upright(orientation))


def test_a_damaged_preview_gives_way_to_a_development():
    picture = decoded(dng(PREVIEW, encoded(SENSOR, "JPEG")[:5000]))
    assert difference(picture.pixels, card(360, 240)) < 30


def test_a_compression_that_libraw_lacks_leaves_the_preview():
    data = dng(SENSOR, encoded(PREVIEW, "JPEG"), sensor_compression=52546, Orientation=6)
    assert_shows(decoded(data), upright(6))


CANON = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")


def box(name, content):
    return struct.pack(">I4s", len(content) + 8, name) + content


def unknown_camera(kind):
    """Each kind's signature and place for tags, an icon and a preview; no sensor data."""
    block = exif(**TAGS).removeprefix(b"Exif\0\0")
    little = tiff(tiff_page(Image.new("L", (1, 1)), NewSubfileType=1, **TAGS))
    head = {
        "NEF, ARW": little,
        "ORF": b"IIRO" + little[4:],
        "RW2": b"IIU\0" + little[4:],
        "CR3": b"\0\0\0\x10ftypcrx \0\0\0\1"
        + box(b"moov", box(b"uuid", CANON + box(b"CMT1", block))),
        "MRW": b"\0MRM\0\0\0\0\0TTW" + struct.pack(">I", len(block)) + block,
        "RAF": b"FUJIFILMCCD-RAW " + bytes(200),
    }[kind]
    own = exif(**TAGS) if kind == "RAF" else b""
    return head + encoded(noise(160, 120), "JPEG") + encoded(PREVIEW, "JPEG", exif=own)


@pytest.mark.parametrize("kind", ["NEF, ARW", "ORF", "RW2", "CR3", "MRW", "RAF"])
def test_an_unknown_camera_is_read_by_its_largest_jpeg(kind):
    picture = decoded(unknown_camera(kind))
    assert_shows(picture, upright(6))
    assert (picture.camera, picture.taken) == ("Acme One", TAKEN)


def test_an_icon_does_not_stand_in_for_the_photo():
    with pytest.raises(UnreadableImage, match="RAW file is damaged"):
        decoded(unknown_camera("ORF")[:-3000])


def test_a_tiff_whose_first_pixel_spells_a_raw_signature_is_a_tiff():
    data = tiff(tiff_page(Image.new("RGB", (8, 8), tuple(b"CRx"))))
    assert decoded(data).format == "TIFF"
