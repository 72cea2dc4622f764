"""Which file of a group stays, and that nothing is proposed that holds what it lacks."""

import shutil
from io import BytesIO
from pathlib import Path

import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401 (It lets Pillow save the format.)
import pytest
import tifffile
from PIL import Image, ImageDraw
from PIL.ImageCms import ImageCmsProfile, createProfile
from PIL.PngImagePlugin import PngInfo

from imagehash_app.imaging.decode import decode
from imagehash_app.imaging.inventory import read_inventory
from imagehash_app.imaging.metadata.neighbours import Neighbours, sidecars_of
from imagehash_app.library.duplicates import appraiser
from imagehash_app.library.duplicates.companions import are_companions, shot_of
from tests.library.photos import photo, save_photo
from tests.systems import SYMLINKS, needs_symlinks

PICTURE = photo(1, size=(96, 72))
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(range(200))


def saved(format="JPEG", picture=PICTURE, **options):
    file = BytesIO()
    if format == "HEIF":
        pillow_heif.from_pillow(picture).save(file, **options)
    else:
        picture.save(file, format, **options)
    return file.getvalue()


def tiff(*pages, **options):
    file = BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(pages[0], photometric="rgb", **options)
        for page in pages[1:]:
            writer.write(page, photometric="rgb", subfiletype=int(page.shape != pages[0].shape))
    return file.getvalue()


def exif(main=None, detail=None, north=None):
    tags = Image.Exif()
    tags.update(main or {})
    if detail:
        tags.get_ifd(0x8769).update(detail)
    if north:
        tags.get_ifd(0x8825).update({1: "N", 2: (north, 51.0, 30.0), 3: "W", 4: (2.0, 17.0, 0.0)})
    return tags.tobytes()


def xmp(attributes="", body=""):
    spaces = {
        "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
        "dc": "http://purl.org/dc/elements/1.1/",
        "xmp": "http://ns.adobe.com/xap/1.0/",
        "exif": "http://ns.adobe.com/exif/1.0/",
        "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
        "hdrgm": "http://ns.adobe.com/hdr-gain-map/1.0/",
    }
    declared = " ".join(f'xmlns:{name}="{space}"' for name, space in spaces.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}><rdf:Description {attributes}>'
        f"{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def listed(name, text):
    return xmp(body=f"<{name}><rdf:Bag><rdf:li>{text}</rdf:li></rdf:Bag></{name}>")


def png_with(key, text):
    info = PngInfo()
    info.add_text(key, text, zip=True)
    return saved("PNG", pnginfo=info)


def with_alpha(corner, hidden=0):
    picture = PICTURE.convert("RGBA")
    picture.putpixel((0, 0), (hidden, 0, 0, corner))
    return picture


def with_iptc(number, text):
    record = b"\x1c\x02%c\0%c%b" % (number, len(text), text)
    segment = b"Photoshop 3.0\08BIM\x04\x04\0\0" + len(record).to_bytes(4) + record
    return b"\xff\xd8\xff\xed" + (len(segment) + 2).to_bytes(2) + segment + saved()[2:]


def artwork():
    picture = Image.new("RGB", (96, 72), "white")
    ImageDraw.Draw(picture).ellipse((10, 10, 60, 60), "red")
    return picture


def beyond(data, other):
    one, two = (
        read_inventory(BytesIO(each), decode(BytesIO(each)).format, each, None)
        for each in (data, other)
    )
    return one.beyond(two)


