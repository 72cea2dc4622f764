"""When a picture was taken, from whatever says so."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import get_args

from imagehash_app.records import DateSource

EPOCH = datetime(1970, 1, 1)
_PRECEDENCE = get_args(DateSource)
_LONGEST_NAME = 255
_FIRST_PHOTO = 1826
_YEARS_OF_NAMES = range(1990, 2040)

# Devices write dashes, slashes, dots, a T, a zone, spaces for zeros, or no seconds.
_WRITTEN = re.compile(
    r"""[\s\0]* (\d{4})
    (?: [-:/.]\ ?(\d\d?) (?: [-:/.]\ ?(\d\d?) )? | (\d\d)(\d\d) )? (?=\D|$|\d{6}(?!\d))
    (?: (?:T|[\s:_-]\s*)? (\d\d?)[-:.]?\ ?(\d\d?) (?: [-:.]?\ ?(\d\d?) )? \s*([ap]\.?m)? )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_C_TIME = re.compile(r"(?i)[a-z]{3} ([a-z]{3}) +(\d\d?) (\d\d?:\d\d:\d\d) (\d{4})", re.ASCII)
# PNG's: "Sun, 14 Jul 2019 15:20:05 +0200".
_MAIL_TIME = re.compile(r"(?i)(?:[a-z]+,? +)?(\d\d?) ([a-z]{3})[a-z]* (\d{4}),?(.*)", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})(.*)", re.ASCII)
# What a clock shows that was never set, and the zeros of Unix's, Apple's and Microsoft's calendars.
_PLACEHOLDERS = {datetime(2002, 12, 8, 12), datetime(1980, 1, 1), datetime(2000, 1, 1)}
_PLACEHOLDER_DAYS = {(1970, 1, 1), (1969, 12, 31), (1904, 1, 1), (1899, 12, 30)}

_ZONE = re.compile(r"(?:^|\d\d:?\d\d(?:[.,]\d+)? ?)([-+])(\d\d):?(\d\d)$")
_FRACTION = re.compile(r":\d\d:\d\d[.,](\d+)")

