"""Compares the names that a user types with the subject vectors of a library's images."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.errors import InvalidRequest
from imagehash_app.library import indexes
from imagehash_app.library.labels.names import Spelling, tidy_label
from imagehash_app.library.workspace import Workspace
from imagehash_app.progress import Progress, ProgressCallback
from imagehash_app.store import contents, images, labels, selection
from imagehash_app.store.connections import Connection
from imagehash_app.text import identity

MAX_NAMES = 1000
GOOD_COSINE = 0.11
"""Between words and a picture that surely shows them."""
PLAUSIBLE_COSINE = 0.8 * GOOD_COSINE
SHARPNESS = 100.0
"""About the factor by which the model itself turns cosines into log odds."""

_SURE_FOR_A_NAME = 0.15
"""The name of a person scores high on any portrait, and on signs."""
_BLOCK_ROWS = 2048


class Nearest(NamedTuple):
    path: Path
    label: str
    score: float
    """The cosine between the picture and the name."""


class NameMatch(NamedTuple):
    content_id: int
    label: str
    confidence: float


class Words:
    """Names as the library spells them, and their vectors."""

    def __init__(
        self, workspace: Workspace, names: Iterable[str], progress: ProgressCallback
    ) -> None:
        typed = _distinct([names] if isinstance(names, str) else names)
        with workspace.store.read() as db:
            self._key = indexes.require_subjects(db)
            self._names = list(map(Spelling(db).of, typed))
        self._progress = progress
        vectors = []
        for done, name in enumerate(typed):
            progress(Progress("Reading the names", done, len(typed)))
            vectors.append(workspace.describe_words(name.replace("_", " ").strip() or name))
        self._vectors = np.array(vectors, np.float32)
        self._are_things = SIGLIP2.everyday().are_things(self._vectors)

    def nearest(self, db: Connection) -> Iterator[Nearest]:
        """For each covered image, by folder and name."""
        for image_ids in self._blocks(selection.by_path(db)):
            content_of = images.contents_of(db, image_ids)
            ids = contents.described_among(db, set(content_of.values()), self._key)
            cosines = dict(zip(ids.tolist(), self._cosines(db, ids), strict=True))
            covered = [id_ for id_ in image_ids.tolist() if content_of[id_] in cosines]
            for info in images.info(db, covered):
                row = cosines[content_of[info.id]]
                yield Nearest(info.path, self._names[row.argmax()], float(row.max()))

    def best(self, db: Connection, limit: int) -> list[NameMatch]:
        """Each name's surest match, then each name's second, and so on; long shots come last."""
        settled = _settled(db, self._names)
        kept = [(np.empty(0, np.int64), np.empty(0))] * len(self._names)
        for ids in self._blocks(np.sort(contents.described(db, self._key))):
            cosines = self._cosines(db, ids)
            sureness, is_plausible = _confidence(cosines), _is_plausible(cosines)
            is_plausible &= self._are_things | (cosines >= _SURE_FOR_A_NAME)
            for column in np.flatnonzero(is_plausible.any(axis=0)):
                rows = np.flatnonzero(is_plausible[:, column])
                rows = rows[~_is_among(ids[rows], settled[column])]
                kept[column] = _surest(kept[column], ids[rows], sureness[rows, column], limit)
        places = {
            NameMatch(int(id_), name, float(confidence)): (confidence < 0.5, turn, -confidence)
            for name, best in zip(self._names, kept, strict=True)
            for turn, (id_, confidence) in enumerate(zip(*best, strict=True))
        }
        return sorted(places, key=places.__getitem__)[:limit]

    def _blocks(self, ids: np.ndarray) -> Iterator[np.ndarray]:
        for start in range(0, len(ids), _BLOCK_ROWS):
            self._progress(Progress("Comparing the images with the names", start, len(ids)))
            yield ids[start : start + _BLOCK_ROWS]

    def _cosines(self, db: Connection, content_ids: np.ndarray) -> np.ndarray:
        """Of shape (contents, names)."""
        vectors = contents.vectors(db, content_ids, self._key).astype(np.float32)
        return vectors.reshape(-1, self._vectors.shape[1]) @ self._vectors.T


def _distinct(names: Iterable[str]) -> list[str]:
    by_key: dict[str, str] = {}
    for name in filter(str.strip, names):
        by_key.setdefault(identity(name), tidy_label(name))
    if not by_key:
        raise InvalidRequest("Give at least one name, such as “heron” or “receipt”.")
    if len(by_key) > MAX_NAMES:
        raise InvalidRequest(f"Give up to {MAX_NAMES:,} names at a time, not {len(by_key):,}.")
    return list(by_key.values())


def _settled(db: Connection, names: list[str]) -> list[np.ndarray]:
    """For each name, the sorted contents that have it or were turned down for it."""
    rejected = defaultdict(list)
    for content_id, label in labels.rejected(db):
        rejected[identity(label)].append(content_id)
    return [
        np.sort(np.append(labels.contents_with(db, name), rejected[identity(name)]))
        for name in names
    ]


def _confidence(cosines: np.ndarray) -> np.ndarray:
    """Each name's share against the other names, and against "none of them" at the cut-off."""
    odds = np.exp(SHARPNESS * (cosines.astype(np.float64) - GOOD_COSINE))
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def _is_plausible(cosines: np.ndarray) -> np.ndarray:
    """A picture may show several of the names. Below the cut-off, only its nearest has a chance."""
    is_nearest = cosines == cosines.max(axis=1, keepdims=True)
    return cosines >= np.where(is_nearest, PLAUSIBLE_COSINE, GOOD_COSINE)


def _is_among(ids: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.searchsorted(ordered, ids) != np.searchsorted(ordered, ids, side="right")


def _surest(
    kept: tuple[np.ndarray, np.ndarray], ids: np.ndarray, sureness: np.ndarray, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    ids, sureness = np.concatenate([kept[0], ids]), np.concatenate([kept[1], sureness])
    order = np.argsort(-sureness, kind="stable")[:limit]
    return ids[order], sureness[order]
