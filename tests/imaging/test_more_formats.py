"""What data sets, games and designers bring."""

import base64
import gzip
import socket
import struct
import zipfile
import zlib
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.formats import is_picture_name
from imagehash_app.imaging.readers import paintings
from tests.imaging import handmade
from tests.imaging.pictures import card, decoded, difference, encoded, exif, noise

RGB = np.asarray(card(), np.uint32)
GREY = np.asarray(card().convert("L"), np.uint32)
BITS = GREY > 120
OPAQUE = np.dstack([RGB, np.full_like(GREY, 255)])
WHITE = Image.new("RGB", (384, 256), "white")


def plain(samples, between=" "):
    return between.join(map(str, samples.astype(int).ravel())).encode()


def pam(samples, white=255):
    head = f"P7\nWIDTH 96\nHEIGHT 64\n# A note\nDEPTH {samples.shape[2]}\nMAXVAL {white}\nENDHDR\n"
    return head.encode() + samples.astype("u1" if white < 256 else ">u2").tobytes()


def dds(pixels, flags=4, code=b"DX10", bits=0, masks=(0, 0, 0, 0), dxgi=None):
    head = struct.pack("<4s4I56x2I4s5I20x", b"DDS ", 124, 7, 64, 96, 32, flags, code, bits, *masks)
    return head + (struct.pack("<5I", dxgi, 3, 0, 1, 0) if dxgi else b"") + pixels


