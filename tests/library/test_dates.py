import json
import os
import struct
from datetime import date, datetime

from PIL import Image, PngImagePlugin

NAME = "IMG_20160101_120000.jpg"


def xmp(year):
    return f"""<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description
        xmlns:p="http://ns.adobe.com/photoshop/1.0/" p:DateCreated="{year}-01-01T12:00"/>
        </r:RDF>""".encode()


def iptc_segment(year):
    records = b"\x1c\x02\x37\0\x08%d0101\x1c\x02\x3c\0\x0b120000+0200\0" % year
    body = b"Photoshop 3.0\08BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records
    return b"\xff\xed" + struct.pack(">H", len(body) + 2) + body


def takeout(year):
    seconds = int(datetime(year, 1, 1, 12).timestamp())
    return json.dumps({"photoTakenTime": {"timestamp": str(seconds)}})


def save(path, taken=None, saved=None, **options):
    exif = Image.Exif()
    exif.update({0x8769: {36867: taken}} if taken else {})
    exif.update({306: saved} if saved else {})
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (32, 24), "teal").save(path, exif=exif, **options)
    return path


def exported(library, tmp_path):
    library.exports.write(tmp_path / "list.json")
    rows = json.loads((tmp_path / "list.json").read_text())
    return [(int(row["date"][:4]), row["date_source"]) for row in rows]


def test_each_source_of_a_date_outranks_the_next(library, tmp_path):
    """Beside a better source, a sidecar or Takeout would be a correction, so it only agrees."""
    root = tmp_path / "photos"
    for rank in range(8):
        path = save(
            root / str(rank) / (NAME if rank < 6 else "a.jpg"),
            taken="2011:01:01 12:00:00" if rank < 1 else "2002:12:08 12:00:00",
            saved=rank < 7 and "2017:01:01 12:00:00",
            xmp=xmp(2012) if rank < 2 else b"",
        )
        if rank < 3:
            path.with_suffix(".xmp").write_bytes(xmp(2011 + rank))
        if rank < 4:
            path.write_bytes(b"\xff\xd8" + iptc_segment(2014) + path.read_bytes()[2:])
        if rank < 5:
            path.with_suffix(".jpg.supplemental-metadata.json").write_text(takeout(2011 + rank))
        os.utime(path, (datetime(2018, 6, 1).timestamp(),) * 2)
    library.index(root)
    sources = "exif", "xmp", "sidecar", "iptc", "takeout", "name", "saved", "mtime"
    assert exported(library, tmp_path) == list(zip(range(2011, 2019), sources, strict=True))
    assert [
        hit.path.parent.name
        for hit in library.search(path, since=date(2015, 1, 1), until=date(2015, 1, 1))
    ] == ["4"]


def test_a_date_follows_a_new_sidecar_or_name_with_no_decoding(library, tmp_path, decoded):
    long_name = "A very long name that Takeout will cut short somewhere.jpg"
    path = save(tmp_path / "photos" / long_name)
    library.index(path.parent)
    decoded.clear()
    (sidecar := path.with_name(f"{long_name[:46]}.json")).write_text(takeout(2015))
    library.index()
    assert exported(library, tmp_path) == [(2015, "takeout")]
    sidecar.write_text('{"shapes": []}')
    path.rename(path.with_name(NAME))
    library.index()
    assert (exported(library, tmp_path), decoded) == ([(2016, "name")], [])


def test_a_scan_is_dated_by_its_original_wherever_that_is_written(library, tmp_path):
    root, scanned = tmp_path / "photos", Image.Exif()
    scanned.update({0x8769: {36868: "2020:02:02 10:00:00"}})
    root.mkdir()
    for name in "abcde":
        options = {"xmp": xmp(1961)} if name == "a" else {}
        Image.new("RGB", (32, 24), "teal").save(root / f"{name}.jpg", exif=scanned, **options)
    (root / "b.xmp").write_bytes(xmp(1962))
    (root / "c.jpg").write_bytes(
        b"\xff\xd8" + iptc_segment(1963) + (root / "c.jpg").read_bytes()[2:]
    )
    (root / "d.jpg.json").write_text(takeout(1964))
    library.index(root)
    expected = [(1961, "xmp"), (1962, "sidecar"), (1963, "iptc"), (1964, "takeout"), (2020, "exif")]
    assert exported(library, tmp_path) == expected


def test_a_png_is_dated_by_its_creation_time(library, tmp_path):
    spellings = (
        "Sun, 14 Jul 2019 15:20:05 +0200",
        "14 July 2019 15:20:05 GMT",
        "Sun 14 Jul 2019 03:20:05 PM CEST",
        "2019:07:14 15:20:05",
    )
    for number, text in enumerate(spellings):
        chunks = PngImagePlugin.PngInfo()
        (chunks.add_itxt if number % 2 else chunks.add_text)("Creation Time", text)
        save(tmp_path / "photos" / f"{number}.png", pnginfo=chunks)
    library.index(tmp_path / "photos")
    found = [(info.date, info.date_source) for info in library.images.info(library.images.ids())]
    assert found == [(datetime(2019, 7, 14, 15, 20, 5), "png")] * len(spellings)
