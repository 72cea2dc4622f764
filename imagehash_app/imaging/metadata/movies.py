"""What a video file says of itself. Nothing is decoded, and FFmpeg is not needed."""

import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import BinaryIO

from imagehash_app.imaging.file_bytes import FileBytes
from imagehash_app.imaging.metadata import annotations, dates, exif, shots
from imagehash_app.imaging.metadata.annotations import Annotations
from imagehash_app.imaging.metadata.boxed import XMP_UUID
from imagehash_app.imaging.metadata.dates import Dated
from imagehash_app.imaging.metadata.jpeg_segments import read_jpeg
from imagehash_app.imaging.metadata.record import Record

_APPLE = "com.apple.quicktime."
_MAKERS = (f"{_APPLE}make", "com.android.manufacturer", "make")
_MODELS = (f"{_APPLE}model", "com.android.model", "model")
_LOCAL_DATES = (f"{_APPLE}creationdate", "local date", "date", "date_recorded")
_POSITIONS = (f"{_APPLE}location.iso6709", "location")
_CAPTIONS = (f"{_APPLE}title", "title", f"{_APPLE}description", "description")
_KEYWORDS = (f"{_APPLE}keywords", "keywords", "wm/category")
_NIKON_TAGS = {0x01: "make", 0x02: "model", 0x12: "local date", 0x19: "zone"}
_SONY_NOTE = re.compile(rb'<(?:CreationDate value|Device manufacturer="(\w+)" modelName)="([^"]+)"')
_AVCHD_NOTE = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66") + b"MDPM"
_DV_DATE = re.compile(rb"\x62.(...)\x63.(...)", re.DOTALL)
_APPLE_EPOCH, _BETWEEN_EPOCHS = datetime(1904, 1, 1), timedelta(seconds=2_082_844_800)
_SEARCHED_BYTES = 1 << 20


@dataclass
class Movie:
    """``tags`` have FFmpeg's names, in lower case."""

    record: Record = field(default_factory=Record)
    tags: dict[str, str] = field(default_factory=dict)
    seconds: float = 0
    """By the movie header. It is infinite for one in fragments, which the header leaves out."""

    @property
    def identifier(self) -> str:
        return self.tags.get(f"{_APPLE}content.identifier", "")


def read_movie(stream: BinaryIO) -> Movie:
    """Raises only ``OSError``. Of a damaged file, what came before the damage counts."""
    movie, file = Movie(), FileBytes(stream)
    with suppress(struct.error, ValueError, LookupError, OverflowError):
        if file.read(4, 4).isalpha():
            _read_boxes(movie, file, 0, file.size)
        else:
            movie.tags |= _camcorder_notes(file.read(0, _SEARCHED_BYTES))
    return movie


def movie_annotations(
    movie: Movie, more_tags: Mapping[str, str], is_avi: bool = False
) -> Annotations:
    """``more_tags`` are those that FFmpeg has found. An AVI's time is local, unlike the others'."""
    tags = {key.lower(): text.strip() for key, text in {**more_tags, **movie.tags}.items()}

    def texts(keys: tuple[str, ...]) -> list[str]:
        return [tags[key] for key in keys if tags.get(key)]

    angles = (re.findall(r"[-+][\d.]+", text)[:2] for text in texts(_POSITIONS))
    positions = (
        exif.on_earth(*pair) for each in angles if len(pair := [*shots.numbers(each)]) == 2
    )
    keywords = (each.strip() for text in texts(_KEYWORDS) for each in re.split("[,;]", text))
    own = Annotations(
        keywords=tuple(each for each in keywords if each and each != "iMovie"),
        caption=annotations.caption_of(texts(_CAPTIONS)),
        dates=tuple(_dates(tags, is_avi)),
        rating=shots.stars_in(texts((f"{_APPLE}rating.user",)), texts(("wm/shareduserrating",))),
        position=next(filter(None, positions), None),
        capture=exif.Capture(
            None, exif.camera_name(*([*texts(k), ""][0] for k in (_MAKERS, _MODELS)))
        ),
    )
    return annotations.merged(annotations.annotations_in(movie.record, "xmp"), own)


def _dates(tags: Mapping[str, str], is_avi: bool) -> Iterator[Dated]:
    """The local time first."""
    texts = (tags.get(key, "") for key in _LOCAL_DATES)
    written = [dates.written(text + tags.get("zone", ""), "exif") for text in texts]
    # Editors write only a year there, and some write UTC.
    yield from (each for each in written if each and each.has_time and not each.is_utc)
    if created := dates.written(_unshifted(tags.get("creation_time", "")), "exif"):
        zone = None if is_avi else dates.zone_in(tags.get("com.samsung.android.utc_offset", ""))
        moment = created.moment + (zone or timedelta())
        yield replace(created, moment=moment, zone=zone, is_utc=not is_avi and zone is None)
    yield from (each for each in written if each and (each.is_utc or is_avi))


def _unshifted(text: str) -> str:
    """Some encoders add the 66 years between Apple's calendar and Unix's twice."""
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(text[:19])).year > datetime.now().year + 25:
            return (moment - _BETWEEN_EPOCHS).isoformat()
    return text


