"""Images in natural order of name, with what else they are sorted by.

One index holds all of it, so a million are read without visiting a row or calling a date function.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from imagehash_app.imaging.metadata.dates import local_time
from imagehash_app.store.connections import Connection, id_list, parsed
from imagehash_app.text import folded

DAY = 86_400
_WEEK = 7 * DAY
_EPOCH = np.datetime64(0, "s").item()
_NUMBER = re.compile(rb"0*(\d+)")
# The end of a folder's name or of a stem comes before any text that would continue it.
_ENDS_FIRST = bytes.maketrans(b"/.", b"\x01\x02")
# A few images are looked up one by one. From this share up, reading the whole index is quicker.
_LOOKED_UP_SHARE = 0.1


class Column(NamedTuple):
    """Image ids in natural order of name, and a value for each."""

    ids: np.ndarray
    values: np.ndarray


def name_key(name: bytes) -> bytes:
    """Sorts "IMG_9" before "img_10", and "é" with "e". Libraries store it, so a change to it
    needs a new format."""
    if not name.isascii():
        name = folded(name.decode(errors="replace")).encode()
    return _NUMBER.sub(_by_length, name.lower().translate(_ENDS_FIRST))


def _by_length(number: re.Match[bytes]) -> bytes:
    return b"0%c%b" % (min(len(number[1]), 255), number[1])


def folder_ids(db: Connection, only: np.ndarray | None, total: int) -> Column:
    """Of all ``total`` images, or ``only`` of some. So too the next two."""
    return _column(db, "folder_id", only, total)


def sizes(db: Connection, only: np.ndarray | None, total: int) -> Column:
    return _column(db, "size", only, total)


def moments(db: Connection, only: np.ndarray | None, total: int) -> Column:
    """``ImageInfo.date``, in seconds from 1970 on the clock that it is shown by."""
    # The lowest bit marks an mtime. It is in UTC, and the computer's zone may change any day.
    marked = "coalesce(dated_at * 2, coalesce(mtime_ns, 0) / 1000000000 * 2 + 1)"
    ids, seconds = _column(db, marked, only, total)
    is_mtime = (seconds & 1).astype(bool)
    seconds >>= 1
    seconds[is_mtime] += _zone_offsets(seconds[is_mtime])
    return Column(ids, seconds)


def _column(db: Connection, value: str, only: np.ndarray | None, total: int) -> Column:
    is_few = only is not None and len(only) < total * _LOOKED_UP_SHARE
    if only is not None and is_few:
        joined = db.execute(
            f"""SELECT group_concat(id), group_concat(value) FROM (SELECT id, {value} AS value
            FROM (SELECT value AS wanted FROM json_each(?)) CROSS JOIN images ON id = wanted
            ORDER BY name_key, folder_id)""",
            (id_list(only.tolist()),),
        ).fetchone()
    else:
        joined = db.execute(
            f"""SELECT group_concat(id), group_concat({value}) FROM files
            INDEXED BY images_in_order WHERE content_id IS NOT NULL AND problem IS NULL"""
        ).fetchone()
    ids, values = map(parsed, joined)
    kept = slice(None) if only is None or is_few else np.isin(ids, only)
    return Column(ids[kept], values[kept])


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
