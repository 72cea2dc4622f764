"""Turns results into the grid's tiles: each has a shape, and a RAW with its JPEG is one."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from imagehash_app.library.search.candidates import Candidates
from imagehash_app.library.search.catalogue import Catalogue, Memory
from imagehash_app.library.search.search import Results
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import tiles

_FEW = 3000
"""The shapes of so many are read sooner than all are."""


class Tiles:
    def __init__(self, workspace: Workspace) -> None:
        self._store, self._memory, self._lock = workspace.store, Memory(), threading.Lock()

    def of(self, results: Results) -> Results:
        with self._store.read() as db:
            catalogue = Catalogue(db, self._memory)
            raws, partners = _raw_pairs(catalogue)
            if len(raws):
                is_shown = catalogue.mask(results.ids)
                are_both = is_shown[raws] & is_shown[partners]
                results = _without(results, np.isin(results.ids, raws[are_both]))
                results = replace(results, with_raws=frozenset(partners.tolist()))
        return replace(results, shapes=self.shapes(results.ids))

    def shapes(self, ids: np.ndarray) -> np.ndarray:
        """Widths over heights."""
        with self._store.read() as db:
            catalogue = Catalogue(db, self._memory)
            by_id = (
                self._every_shape(catalogue)
                if len(ids) > _FEW or catalogue.has_with_files("shapes")
                else tiles.shapes(db, catalogue.size, ids)
            )
        return by_id.take(ids, mode="clip")

    def load(self) -> None:
        """Do now the reading that the timeline would wait for."""
        with self._store.read() as db:
            self._every_shape(Catalogue(db, self._memory))

    def with_raws(self, ids: Sequence[int]) -> list[int]:
        """The files that these tiles stand for."""
        with self._store.read() as db:
            raws, partners = _raw_pairs(Catalogue(db, self._memory))
        return list(dict.fromkeys([*ids, *raws[np.isin(partners, ids)].tolist()]))

    def _every_shape(self, catalogue: Catalogue) -> np.ndarray:
        with self._lock:
            return catalogue.kept_with_files(
                "shapes", lambda: tiles.shapes(catalogue.db, catalogue.size)
            )


def _raw_pairs(catalogue: Catalogue) -> tuple[np.ndarray, np.ndarray]:
    return catalogue.kept_with_files("pairs", lambda: tiles.raw_pairs(catalogue.db))


def _without(results: Results, is_dropped: np.ndarray) -> Results:
    """No run of a listing is emptied, since a pair has one folder and one date."""
    kept, ranking, listing = np.flatnonzero(~is_dropped), results.ranking, results.listing
    ids = results.ids[kept]
    if listing:
        starts = None if listing.starts is None else kept.searchsorted(listing.starts)
        listing = replace(listing, ids=ids, starts=starts)
    ranking = ranking and Candidates(ranking, results.ids).taken(kept).ranking
    return replace(results, ids=ids, ranking=ranking, listing=listing)
