import io
import random

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from imagehash_app.imaging.metadata.annotations import embedded_annotations, sidecar_annotations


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


def test_entities_are_not_expanded():
    sidecar = io.BytesIO(b'<!DOCTYPE a [<!ENTITY e "x">]>' + packet("&e;"))
    assert sidecar_annotations(sidecar).keywords == ()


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
