"""Periods of time, as people say them: "14 July 2019", "last summer", "2017 to 2018", "December".

Text comes folded, with a blank between any two words or signs.
"""

import re
from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from imagehash_app.library.labels.dates import MONTH_ABBREVIATIONS, MONTH_NUMBERS
from imagehash_app.text import folded

NUMBERS = dict(
    zip(
        "a one two three four five six seven eight nine ten eleven twelve".split(),
        (1, *range(1, 13)),
        strict=True,
    )
)
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = {folded(name): number for name, number in (MONTH_NUMBERS | MONTH_ABBREVIATIONS).items()}
_ANY_YEAR = 2000  # It has a 29 February.


@dataclass(frozen=True)
class Period:
    """Both ends are included. One that is ``yearly`` holds in every year, and may wrap around."""

    first: date = date.min
    last: date = date.max
    yearly: bool = False

    def __str__(self) -> str:
        """As ISO 8601 writes an interval."""
        if self.yearly:
            return f"--{self.first:%m-%d}/--{self.last:%m-%d}"
        return "/".join(
            ".." if end in (date.min, date.max) else str(end) for end in (self.first, self.last)
        )

    def holds(self, days: np.ndarray) -> np.ndarray:
        """For days counted from 1970."""
        if not self.yearly:
            first, last = (np.datetime64(end, "D").astype(int) for end in (self.first, self.last))
            return (days >= first) & (days <= last)
        calendar = np.arange(days.min(initial=0), days.max(initial=0) + 1).astype("datetime64[D]")
        months = calendar.astype("datetime64[M]")
        keys = (months.astype(int) % 12 + 1) * 100 + (calendar - months).astype(int) + 1
        first, last = (end.month * 100 + end.day for end in (self.first, self.last))
        fits = (
            (keys >= first) & (keys <= last) if first <= last else (keys >= first) | (keys <= last)
        )
        return fits[days - days.min(initial=0)]

    @property
    def is_open(self) -> bool:
        return self.first == date.min or self.last == date.max

    def in_year(self, year: int) -> "Period":
        """One that wraps around ends in that year."""
        first = _day(year - (self.first > self.last), self.first.month, self.first.day)
        return Period(first, _day(year, self.last.month, self.last.day))

    @property
    def title(self) -> str:
        first, last, year = self.first, self.last, "" if self.yearly else " %Y"
        if self.is_open:
            end = last if first == date.min else first
            return f"{'Until' if first == date.min else 'Since'} {end.day} {end:%b %Y}"
        are_months = first.day == 1 and last.day >= monthrange(last.year, last.month)[1]
        if are_months and (first.month, last.month) == (1, 12):
            ends = [str(end.year) for end in (first, last)]
        elif are_months:
            month = "%B" if first.replace(day=1) == last.replace(day=1) else "%b"
            ends = [end.strftime(month + year) for end in (first, last)]
        else:
            ends = [f"{end.day} {end.strftime('%b' + year)}" for end in (first, last)]
        return " – ".join(dict.fromkeys(ends))


def period_from(text: str) -> Period:
    """The whole text, in words or as ``str`` writes a period. Raises ``ValueError``."""
    if match := re.fullmatch(r"--(\d\d-\d\d)/--(\d\d-\d\d)", text):
        first, last = (date.fromisoformat(f"{_ANY_YEAR}-{end}") for end in match.groups())
        return Period(first, last, yearly=True)
    if match := re.fullmatch(r"(\.\.|\d{4}-\d\d-\d\d)/(\.\.|\d{4}-\d\d-\d\d)", text):
        ends = zip(match.groups(), (date.min, date.max), strict=True)
        first, last = (open_ if end == ".." else date.fromisoformat(end) for end, open_ in ends)
        return Period(first, last)
    spaced = " ".join(re.findall(r"\w+|\S", folded(text)))
    if (found := Calendar(date.today()).read(spaced)) and found[1] >= len(spaced):
        return found[0]
    raise ValueError(text)


