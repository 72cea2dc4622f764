"""What people and cameras write about a picture, in its file or a sidecar. No pixel is decoded.

Each field of ``Annotations`` has a function that settles what the sources in a ``Record`` say.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, BinaryIO

from imagehash_app.imaging.file_bytes import MAX_BLOCK_BYTES
from imagehash_app.imaging.metadata import dates, exif, shots, xmp
from imagehash_app.imaging.metadata.containers import read_record
from imagehash_app.imaging.metadata.dates import Dated
from imagehash_app.imaging.metadata.exif import Capture
from imagehash_app.imaging.metadata.people import Named, people_in
from imagehash_app.imaging.metadata.record import Record
from imagehash_app.records import NO_SHOT, DateSource, Place, Position, Shot
from imagehash_app.text import identity, tidied

MAX_KEYWORDS = 500
MAX_CAPTION_LENGTH = 2000

# EXIF's tags, of which Windows writes the last three, and IPTC's data sets.
_DESCRIPTION, _WINDOWS_TEXTS, _WINDOWS_KEYWORDS = 270, (40091, 40092), 40094
_TITLE, _KEYWORD, _CAPTION = (2, 5), (2, 25), (2, 120)
_DAYS_AND_TIMES = (((2, 55), (2, 60)), ((2, 62), (2, 63)))
"""Created, and digitised."""
_PLACE_FIELDS = (
    ((2, 90), "City"),
    ((2, 95), "ProvinceState"),
    ((2, 101), "CountryName"),
    ((2, 100), "CountryCode"),
    ((2, 92), "Sublocation"),
)
"""IPTC's data set, and its name within an XMP location."""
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
    dates: tuple[Dated, ...] = ()
    has_exif: bool = False
    rating: int | None = None
    shot: Shot = NO_SHOT
    capture: Capture = field(default_factory=Capture)
    position: Position | None = None
    typed_place: Place | None = None
    """Its country is as it was typed."""
    parents: tuple[str, ...] = ()
    """Of its hierarchical keywords."""
    people: tuple[Named, ...] = ()
    orientation: int = 1
    is_favourite: bool = False
    replaces_keywords: bool = False
    """It is a sidecar with a list of its own, so a keyword that it lacks was removed."""


def embedded_annotations(file: BinaryIO) -> Annotations:
    """Metadata that is broken or oversized counts as none. Raises only ``OSError``."""
    return annotations_in(read_record(file), "xmp")


def sidecar_annotations(file: BinaryIO) -> Annotations:
    record, packet = Record(), file.read(MAX_BLOCK_BYTES + 1)
    if len(packet) <= MAX_BLOCK_BYTES:
        record.add_xmp(packet)
    said = annotations_in(record, "sidecar")
    has_list = bool(said.keywords) or xmp.has_emptied_keywords(record.properties)
    return replace(said, replaces_keywords=has_list)


def merged(*sources: Annotations) -> Annotations:
    """Where only one value can hold, the first source that has one wins."""

    def first(name: str, absent: Any = None) -> Any:
        return next((said for each in sources if (said := getattr(each, name)) != absent), absent)

    def joined(name: str, among: Sequence[Annotations] = sources) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(said for each in among for said in getattr(each, name)))

    listing = [each for each in sources if each.replaces_keywords] or sources
    orientation, people = first("orientation", 1), dict[str, Named]()
    for named in sorted(joined("people"), key=lambda each: each.box is None):
        people.setdefault(identity(named.name), named.upright(orientation))
    return Annotations(
        joined("keywords", listing)[:MAX_KEYWORDS],
        _joined(chain.from_iterable(each.caption.splitlines() for each in sources)),
        joined("dates"),
        has_exif=first("has_exif", False),
        rating=first("rating"),
        shot=shots.completed(each.shot for each in sources),
        capture=first("capture", Capture()),
        position=first("position"),
        typed_place=first("typed_place"),
        parents=joined("parents", listing)[:MAX_KEYWORDS],
        people=tuple(people.values()),
        is_favourite=first("is_favourite", False),
    )


def annotations_in(record: Record, xmp_source: DateSource) -> Annotations:
    if not record:
        return Annotations()
    return Annotations(
        _keywords(record),
        _caption(record),
        _dates(record, xmp_source),
        has_exif=bool(record.tagged(*exif.TIMES)),
        rating=shots.rating(record),
        shot=shots.shot(record),
        capture=exif.capture_in(record),
        position=exif.position_in(record),
        typed_place=_typed_place(record),
        parents=tuple(xmp.parents(record.properties)),
        people=people_in(record),
        orientation=exif.orientation_in(record),
    )


def caption_of(texts: list[str]) -> str:
    return _joined(_meant(texts))


def _dates(record: Record, xmp_source: DateSource) -> tuple[Dated, ...]:
    iptc, held = dict(record.data_sets), record.properties
    created, digitised = (
        [f"{iptc[day]} {iptc.get(time, '')}"] if day in iptc else []
        for day, time in _DAYS_AND_TIMES
    )
    found = (
        exif.taken_in(record),
        dates.first_written(xmp.values(held, xmp.TAKEN), xmp_source),
        dates.first_written(created, "iptc"),
        dates.first_written(record.tag_texts(exif.DIGITISED), "exif", is_digitised=True),
        dates.first_written(xmp.values(held, xmp.DIGITISED), xmp_source, is_digitised=True),
        dates.first_written(digitised, "iptc", is_digitised=True),
        dates.first_written((text for key, text in record.texts if key == "Creation Time"), "png"),
        dates.first_written(record.tag_texts(exif.SAVED), "saved"),
    )
    # Programs put a Z after a local time whose zone they do not know.
    return tuple(replace(each, is_utc=False) for each in found if each)


def _typed_place(record: Record) -> Place | None:
    held, iptc = record.properties, dict(record.data_sets)
    structures = (each.element for each in held if each.name in xmp.LOCATIONS)
    inside = {
        name.rpartition(" ")[2]: text for each in structures for name, text in xmp.fields(each)
    }
    town, region, country, code, spot = (
        tidied([*xmp.values(held, [name]), iptc.get(number) or inside.get(word, "")][0])[:100]
        for name, (number, word) in zip(xmp.PLACE, _PLACE_FIELDS, strict=True)
    )
    place = Place(town, region, code if len(code) == 2 else country, (spot,) * bool(spot))
    return None if place == Place() else place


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
