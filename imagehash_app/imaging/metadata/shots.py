"""A picture's stars, and the lens and exposure that it was shot with, from EXIF and XMP."""

import math
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple

from imagehash_app.imaging.metadata import tags, xmp
from imagehash_app.imaging.metadata.record import Record
from imagehash_app.records import MAX_RATING, NO_SHOT, REJECTED, Shot

# EXIF's tags.
_RATING, _PERCENT, _MAKE, _MAKER_NOTE, _LENS = 18246, 18249, 271, 37500, 42036
_SHUTTER, _APEX_SHUTTER, _APERTURE, _APEX_APERTURE = 33434, 37377, 33437, 37378
_FOCAL_LENGTH, _LENS_RANGES, _ISO_SPEEDS = 37386, (42034, 50736), (34855, 34866, 34867)
_PANASONIC_ISO = 23

_LONGEST_TEXT = 128
# Windows writes 1, 25, 50, 75 and 99 for one to five stars.
_PERCENT_STEPS = (1, 13, 38, 63, 88)
_ISO_OVERFLOW = 65535
"""EXIF's first tag for it holds 16 bits."""
_LARGEST_APEX = 32
_LARGEST_VALUE = 10**7
"""Some cameras write 2**32 - 1 for what they do not know."""


def rating(record: Record) -> int | None:
    """None if nothing is said. A 0 is said: it takes away the stars of a lesser source."""
    stars = xmp.values(record.properties, xmp.RATING) + record.tag_texts(_RATING)
    return stars_in(stars, xmp.values(record.properties, xmp.PERCENT) + record.tag_texts(_PERCENT))


def stars_in(ratings: list[str], percentages: list[str]) -> int | None:
    for stars in numbers(ratings):
        if REJECTED <= stars <= MAX_RATING:
            return REJECTED if stars < 0 else math.floor(stars + 0.5)
    for percent in numbers(percentages):
        if 0 <= percent <= 100:
            return sum(percent >= step for step in _PERCENT_STEPS)
    return None


def shot(record: Record) -> Shot:
    def said(tag: int, names: tuple[str, ...] = ()) -> list[float]:
        return list(numbers(record.tag_texts(tag) + xmp.values(record.properties, names)))

    def from_apex(tag: int, base: float) -> list[float]:
        return [base**value for value in said(tag) if 0 < abs(value) < _LARGEST_APEX]

    note = _maker_note(record)
    own = [tag.text() for tag in record.tagged(_PANASONIC_ISO) if tag.file.read(0, 3) == b"IIU"]
    speeds = [*own, *record.tag_texts(*_ISO_SPEEDS), note.iso]
    speeds += xmp.values(record.properties, xmp.ISO)
    return Shot(
        lens=_lens(record, note),
        shutter=_first(said(_SHUTTER, xmp.SHUTTER) + from_apex(_APEX_SHUTTER, 0.5)),
        aperture=_first(said(_APERTURE, xmp.APERTURE) + from_apex(_APEX_APERTURE, 2**0.5)),
        iso=round(_first(sorted(numbers(speeds), key=lambda iso: iso == _ISO_OVERFLOW)) or 0)
        or None,
        focal_length=_first(said(_FOCAL_LENGTH, xmp.FOCAL_LENGTH)),
    )


def _maker_note(record: Record) -> tags.MakerNote:
    for note, make in zip(record.tagged(_MAKER_NOTE), record.tag_texts(_MAKE), strict=False):
        with suppress(struct.error):
            return tags.maker_note(note, make)
    return tags.MakerNote()


def completed(shots: Iterable[Shot]) -> Shot:
    """Each field from the first that has it."""
    known = [astuple(each) for each in shots if each != NO_SHOT]
    return Shot(*(next(filter(None, said), said[0]) for said in zip(*known, strict=True)))


def _lens(record: Record, note: tags.MakerNote) -> str:
    names = [*record.tag_texts(_LENS), *xmp.values(record.properties, xmp.LENS), note.lens]
    names += map(_range, [*record.tag_texts(*_LENS_RANGES), note.lens_range])
    tidy = (" ".join(name[:_LONGEST_TEXT].split()) for name in names)
    return next(filter(_is_name, tidy), "")


def _is_name(text: str) -> bool:
    """For a lens without contacts, cameras write "----", "0.0 mm f/0.0" and the like."""
    is_blank = not text.strip("-0.mf/F ") or text.casefold() in ("n/a", "unknown", "no-lens")
    return text.isprintable() and not is_blank


def _range(text: str) -> str:
    """From the shortest and longest focal length, and the widest aperture at each."""
    values = [_first(numbers([each])) for each in text.split()]
    lengths, apertures = (
        "–".join(dict.fromkeys(f"{round(value, 1):g}" for value in ends if value))
        for ends in (values[:2], values[2:4])
    )
    return lengths and f"{lengths} mm" + (apertures and f" f/{apertures}")


def numbers(texts: Iterable[str]) -> Iterator[float]:
    """Those that are written as "3", "3.0" or "28/10", with blanks between."""
    for word in (word for text in texts for word in text[:_LONGEST_TEXT].split()):
        above, _, below = word.partition("/")
        try:
            yield float(above) / float(below or 1)
        except (ValueError, ZeroDivisionError):
            continue


def _first(values: Iterable[float]) -> float | None:
    return next((value for value in values if 0 < value < _LARGEST_VALUE), None)
