"""What a file says of its picture: where, when and how it was made, and what people wrote.

Texts are compared by value, so one that moved from EXIF to XMP, or from a PNG to a JPEG's comment,
is not lost. What programs write of their own accord is left out, or no copy could ever go.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from typing import Any, BinaryIO

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.GifImagePlugin import GifImageFile
from PIL.JpegImagePlugin import JpegImageFile

from imagehash_app.imaging.file_bytes import FileBytes
from imagehash_app.imaging.holdings.holdings import Holding, any_such, exactly
from imagehash_app.imaging.holdings.trailers import DEPTH_MAP
from imagehash_app.imaging.metadata import xmp
from imagehash_app.imaging.metadata.annotations import iptc_records, is_boilerplate
from imagehash_app.imaging.metadata.containers import Kind, blocks_in, png_chunks, png_text

_TIME, _CAMERA, _LOCATION = "a time of capture", "a camera's name", "a location"
_DESCRIPTION, _KEYWORDS, _COMMENT = "a description", "keywords", "a comment"
_RATING, _RIGHTS, _PROMPT = "a rating", "an author or copyright", "a prompt or workflow"

IN_EVERY_RAW = frozenset({_TIME, _CAMERA})
"""Keys, of what some RAW formats keep where it is not looked for."""

_EXIF_NAMES: dict[int, str] = {
    Base.ImageDescription: _DESCRIPTION,
    Base.DocumentName: _DESCRIPTION,
    Base.Artist: _RIGHTS,
    Base.Copyright: _RIGHTS,
    Base.Rating: _RATING,
    Base.UserComment: _COMMENT,
    Base.DateTimeOriginal: _TIME,
    Base.DateTimeDigitized: _TIME,
    Base.Make: _CAMERA,
    Base.Model: _CAMERA,
}
_WINDOWS_NAMES: dict[int, str] = {
    Base.XPTitle: _DESCRIPTION,
    Base.XPSubject: _DESCRIPTION,
    Base.XPComment: _COMMENT,
    Base.XPAuthor: _RIGHTS,
    Base.XPKeywords: _KEYWORDS,
}
# By the number of a data set in IPTC's record 2.
_IPTC_NAMES = {
    **dict.fromkeys((5, 40, 105, 120), _DESCRIPTION),
    **dict.fromkeys((15, 20, 25), _KEYWORDS),
    **dict.fromkeys((80, 110, 115, 116), _RIGHTS),
    **dict.fromkeys((90, 92, 95, 101), "a place's name"),
    55: _TIME,
}
# Each is searched for in a property's namespace and name. The first that fits counts.
_XMP_NAMES = (
    (r"/dc/elements/1.1/ (title|description)|/ (Headline|Instructions)$", _DESCRIPTION),
    (r"/dc/elements/1.1/ subject|/ (hierarchicalSubject|TagsList|LastKeywordXMP)$", _KEYWORDS),
    (r"/dc/elements/1.1/ (creator|rights)|/rights/ (Usage|Web)|/ (Credit|Source)$", _RIGHTS),
    (r"/xap/1.0/ (Rating|Label)$|digikam.* (Pick|Color)Label$", _RATING),
    (r"/photoshop/1.0/ (City|State|Country)$|Iptc4xmp.* Location", "a place's name"),
    (r"/ (Regions|RegionInfo|PersonInImage)$", "people's names"),
    (r"/ UserComment$|acdsee.* (notes|caption)$", _COMMENT),
    (r"/exif/1.0/ DateTimeOriginal|/photoshop/1.0/ DateCreated", _TIME),
    (r"/tiff/1.0/ (Make|Model)$", _CAMERA),
    (r"/depthmap/ Data$|/photos/1.0/image/ Data$", DEPTH_MAP),
    (r"/panorama/ ProjectionType$", "a panorama's projection"),
    (r"(?i:prompt|workflow|/ parameters$)", _PROMPT),
    (r"iptc\.org|useplus\.org", _DESCRIPTION),
)
_PNG_NAMES = (
    (r"prompt|workflow|parameters|dream|invokeai|sd-metadata|generation", _PROMPT),
    (r"^(title|description|caption)$", _DESCRIPTION),
    (r"^(author|artist|copyright)$", _RIGHTS),
    (r"^(keywords|tags)$", _KEYWORDS),
    (r"", _COMMENT),
)
_PNG_BOOKKEEPING = re.compile(
    r"software|creation.time|(create|modify)-date|signature|dpi|gamma|jfif.*|xml:com.adobe.xmp"
    r"|raw profile type .*|(date|exif|exifex|icc|jpeg|png|tiff|thumb|mime|webp|heic|psd):.*",
    re.IGNORECASE,
)
_PNG_EXIF = ("raw profile type exif", "raw profile type app1")
_WRITERS_NOTE = re.compile(
    r"""
    (created|made|generated|compressed|optimi[sz]ed|resized|converted|saved|encoded|written)
        \ (with|by|using)\ (the\ )?(\S+\ )?
        (gimp|.*magick|pil|.*jpe?g|.*png|.*gif|paint|photoshop|irfan|inkscape|acd|a\ mac|http).*
    | creator:\ gd-jpeg.* | lavc[\d.]+ | intel\(r\)\ (jpeg|ipp).* | applemark | ocad\$rev.*
    | .*jpeg\ encoder.* | acd\ systems.* | u-?lead\ systems.* | handmade\ software.*
    | photoshop\ [\d.]+ | picasa | screenshot | user\ comments | \S+\.(tiff?|jpe?g|png)
    | \{"shape":\ \[[\d,\ ]*\]\} | 0+ | false
    """,
    re.IGNORECASE | re.VERBOSE,
)
_STRUCTURED = re.compile(r"<.*>.*<.*>|\{.+\}|imagej=.*", re.IGNORECASE)
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f\ufeff]+")
_XMP_DEGREES = re.compile(r"(-?[\d.]+)(?:,([\d.]+))?(?:,([\d.]+))?([NSEW]?)")
_LONGEST_CAMERA_NAME = 100
_DEGREE_DECIMALS = 4
"""About ten metres. Programs round a location differently as they copy it."""


def remarks_in(file: BinaryIO) -> Iterator[Holding]:
    yield from _in_standard_blocks(file)
    yield from _in_its_own_way(file)


def _in_standard_blocks(file: BinaryIO) -> Iterator[Holding]:
    for kind, block in blocks_in(file):
        if kind == Kind.EXIF:
            yield from _exif(BytesIO(block))
        elif kind == Kind.XMP:
            yield from _xmp(block)
        elif kind == Kind.IPTC:
            for tag, text in iptc_records(block):
                if tag[0] == 2 and tag[1] in _IPTC_NAMES:
                    yield from _remark(_IPTC_NAMES[tag[1]], text)


def _in_its_own_way(file: BinaryIO) -> Iterator[Holding]:
    data = FileBytes(file)
    head = data.read(0, 4)
    file.seek(0)
    if head.startswith((b"II", b"MM")):
        yield from _exif(file)
    elif head == b"\x89PNG":
        yield from _png(data)
    elif head == b"GIF8":
        yield from _remark(_COMMENT, GifImageFile(file).info.get("comment", ""))
    elif head.startswith(b"\xff\xd8"):
        for marker, segment in JpegImageFile(file).applist:
            yield from _remark(_COMMENT, segment) if marker == "COM" else ()


def _remark(name: str, value: object) -> Iterator[Holding]:
    """Nothing, for a value that nobody meant."""
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    text = unicodedata.normalize("NFC", _BLANKS.sub(" ", text).strip())
    if name == _CAMERA and (len(text) > _LONGEST_CAMERA_NAME or "{" in text):
        name = _PROMPT  # ComfyUI's place for them in WebP.
    if _WRITERS_NOTE.fullmatch(text) or (is_boilerplate(text) and not _STRUCTURED.fullmatch(text)):
        return
    if name == _TIME:
        yield from [any_such(name)] if text.strip("0: ") else ()
    elif name in (_CAMERA, DEPTH_MAP):
        yield any_such(name)
    elif name == _KEYWORDS:
        words = (word.strip() for word in re.split(r"[;|/]", text.casefold()))
        yield from (exactly(name, word.encode(errors="replace")) for word in words if word)
    else:
        yield exactly(name, f"{name if name == _RATING else ''}{text}".encode(errors="replace"))


def _exif(tiff: BinaryIO) -> Iterator[Holding]:
    exif = Image.Exif()
    tags: dict[int, Any] = {}
    place: dict[int, Any] = {}
    with suppress(Exception):  # What came before the damage still counts.
        exif.load_from_fp(tiff)
        tags |= {tag: exif[tag] for tag in (*_EXIF_NAMES, *_WINDOWS_NAMES) if tag in exif}
        tags |= exif.get_ifd(IFD.Exif)
    with suppress(Exception):
        place = exif.get_ifd(IFD.GPSInfo)
    for tag, value in tags.items():
        if tag in _WINDOWS_NAMES and isinstance(value, bytes | tuple):
            yield from _remark(_WINDOWS_NAMES[tag], bytes(value).decode("utf-16-le", "replace"))
        elif tag in _EXIF_NAMES or tag in _WINDOWS_NAMES:
            name = _EXIF_NAMES.get(tag) or _WINDOWS_NAMES[tag]
            yield from _remark(name, _exif_text(value, exif.endian))
    yield from _exif_location(place)


def _exif_text(value: object, byte_order: str | None) -> object:
    """Pillow reads text as Latin-1, where writers put UTF-8. A comment names its own encoding."""
    if isinstance(value, str):
        with suppress(UnicodeError):
            return value.encode("latin-1").decode()
    elif isinstance(value, bytes) and value.startswith(b"UNICODE\0"):
        text = value[8:]
        # Many writers ignore the file's byte order, which the zeros in Latin letters give away.
        lead = text[::2].count(0) - text[1::2].count(0)
        is_big_endian = lead > 0 if lead else byte_order == ">"
        return text.decode("utf-16-be" if is_big_endian else "utf-16-le", "replace")
    elif isinstance(value, bytes):
        return value.removeprefix(b"ASCII\0\0\0").removeprefix(b"JIS\0\0\0\0\0")
    return value


def _exif_location(place: Mapping[int, Any]) -> Iterator[Holding]:
    with suppress(KeyError, TypeError, ValueError, ZeroDivisionError):
        yield from _location(
            _degrees(place[GPS.GPSLatitude], place.get(GPS.GPSLatitudeRef)),
            _degrees(place[GPS.GPSLongitude], place.get(GPS.GPSLongitudeRef)),
        )


def _degrees(parts: Any, side: object) -> float:
    parts = parts if isinstance(parts, tuple | list) else [parts]
    # A receiver that gives no seconds writes 0/0, which Pillow reads as NaN.
    numbers = (number if (number := float(part or 0)) == number else 0 for part in parts)
    degrees = sum(number / 60**place for place, number in enumerate(numbers))
    return -degrees if side in ("S", "W") else degrees


def _location(latitude: float, longitude: float) -> Iterator[Holding]:
    if latitude or longitude:  # Zeros stand for no fix.
        # The offset keeps round numbers away from the point where rounding tips.
        rounded = [round(degrees + 1.3e-6, _DEGREE_DECIMALS) for degrees in (latitude, longitude)]
        yield exactly(_LOCATION, repr(rounded).encode())


def _xmp(packet: bytes) -> Iterator[Holding]:
    try:
        values = xmp.all_values(packet)
    except ValueError:
        yield exactly("metadata that could not be read", packet)
        return
    for name, text in values:
        if words := next((words for form, words in _XMP_NAMES if re.search(form, name)), None):
            yield from _remark(words, text)
    by_name = {name.rpartition(" ")[2]: text for name, text in values}
    place = [_XMP_DEGREES.match(by_name.get(name, "")) for name in ("GPSLatitude", "GPSLongitude")]
    with suppress(ValueError):
        angles = [_degrees(match.groups()[:3], match[4]) for match in place if match]
        yield from _location(*angles) if len(angles) == 2 else ()
    # Lightroom writes its settings into exports too, where they are a record and no longer work.
    if by_name.get("HasSettings") == "True" and by_name.get("AlreadyApplied") != "True":
        settings = sorted(item for item in values if "camera-raw-settings" in item[0])
        yield exactly("a developer's settings", repr(settings).encode())


def _png(data: FileBytes) -> Iterator[Holding]:
    for chunk, start, length in png_chunks(data):
        if chunk not in (b"iTXt", b"zTXt", b"tEXt"):
            continue
        key, _, body = data.read(start, length).partition(b"\0")
        word = key.decode("latin-1").lower()
        with suppress(zlib.error, ValueError):
            if word in _PNG_EXIF:  # An empty line, a name, a length, then hex.
                block = bytes.fromhex(png_text(chunk, body).split(b"\n", 3)[-1].decode("ascii"))
                yield from _exif(BytesIO(block.removeprefix(b"Exif\0\0")))
            elif not _PNG_BOOKKEEPING.fullmatch(word):
                text = png_text(chunk, body).decode("utf-8" if chunk == b"iTXt" else "latin-1")
                name = next(name for form, name in _PNG_NAMES if re.search(form, word))
                yield from _remark(name, text)
