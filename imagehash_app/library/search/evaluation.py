"""Finds the images that meet a condition."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.library.search.conditions import And, Condition, Is, Not, Or, all_of
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.listing import listing
from imagehash_app.store import opinions, selection
from imagehash_app.store.connections import Connection


def without_hidden(db: Connection, condition: Condition, said: Iterable[Is] = ()) -> Condition:
    """Also requires that an image is not hidden, unless the condition or what a sentence has
    ``said`` speaks of that."""
    is_asked = any(leaf.field == "hidden" for leaf in (*condition.leaves(), *said))
    if is_asked or not opinions.any_hidden(db):
        return condition
    return all_of(condition, Is("hidden", False))


def mask_of(catalogue: Catalogue, condition: Condition) -> np.ndarray | None:
    """By image id, and not to be changed. None stands for every image."""
    if isinstance(condition, Is):
        return _selected(catalogue, condition)
    assert isinstance(condition, And | Or | Not)
    masks = [mask for part in condition.parts if (mask := mask_of(catalogue, part)) is not None]
    if isinstance(condition, And):
        return reduce(np.logical_and, masks) if masks else None
    nothing = np.zeros(catalogue.size, bool)
    either = reduce(np.logical_or, masks, nothing) if len(masks) == len(condition.parts) else None
    if isinstance(condition, Or):
        return either
    return nothing if either is None else catalogue.every & ~either


def _selected(catalogue: Catalogue, leaf: Is) -> np.ndarray | None:
    if (select := FIELDS[leaf.field].select) is None:
        return None
    if isinstance(select, str):
        return catalogue.kept(leaf, lambda: catalogue.where(select, leaf.wanted))
    keep = catalogue.kept_with_results if FIELDS[leaf.field].follows_a_pass else catalogue.kept
    return keep(leaf, lambda: select(catalogue, leaf.wanted))


def allowed_ids(db: Connection, condition: Condition) -> np.ndarray | None:
    """Image ids, or None for all."""
    mask = mask_of(Catalogue(db), condition)
    return None if mask is None else np.flatnonzero(mask)


def matching(db: Connection, condition: Condition) -> np.ndarray:
    """Image ids, by folder and name or, within a collection, in its order."""
    if condition.value("collection") is None:
        return selection.by_path(db, allowed_ids(db, condition))
    catalogue = Catalogue(db)
    return listing(catalogue, mask_of(catalogue, condition), "date", condition).ids
