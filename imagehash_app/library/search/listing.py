"""A library in the orders that people leaf through it: by date, name, folder, size or colour."""

import os
from pathlib import Path

import numpy as np

from imagehash_app.library.search import colours
from imagehash_app.library.search.conditions import Condition
from imagehash_app.library.search.evaluation import allowed_ids
from imagehash_app.records import Listing, Order
from imagehash_app.store import folders, images, timeline
from imagehash_app.store.connections import Connection


def listing(db: Connection, condition: Condition, order: Order) -> Listing:
    if order == "colour":
        colour = condition.value("colour")
        return _by_colour(db, condition, colour) if colour else listing(db, condition, "date")
    only, total = allowed_ids(db, condition), images.count(db)
    if order == "date":
        return _by_date(timeline.moments(db, only, total))
    if order == "size":
        ids, sizes = timeline.sizes(db, only, total)
        return Listing(ids[np.argsort(-sizes, kind="stable")])
    by_name = timeline.folder_ids(db, only, total)
    return Listing(by_name.ids) if order == "name" else _by_folder(db, by_name)


def _by_colour(db: Connection, condition: Condition, colour: str) -> Listing:
    ids, shares = colours.having(db, colour)
    ids = ids[np.argsort(-shares, kind="stable")]
    only = allowed_ids(db, condition.with_values(colour=None))
    return Listing(ids if only is None else ids[np.isin(ids, only)])


def _by_date(moments: timeline.Column) -> Listing:
    """Frames of one second run backwards by name, as the seconds around them do."""
    rows = np.argsort(moments.values, kind="stable")[::-1]
    days = moments.values[rows] // timeline.DAY
    starts = _run_starts(days)
    return Listing(moments.ids[rows], starts, days=days[starts].astype("datetime64[D]"))


def _by_folder(db: Connection, by_name: timeline.Column) -> Listing:
    every = [folder for root in folders.roots(db) for folder in folders.under(db, root)]
    every.sort(key=lambda each: (each.root.path, timeline.name_key(each.relative), each.relative))
    place_of = np.zeros(max((each.id for each in every), default=0) + 1, np.int64)
    place_of[[each.id for each in every]] = np.arange(len(every))
    places = place_of[by_name.values]
    rows = np.argsort(places, kind="stable")
    starts = _run_starts(places[rows])
    paths = (Path(os.fsdecode(every[place].path)) for place in places[rows[starts]].tolist())
    return Listing(by_name.ids[rows], starts, folders=tuple(paths))


def _run_starts(keys: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))