def _day(year: int, month: int, day: int = 31) -> date:
    """Months may run over, and a day past a month's end is its last."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, min(day, monthrange(year, month)[1]))


def _months(year: int | None, month: int, count: int = 1) -> Period:
    if year is None:
        last = _day(_ANY_YEAR, (month + count - 2) % 12 + 1)
        return Period(_day(_ANY_YEAR, (month - 1) % 12 + 1, 1), last, yearly=True)
    return Period(_day(year, month, 1), _day(year, month + count - 1))


def _third(period: Period, which: str) -> Period:
    """Its early, mid or late part, in whole months if they divide evenly."""
    whole = period.in_year(_ANY_YEAR) if period.yearly else period
    first, last, place = whole.first, whole.last, ("early", "mid", "late").index(which)
    months, days = (last.year - first.year) * 12 + last.month - first.month + 1, last - first
    if months % 3 == 0:
        year = None if period.yearly else first.year
        return _months(year, first.month + place * months // 3, months // 3)
    return replace(period, first=first + days * place / 3, last=first + days * (place + 1) / 3)


def _one_day(year: int | None, month: int, day: int) -> Period:
    return Period(only := date(year or _ANY_YEAR, month, day), only, yearly=year is None)


_YEAR = r"(?P<year>1[89]\d\d|20\d\d)"
_IN_YEAR = rf"(?: (?:, |of |de |in )?{_YEAR})?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})(?: \.)?"
_FULL_MONTH = rf"(?P<month>{'|'.join(map(folded, MONTH_NUMBERS))})"
_DAY = r"(?:the )?(?P<day>[0-3]?\d)(?:st|nd|rd|th|er| \.)?(?!(?: \W)? star)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
_WHICH = r"(?P<which>last|this|past)"
_TO = re.compile(r"(?:to|until|till|through|thru|[-–—]|\. \.) ")
_EDGES = {
    **{word: word for word in ("before", "after", "since", "until", "from", "between")},
    **dict.fromkeys(("prior to", "older than", "earlier than"), "before"),
    **dict.fromkeys(("newer than", "later than"), "after"),
    **dict.fromkeys(("till", "up to", "up until"), "until"),
}
_EDGE = re.compile(f"({'|'.join(_EDGES)}) ")
_OPEN_END = re.compile(r"(?:(?P<since>onwards?|on$|(?:or|and) later)|(?:or|and) earlier)(?: |$)")
_PART = re.compile(r"(early|mid|late) (?:- )?")

Found = tuple[Period, int]
"""A period, and where the text goes on after it."""


class Calendar:
    """Reads periods on a certain day, in one half of the world."""

    def __init__(self, today: date, is_southern: bool = False) -> None:
        self._today, self._is_southern = today, is_southern

    def read(self, text: str, at: int = 0) -> Found | None:
        """The longest period that starts there."""
        edge = _EDGE.match(text, at)
        word, start = (_EDGES[edge[1]], edge.end()) if edge else ("", at)
        if found := self._range(text, start, word == "between"):
            return found
        if not (found := self._point(text, start)) or word == "between":
            return None
        end = _OPEN_END.match(text, found[1]) if word in ("", "from") else None
        if end and (word or end[0] != "on"):
            word, found = "since" if end["since"] else "until", (found[0], end.end())
        if word in ("", "from"):
            return found
        period, day = self._latest(found[0]), timedelta(1)
        ends = {
            "before": Period(last=period.first - day),
            "after": Period(first=period.last + day),
            "since": Period(first=period.first),
        }
        return ends.get(word, Period(last=period.last)), found[1]

    def _range(self, text: str, at: int, is_between: bool) -> Found | None:
        bare_day = re.compile(_DAY + " ").match(text, at)  # "14 to 20 July"
        first = self._point(text, at)
        if not (after := first[1] if first else bare_day and bare_day.end()):
            return None
        to = _TO.match(text, after) or (is_between and re.compile("and ").match(text, after))
        if not (to and (second := self._point(text, to.end()))):
            return None
        end = second[0]
        if first is None:
            day = _day(
                end.last.year, end.last.month, max(1, int(bare_day["day"] if bare_day else 1))
            )
            return (replace(end, first=day), second[1]) if day < end.first == end.last else None
        start = first[0]
        if start.yearly and not end.yearly:
            start = start.in_year(end.last.year - (start.in_year(end.last.year).first > end.last))
        elif end.yearly and not start.yearly:
            end = end.in_year(start.first.year + (end.in_year(start.first.year).last < start.first))
        if not start.yearly and start.first > end.last:
            start, end = end, start
        return Period(start.first, end.last, start.yearly), second[1]

    def _point(self, text: str, at: int) -> Found | None:
        part = _PART.match(text, at)
        for pattern, read in _POINTS:
            if match := pattern.match(text, part.end() if part else at):
                with suppress(ValueError, OverflowError):  # Such as 31 February.
                    period = read(self, **match.groupdict())
                    if period.yearly or period.first.year <= self._today.year + 1:
                        return _third(period, part[1]) if part else period, match.end()
        return None

    def _latest(self, period: Period, has_ended: bool = False) -> Period:
        """Of a yearly one, the last that has begun, or that has ended."""
        if not period.yearly:
            return period
        years = (period.in_year(self._today.year + 1 - back) for back in range(4))
        return next(
            p for p in years if (p.last < self._today if has_ended else p.first <= self._today)
        )

    def _numeric(
        self, year: str | None, month: str | None = None, day: str | None = None
    ) -> Period:
        number = month and (_MONTHS.get(month) or int(month))
        if number and not 1 <= number <= 12:
            raise ValueError(month)
        if number and day:
            return _one_day(int(year) if year else None, number, int(day))
        return _months(int(year) if year else None, number or 1, 1 if number else 12)

    def _days(self, month: str, day: str, last: str, year: str | None) -> Period:
        first, end = (self._numeric(year, month, each) for each in sorted((day, last), key=int))
        return replace(first, last=end.last)

    def _years(self, year: str, last: str) -> Period:
        if (end := int(year[: -len(last)] + last)) <= int(year):
            raise ValueError(last)
        return _months(int(year), 1, 12 * (end - int(year) + 1))

    def _in_short_year(self, season: str | None, month: str | None, short: str) -> Period:
        year = 2000 + int(short)
        return self._yearly(season, month).in_year(year - 100 * (year > self._today.year))

    def _yearly(self, season: str | None, month: str | None) -> Period:
        return self._season(season) if season else self._numeric(None, month)

    def _year_last(self, first: str, mark: str, second: str, year: str) -> Period:
        """The day comes first, unless that cannot be."""
        day, month = (second, first) if int(second) > 12 else (first, second)
        return self._numeric(year, month, day)

    def _decade(self, century: str | None, tens: str) -> Period:
        year = int(f"{century or 20}{tens}0")
        return _months(year - 100 * (not century and year > self._today.year), 1, 120)

    def _season(self, season: str, year: str | None = None, next_year: str | None = None) -> Period:
        every = _months(None, (_SEASONS[season] + 6 * self._is_southern - 1) % 12 + 1, 3)
        if next_year and not (year and every.first > every.last and _follows(year, next_year)):
            raise ValueError(next_year)
        return every.in_year(int(year) + bool(next_year)) if year else every

    def _relative(self, which: str, season: str | None, month: str | None) -> Period:
        every = self._yearly(season, month)
        if which == "this" and (current := self._latest(every)).last < self._today:
            return (
                every.in_year(self._today.year)
                if current.last.year == self._today.year
                else current
            )
        return self._latest(every, has_ended=which != "this")

    def _in_relative_year(self, season: str | None, month: str | None, which: str) -> Period:
        return self._yearly(season, month).in_year(self._today.year - (which != "this"))

    def _whole_unit(self, unit: str, which: str = "", count: str | None = None) -> Period:
        """The calendar's day, week, month or year that lies so many back."""
        today = self._today
        back = _number(count) if count else which == "last"
        if unit in ("month", "year"):
            month = today.month - back if unit == "month" else 1 - 12 * back
            return _months(today.year, month, 1 if unit == "month" else 12)
        if unit == "day":
            return Period(today - timedelta(back), today - timedelta(back))
        monday = today - timedelta(today.weekday() + 7 * back)
        return Period(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6))

    def _recent(self, count: str | None, unit: str) -> Period:
        today, back = self._today, _number(count or "1")
        if unit in ("day", "week"):
            return Period(today - timedelta(back * (7 if unit == "week" else 1)), today)
        return Period(
            _day(today.year, today.month - back * (12 if unit == "year" else 1), today.day), today
        )

    def _near_day(self, word: str) -> Period:
        back = {"today": 0, "tonight": 0, "yesterday": 1, "last night": 1}.get(word)
        if back is None:
            back = (self._today.weekday() - _WEEKDAYS.index(word.split()[-1]) - 1) % 7 + 1
        return self._whole_unit("day", count=str(back))