SAMPLES, GREY = np.asarray(PICTURE), PICTURE.convert("L")
MORE = {"save_all": True, "append_images": [photo(2, size=PICTURE.size)]}
PSD = b"8BPS\0\1" + bytes(7) + b"\3\0\0\0\x48\0\0\0\x60\0\x08\0\3" + bytes(8)
PLANES = bytes(2) + SAMPLES.transpose(2, 0, 1).tobytes()
WIDE = {"color_primaries": 12, "transfer_characteristics": 13, "save_nclx_profile": True}
HOLDERS = {
    "layers": [
        lambda: PSD + b"\0\0\0\4\0\0\0\0" + PLANES,
        lambda: tiff(SAMPLES, extratags=[(37724, 7, 8, b"Adobe Ph", True)]),
    ],
    "a Photoshop document": [lambda: PSD + bytes(4) + PLANES],
    "transparency": [
        *(lambda f=f: saved(f, with_alpha(0)) for f in ("PNG", "WEBP", "TIFF", "AVIF", "JXL")),
        lambda: saved("GIF", with_alpha(0)),
    ],
    "more depth of colour": [
        lambda: tiff(SAMPLES.astype(np.uint16) * 257),
        lambda: tiff(SAMPLES.astype(np.float32) / 255),
        *(lambda f=f: saved(f, GREY.convert("I;16")) for f in ("PNG", "JPEG2000", "HEIF")),
    ],
    "more pages": [lambda: tiff(SAMPLES, SAMPLES)],
    "more frames": [lambda f=f: saved(f, **MORE) for f in ("GIF", "PNG", "WEBP", "AVIF")],
    "a further picture": [
        lambda: saved("MPO", **MORE),
        lambda: saved() + saved(picture=GREY, xmp=xmp('hdrgm:Version="1.0"')),
        lambda: saved("HEIF", with_alpha(0)).replace(b"auxid:1", b"auxid:2"),
    ],
    "data after the picture": [
        *(lambda f=f: saved(f) + VIDEO for f in ("JPEG", "PNG", "WEBP", "GIF", "BMP")),
        lambda: saved() + b"x",
        lambda: tiff(SAMPLES) + VIDEO,
    ],
    "a size in print": [lambda f=f: saved(f, dpi=(600, 600)) for f in ("JPEG", "PNG", "TIFF")],
    "its own palette": [lambda: saved("GIF")],
    "a palette's index numbers": [lambda: saved("PNG", PICTURE.quantize(5))],
    "colour under its transparency": [lambda: saved("PNG", with_alpha(0, hidden=90))],
    "CMYK inks": [lambda: saved(picture=PICTURE.convert("CMYK"))],
    "a colour profile": [lambda: saved("HEIF", **WIDE)],
    "a location": [
        *(lambda f=f: saved(f, exif=exif(north=48.0)) for f in ("JPEG", "PNG", "WEBP", "HEIF")),
        lambda: saved(xmp=xmp('exif:GPSLatitude="48,51.5N" exif:GPSLongitude="2,17W"')),
    ],
    "a time of capture": [lambda: saved(exif=exif(detail={36867: "2020:05:01 10:00:00"}))],
    "a camera's name": [lambda: saved("TIFF", tiffinfo={272: "EOS R6"})],
    "a prompt or workflow": [lambda: png_with("parameters", "a quiet valley")],
    "a description": [
        lambda: saved(exif=exif({270: "First steps"})),
        lambda: saved(exif=exif({270: '{"seed": 7}'})),
        lambda: saved(xmp=listed("dc:title", "First steps")),
        lambda: with_iptc(120, b"First steps"),
    ],
    "a comment": [
        lambda: saved(comment="Created with love"),
        lambda: saved(exif=exif(detail={37510: b"UNICODE\0" + "猫".encode("utf-16-be")})),
        lambda: png_with("chara", "eyJuYW1lIjo"),
    ],
    "keywords": [lambda: saved(xmp=listed("dc:subject", "cat")), lambda: with_iptc(25, b"cat")],
    "a rating": [lambda: saved(xmp=xmp('xmp:Rating="4"')), lambda: saved(exif=exif({18246: 4}))],
    "an author or copyright": [lambda: saved(exif=exif({33432: "Ann Lee"}))],
    "a developer's settings": [lambda: saved(xmp=xmp('crs:HasSettings="True" crs:Tint="5"'))],
}


