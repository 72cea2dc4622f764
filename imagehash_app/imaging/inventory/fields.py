"""Every field and block of a record, as items to compare.

Each goes by its place, such as "EXIF 33434" or "PNG caBX". A few that the standards keep in step,
such as a description in EXIF, IPTC and XMP, share one.
"""

import re
import struct
import unicodedata
from collections.abc import Iterator

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES
from imagehash_app.imaging.inventory.bookkeeping import LONGEST_VALUE, is_bookkeeping
from imagehash_app.imaging.inventory.inventory import Item, exactly
from imagehash_app.imaging.metadata import exif, xmp
from imagehash_app.imaging.metadata.record import GPS, MAIN, Block, Record
from imagehash_app.imaging.metadata.tags import Tag


def _table(rows: dict[str, str]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(places, re.IGNORECASE), word) for word, places in rows.items()]


_SHARED_PLACES = _table(
    {
        "description": r"(EXIF|preview) 270|IPTC 2:120|.*/1.1/ description|text description",
        "title": r"EXIF 40091|IPTC 2:5|.*/1.1/ title|text title",
        "comment": r"EXIF (37510|40092)|.*/exif/1.0/ UserComment|text (comment|parameters)",
        "keyword": r"EXIF 40094|IPTC 2:25|.*/1.1/ subject",
        "author": r"EXIF (315|40093)|IPTC 2:80|.*/1.1/ creator|text author",
        "copyright": r"EXIF 33432|IPTC 2:116|.*/1.1/ rights|text copyright",
        "rating": r"EXIF 18246|.*/xap/1.0/ Rating",
        "make": r"EXIF 271|.*/tiff/1.0/ Make",
        "model": r"EXIF 272|.*/tiff/1.0/ Model",
        "resolution": r"(EXIF|preview) 28[23]|.*/tiff/1.0/ [XY]Resolution",
    }
)
TIME, LOCATION, SETTINGS = "a time of capture", "a location", "exposure data"
OTHER_TAGS, THUMBNAIL = "other tags", "a thumbnail"
OF_EVERY_SHOT = {TIME, LOCATION, SETTINGS, OTHER_TAGS, THUMBNAIL}
"""The names of what any two exposures differ in."""
# These only name what would be lost. The first that fits a place's start counts.
_NAMES = _table(
    {
        "a description": r"description|title|EXIF (269|40095)|IPTC 2:105|.* (Headline|caption)",
        "a prompt or workflow": r"text .*(prompt|workflow|generation)|.* parameters$",
        "a comment": r"comment|text |.* notes$",
        "keywords": r".*(keyword|categor|subject|TagsList)",
        "an author or copyright": r"author|copyright|IPTC 2:11[05]|.*/rights/",
        "a rating": r"rating|EXIF 18249|.* (Rating|\w*Label)$",
        TIME: r"EXIF (3686[78]|3688[12]|3752[12])|IPTC 2:(55|6[023])|.* \w*Date\w*$",
        LOCATION: r"GPS |EXIF (33922|34264)|.* GPS",
        "a place's name": r"IPTC 2:(9\d|10[01])|.* (City|State|Country|Location)",
        "people's names": r".* (Regions|RegionInfo|PersonInImage)",
        "a camera's name": r"make|model",
        SETTINGS: r"EXIF (3343[47]|348[56]\d|37[35]\d\d|41\d\d\d|420\d\d)|.*/exif/",
        "a developer's settings": r".*(camera-raw-settings|darktable)",
        "a size in print": r"resolution",
        "layers": r"EXIF (37724|50784)|PNG mk",
        "a clipping path": r"Photoshop 2\d\d\d$|EXIF 343",
        "thermal data": r"JPEG APP1 FLIR",
        THUMBNAIL: r"preview$|Photoshop 103[36]",
        "a further picture": r"further picture|item (hvc1|av01|grid|tmap)|box jhgm",
        "data after the picture": r"data after",
        "metadata that could not be read": r"damaged",
        OTHER_TAGS: r"EXIF|preview|Interop|IPTC|\S+[:/]\S* \S+$",
    }
)
_UNKNOWN = "data that this app does not know"
_WINDOWS_TEXTS, _WINDOWS_KEYWORDS, _USER_COMMENT = range(40091, 40096), 40094, 37510
_ASCII, _RESOLUTION_UNIT = 2, 296
_BLANKS = re.compile(r"[\s\0\ufeff]+")


