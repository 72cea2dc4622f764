import io
import random

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES
from imagehash_app.imaging.metadata.annotations import embedded_annotations, sidecar_annotations
from imagehash_app.imaging.metadata.xmp import properties

SUBJECT = "http://purl.org/dc/elements/1.1/ subject"
ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be"]


def found_in(xmp):
    found, is_whole = properties(xmp)
    return is_whole and [(each.name, text) for each in found for text in each.texts()]


def packet(*names):
    items = "".join(f"<r:li>{name}</r:li>" for name in names)
    return f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description>
        <subject xmlns="http://purl.org/dc/elements/1.1/"><r:Bag>{items}</r:Bag></subject>
        </r:Description></r:RDF>""".encode()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
def test_keywords_are_found_and_damage_raises_nothing(kind):
    xmp, text, file = packet("Möwe"), PngInfo(), io.BytesIO()
    text.add_itxt("XML:com.adobe.xmp", xmp.decode(), zip=True)
    text.add_text("Raw profile type iptc", "\nIPTC profile\n 8\n1c02190003736561\n", zip=True)
    tags = {700: xmp, 33723: b"\x1c\x02\x19\x00\x03sea"}
    Image.new("RGB", (16, 16)).save(file, kind, xmp=xmp, pnginfo=text, tiffinfo=tags)
    assert embedded_annotations(file).keywords == (
        ("Möwe", "sea") if kind in ("PNG", "TIFF") else ("Möwe",)
    )
    rng = random.Random(0)
    for _ in range(200):
        damaged = bytearray(file.getvalue())
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        assert len(embedded_annotations(io.BytesIO(damaged)).keywords) <= 2


def saved(kind, **metadata):
    Image.new("RGB", (16, 16)).save(file := io.BytesIO(), kind, **metadata)
    return file


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize(
    "start", ["", "\n ", '<?xml version="1.0"?>', '<?xpacket begin="\ufeff"?>']
)
def test_xmp_is_read_in_utf_8_and_utf_16(encoding, mark, start):
    names = ("München", "湖", "🦉")
    xmp = (mark + start + packet(*names).decode()).encode(encoding) + b"\0"
    assert sidecar_annotations(io.BytesIO(xmp)).keywords == names
    for kind in ("JPEG", "TIFF", "WEBP"):
        assert embedded_annotations(saved(kind, xmp=xmp, tiffinfo={700: xmp})).keywords == names
    assert found_in(xmp) == [(SUBJECT, name) for name in names]


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "windows-1252"])
def test_xmp_is_read_in_the_encoding_that_it_declares(encoding):
    xmp = f'<?xml version="1.0" encoding="{encoding}"?>{packet("Möwe").decode()}'.encode(encoding)
    assert sidecar_annotations(io.BytesIO(xmp)).keywords == ("Möwe",)
    (found,), is_whole = properties(xmp)
    assert (found.name, found.texts(), is_whole) == (SUBJECT, ["Möwe"], True)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_entities_are_not_expanded(encoding):
    xmp = ('<!DOCTYPE a [<!ENTITY e "x">]>' + packet("&e;").decode()).encode(encoding)
    assert sidecar_annotations(io.BytesIO(xmp)).keywords == ()
    assert not properties(xmp)[1]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_oversized_sidecar_is_ignored(encoding):
    xmp = packet("Möwe").decode().encode(encoding).ljust(MAX_BLOCK_BYTES + 1, b"\0")
    assert sidecar_annotations(io.BytesIO(xmp)).keywords == ()


@pytest.mark.parametrize(
    "xmp",
    [
        packet("Möwe")[:-20],
        packet("Möwe") + packet("Eule"),
        packet("Möwe").decode().encode("latin-1"),
        packet("Möwe").decode().encode("utf-16")[:-41],
        packet("Möwe").decode().encode("utf-32"),
    ],
    ids=["cut", "two packets", "not UTF-8", "cut UTF-16", "UTF-32"],
)
def test_values_that_cannot_be_read_do_not_pass_for_none(xmp):
    assert not properties(xmp)[1]


def with_iptc(*keywords, start=b""):
    records = b"".join(b"\x1c\x02\x19" + len(each).to_bytes(2) + each for each in keywords)
    return saved("TIFF", tiffinfo={33723: start + records})


def test_iptc_without_its_flag_is_utf_8_where_it_is_valid_as_such():
    western = ("Café", "Zürich", "Œuvre", "é")
    file = with_iptc(
        "München".encode(), "湖".encode(), *(each.encode("cp1252") for each in western)
    )
    assert embedded_annotations(file).keywords == ("München", "湖", *western)


def test_iptc_that_is_cut_within_a_character_is_still_utf_8():
    assert embedded_annotations(with_iptc(("湖" * 30).encode()[:64])).keywords == ("湖" * 21,)


def test_the_flag_of_iptc_is_believed():
    file = with_iptc("München".encode() + b"\xff", start=b"\x1c\x01\x5a\x00\x03\x1b%G")
    assert embedded_annotations(file).keywords == ("München\ufffd",)


def test_windows_keywords_are_read():
    tags = Image.Exif()
    tags[0x9C9E] = "Möwe; 湖\0".encode("utf-16-le")
    Image.new("RGB", (16, 16)).save(file := io.BytesIO(), "JPEG", exif=tags)
    assert embedded_annotations(file).keywords == ("Möwe", "湖")


def gif_with(xmp):
    Image.new("P", (16, 16)).save(file := io.BytesIO(), "GIF")
    ending = b"\x01" + bytes(range(255, -1, -1)) + b"\0"
    return file.getvalue()[:-1] + b"!\xff\x0bXMP DataXMP" + xmp + ending + b";"


def test_xmp_is_read_from_a_gif():
    assert embedded_annotations(io.BytesIO(gif_with(packet("Möwe")))).keywords == ("Möwe",)


def test_automatic_tags_are_no_keywords_at_any_level():
    paths = "darktable|format|jpg", "darktable|exported", "animals|heron", "state|exported"
    items = "".join(f"<r:li>{path}</r:li>" for path in paths)
    tree = f'<hierarchicalSubject xmlns="http://ns.adobe.com/lightroom/1.0/"><r:Bag>{items}'
    flat = packet("darktable", "format", "jpg", "exported", "heron", "darktable|changed")
    closing = f"{tree}</r:Bag></hierarchicalSubject></r:Description>".encode()
    sidecar = io.BytesIO(flat.replace(b"</r:Description>", closing))
    assert sidecar_annotations(sidecar).keywords == ("exported", "heron")
