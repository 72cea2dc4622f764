"""More like this, less like that: reorders a Hamming shortlist by what the user's marks teach."""

from collections.abc import Sequence

import numpy as np

from imagehash_app.hashing import METHODS
from imagehash_app.library.search.by_picture import ExampleSearch
from imagehash_app.library.search.candidates import Candidates
from imagehash_app.library.search.snapshot import Snapshot
from imagehash_app.matching.feedback import relevance, spread
from imagehash_app.matching.hamming import HammingIndex
from imagehash_app.records import Example, Ranking
from imagehash_app.store import contents, images
from imagehash_app.store.connections import Connection

MAX_MARKS = 500
SHORTLIST_ROWS = 1500
SHORTLISTING_EXAMPLES = 12
BACKGROUND_ROWS = 200


def background_rows(snapshot: Snapshot) -> np.ndarray:
    """A sample that stands for the library at large."""
    size = len(snapshot.index)
    return np.random.default_rng(0).choice(size, min(size, BACKGROUND_ROWS), replace=False)


def ruled_out(db: Connection, bad: Sequence[Example]) -> np.ndarray:
    """Image ids. A bad frame rules out its video, which would else return with the next frame."""
    content_ids = (contents.id_of(db, each.digest) for each in bad if each.digest)
    ids = [images.showing(db, content_id) for content_id in content_ids if content_id]
    return np.concatenate([np.empty(0, np.int64), *ids])


class MarkedSearch:
    """Within one read transaction. The first good example is the query."""

    def __init__(
        self, db: Connection, snapshot: Snapshot, good: Sequence[Example], bad: Sequence[Example]
    ) -> None:
        self._db = db
        self._snapshot = snapshot
        self._good = [ExampleSearch(db, snapshot, example) for example in good]
        self._bad = [ExampleSearch(db, snapshot, example) for example in bad]
        self._ruled_out = ruled_out(db, bad)

    def rank(self, top: int, mask: np.ndarray | None) -> Candidates:
        """The whole shortlist, which may be longer than ``top``. Good examples come first, and bad
        ones are left out. A distance is the Hamming distance to the nearest good example, so the
        distances are not in order."""
        snapshot = self._snapshot
        allowed = ~np.isin(snapshot.image_ids, self._ruled_out)
        if mask is not None:
            allowed &= mask
        rows = self._shortlist(top, allowed)
        if len(rows):
            rows = rows[np.lexsort((-self._scores(rows), self._places_among_good(rows)))]
        codes = HammingIndex(snapshot.index.codes(rows))
        distances = np.min([codes.distances(each.code) for each in self._good], axis=0)
        query, *liked = (each.code for each in self._good)
        ids, bits = snapshot.image_ids[rows], snapshot.model.bits
        ranking = Ranking(ids, distances, query, bits, liked_codes=tuple(liked))
        return Candidates(ranking, snapshot.content_ids[rows])

    def _shortlist(self, top: int, allowed: np.ndarray) -> np.ndarray:
        query, *liked = self._good
        centres = [query, *liked[-SHORTLISTING_EXAMPLES:]]
        count = max(top, SHORTLIST_ROWS // len(centres))
        marked = np.isin(self._snapshot.content_ids, [each.content_id or 0 for each in liked])
        near = [centre.nearest(count, allowed)[0] for centre in centres]
        return np.unique(np.concatenate([*near, np.flatnonzero(marked & allowed)]))

    def _places_among_good(self, rows: np.ndarray) -> np.ndarray:
        places = {each.content_id: place for place, each in reversed(list(enumerate(self._good)))}
        content_ids = self._snapshot.content_ids[rows]
        return np.array([places.get(each, len(self._good)) for each in content_ids])

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        snapshot, marks = self._snapshot, [*self._good, *self._bad]
        drawn = background_rows(snapshot)
        pool = np.union1d(rows, drawn)
        background = np.searchsorted(pool, drawn)
        features = np.vstack([snapshot.vectors(self._db, pool), *(each.vector for each in marks)])
        if METHODS[snapshot.model.recipe.method].supervised:
            # These codes know the user's labels, which the vectors do not: give them an equal say.
            codes = np.vstack([snapshot.index.codes(pool), *(each.code for each in marks)])
            bits = np.unpackbits(codes, axis=1).astype(np.float32)
            features = np.hstack(
                [each / spread(each[background]) ** 0.5 for each in (features, bits)]
            )
        candidates, good, bad = np.split(features, [len(pool), len(pool) + len(self._good)])
        return relevance(candidates, background, good, bad)[np.searchsorted(pool, rows)]