def items_in(record: Record) -> Iterator[Item]:
    for place, value in _fields(record):
        shared = next((word for form, word in _SHARED_PLACES if form.fullmatch(place)), place)
        value = _rounded(value, record, place) if shared == "resolution" else value
        if value and not is_bookkeeping(shared, value):
            yield exactly(
                _name(place if place == "text parameters" else shared),
                shared,
                value.encode(errors="backslashreplace"),
            )
    for block in (*record.blocks, *_long_tags(record)):
        head = next(
            block.file.pieces(block.start, min(block.end, block.start + LONGEST_VALUE)), b""
        )
        if not is_bookkeeping(block.name, head.hex()):
            yield exactly(_name(block.name), block.name, block.pieces())


def _name(place: str) -> str:
    return next((name for form, name in _NAMES if form.match(place)), _UNKNOWN)


def _fields(record: Record) -> Iterator[tuple[str, str]]:
    """A position stands for the fields that spell it, since programs spell it in several ways."""
    positions = exif.exif_position(record), exif.xmp_position(record)
    yield from (("GPS position", "{:.6f} {:.6f}".format(*each)) for each in positions if each)
    for (directory, number), tags in record.tags.items():
        if not (positions[0] and directory == GPS and 1 <= number <= 4):
            texts = (text for tag in tags for text in _tag_texts(directory, number, tag))
            yield from ((f"{directory} {number}", text) for text in texts)
    for held in record.properties:
        if not (positions[1] and held.name in exif.XMP_POSITION):
            yield from ((held.name, text) for text in _property_texts(held))
    yield from (("IPTC {}:{}".format(*number), _tidy(text)) for number, text in record.data_sets)
    yield from ((f"text {key}", _tidy(text)) for key, text in record.texts)
    yield from (("resolution", text) for block in record.blocks for text in _dots_per_inch(block))


def _property_texts(held: xmp.Property) -> Iterator[str]:
    for item in held.items():
        parts = sorted(f"{name} {_tidy(text)}".lstrip() for name, text in xmp.fields(item))
        # Which name goes with which area would not show among the sorted parts.
        is_nested = any(len(child) for child in item)
        yield repr(xmp.fields(item)) if is_nested else "\0".join(parts)


def _tag_texts(directory: str, number: int, tag: Tag) -> list[str]:
    """In a form that stays the same when a program copies the tag as another type."""
    if directory == MAIN and number in _WINDOWS_TEXTS:
        text = tag.data().decode("utf-16-le", "backslashreplace")
        return list(map(_tidy, text.split(";") if number == _WINDOWS_KEYWORDS else [text]))
    if tag.is_numeric:
        values = (each[0] / (each[-1] or 1) if len(each) > 1 else each[0] for each in tag.values())
        return [" ".join(f"{value:.10g}" for value in values)]
    data = tag.data()
    if number == _USER_COMMENT and data.startswith(b"UNICODE\0"):
        # Many writers ignore the file's byte order, which the zeros in Latin letters give away.
        lead = data[8::2].count(0) - data[9::2].count(0)
        order = "be" if (lead > 0 if lead else tag.order == ">") else "le"
        return [_tidy(data[8:].decode(f"utf-16-{order}", "backslashreplace"))]
    if tag.type == _ASCII or number == _USER_COMMENT:
        return [_tidy(data.removeprefix(b"ASCII\0\0\0").decode(errors="backslashreplace"))]
    return [str(data[0]) if len(data) == 1 else data.hex()]


def _long_tags(record: Record) -> Iterator[Block]:
    for (directory, number), tags in record.tags.items():
        for tag in (each for each in tags if each.size > MAX_BLOCK_BYTES):
            yield Block(f"{directory} {number}", tag.file, tag.end - tag.size, tag.end)


def _dots_per_inch(block: Block) -> list[str]:
    if block.name not in ("JPEG APP0 JFIF", "PNG pHYs"):
        return []
    head = next(block.pieces(), b"").ljust(12)
    if block.name == "JPEG APP0 JFIF":
        unit, *dots = struct.unpack_from(">7xBHH", head)
        return [str(each * {1: 1, 2: 2.54}.get(unit, 0)) for each in dots]
    *dots, unit = struct.unpack_from(">IIB", head)
    return [str(each * 0.0254) for each in dots] if unit == 1 else []


def _rounded(text: str, record: Record, place: str) -> str:
    """In dots an inch. Programs convert it roughly, but an instrument's fractions are a scale."""
    is_metric = place.startswith(MAIN) and record.tag_texts(_RESOLUTION_UNIT) == ["3"]
    dots = (number * (2.54 if is_metric else 1) for number in exif.numbers([text]))
    return " ".join(f"{each:.0f}" if each > 50 else f"{each:.4g}" for each in dots) or text


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _BLANKS.sub(" ", text).strip())
