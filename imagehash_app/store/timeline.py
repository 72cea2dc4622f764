"""Images in natural order of name, with what else they are sorted by.

One index holds all of it, so a million are read without visiting a row or calling a date function.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from imagehash_app.imaging.metadata.dates import local_time
from imagehash_app.store.connections import Connection, parsed
from imagehash_app.text import folded

DAY = 86_400
_WEEK = 7 * DAY
_EPOCH = np.datetime64(0, "s").item()
_NUMBER = re.compile(rb"0*(\d+)")
# The end of a folder's name or of a stem comes before any text that would continue it.
_ENDS_FIRST = bytes.maketrans(b"/.", b"\x01\x02")
_UNZONED, _MTIME, _ZONE_CODES = 0, 1, 256


class Dates(NamedTuple):
    """The images, newest first, each with its local day from 1970 and its folder."""

    ids: np.ndarray
    days: np.ndarray
    folder_ids: np.ndarray


def name_key(name: bytes) -> bytes:
    """Sorts "IMG_9" before "img_10", and "é" with "e". Libraries store it, so a change to it
    needs a new format."""
    if not name.isascii():
        name = folded(name.decode(errors="replace")).encode()
    return _NUMBER.sub(_by_length, name.lower().translate(_ENDS_FIRST))


def _by_length(number: re.Match[bytes]) -> bytes:
    return b"0%c%b" % (min(len(number[1]), 255), number[1])


def column(db: Connection, *values: str) -> list[np.ndarray]:
    """The ids of the images in natural order of name, and these values of each."""
    joined = ", ".join(f"group_concat({each})" for each in ("id", *values))
    sql = f"""SELECT {joined} FROM files
        INDEXED BY images_in_order WHERE content_id IS NOT NULL AND problem IS NULL"""
    return list(map(parsed, db.execute(sql).fetchone()))


def dates(db: Connection) -> Dates:
    """In order of the true moment. Those of one instant run backwards by name."""
    # One number holds the time and a code for the zone, in quarters of an hour. An mtime is in
    # UTC, since the computer's zone may change any day.
    packed = f"""coalesce(
        (dated_at * 1000 + milliseconds) * {_ZONE_CODES} + coalesce(zone / 15 + 128, {_UNZONED}),
        coalesce(mtime_ns, 0) / 1000000000 * 1000 * {_ZONE_CODES} + {_MTIME})"""
    ids, times, folder_ids = column(db, packed, "folder_id")
    local, codes = np.divmod(times, _ZONE_CODES)
    is_mtime, is_zoned = codes == _MTIME, codes > _MTIME
    zones = (codes - 128) * 900_000
    zones[is_mtime] = 1000 * _zone_offsets(local[is_mtime] // 1000)
    local[is_mtime] += zones[is_mtime]
    zones[~is_zoned] = _nearest(local[~is_zoned], local[is_zoned], zones[is_zoned])
    rows = np.argsort(local - zones, kind="stable")[::-1]
    days = local[rows] // (1000 * DAY)
    return Dates(ids[rows], days.astype(np.int32), folder_ids[rows].astype(np.int32))


def _nearest(times: np.ndarray, known: np.ndarray, zones: np.ndarray) -> np.ndarray | int:
    """A picture without a zone was most likely taken where those around that time were."""
    if not len(known):
        return 0
    order = np.argsort(known)
    known, zones = known[order], zones[order]
    changes = np.flatnonzero(zones[1:] != zones[:-1])
    halfway = (known[changes] + known[changes + 1]) // 2
    return np.r_[zones[changes], zones[-1]][np.searchsorted(halfway, times)]


def _zone_offsets(seconds: np.ndarray) -> np.ndarray:
    """The system is asked about each week that occurs, and when the clocks changed within it."""
    since = []
    for start in (np.unique(seconds // _WEEK) * _WEEK).tolist():
        since.append(start)
        if (offset := _offset_at(start)) != _offset_at(start + _WEEK - 1):
            week = range(start, start + _WEEK)
            since.append(start + bisect_left(week, True, key=lambda at: _offset_at(at) != offset))
    offsets = np.array([_offset_at(each) for each in since], np.int64)
    return offsets[np.searchsorted(since, seconds, "right") - 1]


def _offset_at(second: int) -> int:
    return int((local_time(second) - _EPOCH).total_seconds()) - second
