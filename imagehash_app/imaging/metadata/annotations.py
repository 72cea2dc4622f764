"""What people and cameras write about a picture, in its file or a sidecar. No pixel is decoded.

Each field of ``Annotations`` has a function that settles what the sources in a ``Record`` say.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES
from imagehash_app.imaging.metadata import dates, exif, shots, xmp
from imagehash_app.imaging.metadata.containers import read_record
from imagehash_app.imaging.metadata.dates import Dated
from imagehash_app.imaging.metadata.exif import Capture
from imagehash_app.imaging.metadata.record import Record
from imagehash_app.records import NO_SHOT, DateSource, Shot

MAX_KEYWORDS = 500
MAX_CAPTION_LENGTH = 2000

# EXIF's tags, of which Windows writes the last three, and IPTC's data sets.
_DESCRIPTION, _WINDOWS_TEXTS, _WINDOWS_KEYWORDS = 270, (40091, 40092), 40094
_TITLE, _KEYWORD, _CAPTION = (2, 5), (2, 25), (2, 120)
_DAYS_AND_TIMES = (((2, 55), (2, 60)), ((2, 62), (2, 63)))
"""Created, and digitised."""
_LONGEST_KEYWORD = 64

# What cameras and programs write of their own accord. Photo managers copy it from EXIF to XMP.
_BOILERPLATE = re.compile(
    r"""
    ((olympus|(konica\ )?minolta|sanyo|samsung|kodak|ge|benq)\ )?digital\ (still\ )?camera
    | sony\ dsc | samsung(\ csc|\ camera\ pictures)? | exif_jpeg_\w+ | dcim[\\/].* | maker:.*
    | default | untitled | my\ beautiful\ picture | binary\ comment | lead\ technologies.*
    | created\ with\ (the\ )?gimp | processed\ with\ (vsco|snapseed|moldiv).*
    | file\ written\ by\ adobe.* | kodak\ action\ cam | m\de\d+l\d+-\d+r\d+b\d+  # Trail cameras.
    | (?-i: dav | sdr | cof | mde | nor | ptr | fbt | bty | rbt | r?hdr(pl)? | oznor\w* )  # Huawei.
    | <.*> | \{.*\} | imagej=.* | [\s?\ufffd.-]*  # Model names, scientific headers, blanks.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]+")


@dataclass(frozen=True)
class Annotations:
    keywords: tuple[str, ...] = ()
    caption: str = ""
    """Titles and descriptions, a line each."""
    date: Dated | None = None
    has_exif: bool = False
    rating: int | None = None
    shot: Shot = NO_SHOT
    capture: Capture = field(default_factory=Capture)
    position: tuple[float, float] | None = None
    """Latitude and longitude."""


def embedded_annotations(file: BinaryIO) -> Annotations:
    """Metadata that is broken or oversized counts as none. Raises only ``OSError``."""
    return annotations_in(read_record(file), "xmp")


def sidecar_annotations(file: BinaryIO) -> Annotations:
    record, packet = Record(), file.read(MAX_BLOCK_BYTES + 1)
    if len(packet) <= MAX_BLOCK_BYTES:
        record.add_xmp(packet)
    return annotations_in(record, "sidecar")


def takeout_annotations(file: BinaryIO) -> Annotations:
    """Any other JSON says nothing."""
    return Annotations(date=dates.from_takeout(file.read(MAX_BLOCK_BYTES)))


def merged(*sources: Annotations) -> Annotations:
    """Of ratings, positions, lenses and exposures, the first source that has one wins."""
    keywords = dict.fromkeys(chain.from_iterable(each.keywords for each in sources))
    return Annotations(
        tuple(keywords)[:MAX_KEYWORDS],
        _joined(chain.from_iterable(each.caption.splitlines() for each in sources)),
        dates.best(each.date for each in sources),
        has_exif=any(each.has_exif for each in sources),
        rating=next((each.rating for each in sources if each.rating is not None), None),
        shot=shots.completed(each.shot for each in sources),
        position=next((each.position for each in sources if each.position), None),
    )


def annotations_in(record: Record, xmp_source: DateSource) -> Annotations:
    if not record:
        return Annotations()
    return Annotations(
        _keywords(record),
        _caption(record),
        _date(record, xmp_source),
        has_exif=bool(record.tagged(*exif.TIMES)),
        rating=shots.rating(record),
        shot=shots.shot(record),
        capture=exif.capture_in(record),
        position=exif.position_in(record),
    )


def _date(record: Record, xmp_source: DateSource) -> Dated | None:
    iptc, held = dict(record.data_sets), record.properties
    created, digitised = (
        [f"{iptc[day]} {iptc.get(time, '')}"] if day in iptc else []
        for day, time in _DAYS_AND_TIMES
    )
    found = (
        dates.first_written(record.tag_texts(exif.TAKEN), "exif"),
        dates.first_written(xmp.values(held, xmp.TAKEN), xmp_source),
        dates.first_written(created, "iptc"),
        dates.first_written(record.tag_texts(exif.DIGITISED), "exif", is_digitised=True),
        dates.first_written(xmp.values(held, xmp.DIGITISED), xmp_source, is_digitised=True),
        dates.first_written(digitised, "iptc", is_digitised=True),
        dates.first_written((text for key, text in record.texts if key == "Creation Time"), "png"),
        dates.first_written(record.tag_texts(exif.SAVED), "saved"),
    )
    return dates.best(found)


def _keywords(record: Record) -> tuple[str, ...]:
    windows = ";".join(_windows_texts(record, _WINDOWS_KEYWORDS)).split(";")
    whole = xmp.keywords(record.properties) + [text.strip() for text in windows if text.strip()]
    older = [text for number, text in record.data_sets if number == _KEYWORD]
    if whole:
        older = [text for text in older if len(text) < _LONGEST_KEYWORD and _is_plain(text)]
    return tuple(dict.fromkeys(text for text in (*whole, *older) if not xmp.is_automatic(text)))


def _windows_texts(record: Record, *numbers: int) -> list[str]:
    texts = (tag.data().decode("utf-16-le", errors="replace") for tag in record.tagged(*numbers))
    return [text.partition("\0")[0] for text in texts]


def _caption(record: Record) -> str:
    unicode = xmp.values(record.properties, xmp.CAPTIONS) + _windows_texts(record, *_WINDOWS_TEXTS)
    whole = _meant(unicode)
    older = [text for number, text in record.data_sets if number in (_TITLE, _CAPTION)]
    older = _meant(older + record.tag_texts(_DESCRIPTION))
    if whole:
        older = [
            text
            for text in older
            if _is_plain(text) and not any(each.startswith(text) for each in whole)
        ]
    return _joined(whole + older)


def _meant(texts: list[str]) -> list[str]:
    starts = (text[: 2 * MAX_CAPTION_LENGTH].partition("\0")[0] for text in texts)
    lines = (_BLANKS.sub(" ", text).strip() for text in starts)
    return [line for line in lines if not _BOILERPLATE.fullmatch(line)]


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(lines))[:MAX_CAPTION_LENGTH]


def _is_plain(text: str) -> bool:
    """Beside Unicode fields, other text is likely a garbled copy of what is whole there."""
    return text.isascii() and "?" not in text
