"""The kinds of value that fields take: how each is checked, and read from text."""

import re
from calendar import monthrange
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from numbers import Integral
from pathlib import Path
from typing import Any

from imagehash_app.imaging.palette import COLOURS, colour_from
from imagehash_app.library.locations import absolute
from imagehash_app.library.search.periods import Period, period_from

_PERIOD = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?[-/.]?")


@dataclass(frozen=True)
class Kind:
    """``check`` gives a caller's value its usual form, and ``parse`` reads one that was typed or
    stored. Both raise ``ValueError``, which ``wanted`` and ``advice`` then explain."""

    metavar: str
    wanted: str
    check: Callable[[Any], Any]
    parse: Callable[[str], Any] = str
    advice: str = ""
    choices: Mapping[Any, str] | None = None
    """The title of each value, if there are few."""


def _only(fits: Callable[[Any], bool]) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not fits(value):
            raise ValueError(value)
        return int(value) if isinstance(value, Integral) else value

    return check


def period(text: str) -> tuple[date, date]:
    """The first and last day of a year, a month or a day."""
    if not (match := _PERIOD.fullmatch(text)):
        raise ValueError(text)
    year, month, day = match.groups()
    first = date(int(year), int(month or 1), int(day or 1))
    last_month = int(month or 12)
    return first, date(first.year, last_month, int(day or monthrange(first.year, last_month)[1]))


def day(end: int) -> Kind:
    """A typed year or month stands for its first day, or with ``end`` 1 for its last."""
    advice = "Write a year, a month or a day: 2024, 2024-06 or 2024-06-30."
    is_day = _only(lambda value: type(value) is date)
    return Kind("YYYY-MM-DD", "a datetime.date", is_day, lambda text: period(text)[end], advice)


def number(advice: str, least_typed: int = 0) -> Kind:
    is_count = _only(lambda value: isinstance(value, Integral) and int(value) >= 0)
    is_sensible = _only(lambda text: text.isdecimal() and least_typed <= int(text) < 10**6)
    wanted = "a whole number from 0 up"
    return Kind("N", wanted, is_count, lambda text: int(is_sensible(text)), advice)


def one_of(choices: Mapping[Any, str], wanted: str = "") -> Kind:
    metavar = "N" if 0 in choices else "|".join(choices)
    is_offered = _only(lambda value: isinstance(value, Integral | str) and value in choices)
    return Kind(metavar, wanted or f"one of {', '.join(choices)}", is_offered, choices=choices)


def _is_yes(text: str) -> bool:
    return text.lower() in ("yes", "true", "1")


TEXT = Kind("TEXT", "text", _only(lambda value: isinstance(value, str)))
PERIOD = Kind(
    "WHEN",
    "a period such as “July 2019”",
    lambda value: value if isinstance(value, Period) else period_from(str(value)),
    period_from,
    "Write a period, such as 2019, July 2019, last summer or 2017 to 2018.",
)
FLAG = Kind("", "True", _only(lambda value: value is True or value == 1), _is_yes)
FOLDER = Kind("DIR", "a path", absolute, lambda text: Path(text) if text else text)
COLOUR = Kind(
    "COLOUR",
    f"#rrggbb or one of {', '.join(COLOURS)}",
    lambda value: colour_from(value if isinstance(value, str) else ""),
    colour_from,
    "Write a colour’s code, such as #d93636, or the name of a swatch.",
)
