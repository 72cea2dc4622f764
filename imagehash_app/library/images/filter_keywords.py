"""Turns the filters that a script or a command names into ``Filters``, or says what is wrong."""

from collections.abc import Mapping
from dataclasses import fields
from datetime import date
from numbers import Integral
from typing import Any

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.dominant import COLOURS
from imagehash_app.library.locations import absolute
from imagehash_app.records import ORIENTATIONS, Filters

_NAMES = [field.name for field in fields(Filters)]
_CHOICES = {"colour": tuple(COLOURS), "orientation": ORIENTATIONS}
_RANGES = (("since", "until"), ("min_side", "max_side"))


def filters_from(keywords: Mapping[str, Any]) -> Filters:
    """None leaves a filter off."""
    for unknown in keywords.keys() - set(_NAMES):
        raise InvalidRequest(f"There is no filter “{unknown}”. Choose from {', '.join(_NAMES)}.")
    given = {name: _checked(name, value) for name, value in keywords.items() if value is not None}
    for low, high in _RANGES:
        if low in given and high in given and given[low] > given[high]:
            raise InvalidRequest(f"The range from {given[low]} to {given[high]} runs backwards.")
    return Filters(**given)


def _checked(name: str, value: Any) -> Any:
    if name == "folder":
        return absolute(value)
    if name in ("since", "until"):
        fits, wanted = type(value) is date, "a datetime.date"
    elif name in ("min_side", "max_side", "max_distance"):
        fits, wanted = isinstance(value, Integral) and int(value) >= 0, "a whole number from 0 up"
    elif name in _CHOICES:
        fits, wanted = value in _CHOICES[name], f"one of {', '.join(_CHOICES[name])}"
    else:
        fits, wanted = isinstance(value, str), "text"
    if not fits:
        raise InvalidRequest(f"The filter “{name}” takes {wanted}, not {value!r:.80}.")
    return value
