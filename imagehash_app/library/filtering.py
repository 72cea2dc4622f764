"""Applies filters to a library, and to a ranking."""

from dataclasses import fields, replace
from datetime import date
from typing import Any

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging.dominant import COLOURS
from imagehash_app.library.folders import ids_under
from imagehash_app.library.label_names import Spelling
from imagehash_app.library.locations import absolute
from imagehash_app.records import NO_FILTERS, ORIENTATIONS, Filters, Ranking
from imagehash_app.store import selection
from imagehash_app.store.connections import Connection


def filters_from(keywords: dict[str, Any]) -> Filters:
    names = [field.name for field in fields(Filters)]
    for unknown in keywords.keys() - set(names):
        raise InvalidRequest(f"There is no filter “{unknown}”. Choose from {', '.join(names)}.")
    filters = Filters(**keywords)
    return filters if filters.folder is None else replace(filters, folder=absolute(filters.folder))


def matching(db: Connection, filters: Filters) -> np.ndarray:
    """Image ids, by folder and name."""
    _check(filters)
    ids = selection.select(db, filters, ids_under(db, filters.folder) if filters.folder else ())
    if filters.label and not len(ids):
        label = Spelling(db).of(filters.label)
        if label != filters.label:
            return matching(db, replace(filters, label=label))
    return ids


def allowed_ids(db: Connection, filters: Filters) -> np.ndarray | None:
    """As ``matching``, but None where every image would match."""
    return None if replace(filters, max_distance=None) == NO_FILTERS else matching(db, filters)


def cut_off(ranking: Ranking, max_distance: int | None) -> Ranking:
    if max_distance is None:
        return ranking
    near = ranking.distances <= max_distance
    return replace(ranking, ids=ranking.ids[near], distances=ranking.distances[near])


def _check(filters: Filters) -> None:
    for kind, choices in (("colour", COLOURS), ("orientation", ORIENTATIONS)):
        if (chosen := getattr(filters, kind)) not in (None, *choices):
            raise InvalidRequest(
                f"There is no {kind} “{chosen}”. Choose from {', '.join(choices)}."
            )
    for day in (filters.since, filters.until):
        if day is not None and type(day) is not date:
            raise InvalidRequest(f"A date filter takes a datetime.date, not {day!r}.")
