"""Ranks by words: a Hamming shortlist, rescored from the stored vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from imagehash_app.hashing.signs import agreement
from imagehash_app.library.models.encoder import WordsEncoder
from imagehash_app.library.search import grading
from imagehash_app.library.search.by_marks import SHORTLISTING_EXAMPLES, background_rows, ruled_out
from imagehash_app.library.search.by_picture import ExampleSearch
from imagehash_app.library.search.candidates import Candidates
from imagehash_app.library.search.snapshot import Snapshot
from imagehash_app.matching.feedback import relevance
from imagehash_app.matching.hamming import HammingIndex
from imagehash_app.records import Example, Ranking
from imagehash_app.store.connections import Connection

RESCORED_ROWS = 4000
SHORTLIST_SHARE, SHORTLIST_FACTOR = 0.03, 5
"""The Hamming shortlist is this share of the index, and at least so many times the rescored."""
ROWS_NEAR_EXAMPLES = 1500
NAMED_SCORE = 1.0
"""Added for an image whose name, folder, label or caption has the words. No score comes near."""
MARKS_WEIGHT = 0.2
"""Marks alone move a score by up to the span between a right and a wrong picture's scores."""
GOOD_BLEND = 0.5
JUDGED_ROWS = 200
UNWANTED_WEIGHT = 0.5
_SURE_DEVIATIONS, _SURE_NEIGHBOUR, _BEYOND_SURE = 3, 5, 1.5


@dataclass(frozen=True)
class Guides:
    """The pictures that go with the words, and the index that compares them."""

    snapshot: Snapshot
    good: Sequence[Example]
    bad: Sequence[Example]
    has_query: bool
    """The first good one is half of the question, as in “this, at night”, and no mere mark."""