# IMG_20190714_152005, IMG-20190714-WA0007, Screenshot 2019-07-14 at 3.20.05 PM and the like.
_IN_A_NAME = re.compile(
    r"""(?<!\d) (\d{4}) (?P<mark>[-_.]?) (\d\d) (?P=mark) (\d\d)
    (?: (?:[-_\ T]{0,2} | \ \w{1,5}\  | \ [^\W\d]\ [\w()]{1,5}\ )
        (?: (\d\d)(\d\d)(\d\d)(?:\d{3})? | (\d\d?)[-_.:h](\d\d)[-_.:m](\d\d) )
        (?!\d) (?:\s([ap])\.?\s?m\b)?
    )? (?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_DEVICE_PREFIX = re.compile(
    r"(?i)(^|[^a-z])(img|vid|pxl|dsc|dji|wp|pano|mvimg|burst|photo|pic|scan|screenshot)[-_ ]?$"
)
_UNIX_TIME_IN_A_NAME = re.compile(
    r"(?i)(?:fb_img_|mmexport|wx_camera_|microMsg\.|picsart_|line_|kakaotalk_)(1\d{9})\d{3}(?!\d)"
)
# Spellings that are brought to that form first.
_HALF_FIRST = re.compile(r"(上午|午前|오전|(下午|午後|오후)) ?(\d\d?\.\d\d\.\d\d)")
_MONTH_BY_NAME = re.compile(
    rf"(?<![a-z])({'|'.join(_MONTHS)}) (\d\d?), (\d{{4}})(?!\d),?", re.IGNORECASE | re.ASCII
)
_YEAR_LAST_IN_A_NAME = re.compile(r"(?<![\w.-])\d\d([.-])\d\d\1\d{4}(?!\d|[.-]\d)", re.ASCII)
_TELEGRAM_EXPORT = re.compile(r"@(\d\d)-(\d\d)-(\d{4})")
_HEXADECIMAL = re.compile(r"(?i)(?=\d*[a-f])[\da-f]{16,}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")


@dataclass(frozen=True)
class Dated:
    moment: datetime
    source: DateSource
    is_digitised: bool = False
    """When it became a file. For a scan, that is long after it was taken."""
    zone: timedelta | None = None
    is_utc: bool = False
    """Otherwise ``moment`` is the local time."""

    @property
    def has_time(self) -> bool:
        return self.moment.time() != time()

    @property
    def utc_seconds(self) -> int | None:
        """From 1970, if its zone is still unknown."""
        return (self.moment - EPOCH) // timedelta(seconds=1) if self.is_utc else None

    @property
    def local(self) -> datetime:
        """In this computer's zone, if no other is known."""
        return self.moment if self.utc_seconds is None else local_time(self.utc_seconds)


def best(dates: Iterable[Dated | None]) -> Dated | None:
    return min(filter(None, dates), key=_rank, default=None)


def _rank(dated: Dated) -> tuple[int, int]:
    """Any original date in the metadata outranks any date of digitising."""
    place = _PRECEDENCE.index(dated.source)
    return (_PRECEDENCE.index("iptc"), 1 + place) if dated.is_digitised else (place, 0)


def first_written(
    texts: Iterable[str], source: DateSource, is_digitised: bool = False
) -> Dated | None:
    return next(filter(None, (written(text, source, is_digitised) for text in texts)), None)


def written(text: str, source: DateSource, is_digitised: bool = False) -> Dated | None:
    """With its fraction of a second, and its zone. A final Z marks it as UTC."""
    if (moment := parse(text)) is None:
        return None
    text = text[:64].strip("\0 ")
    if fraction := _FRACTION.search(text):
        moment += timedelta(seconds=float(f"0.{fraction[1][:3]}"))
    return Dated(moment, source, is_digitised, zone_in(text), is_utc=text.endswith("Z"))


def zone_in(text: str) -> timedelta | None:
    """A text may be a zone, such as "+02:00", or a time that ends in one."""
    if (match := _ZONE.search(text)) and int(match[2]) <= 14 and int(match[3]) < 60:
        return int(f"{match[1]}1") * timedelta(hours=int(match[2]), minutes=int(match[3]))
    return None


def is_plausible(moment: datetime) -> bool:
    return moment.year >= _FIRST_PHOTO and moment <= datetime.now() + timedelta(days=2)


def parse(text: str) -> datetime | None:
    """None for what is no date, or a placeholder. A year or a month alone is its first day."""
    match = _WRITTEN.match(_year_first(text[:64].strip()))
    if not match or (match.lastindex == 1 and text.strip("\0 ") != match[1]):
        return None
    year, month, day, packed_month, packed_day, *clock = match.groups()
    moment = _moment((year, month or packed_month or 1, day or packed_day or 1), *clock)
    if moment is None or not is_plausible(moment):
        return None
    is_placeholder = moment in _PLACEHOLDERS and clock[0] is not None
    return None if is_placeholder or moment.timetuple()[:3] in _PLACEHOLDER_DAYS else moment


def from_name(name: str) -> Dated | None:
    stem = _HEXADECIMAL.sub(" ", (name.rpartition(".")[0] or name)[:_LONGEST_NAME])
    today = datetime.now().toordinal()
    plausible = (each for each in _in_name(_respelled(stem)) if each.year in _YEARS_OF_NAMES)
    is_utc = name.startswith("PXL_")  # Unlike other phones, a Pixel names its files in UTC.
    found = (each for each in plausible if each.toordinal() <= today + 1)
    return next((Dated(each, "name", is_utc=is_utc) for each in found), None)


def _respelled(stem: str) -> str:
    """With the year first, the month as a number, and AM or PM after the time."""
    stem = _TELEGRAM_EXPORT.sub(r" \3-\2-\1", stem)
    stem = _YEAR_LAST_IN_A_NAME.sub(lambda found: _year_first(found[0]), stem)
    stem = _HALF_FIRST.sub(lambda found: f"{found[3]} {'PM' if found[2] else 'AM'}", stem)
    return _MONTH_BY_NAME.sub(
        lambda found: f"{found[3]}-{_MONTHS.index(found[1].lower()) + 1:02}-{found[2]:0>2}", stem
    )


def _in_name(stem: str) -> Iterator[datetime]:
    if match := _UNIX_TIME_IN_A_NAME.match(stem):
        yield datetime.fromtimestamp(int(match[1]))
    for match in _IN_A_NAME.finditer(stem):
        year, mark, month, day, *times, half = match.groups()
        hour, minute, second = times[:3] if times[0] else times[3:]
        moment = _moment((year, month, day), hour, minute, second, half)
        has_time = moment is not None and hour is not None and _is_time(hour, minute, second)
        if has_time and moment in _PLACEHOLDERS:
            continue
        # Eight bare digits are as likely a data set's number, unless a device's word leads them.
        before, after = stem[: match.start()], stem[match.end() :]
        leads_words = not before and re.match(r"[-_ ][^\W\d]", after)
        if moment and (mark or has_time or leads_words or _DEVICE_PREFIX.search(before)):
            yield moment


def _year_first(text: str) -> str:
    """Of 04/05/2019 nobody can say which is the month, so it stays as it is, and is no date."""
    if (match := _C_TIME.match(text)) and match[1].lower() in _MONTHS:
        return f"{match[4]}-{_MONTHS.index(match[1].lower()) + 1}-{match[2]} {match[3]}"
    if (match := _MAIL_TIME.match(text)) and match[2].lower() in _MONTHS:
        return f"{match[3]}-{_MONTHS.index(match[2].lower()) + 1}-{match[1]}{match[4]}"
    if match := _YEAR_LAST.match(text):
        first, mark, second, year, rest = match.groups()
        if mark == "." or int(first) > 12 or first == second:
            return f"{year}-{second}-{first}{rest}"
        if int(second) > 12:
            return f"{year}-{first}-{second}{rest}"
    return text


def _moment(
    day: tuple[str | int, ...],
    hour: str | None,
    minute: str | None,
    second: str | None,
    half: str | None,
) -> datetime | None:
    """A time that makes no sense does not spoil its day, nor do seconds their minute."""
    try:
        midnight = datetime(*map(int, day))  # type: ignore[arg-type]
    except ValueError:
        return None
    if hour is None or not _is_time(hour, minute, None):
        return midnight
    hours = int(hour) % 12 + 12 * (half[0] in "pP") if half else int(hour) % 24
    return midnight.replace(hour=hours, minute=int(minute or 0), second=min(59, int(second or 0)))


def _is_time(hour: str, minute: str | None, second: str | None) -> bool:
    """Some phones write the hour after midnight as 24."""
    return int(hour) <= 24 and int(minute or 0) < 60 and int(second or 0) <= 60


def local_time(seconds: int) -> datetime:
    # Windows converts no time before 1970, so those count back from a day that it does convert.
    convertible = max(seconds, 2 * 86_400)
    return datetime.fromtimestamp(convertible) + timedelta(seconds=seconds - convertible)