@pytest.mark.parametrize("name", HOLDERS)
def test_what_a_plain_jpeg_lacks_is_named(name):
    for make in HOLDERS[name]:
        assert beyond(make(), saved()).count(name) == 1


def test_plain_copies_hold_nothing_of_their_own():
    copies = [
        *(saved(format) for format in ("PNG", "WEBP", "TIFF", "BMP", "AVIF", "HEIF", "JPEG2000")),
        saved(dpi=(72, 72), icc_profile=ImageCmsProfile(createProfile("sRGB")).tobytes()),
        with_iptc(40, b"FBMD01000a9e0d0000"),
        *(saved(format, with_alpha(255)) for format in ("PNG", "TIFF")),
        saved(progressive=True) + bytes(4000),
        saved(comment="CREATOR: gd-jpeg v1.0 (using IJG JPEG v80), quality = 82"),
        saved(comment="Created with GIMP"),
        saved(comment="Lavc60.3.100"),
        saved(exif=exif({305: "Editor 2", 306: "2024:01:01 10:00:00", 42016: "0123456789abcdef"})),
        saved(exif=exif(detail={37510: b"ASCII\0\0\0    "})),
        saved(xmp=xmp('xmp:Rating="0" xmp:CreatorTool="Editor" dc:format="image/jpeg"')),
        png_with("date:modify", "2024-01-01T10:00:00"),
        tiff(SAMPLES, SAMPLES[::4, ::4]),
    ]
    assert [beyond(copy, saved()) for copy in copies] == [[]] * len(copies)


def test_values_are_compared_wherever_they_are_kept():
    here = saved(exif=exif({270: "First steps"}, north=48.0))
    moved = xmp(
        'exif:GPSLatitude="48,51.5N" exif:GPSLongitude="2,17W" dc:description="First  steps"'
    )
    assert beyond(here, saved(xmp=moved)) == []
    elsewhere = saved(exif=exif({270: "First words"}, north=49.0))
    assert beyond(here, elsewhere) == ["a location", "a description"]
    comment = saved(exif=exif(detail={37510: b"UNICODE\0" + "a valley".encode("utf-16-be")}))
    assert beyond(png_with("parameters", "a valley"), comment) == []


def test_colour_counts_only_where_there_is_some():
    assert beyond(saved(), saved(picture=GREY)) == ["colour"]
    assert beyond(saved(picture=GREY.convert("RGB")), saved(picture=GREY)) == []
    assert beyond(saved(), saved("GIF")) == ["full colour"]
    assert beyond(saved(picture=artwork()), saved("GIF", artwork())) == []


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name, encoding="utf-8")


LONG = "Screenshot_2020-05-01-10-00-00-123_com.example.photos"


@pytest.mark.parametrize(
    ("picture", "own", "others"),
    [
        ("a.jpg", ["a.XMP", "A.jpg.xmp", "a.jpg.out.pp3", "a_01.jpg.xmp"], ["ab.xmp", "a.b.txt"]),
        ("a.jpg", ["a.jpg.json", "a.jpg.supplemental-me.json"], ["a.jpg(1).json", "a.png.json"]),
        ("a(1).jpg", ["a.jpg.supplemental-metadata(1).json"], ["a.jpg", "a.jpg.json"]),
        ("a-edited.jpg", ["a.jpg.json"], []),
        ("a-edited(1).jpg", ["a.jpg(1).json"], ["a.jpg.json"]),
        (f"{LONG}.jpg", [f"{LONG[:46]}.json"], ["Screenshot.json", f"{LONG[:46]}(1).json"]),
        ("IMG_1234.HEIC", ["IMG_1234.MOV", "IMG_O1234.AAE"], ["IMG_1234.JPG", "IMG_12345.MOV"]),
        ("caf\u00e9.jpg", ["cafe\u0301.txt"], []),
        ("images/val/1.jpg", ["labels/val/1.txt"], ["labels/train/1.txt", "labels/val/10.txt"]),
        ("JPEGImages/1.jpg", ["Annotations/1.xml"], ["notes/1.txt"]),
        ("backup/1.jpg", [], ["labels/1.txt"]),
        ("a.jpg", ["CaptureOne/Settings153/a.jpg.cos"], []),
    ],
)
def test_sidecars_are_found_under_their_many_names(tmp_path, picture, own, others):
    touch(tmp_path, [picture, *own, *others])
    found = Neighbours().sidecars(tmp_path / picture)
    assert {each.path for each in found} == {tmp_path / name for name in own}
    assert sidecars_of(tmp_path / picture) == found


