"""Settles when a picture was taken, and in which zone, from all the dates that are said of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from imagehash_app.imaging.metadata import dates, gazetteer
from imagehash_app.imaging.metadata.dates import Dated
from imagehash_app.records import Position

WIDEST_ZONE = timedelta(hours=14)
ZONE_STEP = timedelta(minutes=15)
_SLACK = timedelta(minutes=1)
_CORRECTING = ("sidecar", "takeout")
_CORRECTED = ("exif", "xmp", "iptc", "png")


def settled(said: Sequence[Dated], position: Position | None, seconds: float = 0) -> Dated | None:
    """``seconds`` is a video's length. The result is still in UTC if nothing tells its zone."""
    if (best := dates.best(said)) is None:
        return None
    length = timedelta(seconds=seconds)
    others = (each for each in said if each.source in _CORRECTING and not each.is_digitised)
    if best.source in _CORRECTED:
        best = dates.best(each for each in others if _corrects(each, best, length)) or best
    if best.is_utc:
        best = _by_the_name(best, [each for each in said if each.source == "name"], length)
    if best.is_utc or best.zone is None:
        best = _by_another(best, said, length) or _by_position(best, position)
    return best


def as_zone(gap: timedelta, slack: timedelta = _SLACK) -> timedelta | None:
    """The zone that explains the gap between a local time and UTC, if there is one."""
    zone = round(gap / ZONE_STEP) * ZONE_STEP
    return zone if abs(gap - zone) <= slack and abs(zone) <= WIDEST_ZONE else None


def _corrects(later: Dated, own: Dated, length: timedelta) -> bool:
    """Whether it says more than a zone, a vaguer date or a recording's end explains."""
    day = own.moment.date()
    vaguer = day, day.replace(day=1), day.replace(month=1, day=1)
    if not later.has_time and later.moment.date() in vaguer:
        return False
    gap = own.moment - later.moment
    return all(as_zone(each) is None for each in (gap, gap - length, gap + length))


def _by_the_name(utc: Dated, names: list[Dated], length: timedelta) -> Dated:
    """Phones put the local time in a name, and a converter stamps a film with its own day."""
    for name in names:
        gap = name.moment - utc.moment
        if utc.source != "takeout" and gap < -(WIDEST_ZONE + length + timedelta(days=1)):
            return name
        if name.has_time and not name.is_utc and abs(gap) <= WIDEST_ZONE + length + _SLACK:
            zones = [as_zone(each, 2 * _SLACK) for each in (gap + length, gap)]
            zone = next((each for each in zones if each is not None), None)
            if zone is not None or utc.source != "takeout":
                return replace(name, source=utc.source, zone=zone)
    return utc


def _by_another(dated: Dated, said: Sequence[Dated], length: timedelta) -> Dated | None:
    """Another source may have the same time together with its zone, or as a local time."""
    for other in (each for each in said if each.zone is not None):
        shift = other.zone if dated.is_utc and other.zone else timedelta()
        if abs(other.moment - shift - dated.moment) <= _SLACK:
            return replace(dated, moment=dated.moment + shift, zone=other.zone, is_utc=False)
    for other in said if dated.is_utc else ():
        if other.source in ("xmp", "sidecar") and other.has_time and not other.is_digitised:
            gap = other.moment - dated.moment
            # No gap at all says only that a program copied the time.
            if zone := as_zone(gap) or as_zone(gap + length):
                return replace(other, zone=zone)
    return None


def _by_position(dated: Dated, position: Position | None) -> Dated:
    with suppress(ZoneInfoNotFoundError, ValueError, OverflowError):
        if position and dated.has_time:
            there = ZoneInfo(gazetteer.zone_at(position))
            local = dated.moment.replace(tzinfo=UTC if dated.is_utc else there).astimezone(there)
            moment = local.replace(tzinfo=None, fold=0)
            return replace(dated, moment=moment, zone=local.utcoffset(), is_utc=False)
    return dated
