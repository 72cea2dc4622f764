"""Turns a position, or the names that somebody typed, into a town, a region and a country.

The table is GeoNames' towns, from south to north, with an array for each fact. Each country's
names are a member of their own, a line for each town, so only those in use are unpacked.
"""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np

from imagehash_app.records import Place, Position
from imagehash_app.text import folded
from imagehash_app.user_folders import resource

FARTHEST_KM = 100
NEAR_TOWNS = 12
PULL = 0.4
"""A town draws addresses from around it as this power of its population."""
CITY_DENSITY = 15_000
"""People to a km². A disc that would hold a city so densely is inside it, districts and all."""
_KM_PER_DEGREE = 111.2
_DOMINANT = 23
"""Ten times the population, in the table's tenths of a natural logarithm."""


def zone_at(position: Position) -> str:
    """The name of a time zone. Beyond territorial waters it starts with "Etc/"."""
    from tzfpy import get_tz  # It takes a tenth of a second to load.

    return get_tz(position[1], position[0])


def place_of(position: Position | None, typed: Place | None) -> Place | None:
    """What was typed wins, and the position fills in the rest."""
    found = _towns().at(position) if position else None
    if typed is None:
        return found
    country = country_code(typed.country) or (found.country if found else "")
    near = position if found and found.country == country else None
    known = _towns().named(typed.town, typed.region, country, near) if typed.town else None
    rest = known or (near and found) or Place()
    place = replace(rest, country=rest.country or country)
    if not known:
        place = replace(place, town=typed.town or rest.town, region=rest.region or typed.region)
    names = (*place.names, *(found.names if found else ()), *typed.names, typed.town, typed.region)
    unknown_country = () if country else (typed.country,)
    return replace(place, names=tuple(dict.fromkeys(filter(None, (*names, *unknown_country)))))


def country_names(code: str) -> list[str]:
    """The English one first."""
    return _index()["countries"].get(code, [code] if code else [])


def country_code(name: str) -> str:
    """From a name in any language, or the code itself. Empty if it is not known."""
    return _codes().get(folded(name), "") if name else ""


@cache
def _codes() -> dict[str, str]:
    countries = _index()["countries"].items()
    return {folded(name): code for code, names in countries for name in (*names, code)}


@cache
def _index() -> dict:
    return json.loads(_member("index").tobytes())


def _member(name: str) -> np.ndarray:
    with np.load(resource("places.npz")) as table:
        return table[name]


@cache
def _towns() -> "_Towns":
    return _Towns()


class _Towns:
    def __init__(self) -> None:
        self._latitudes = (np.cumsum(_member("steps_north")) / 1e3).astype(np.float32)
        self._longitudes = (_member("longitudes") / 1e3).astype(np.float32)
        self._log_people, self._regions = _member("log_people"), _member("regions")
        self._zones = _member("zones")
        self._zone_ids = {name: at for at, name in enumerate(_index()["zones"])}
        self._by_country: dict[str, dict[int, str]] = {}
        self._rows_named = cache(self._search)

    def at(self, position: Position) -> Place | None:
        """The town that a letter would be addressed to. The nearest one, which is often a
        district of it, is among the names."""
        if (zone := zone_at(position)).startswith("Etc/"):
            return None
        (rows, km), zone_id = self._around(position), self._zone_ids.get(zone, -1)
        if not len(rows):
            return self._country_in(zone_id)
        # Time zones follow borders, so a town across one is passed over.
        is_inside = self._zones[rows] == zone_id
        rows, km = (rows[is_inside], km[is_inside]) if is_inside.any() else (rows, km)
        order = np.argsort(km)
        order = order[self._regions[rows[order]] == self._regions[rows[order[0]]]]
        rows, km = rows[order], km[order]
        people = np.exp(self._log_people[rows] / 10)
        drawing = (people**PULL / (km + 1))[:NEAR_TOWNS].argmax()
        around = np.flatnonzero(np.pi * km**2 * CITY_DENSITY < people)
        largest = max([drawing, *around], key=people.__getitem__)
        found = [self._place(row) for row in rows[[largest, drawing, 0]]]
        names = dict.fromkeys(name for place in found for name in place.names)
        return replace(found[0], names=tuple(names))

    def _country_in(self, zone_id: int) -> Place | None:
        """All that is known of a desert or a tundra."""
        counts = np.bincount(self._regions[self._zones == zone_id])
        return Place(country=_index()["regions"][counts.argmax()][0]) if len(counts) else None

    def _around(self, position: Position) -> tuple[np.ndarray, np.ndarray]:
        latitude, longitude = position
        reach = FARTHEST_KM / _KM_PER_DEGREE
        ends = np.array([latitude - reach, latitude + reach], np.float32)
        first, last = np.searchsorted(self._latitudes, ends)
        east = (self._longitudes[first:last] - longitude + 180) % 360 - 180
        north = self._latitudes[first:last] - latitude
        km = _KM_PER_DEGREE * np.hypot(north, east * np.cos(np.radians(latitude)))
        rows = np.flatnonzero(km <= FARTHEST_KM)
        return first + rows, km[rows]

    def named(self, town: str, region: str, country: str, near: Position | None) -> Place | None:
        """None unless one town of that name is far the likeliest."""
        rows = self._rows_named(town, country)
        if near:
            rows = np.intersect1d(rows, self._around(near)[0]).tolist()
        regions = _index()["regions"]
        inside = [row for row in rows if _stands_for(region, regions[self._regions[row]][1])]
        sizes = sorted(((int(self._log_people[row]), row) for row in inside or rows), reverse=True)
        is_clear = len(sizes) == 1 or (len(sizes) > 1 and sizes[0][0] - sizes[1][0] >= _DOMINANT)
        return self._place(sizes[0][1]) if is_clear else None

    def _search(self, town: str, country: str) -> list[int]:
        wanted = f"\t{folded(town)}\t"
        return [
            row
            for code in ([country] if country else _index()["countries"])
            for row, names in _folded_lines(self, code)
            if wanted in names
        ]

    def _place(self, row: int) -> Place:
        country, region = _index()["regions"][self._regions[row]]
        names = self.lines(country)[int(row)].split("\t")
        return Place(names[0], region, country, tuple(names))

    def lines(self, country: str) -> dict[int, str]:
        """The names of a country's towns, by row."""
        if country not in self._by_country:
            is_its = np.array([code == country for code, _ in _index()["regions"]])
            rows = np.flatnonzero(is_its[self._regions]).tolist()
            lines = _member(country).tobytes().decode().split("\n")
            self._by_country[country] = dict(zip(rows, lines, strict=True))
        return self._by_country[country]


def _stands_for(typed: str, region: str) -> bool:
    """Whether it is the region's name, or may be short for it as "ME" is for Maine."""
    if re.fullmatch("[A-Z]{2,3}", typed):
        return bool(re.match(".*".join(typed), region, re.IGNORECASE))
    return bool(typed) and folded(typed) == folded(region)


@cache
def _folded_lines(towns: _Towns, country: str) -> list[tuple[int, str]]:
    lines = towns.lines(country)
    whole = folded("\t" + "\t\n\t".join(lines.values()) + "\t")
    return list(zip(lines, whole.split("\n"), strict=True))
