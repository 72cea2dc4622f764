"""One pass over a library, which compares its labels with those that a predictor expects."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from imagehash_app.errors import NotEnoughLabels
from imagehash_app.hashing.maths import row_blocks
from imagehash_app.hashing.predictor import MAX_EXAMPLES, LabelPredictor, Whitening, confidence
from imagehash_app.library import indexes
from imagehash_app.library.labels.matrix import LabelMatrix
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, labels
from imagehash_app.store.connections import Connection

MAX_EXAMINED = 20_000
MIN_EXAMPLES_TO_DOUBT = 3  # Leave out one of fewer, and too little remains to vouch for it.


class Finding(NamedTuple):
    content_id: int
    label: str
    replaces: str | None
    confidence: float


class LabelReview:
    """Lives within one read transaction."""

    def __init__(self, db: Connection, progress: ProgressCallback) -> None:
        progress(Progress("Reading the labels"))
        self._db = db
        self._progress = progress
        self._labels = LabelMatrix(db)
        self._labels.require_two_labels("The search for suggestions")
        self._names = self._labels.names
        self._key = indexes.keys_for_labels(db)[0]
        self._ids = contents.described(db, self._key)
        self._rejected = _rejected_columns(db, self._names)
        # Each change of labels brings up another part of a library too large to examine whole.
        self._rng = np.random.default_rng(int(self._labels.digest(), 16))
        self._learned, self._targets = self._labels.sample(self._ids, MAX_EXAMPLES, self._rng)
        if len(self._learned) < 2:
            raise NotEnoughLabels("Suggestions need two or more labelled images. Label some more.")

    def proposals(self, limit: int) -> list[Finding]:
        ids = self._some_of(self._ids[~self._labels.covers(self._ids)])
        if not len(ids):
            return []
        found = []
        for content_id, scores in zip(ids.tolist(), self._scores(ids), strict=True):
            # A rejected label stays a rival: the runner-up is no surer for its going.
            offered = scores.copy()
            offered[self._rejected.get(content_id, [])] = -np.inf
            best = int(offered.argmax())
            if offered[best] > 0:
                found.append(Finding(content_id, self._names[best], None, confidence(scores, best)))
        return _surest_first(_in_turns(found)[:limit])

    def suspects(self, limit: int | None) -> list[Finding]:
        """Without a limit, every labelled content is examined."""
        ids = self._ids[self._labels.covers(self._ids)]
        ids = self._some_of(ids) if limit else ids
        held = np.split((matrix := self._labels.rows(ids)).indices, matrix.indptr[1:-1])
        is_judged = self._targets.sum(axis=0) >= MIN_EXAMPLES_TO_DOUBT
        # A dated folder tells of an occasion, which no look at the picture can disprove.
        is_judged &= [name not in self._labels.undated for name in self._names]
        found = (
            self._doubt(content_id, scores, own, is_judged)
            for content_id, scores, own in zip(ids.tolist(), self._scores(ids), held, strict=True)
        )
        return _surest_first([each for each in found if each])[:limit]

    def _doubt(
        self, content_id: int, scores: np.ndarray, own: np.ndarray, is_judged: np.ndarray
    ) -> Finding | None:
        """The image's weakest label, if one that it lacks scores higher."""
        settled = self._rejected.get(content_id, [])
        doubtable = [column for column in own if is_judged[column] and column not in settled]
        if not doubtable:
            return None
        weakest = min(doubtable, key=lambda column: scores[column])
        own_score = scores[weakest]
        scores[[*own, *settled]] = -np.inf
        best = int(scores.argmax())
        if scores[best] <= max(own_score, 0):
            return None
        lead = confidence(np.array([scores[best], own_score]), 0)
        return Finding(content_id, self._names[best], self._names[weakest], lead)

    def _some_of(self, ids: np.ndarray) -> np.ndarray:
        return ids[np.sort(self._rng.permutation(len(ids))[:MAX_EXAMINED])]

    def _scores(self, ids: np.ndarray) -> Iterator[np.ndarray]:
        """A row for each content, which its own labels have no part in."""
        whiten = Whitening(self._vectors(self._ids[:MAX_EXAMPLES]), self._progress)
        examples = whiten(self._vectors(self._learned))
        predictor = LabelPredictor(examples, self._targets, self._progress)
        left_out = dict(zip(self._learned.tolist(), predictor.left_out_scores(), strict=True))
        for block in row_blocks(len(ids), self._progress, "Looking for suggestions"):
            predicted = predictor.scores(whiten(self._vectors(ids[block])))
            yield from map(left_out.get, ids[block].tolist(), predicted)

    def _vectors(self, ids: np.ndarray) -> np.ndarray:
        return contents.vectors(self._db, ids, self._key)


def _rejected_columns(db: Connection, names: list[str]) -> dict[int, list[int]]:
    column = {name: position for position, name in enumerate(names)}
    by_content = defaultdict(list)
    for content_id, label in labels.rejected(db):
        if label in column:
            by_content[content_id].append(column[label])
    return by_content


def _surest_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.confidence)


def _in_turns(findings: list[Finding]) -> list[Finding]:
    """Each label's surest, then each label's second, and so on; long shots after all the rest."""
    turns: Counter[str] = Counter()
    places = {}
    for finding in _surest_first(findings):
        turns[finding.label] += 1
        places[finding] = (finding.confidence < 0.5, turns[finding.label])
    return sorted(places, key=places.__getitem__)