def _read_boxes(movie: Movie, file: FileBytes, start: int, end: int, depth: int = 0) -> None:
    for name, first, last in file.boxes(start, end):
        if name in (b"moov", b"udta", b"NCDT", b"CNTH") and depth < 3:
            _read_boxes(movie, file, first, last, depth + 1)
        elif name == b"meta":  # QuickTime's has no version before its boxes.
            boxes = file.boxes_by_name(first + 4 * (file.number(first, 4) == 0), last)
            movie.tags |= _listed(file, boxes) | _sony(file.between(*boxes.get(b"xml ", (0, 0))))
        elif name == b"XMP_" or (name == b"uuid" and file.read(first, 16) == XMP_UUID):
            movie.record.add_xmp(file.between(first + 16 * (name == b"uuid"), last))
        elif name == b"CNDA":  # Canon's thumbnail, which has the EXIF.
            read_jpeg(movie.record, file, first)
        elif name in (b"mvhd", b"mvex"):
            _read_header(movie, file, first if name == b"mvhd" else None)
        elif name in _TAG_READERS:
            movie.tags |= dict(_TAG_READERS[name](file.between(first, last)))


def _read_header(movie: Movie, file: FileBytes, at: int | None) -> None:
    if at is None:
        movie.seconds = float("inf")
        return
    width = 8 if file.number(at, 1) == 1 else 4  # Version 1 has longer times.
    created, rate = file.number(at + 4, width), file.number(at + 4 + 2 * width, 4)
    movie.seconds += file.number(at + 8 + 2 * width, width) / rate if rate else 0
    if created >= _BETWEEN_EPOCHS.total_seconds():
        movie.tags["creation_time"] = (_APPLE_EPOCH + timedelta(seconds=created)).isoformat()


def _listed(file: FileBytes, boxes: Mapping[bytes, tuple[int, int]]) -> dict[str, str]:
    """Apple's keys, whose values are numbered after them."""
    start, end = boxes.get(b"keys", (0, 0))
    keys = {
        number.to_bytes(4): _text(file.between(first, last))
        for number, (_, first, last) in enumerate(file.boxes(start + 8, end), 1)
    }
    values = file.boxes(*boxes.get(b"ilst", (0, 0)))
    return {
        keys[number]: _text(file.between(first + 16, last))
        for number, first, last in values
        if number in keys and file.number(first + 8, 4) == 1  # The type that is text.
    }


def _sony(note: bytes) -> dict[str, str]:
    tags: dict[str, str] = {}
    for make, value in _SONY_NOTE.findall(note):
        tags |= (
            {"make": _text(make), "model": _text(value)} if make else {"local date": _text(value)}
        )
    return tags


def _nikon(data: bytes) -> Iterator[tuple[str, str]]:
    at = 0
    while at + 8 <= len(data):
        number, kind, count = struct.unpack_from(">IHH", data, at)
        length = count * {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8}.get(kind, 1)
        if number in _NIKON_TAGS:
            yield _NIKON_TAGS[number], _text(data[at + 8 : at + 8 + length])
        at += 8 + length


def _windows(data: bytes) -> Iterator[tuple[str, str]]:
    """Explorer's tags and stars."""
    at = 0
    while at + 12 <= len(data) and (size := int.from_bytes(data[at : at + 4])):
        key_end = at + 8 + int.from_bytes(data[at + 4 : at + 8])
        values, place = [], key_end + 4
        while place + 6 <= min(at + size, len(data)):
            length, kind = struct.unpack_from(">IH", data, place)
            value = data[place + 6 : place + length]
            is_text = kind == 8
            values.append(value.decode("utf-16-le", "replace") if is_text else str(sum(value[:1])))
            place += max(length, 6)
        yield _text(data[at + 8 : key_end]), ";".join(values).replace("\0", "")
        at += size


_TAG_READERS = {
    b"NCTG": _nikon,
    b"Xtra": _windows,
    b"date": lambda data: [("local date", _text(data))],
}


def _camcorder_notes(data: bytes) -> dict[str, str]:
    """AVCHD and DV keep the date, in decimal digits, inside their frames."""
    if (at := data.find(_AVCHD_NOTE)) >= 0:
        note = data[at + len(_AVCHD_NOTE) + 1 :][:400].replace(b"\0\0\3", b"\0\0")
        starts = reversed(range(0, min(len(note), 200), 5))
        said = {note[first]: note[first + 1 : first + 5] for first in starts}
        zone, digits = said[0x18][0], (said[0x18][1:] + said[0x19]).hex()
        # The zone is a sign and half hours. Cameras differ in whether summer time is in it.
        offset = "" if zone & 0xC0 else f"{'+-'[zone >> 5]}{zone >> 1 & 15:02}:{zone % 2 * 30:02}"
        model = _text(b"".join(said.get(key, b"") for key in (0xE4, 0xE5, 0xE6)))
        return {"local date": f"{digits[:8]}T{digits[8:]}{offset}", "model": model}
    if (b"dvsd" in data[:1024] or data[:3] == b"\x1f\x07\x00") and (match := _DV_DATE.search(data)):
        masks = 0x3F, 0x1F, 0xFF, 0x7F, 0x7F, 0x3F
        digits = bytes(a & b for a, b in zip(match[1] + match[2], masks, strict=True)).hex(" ")
        day, month, year, second, minute, hour = digits.split()
        century = 19 if year > "8" else 20
        return {"local date": f"{century}{year}-{month}-{day} {hour}:{minute}:{second}"}
    return {}


def moi_annotations(file: BinaryIO) -> Annotations:
    """The file in which a camcorder notes the date of a MOD or TOD."""
    with suppress(struct.error):
        text = "{}-{}-{} {}:{:02}".format(*struct.unpack(">6xH4B", file.read(12)))
        return Annotations(dates=tuple(filter(None, [dates.written(text, "exif")])))
    return Annotations()


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")
