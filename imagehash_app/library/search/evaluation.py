"""Finds the images that meet a condition."""

import numpy as np

from imagehash_app.library.search.conditions import And, Condition, Is, Not, Or
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.store import selection
from imagehash_app.store.connections import Connection


def allowed_ids(
    db: Connection, condition: Condition, among: np.ndarray | None = None
) -> np.ndarray | None:
    """Image ids in no order. Here and in ``among``, None stands for every image."""
    match condition:
        case And(parts):
            for part in sorted(parts, key=_cost):
                among = allowed_ids(db, part, among)
            return among
        case Or(parts):
            found = [ids for part in parts if (ids := allowed_ids(db, part, among)) is not None]
            ids = np.concatenate([np.empty(0, np.int64), *found])
            return np.unique(ids) if len(found) == len(parts) else among
        case Not(parts):
            every = selection.meeting(db, "TRUE") if among is None else among
            unwanted = allowed_ids(db, Or(parts), among)
            return every[:0] if unwanted is None else every[~np.isin(every, unwanted)]
    assert isinstance(condition, Is)
    if (select := FIELDS[condition.field].select) is None:
        return among
    if isinstance(select, str):
        return selection.meeting(db, select, condition.wanted, among=among)
    ids = select(db, condition.wanted)
    return ids if among is None else among[np.isin(among, ids)]


def matching(db: Connection, condition: Condition) -> np.ndarray:
    """Image ids, by folder and name or, within a collection, in its order."""
    ids = allowed_ids(db, condition)
    return ids if ids is not None and condition.value("collection") else selection.by_path(db, ids)


def _cost(condition: Condition) -> int:
    return list(FIELDS).index(condition.field) if isinstance(condition, Is) else len(FIELDS)