def _follows(year: str, next_year: str) -> bool:
    return str(int(year) + 1).endswith(next_year)


def _number(text: str) -> int:
    return NUMBERS.get(text) or int(text)


_FORMS: list[tuple[str, Callable[..., Period]]] = [
    (
        rf"{_YEAR} (?:[-/.]|年|년) (?P<month>\d\d?)"
        r"(?: (?:[-/.]|月|월) (?P<day>\d\d?))?(?: [月日월일])?",
        Calendar._numeric,
    ),
    (rf"(?P<first>\d\d?) (?P<mark>[-/.]) (?P<second>\d\d?) (?P=mark) {_YEAR}", Calendar._year_last),
    (rf"(?P<month>\d\d?) [/.] {_YEAR}", Calendar._numeric),
    (rf"(?:{_SEASON}|{_FULL_MONTH}) (?:of )?(?P<which>last|this) year", Calendar._in_relative_year),
    (rf"{_DAY} (?:of |de )?{_MONTH}{_IN_YEAR}", Calendar._numeric),
    (
        rf"{_MONTH} {_DAY} {_TO.pattern}(?P<last>[0-3]?\d)(?:st|nd|rd|th)?"
        rf"(?! (?:{'|'.join(_MONTHS)})\b){_IN_YEAR}",
        Calendar._days,
    ),
    (rf"(?:{_SEASON}|{_MONTH}) (?:of )?' (?P<short>\d\d)", Calendar._in_short_year),
    (rf"{_MONTH} {_DAY}{_IN_YEAR}", Calendar._numeric),
    (rf"{_MONTH} (?:, |of |de )?{_YEAR}", Calendar._numeric),
    (rf"{_YEAR} {_FULL_MONTH}", Calendar._numeric),
    (rf"{_WHICH} (?:{_SEASON}|{_FULL_MONTH})", Calendar._relative),
    (rf"{_FULL_MONTH}(?P<year>(?!))?", Calendar._numeric),
    (rf"(?:the )?{_SEASON}{_IN_YEAR} [-–/] (?P<next_year>(?:\d\d)?\d\d)", Calendar._season),
    (rf"(?:the )?{_SEASON}{_IN_YEAR}", Calendar._season),
    (rf"{_YEAR} (?:[-–](?= \d\d\b)|/) (?P<last>(?:\d\d)?\d\d)", Calendar._years),
    (rf"(?:(?:the )?year )?{_YEAR}(?: [年년])?", Calendar._numeric),
    (r"(?:the )?(?:' )?(?P<century>19|20)?(?P<tens>\d)0(?: ' )?s", Calendar._decade),
    (rf"(?:the )?(?:last|past) {_COUNT} {_UNIT}", Calendar._recent),
    (rf"(?:the )?past (?P<count>(?!))?{_UNIT}", Calendar._recent),
    (r"(?P<which>last|this) (?P<unit>weekend|week|month|year)", Calendar._whole_unit),
    (rf"{_COUNT} {_UNIT} ago", Calendar._whole_unit),
    (
        rf"(?P<word>today|tonight|yesterday|last night|(?:last|on) (?:{'|'.join(_WEEKDAYS)}))",
        Calendar._near_day,
    ),
]
_POINTS = [(re.compile(f"{form}(?: |$)"), read) for form, read in _FORMS]
