"""A library in the orders that people leaf through it: by date, name, folder, size or colour."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from imagehash_app.library.collections.names import require_collection
from imagehash_app.library.labels.dates import without_dates
from imagehash_app.library.search import colours
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.library.search.conditions import Condition
from imagehash_app.records import Listing, Order
from imagehash_app.store import collections, folders, places, timeline
from imagehash_app.store.connections import Connection

_SAMPLED_OF_A_DAY = 25


def listing(
    catalogue: Catalogue, mask: np.ndarray | None, order: Order, condition: Condition
) -> Listing:
    """The images of the mask. The condition may name a colour or a collection to order them by."""

    def kept(ids: np.ndarray) -> np.ndarray | slice:
        return slice(None) if mask is None else mask[ids]

    db, colour, collection = catalogue.db, *map(condition.value, ("colour", "collection"))
    if collection is not None and order not in ("oldest", "newest"):
        ids = collections.image_ids(db, require_collection(db, collection))
    elif order == "colour" and colour:
        ids, shares = colours.having(db, colour)
        ids = ids[np.argsort(-shares, kind="stable")]
    elif order == "size":
        ids, sizes = timeline.column(db, "size")
        ids = ids[np.argsort(-sizes, kind="stable")]
    elif order == "name":
        ids = timeline.column(db, "folder_id")[0]
    elif order == "folder":
        ids, folder_ids = timeline.column(db, "folder_id")
        return _by_folder(db, ids[kept(ids)], folder_ids[kept(ids)])
    else:
        rows, step = kept(catalogue.dates.ids), -1 if order == "oldest" else 1
        return _by_date(catalogue, *(each[rows][::step] for each in catalogue.dates))
    return Listing(ids[kept(ids)])


def _by_date(
    catalogue: Catalogue, ids: np.ndarray, days: np.ndarray, folder_ids: np.ndarray
) -> Listing:
    starts = _run_starts(days)
    events = catalogue.kept_with_files("events", lambda: _event_names(catalogue.db))
    towns = catalogue.kept_with_files("towns", lambda: places.short_names(catalogue.db))
    place_ids = catalogue.place_ids if towns else None

    def about(number: int) -> tuple[str, str]:
        end = starts[number + 1] if number + 1 < len(starts) else len(ids)
        rows = np.unique(np.linspace(starts[number], end - 1, _SAMPLED_OF_A_DAY).astype(int))
        where = "" if place_ids is None else _commonest(map(towns.get, place_ids[ids[rows]]), 2)
        return _commonest(map(events.get, folder_ids[rows]), 1), where

    return Listing(ids, starts, days=days[starts].astype("datetime64[D]"), about=about)


def _commonest(names: Iterable[str | None], count: int) -> str:
    return " and ".join(name for name, _ in Counter(filter(None, names)).most_common(count))


def _event_names(db: Connection) -> dict[int, str]:
    """What each folder's name says besides a date. A root's says nothing."""
    return {id_: without_dates(name) for id_, name in folders.last_names(db).items()}


def _by_folder(db: Connection, ids: np.ndarray, folder_ids: np.ndarray) -> Listing:
    every = [folder for root in folders.roots(db) for folder in folders.under(db, root)]
    every.sort(key=lambda each: (each.root.path, timeline.name_key(each.relative), each.relative))
    place_of = np.zeros(max((each.id for each in every), default=0) + 1, np.int64)
    place_of[[each.id for each in every]] = np.arange(len(every))
    places = place_of[folder_ids]
    rows = np.argsort(places, kind="stable")
    starts = _run_starts(places[rows])
    paths = (Path(os.fsdecode(every[place].path)) for place in places[rows[starts]].tolist())
    return Listing(ids[rows], starts, folders=tuple(paths))


def _run_starts(keys: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[len(keys) > 0, keys[1:] != keys[:-1]])
