import io
import random

import pytest
from PIL import Image

from imagehash_app.imaging.metadata.annotations import MAX_CAPTION_LENGTH, embedded_annotations

DESCRIPTION, WINDOWS_TITLE, WINDOWS_COMMENT, XMP, IPTC = 270, 40091, 40092, 700, 33723


def captioned(description, title=""):
    return f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <r:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:title="{title}">
        <dc:description><r:Alt><r:li xml:lang="x-default">{description}</r:li></r:Alt>
        </dc:description></r:Description></r:RDF>""".encode()


def saved(kind, tags, **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif.update(tags)
    Image.new("RGB", (16, 16)).save(file, kind, exif=exif.tobytes(), **options)
    return file


def caption_of(kind, tags, **options):
    return embedded_annotations(saved(kind, tags, **options)).caption


def iptc(caption):
    return b"\x1c\x02\x78" + len(caption).to_bytes(2) + caption


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_exif_captions_are_found_and_damage_raises_nothing(kind):
    windows = {
        WINDOWS_TITLE: "湖\0".encode("utf-16-le"),
        WINDOWS_COMMENT: "Möwe\0".encode("utf-16-le"),
    }
    file = saved(kind, {DESCRIPTION: "cat", **windows})
    assert embedded_annotations(file).caption == "湖\nMöwe\ncat"
    rng = random.Random(0)
    for _ in range(200):
        damaged = bytearray(file.getvalue())
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        embedded_annotations(io.BytesIO(damaged)).caption.encode()


def test_a_caption_that_is_written_three_times_counts_once():
    tags = {DESCRIPTION: "M?we am See", IPTC: iptc(b"M"), XMP: captioned("Möwe am\n See", "Dawn")}
    assert caption_of("TIFF", tags) == "Dawn\nMöwe am See"


def test_the_older_fields_serve_alone():
    assert caption_of("TIFF", {IPTC: iptc("Möwe".encode("cp1252"))}) == "Möwe"
    assert caption_of("JPEG", {DESCRIPTION: "Möwe".encode()}) == "Möwe"


@pytest.mark.parametrize(
    "text", ["OLYMPUS DIGITAL CAMERA   ", "SONY DSC", "  ", "DCIM\\100GOPRO\\G01.JPG", "dav"]
)
def test_what_a_camera_wrote_is_no_caption(text):
    assert caption_of("JPEG", {DESCRIPTION: text}, xmp=captioned(text)) == ""
    assert caption_of("JPEG", {DESCRIPTION: f"My {text}"}) == f"My {text}".strip()


def test_a_long_caption_is_cut():
    assert len(caption_of("JPEG", {}, xmp=captioned("word " * 5000))) == MAX_CAPTION_LENGTH


def test_damaged_exif_does_not_hide_xmp():
    file = io.BytesIO()
    Image.new("RGB", (16, 16)).save(file, "JPEG", exif=b"Exif\0\0II*", xmp=captioned("Heron"))
    assert embedded_annotations(file).caption == "Heron"