def painting(kind="application/x-krita", name="mergedimage.png", data=None):
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr("data/layer.png", encoded(noise(8, 8), "PNG"))
        archive.writestr(name, data or encoded(card(), "PNG"), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def svg(body, size='viewBox="0 0 96 64"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {size}>{body}</svg>".encode()


def embedded(data, kind):
    address = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<image width="96" height="64" xlink:href="{address}"/>'


def icon(**options):
    return encoded(card(), "ICO", sizes=[(24, 16), (96, 64)], **options)


DXT1 = encoded(card().convert("RGBA"), "DDS", pixel_format="DXT1")
RGB565 = (RGB[..., 0] >> 3 << 11 | RGB[..., 1] >> 2 << 5 | RGB[..., 2] >> 3).astype("<u2")
RGB555 = (RGB[..., 0] >> 3 << 10 | RGB[..., 1] >> 3 << 5 | RGB[..., 2] >> 3).astype("<u2")
UNUSED_ALPHA = Image.fromarray(np.uint8(OPAQUE * [1, 1, 1, 0]))
SAMPLES = {
    "PBM plain": (b"P1\n96 64\n" + plain(~BITS, ""), BITS * 255),
    "PBM": (encoded(Image.fromarray(BITS), "PPM"), BITS * 255),
    "PGM plain": (b"P2 # A note\n96\n#\n64 1020\n" + plain(GREY * 4) + b"\n", GREY),
    "PGM 16-bit": (b"P5 96 64 65535\n" + (GREY * 257).astype(">u2").tobytes(), GREY),
    "PGM from Windows": (b"P5\r\n96 64\r\n255\r\n" + np.uint8(GREY).tobytes(), GREY),
    "PPM": (encoded(card(), "PPM"), RGB),
    "PPM plain": (b"P3\n96 64\n255\n" + plain(RGB, "\n"), RGB),
    "PPM 12-bit": (b"P6 96 64 4080\n" + (RGB * 16).astype(">u2").tobytes(), RGB),
    "PAM": (pam(OPAQUE), RGB),
    "PAM deep grey": (pam(np.dstack([GREY, OPAQUE[..., 3]]) * 257, 65535), GREY),
    "PFM": (b"PF\n96 64\n-1.0\n" + (RGB[::-1] / 255).astype("<f4").tobytes(), RGB),
    "PFM grey": (b"Pf\n96 64\n1\n" + (GREY[::-1] / 255).astype(">f4").tobytes(), GREY),
    "TGA": (encoded(card(), "TGA"), RGB),
    "TGA packed": (encoded(card(), "TGA", rle=True, orientation=1, id_section=b"0123456789"), RGB),
    "TGA palette": (encoded(card().quantize(), "TGA"), RGB),
    "TGA grey": (encoded(card().convert("L"), "TGA"), GREY),
    "TGA unused alpha": (encoded(UNUSED_ALPHA, "TGA"), RGB),
    "TGA 15-bit": (struct.pack("<2xB9xHHBB", 2, 96, 64, 15, 32) + RGB555.tobytes(), RGB),
    "DDS": (encoded(card(), "DDS"), RGB),
    "DDS alpha": (encoded(card().convert("RGBA"), "DDS"), RGB),
    "DDS grey": (encoded(card().convert("L"), "DDS"), GREY),
    "DDS grey alpha": (encoded(card().convert("LA"), "DDS"), GREY),
    "DDS 565": (dds(RGB565.tobytes(), 0x40, b"", 16, (0xF800, 0x7E0, 0x1F, 0)), RGB),
    "DDS DXT1": (DXT1, RGB),
    "DDS sRGB blocks": (dds(DXT1[128:], dxgi=72), RGB),
    "DDS BGRA": (dds(np.uint8(OPAQUE[..., [2, 1, 0, 3]]).tobytes(), dxgi=87), RGB),
    "DDS half floats": (dds((OPAQUE / 255).astype("<f2").tobytes(), dxgi=10), RGB),
    "DIB": (encoded(card(), "DIB"), RGB),
    "QOI": (encoded(card(), "QOI"), RGB),
    "PCX": (encoded(card(), "PCX"), RGB),
    "PCX palette": (encoded(card().quantize(), "PCX"), RGB),
    "ICO": (icon(), RGB),
    "ICO bitmaps": (icon(bitmap_format="bmp"), RGB),
    "CUR": (b"\0\0\2" + icon(bitmap_format="bmp")[3:], RGB),
    "KRA": (painting(), RGB),
    "KRA preview": (painting(name="preview.png"), RGB),
    "ORA": (painting("image/openraster"), RGB),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_kind_shows_its_picture(name):
    data, expected = SAMPLES[name]
    picture = decoded(data)
    assert (picture.format, picture.width, picture.height) == (name.split()[0], 96, 64)
    tolerance = 5 if name in ("TGA 15-bit", "DDS 565", "DDS DXT1", "DDS sRGB blocks") else 0.01
    assert (
        difference(picture.pixels, Image.fromarray(np.uint8(expected)).convert("RGB")) < tolerance
    )


# A PCX that has lost only its palette is a valid grey one.
@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"PCX palette"}))
def test_half_a_file_is_refused(name):
    data = SAMPLES[name][0]
    with pytest.raises(UnreadableImage):
        decoded(data[: len(data) // 2])


def test_a_mac_icon_shows_its_largest_picture():
    parts = {b"ic07": noise(128, 128), b"ic08": card(256, 256)}
    pngs = {name: encoded(image, "PNG") for name, image in parts.items()}
    body = b"".join(name + (8 + len(png)).to_bytes(4) + png for name, png in pngs.items())
    picture = decoded(b"icns" + (8 + len(body)).to_bytes(4) + body)
    assert (picture.format, difference(picture.pixels, card(256, 256))) == ("ICNS", 0)


@pytest.mark.parametrize(
    "data",
    [
        bytes(500),
        b"P1 is the first prize",
        b"<!DOCTYPE html><html><svg/><br>Not found",
        gzip.compress(b"A log"),
        painting("application/epub+zip"),
        b"\0\0\2" + bytes(9) + b"\x10\0\x10\0\x19\0" + bytes(999),  # No TGA has 25 bits.
    ],
    ids=["zeros", "text", "HTML", "gzip", "zip", "nearly TGA"],
)
def test_other_content_is_no_image(data):
    with pytest.raises(UnreadableImage, match="not an image"):
        decoded(data)


@pytest.mark.parametrize(
    "header",
    [
        b"P6 30000 30000 255\n",
        b"qoif" + struct.pack(">IIBB", 30000, 30000, 3, 0),
        struct.pack("<2xB9xHHBB", 10, 30000, 30000, 24, 0),
        painting(data=handmade.png_header(25000, 20001)),
    ],
    ids=["PPM", "QOI", "TGA", "KRA"],
)
def test_the_limit_of_pixels_holds(header):
    with pytest.raises(UnreadableImage, match="500 megapixels"):
        decoded(header)


def test_an_archive_that_swells_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(paintings, "_MOST_UNPACKED", 1000)
    assert decoded(painting(data=encoded(noise(), "PNG"))).width == 96
    with pytest.raises(UnreadableImage, match="unpacks to over the limit"):
        decoded(painting(data=encoded(card(), "PNG") + bytes(100_000)))


SQUARES = "".join(
    f'<rect x="{x}" y="{y}" width="48" height="32" fill="rgb{card().getpixel((x, y))}"/>'
    for x in (0, 48)
    for y in (0, 32)
)
ILLUSTRATOR = b'<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY wide "48">]>'


@pytest.mark.parametrize(
    "data",
    [
        svg(SQUARES),
        gzip.compress(svg(SQUARES)),
        svg(SQUARES).decode().encode("utf-16"),
        b"\n" * 40 + ILLUSTRATOR + svg(SQUARES.replace('"48"', '"&wide;"')),
        svg(SQUARES, 'width="1in" height="48pt"'),
        svg(SQUARES, 'width="100%" height="100%" viewBox="0,0,96,64"'),
        f'<svg viewBox="0 0 96 64">{SQUARES}</svg>'.encode(),
        svg(f'<defs><g id="all">{SQUARES}</g></defs><use xlink:href="#all"/>'),
        svg(embedded(encoded(card(384, 256), "PNG"), "png")),
        svg(embedded(svg(SQUARES), "svg+xml")),
    ],
    ids=range(10),
)
def test_a_drawing_is_sharp_at_any_size(data):
    picture = decoded(data)
    assert (picture.format, picture.width, picture.height) == ("SVG", 96, 64)
    assert difference(picture.pixels, card(384, 256)) < 1
    assert decoded(data, longest_side=900).pixels.size == (900, 600)


@pytest.mark.parametrize("font", ["", "No Such Font", "sans-serif", "monospace"])
def test_text_shows_whatever_fonts_are_installed(font):
    data = svg(f'<text y="40" font-size="30" font-family="{font}">Hello</text>')
    assert difference(decoded(data).pixels, WHITE) > 10


def test_a_drawing_reaches_for_no_file_and_no_server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("own.png", "#own.png", "data:own.png"):
        card().save(tmp_path / name.replace(":", "_" if tmp_path.drive else ":"))
    (tmp_path / "own.svg").write_bytes(svg(f'<g id="all">{SQUARES}</g>'))
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/own.png"
        own = tmp_path / "own.png"
        for target in (own, own.as_uri(), own.name, "#own.png", "data:own.png", "own.svg", address):
            links = (
                f'<style>@import url("{target}");</style><use href="{target}#all"/>'
                f'<image width="96" height="64" href="{target}"/>'
                f'<image width="96" height="64" xlink:href="{target}"/>'
                f'<filter id="f"><feImage href="{target}"/></filter>'
                '<rect width="96" height="64" fill="white" fill-opacity="0" filter="url(#f)"/>'
            )
            doctype = f'<!DOCTYPE svg SYSTEM "{target}">'.encode()
            for data in (doctype + svg(links), svg(embedded(svg(links), "svg+xml"))):
                assert difference(decoded(data).pixels, WHITE) == 0, target
        with pytest.raises(UnreadableImage):
            decoded(b'<!DOCTYPE svg [<!ENTITY own SYSTEM "own.svg">]>' + svg("&own;"))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def with_chunk(png, name, body, at=33, checksum=None):
    checksum = checksum or zlib.crc32(name + body).to_bytes(4)
    return png[:at] + len(body).to_bytes(4) + name + body + checksum + png[at:]


@pytest.mark.parametrize("at", [33, -12], ids=["before the pixels", "after them"])
@pytest.mark.parametrize(
    ("name", "body", "checksum"),
    [
        (b"zTXt", b"workflow\0\0" + zlib.compress(bytes(2 << 20)), None),
        (b"iTXt", b"workflow\0\1\0\0\0" + zlib.compress(bytes(2 << 20)), None),
        (b"tEXt", b"Title\0Quarters", b"oops"),
        (b"prVt", b"", b"oops"),
        (b"pHYs", b"short", None),
    ],
    ids=["long zTXt", "long iTXt", "checksum", "private", "short"],
)
def test_a_png_is_read_whole_despite_a_chunk_without_pixels(name, body, checksum, at):
    profile = handmade.profile_with_red_and_blue_swapped()
    options = {"icc_profile": profile, "exif": exif(Orientation=6), "transparency": (200, 40, 40)}
    png = encoded(card(), "PNG", **options)
    odd = with_chunk(png, name, body, at, checksum)
    assert difference(decoded(odd).pixels, decoded(png).pixels) == 0


def test_a_png_keeps_its_large_profile_and_the_orientation_in_its_large_xmp():
    profile, text = handmade.profile_with_red_and_blue_swapped(), PngInfo()
    text.add_itxt("XML:com.adobe.xmp", '<x tiff:Orientation="6"/>' + " " * (2 << 20), zip=True)
    large = encoded(card(), "PNG", icc_profile=profile + bytes(2 << 20), pnginfo=text)
    small = encoded(card(), "PNG", icc_profile=profile, exif=exif(Orientation=6))
    assert difference(decoded(large).pixels, decoded(small).pixels) == 0


def test_the_names_that_downloads_leave():
    pictures = (
        "a.jpg_large a.JPG:large a.jpg-large a.png_orig a.jpeg!d a.jpg?w=640 a.pjpeg a.jpg.1 "
        "a.jpg%3Alarge a.jpg?lib=rb-4.0.3&w=9 a.webp@2x a.jpglarge a.jpg\uf03alarge"
    )
    others = "jpg a.jpgw a.png~ a.jpg.part a.jpg_large.xmp a.jpg?w=9.json a.png_all.7z a.jpg.001"
    others += " a.jpg_original"
    assert [name for name in pictures.split() if not is_picture_name(name)] == []
    assert [name for name in others.split() if is_picture_name(name)] == []


def test_a_drawing_from_a_web_page_needs_no_declarations():
    body = '<defs><path id="a" d="M0 0H4V4H0" fill="red"/></defs><use xlink:href="#a"/>'
    picture = decoded(f'<svg viewBox="0 0 4 4"><title>a&nbsp;b</title>{body}</svg>'.encode())
    assert picture.pixels.getpixel((9, 9)) == (255, 0, 0)