@pytest.mark.parametrize(
    ("raw", "developed", "expected"),
    [
        ("day/RAW/a.CR2", "day/JPG/A.jpg", True),
        ("day/RAW/a.dng", "day/a.jpg", True),
        ("RAW/2024/day/a.nef", "JPG/2024/day/a.nef.jpg", True),
        ("PXL_20240101_120000123.RAW-02.ORIGINAL.dng", "PXL_20240101_120000123.MP.jpg", True),
        ("PXL_1.RAW-02.ORIGINAL.dng", "PXL_1.RAW-01.MP.COVER.jpg", True),
        ("IMG_1234.DNG", "IMG_E1234.JPG", True),
        ("IMG_1234.DNG", "IMG_1235.JPG", False),
        ("day/a.dng", "other/a.dng", False),
        ("day/a.dng", "mail/sent/2024/a.jpg", False),
    ],
)
def test_companions(raw, developed, expected):
    pair = Path("/photos", raw), Path("/photos", developed)
    assert are_companions(*pair) == are_companions(*pair[::-1]) == expected
    assert not expected or shot_of(pair[0]) == shot_of(pair[1])


@pytest.fixture
def root(tmp_path):
    (tmp_path / "archive").mkdir()
    return tmp_path / "archive"


@pytest.fixture
def group_of(library, root):
    """The one group, after these files are written."""

    def group_of(files):
        for name, data in files.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_bytes(data)
        library.index(root)
        (group,) = library.duplicates.find()
        return group

    return group_of


def proposed(group):
    return {image.path.name for image in group.surplus}


def test_the_keeper_holds_the_most_and_what_it_lacks_stays(group_of):
    files = {"a.jpg": saved(quality=95), "b.jpg": saved(quality=95, exif=exif(north=48.0))}
    group = group_of(files | {"c.jpg": saved(picture=PICTURE.resize((80, 60)), quality=70)})
    assert (group.keep.name, group.reason) == ("b.jpg", "holds the most")
    assert proposed(group) == {"a.jpg", "c.jpg"}

    group = group_of({"d.jpg": saved(quality=95, comment="First steps")})
    by_name = {image.path.stem: image for image in group.images}
    assert proposed(group) == {"a.jpg", "c.jpg"}
    assert group.losses(by_name["b"], by_name["d"]) == ("a comment",)
    assert group.losses(by_name["c"], by_name["b"]) == ("more pixels", "a location")


def test_a_source_is_not_given_up_for_what_was_made_from_it(group_of):
    group = group_of({"b.png": saved("PNG"), "a.png": saved("PNG", PICTURE.resize((144, 108)))})
    small, large = group.images
    assert (small.width, group.losses(small, large)) == (96, ())
    assert group.losses(large, small) == ("the original quality",)


def test_a_conversion_to_inks_does_not_replace_its_source(group_of):
    inks = saved(picture=PICTURE.convert("CMYK"), quality=95)
    assert not proposed(group_of({"screen.jpg": saved(quality=95), "print.jpg": inks}))


def test_float_tiffs_are_indexed_and_compared(group_of):
    samples = np.float32(PICTURE) / 255
    group = group_of({"a.tif": tiff(samples), "b.tif": tiff(samples, compression="zlib")})
    assert group.kind == "near"
    assert len(group.surplus) == 1