class WordsSearch:
    """Within one read transaction. Rows are those of the snapshot of the words' codes."""

    def __init__(
        self,
        db: Connection,
        snapshot: Snapshot,
        vector: np.ndarray,
        besides: np.ndarray | None = None,
    ) -> None:
        """``besides`` is the vector of what is wanted, if these words are what is not."""
        self._db, self._snapshot, self._vector = db, snapshot, vector
        signs = cast(WordsEncoder, snapshot.encoders[0]).signs
        self._direction = grading.direction_of(vector, besides)
        self._projection = signs.project(self._direction)
        self._code = np.packbits(self._projection > 0)

    def rank(
        self, top: int, allowed: np.ndarray | None, named: np.ndarray, guides: Guides | None
    ) -> Candidates:
        """``allowed`` is a mask by image id, and ``named`` are image ids."""
        snapshot, count = self._snapshot, max(top, RESCORED_ROWS)
        mask = None if allowed is None else allowed[snapshot.image_ids]
        rows = self.shortlist(count, mask)
        if len(named):
            rows = np.union1d(rows, self.shortlist(count, snapshot.mask(named)))
        if guides is None:
            scores = self._plain_scores(rows, named)
        else:
            rows, scores = self._guided(rows, mask, named, guides)
        cut_off = GOOD_BLEND if guides and guides.has_query else self._good_from()
        ids, content_ids = snapshot.image_ids[rows], snapshot.content_ids[rows]
        distances = HammingIndex(snapshot.index.codes(rows)).distances(self._code)
        if guides is None:  # Those that are named need not have been described.
            rest = named[~np.isin(named, ids)]
            content_ids = np.append(content_ids, np.zeros_like(rest))
            ids, scores = np.append(ids, rest), np.append(scores, np.full(len(rest), NAMED_SCORE))
            distances = np.append(distances, np.full(len(rest), snapshot.model.bits))
        order = np.argsort(-scores, kind="stable")
        ranking = Ranking(
            ids[order],
            distances[order],
            self._code,
            snapshot.model.bits,
            scores=scores[order],
            good=int(np.count_nonzero(scores >= cut_off)),
        )
        return Candidates(ranking, content_ids[order])

    def without(self, found: Candidates) -> Candidates:
        """Those that show these words are no longer good. The others sink as they hint at it."""
        ranking, snapshot = found.ranking, self._snapshot
        assert ranking.scores is not None
        rows = np.flatnonzero(np.isin(snapshot.image_ids, ranking.ids))
        shown = np.full(max(ranking.ids.max(initial=0), 0) + 1, -np.inf)
        np.maximum.at(shown, snapshot.image_ids[rows], self._estimates(rows))  # Of any frame.
        shown = shown[ranking.ids]
        limit = grading.unwanted_from(self._scores(self._nearest).max(initial=0))
        # One that is not described yet might show it.
        is_good = (np.arange(len(shown)) < ranking.good) & (shown < limit) & np.isfinite(shown)
        scores = ranking.scores - UNWANTED_WEIGHT * shown.clip(min=0)
        sorted_ = found.amended(scores=scores).taken(
            np.lexsort((-scores, shown >= limit, ~is_good))
        )
        return sorted_.amended(good=int(np.count_nonzero(is_good)))

    def shortlist(self, count: int, mask: np.ndarray | None = None) -> np.ndarray:
        """The rows of up to ``count`` images whose vectors are worth reading, in row order."""
        snapshot, index = self._snapshot, self._snapshot.index
        share = SHORTLIST_SHARE * min(count / RESCORED_ROWS, 1)
        nearest = max(SHORTLIST_FACTOR * count, int(share * len(index)))
        rows = snapshot.within(self._code, count, mask, least_rows=nearest)[0]
        if len(rows) <= count:
            return rows
        against = -agreement(self._projection, index.codes(rows))
        # Without videos only the cut matters, which is quicker to find than the order.
        rows = rows[np.argsort(against) if snapshot.moments else np.argpartition(against, count)]
        return np.sort(rows[snapshot.leading(rows, count)])

    @cached_property
    def _nearest(self) -> np.ndarray:
        """Of the whole library, so that a filter does not change what counts as good."""
        return self.shortlist(JUDGED_ROWS)

    def _good_from(self) -> float:
        nearest, size = self._vectors(self._nearest), len(self._snapshot.index)
        return min(grading.good_from(self._vector, nearest, size), NAMED_SCORE)

    def _vectors(self, rows: np.ndarray) -> np.ndarray:
        return self._snapshot.vectors(self._db, rows).reshape(-1, len(self._vector))

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        return grading.scores_of(self._vectors(rows), self._direction)

    def _estimates(self, rows: np.ndarray) -> np.ndarray:
        """Where there are too many vectors to read, a sample turns the codes into scores."""
        if len(rows) <= 5 * RESCORED_ROWS:
            return self._scores(rows)
        agreed = agreement(self._projection, self._snapshot.index.codes(rows))
        sample = slice(None, None, len(rows) // RESCORED_ROWS)
        return np.polyval(np.polyfit(agreed[sample], self._scores(rows[sample]), 1), agreed)

    def _plain_scores(self, rows: np.ndarray, named: np.ndarray) -> np.ndarray:
        scores, is_named = self._scores(rows), np.isin(self._snapshot.image_ids[rows], named)
        return np.where(is_named, NAMED_SCORE + scores.clip(min=0), scores)

    def _guided(
        self, rows: np.ndarray, mask: np.ndarray | None, named: np.ndarray, guides: Guides
    ) -> tuple[np.ndarray, np.ndarray]:
        """The rows, with those near the good pictures and without the bad ones, and scores."""
        snapshot = self._snapshot
        likeness = _Likeness(self._db, guides)
        allowed = None if mask is None else snapshot.image_ids[mask]
        is_near = np.isin(snapshot.content_ids, likeness.nearest(allowed))
        rows = np.union1d(rows, np.flatnonzero(is_near if mask is None else is_near & mask))
        rows = rows[~np.isin(snapshot.image_ids[rows], ruled_out(self._db, guides.bad))]
        places, alike = likeness.of(snapshot.content_ids[rows])
        rows = rows[places]
        if not guides.has_query or not len(rows):
            return rows, self._plain_scores(rows, named) + MARKS_WEIGHT * alike
        usual = self._scores(background_rows(snapshot))
        worded = (self._scores(rows) - usual.mean()) / (_SURE_DEVIATIONS * usual.std() + 1e-6)
        worded[np.isin(snapshot.image_ids[rows], named)] = _BEYOND_SURE
        sure = np.sort(alike)[-min(_SURE_NEIGHBOUR, len(alike))]
        return rows, _both(worded, alike / max(sure, 0.05))


def _both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each is 0 for any picture and 1 for a sure match. The lesser counts most, so that
    “this dog, at night” puts a dog at night before both dogs and nights."""
    lesser, greater = np.sort([first, second], axis=0).clip(max=_BEYOND_SURE)
    return 0.75 * lesser + 0.25 * greater


class _Likeness:
    """How like the good pictures, and unlike the bad ones, contents are. It speaks in their ids,
    because its index may be another than the words'."""

    def __init__(self, db: Connection, guides: Guides) -> None:
        self._db, self._snapshot = db, guides.snapshot
        self._good = [ExampleSearch(db, guides.snapshot, example) for example in guides.good]
        self._bad = [ExampleSearch(db, guides.snapshot, example) for example in guides.bad]

    def nearest(self, allowed: np.ndarray | None) -> np.ndarray:
        centres = [*self._good[:1], *self._good[1:][-SHORTLISTING_EXAMPLES:]]
        mask = self._snapshot.mask(allowed)
        near = [each.nearest(ROWS_NEAR_EXAMPLES // len(centres), mask)[0] for each in centres]
        return self._snapshot.content_ids[np.concatenate([np.empty(0, np.intp), *near])]

    def of(self, content_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places of the contents that are covered, and a score for each."""
        snapshot = self._snapshot
        rows = np.flatnonzero(np.isin(snapshot.content_ids, content_ids))
        covered, first = np.unique(snapshot.content_ids[rows], return_index=True)
        places = np.flatnonzero(np.isin(content_ids, covered))
        rows = rows[first[np.searchsorted(covered, content_ids[places])]]
        if not len(places):
            return places, np.empty(0)
        drawn = background_rows(snapshot)
        pool = np.union1d(rows, drawn)
        vectors = snapshot.vectors(self._db, pool)
        good, bad = (
            np.reshape([each.vector for each in marks], (-1, vectors.shape[1])).astype(np.float32)
            for marks in (self._good, self._bad)
        )
        scores = relevance(vectors, np.searchsorted(pool, drawn), good, bad)
        return places, scores[np.searchsorted(pool, rows)]
