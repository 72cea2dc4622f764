"""When, where and with what a picture was taken, and which way up it is."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from PIL import Image

from imagehash_app.imaging.metadata import dates, xmp
from imagehash_app.imaging.metadata.dates import Dated
from imagehash_app.imaging.metadata.moments import as_zone
from imagehash_app.imaging.metadata.record import GPS, Record
from imagehash_app.imaging.metadata.shots import numbers
from imagehash_app.records import Position

TAKEN, DIGITISED, SAVED = TIMES = 36867, 36868, 306
FRACTION_OF_TAKEN = 37521
SIDEWAYS = {5, 6, 7, 8}
"""The orientations that swap width and height."""
XMP_POSITION = tuple(
    f"http://ns.adobe.com/exif/1.0/ GPS{each}" for each in ("Latitude", "Longitude")
)

_MAKE, _MODEL, _ORIENTATION = 271, 272, 274
_ZONE_OF_TAKEN, _ZONE_OF_SAVED, _GPS_CLOCK = 36881, 36880, (29, 7)
_SIDES_AND_ANGLES = (1, 2), (3, 4)


@dataclass(frozen=True)
class Capture:
    taken: datetime | None = None
    camera: str = ""

    def completed(self, other: "Capture") -> "Capture":
        return Capture(self.taken or other.taken, self.camera or other.camera)


def capture_in(record: Record) -> Capture:
    taken = next(filter(None, map(dates.parse, record.tag_texts(*TIMES))), None)
    make, model = (next(iter(record.tag_texts(tag)), "") for tag in (_MAKE, _MODEL))
    return Capture(taken, camera_name(make, model))


def camera_name(make: str, model: str) -> str:
    """Make and model, without the stutter of "NIKON CORPORATION NIKON D70"."""
    if make and make.split()[0].casefold() in model.casefold():
        return model
    return f"{make} {model}".strip()


def position_in(record: Record) -> Position | None:
    return exif_position(record) or xmp_position(record)


def exif_position(record: Record) -> Position | None:
    def text(number: int) -> str:
        return next((tag.text() for tag in record.tagged(number, directory=GPS)), "")

    return _position(*(f"{text(angle)} {text(side)}" for side, angle in _SIDES_AND_ANGLES))


def xmp_position(record: Record) -> Position | None:
    texts = xmp.values(record.properties, XMP_POSITION)
    return _position(*texts) if len(texts) == 2 else None


def _position(*texts: str) -> Position | None:
    """From degrees, minutes and seconds with a side, such as "48,51.5N"."""
    angles = []
    for text in texts:
        parts = list(numbers(re.findall(r"[\d./]+", re.sub(r"\b0/0", "0", text))))[:3]
        if not parts:
            return None
        degrees = sum(part / 60**place for place, part in enumerate(parts))
        angles.append(-degrees if re.search(r"^-|[SW]", text.upper()) else degrees)
    return on_earth(*angles)


def on_earth(latitude: float, longitude: float) -> Position | None:
    """Zeros mean no fix."""
    is_possible = abs(latitude) <= 90 and abs(longitude) <= 180
    return (latitude, longitude) if is_possible and (latitude or longitude) else None


def taken_in(record: Record) -> Dated | None:
    """With its fraction of a second, and its zone as it is stated or as the GPS clock shows it."""
    if (dated := dates.first_written(record.tag_texts(TAKEN), "exif")) is None:
        return None
    digits = (re.match(r"\d{1,3}", text.strip()) for text in record.tag_texts(FRACTION_OF_TAKEN))
    fraction = next((float(f"0.{match[0]}") for match in digits if match), 0)
    stated = record.tag_texts(_ZONE_OF_TAKEN)
    if dated.moment in map(dates.parse, record.tag_texts(SAVED)):  # Else it is an editor's zone.
        stated += record.tag_texts(_ZONE_OF_SAVED)
    zones = [*map(dates.zone_in, stated), dated.zone, _gps_zone(record, dated)]
    zone = next((each for each in zones if each is not None), None)
    return Dated(dated.moment.replace(microsecond=round(1e6 * fraction)), "exif", zone=zone)


def _gps_zone(record: Record, local: Dated) -> timedelta | None:
    days, times = (
        [tag.text() for tag in record.tagged(each, directory=GPS)] for each in _GPS_CLOCK
    )
    if len(clock := list(numbers(times))) != 3 or not all(0 <= each <= 60 for each in clock):
        return None
    if not (day := next(filter(None, map(dates.parse, days)), None)):
        return None
    return as_zone(
        local.moment - day - timedelta(hours=clock[0], minutes=clock[1], seconds=clock[2])
    )


def orientation_in(record: Record) -> int:
    """The last one that is stated: LibRaw puts one of its own before a preview's."""
    return next((each for tag in record.tagged(_ORIENTATION)[::-1] for each in tag.integers()), 1)


def orientation_of(image: Image.Image) -> int:
    """The EXIF turn that a loaded image still needs. TIFF and HEIF drop theirs as they load."""
    # libjxl has turned the pixels already, unless it handed back a recompressed JPEG.
    if image.format == "JXL" and not getattr(image, "jpeg", False):
        return 1
    with suppress(Exception):  # Odd metadata never stops a decode.
        return int(image.getexif().get(_ORIENTATION, 1))
    return 1