def test_a_lossless_master_stays_beside_an_export_that_says_more(group_of):
    export = saved("WEBP", quality=95, exif=exif({272: "EOS R6"}))
    group = group_of({"master.png": saved("PNG"), "export.webp": export})
    assert group.surplus == []


def test_identical_files_are_judged_by_their_sidecars_and_never_opened(group_of, monkeypatch):
    monkeypatch.delattr(appraiser, "read_from_disk")
    group = group_of({"a.jpg": saved(), "b/b.jpg": saved(), "b/b.txt": b"0 0.5 0.5"})
    assert (group.reason, proposed(group)) == ("holds the most", {"a.jpg"})
    assert group_of({"a.txt": b"0 0.5 0.5"}).surplus
    group = group_of({"a.txt": b"1 0.5 0.5"})
    assert (group.surplus, group.losses(*group.images)) == ([], ("a sidecar",))


def test_holdings_are_read_once(library, group_of, monkeypatch):
    group = group_of({"a.png": saved("PNG"), "b.bmp": saved("BMP")})
    monkeypatch.delattr(appraiser, "read_from_disk")
    assert library.duplicates.find() == [group] and len(group.surplus) == 1


def test_an_offline_file_is_not_proposed(library, group_of, root, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    (drive / "b.jpg").write_bytes(saved())
    library.index(drive)
    drive.rename(tmp_path / "unplugged")
    group = group_of({"a.jpg": saved()})
    assert group.surplus == [] and "offline" in group.doubts[group.images[1].id]


@needs_symlinks
def test_a_link_never_beats_a_file(library, group_of, root, tmp_path):
    (tmp_path / "outside.jpg").write_bytes(saved())
    (root / "safe").mkdir()
    (root / "safe" / "a.jpg").symlink_to(tmp_path / "outside.jpg")
    library.index(root)
    library.protections.add(root / "safe")
    group = group_of({"card/real.jpg": saved()})
    assert (group.keep.name, group.reason) == ("real.jpg", "not a link")
    (group,) = library.duplicates.find(root / "card")
    assert (group.keep.name, group.surplus) == ("a.jpg", [])


@pytest.mark.parametrize("is_indexed", [False, True])
def test_against_names_all_that_it_could_not_compare(indexed, tmp_path, is_indexed):
    card = save_photo(tmp_path / "card" / "DCIM" / "1.jpg").parents[1]
    missed = ["DCIM/2.jpg", "DCIM/3.MP4", "DCIM/4.X3F", "DCIM/.5.jpg", "FILE0001.CHK"]
    quiet = ["DCIM/3.THM", "DCIM/._1.jpg", "MISC/M0100.CTG", "NIKON001.DSC", ".Trashes/6.jpg"]
    touch(card, [*missed, *quiet, ".private/7.jpg", ".fseventsd/log", "DCIM/1.xmp", "README"])
    if SYMLINKS:
        (card / "elsewhere").symlink_to(tmp_path / "unplugged")
        missed.append("elsewhere")
    if is_indexed:
        indexed.index(card)
    unread = indexed.duplicates.find(card).unread
    assert set(unread) == {card / name for name in (*missed, ".private")}
    assert "not an image" in unread[card / "DCIM/2.jpg"]


@pytest.mark.parametrize("stage", ["Looking for images", "Reading the folder"])
def test_against_notices_a_card_that_is_pulled_out(indexed, tmp_path, stage):
    card = save_photo(tmp_path / "card" / "DCIM" / "1.jpg").parents[1]

    def pull(progress):
        if progress.stage == stage:
            shutil.rmtree(card, ignore_errors=True)

    unread = indexed.duplicates.find(card, pull).unread
    assert unread and all(path.is_relative_to(card) for path in unread)


def test_against_an_indexed_card_that_is_not_there_is_no_all_clear(indexed, tmp_path):
    picture = save_photo(tmp_path / "card" / "1.jpg")
    indexed.index(picture.parent)
    picture.unlink()
    assert list(indexed.duplicates.find(picture.parent).unread) == [picture]
