"""Groups faces into people by average linkage, without comparing each with every other.

The mean cosine between two groups' faces is the product of their mean vectors, so a group is one
row however large it is. Each round finds near rows for the groups that changed, and joins them.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import scipy

from imagehash_app.matching.hamming import HammingIndex

SAME, SAME_AS_CONFIRMED = 0.4, 0.5
"""The least mean cosine with a whole group, and with one face that the user has confirmed."""
_CLEAR_LEAD = 0.04
"""A face that is nearly as like a second person, such as a sibling, is left for the user."""
ALL_COMPARED = 20_000
"""Up to so many rows are compared with all others sooner than all are given codes."""
_FILED_IN, _LOOKED_IN, _KEPT_OF_A_LIST = 2, 10, 2
_MOST_PRODUCTS, _MOST_ROUNDS = 8_000_000, 8

Encode = Callable[[np.ndarray], np.ndarray]
"""From unit vectors to packed codes."""


@dataclass(frozen=True)
class Faces:
    """A row for each face. The groups below ``people`` are those that the user has spoken for."""

    vectors: np.ndarray
    photos: np.ndarray
    groups: np.ndarray
    is_new: np.ndarray
    people: int
    is_confirmed: np.ndarray
    refusals: Mapping[int, set[int]]
    """By row: the people that it is not."""


def regrouped(faces: Faces, encode: Encode) -> np.ndarray:
    """Each face's group. Groups only ever join, and a person's keeps its number."""
    groups = _Groups(faces)
    changed, fresh = (
        np.unique(faces.groups[faces.is_new]).tolist(),
        faces.is_new[faces.is_confirmed],
    )
    confirmed, owners = faces.vectors[faces.is_confirmed], faces.groups[faces.is_confirmed]
    for _ in range(_MOST_ROUNDS):
        alive = np.flatnonzero(groups.counts)
        rows = np.vstack([groups.sums[alive] / groups.counts[alive, None], confirmed])
        asking = np.flatnonzero(np.r_[np.isin(alive, changed), fresh])
        if not len(asking):
            break
        of_row, joined = np.r_[alive, owners].tolist(), set()
        for first, second in _near_pairs(rows, np.array(of_row), faces.people, asking, encode):
            face = rows[second] if second >= len(alive) else None
            joined.add(groups.join(of_row[first], of_row[second], face))
        changed, fresh = [groups.root(each) for each in joined - {-1}], fresh & False
    return np.array([*map(groups.root, range(len(groups.counts)))], np.int64)[faces.groups]


class _Groups:
    def __init__(self, faces: Faces) -> None:
        size, self._people = max(faces.groups.max(initial=0) + 1, faces.people), faces.people
        self.counts = np.bincount(faces.groups, minlength=size).astype(np.float32)
        count = len(faces.groups)
        members = np.ones(count, np.float32), (faces.groups, np.arange(count))
        self.sums = scipy.sparse.csr_array(members, (size, count)) @ faces.vectors
        self._parents = list(range(size))
        self._photos: list[set[int]] = [set() for _ in range(size)]
        for group, photo in zip(faces.groups.tolist(), faces.photos.tolist(), strict=True):
            self._photos[group].add(photo)
        self._refusals: dict[int, set[int]] = {}
        for row, people in faces.refusals.items():
            self._refusals.setdefault(int(faces.groups[row]), set()).update(people)

    def root(self, group: int) -> int:
        parents = self._parents
        while parents[group] != group:
            parents[group] = parents[parents[group]]
            group = parents[group]
        return group

    def join(self, one: int, other: int, confirmed_face: np.ndarray | None) -> int:
        """The joint group, or -1 if they are not one person."""
        kept, gone = sorted((self.root(one), self.root(other)))
        if kept == gone or gone < self._people or not self._may_join(kept, gone):
            return -1
        mean = self.sums[gone] / self.counts[gone]
        likeness = mean @ self.sums[kept] / self.counts[kept]
        is_like_one = confirmed_face is not None and mean @ confirmed_face >= SAME_AS_CONFIRMED
        if not (likeness >= SAME or is_like_one) or self._has_rival(kept, gone, mean, likeness):
            return -1
        self._parents[gone] = kept
        self.sums[kept] += self.sums[gone]
        self.counts[kept], self.counts[gone] = self.counts[kept] + self.counts[gone], 0
        smaller, larger = sorted((self._photos[kept], self._photos[gone]), key=len)
        larger |= smaller
        self._photos[kept], self._photos[gone] = larger, set()
        if refused := self._refusals.pop(gone, None):
            self._refusals.setdefault(kept, set()).update(refused)
        return kept

    def _may_join(self, kept: int, gone: int) -> bool:
        is_refused = kept in self._refusals.get(gone, ())
        return not is_refused and self._photos[kept].isdisjoint(self._photos[gone])

    def _has_rival(self, kept: int, gone: int, mean: np.ndarray, likeness: float) -> bool:
        if kept >= self._people:
            return False
        others = self.sums[: self._people] @ mean / self.counts[: self._people].clip(min=1)
        rivals = np.flatnonzero(others >= max(likeness - _CLEAR_LEAD, SAME)).tolist()
        return any(each != kept and self._may_join(each, gone) for each in rivals)


def _near_pairs(
    rows: np.ndarray, groups: np.ndarray, people: int, asking: np.ndarray, encode: Encode
) -> list[list[int]]:
    """Rows of different groups that may be one person, likest first, the lower of each first."""
    found, likenesses = [np.empty((0, 2), np.int64)], [np.empty(0)]
    for askers, members in _shortlists(rows, asking, encode):
        kept = _KEPT_OF_A_LIST * (3 if len(members) == len(rows) else 1)
        is_person = groups[askers] < people
        for some, others in (  # Two people never join.
            (askers[is_person], members[groups[members] >= people]),
            (askers[~is_person], members),
        ):
            for first, second, likeness in _likest(rows, some, others, kept):
                found.append(np.column_stack([first, second]))
                likenesses.append(likeness)
    pairs = np.sort(np.vstack(found), axis=1)
    firsts = np.unique(pairs[:, 0] * len(rows) + pairs[:, 1], return_index=True)[1]
    return pairs[firsts[np.argsort(-np.concatenate(likenesses)[firsts])]].tolist()


def _likest(
    rows: np.ndarray, askers: np.ndarray, others: np.ndarray, kept: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Askers, others and their likenesses: at most ``kept`` for each asker."""
    if not (len(askers) and len(others)):
        return
    compared = rows[others].T
    for block in np.array_split(askers, len(askers) * len(others) // _MOST_PRODUCTS + 1):
        products, own = rows[block] @ compared, others.searchsorted(block) % len(others)
        is_among = others[own] == block
        products[is_among, own[is_among]] = 0
        for _ in range(kept):
            best = products.argmax(axis=1)
            likeness = products[np.arange(len(block)), best]
            if not (is_near := likeness >= SAME).all():
                block, best, products = block[is_near], best[is_near], products[is_near]
            yield block, others[best], likeness[is_near]
            products[np.arange(len(block)), best] = 0


def _shortlists(
    rows: np.ndarray, asking: np.ndarray, encode: Encode
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Askers, each time with the rows to compare them with. Every row is filed under the pivots
    that are nearest by Hamming distance, and an asker looks under a few more."""
    if len(asking) <= ALL_COMPARED:
        yield asking, np.arange(len(rows))
        return
    codes = encode(rows / np.linalg.norm(rows, axis=1, keepdims=True))
    pivots = np.random.default_rng(0).choice(len(rows), int(len(rows) ** 0.5), replace=False)
    index = HammingIndex(codes[pivots])
    nearest = np.array([index.nearest(code, _LOOKED_IN)[0] for code in codes], np.int16)
    filed, looking = nearest[:, :_FILED_IN].T.copy(), nearest[asking].T.copy()
    for pivot in range(len(pivots)):
        askers, members = asking[(looking == pivot).any(axis=0)], (filed == pivot).any(axis=0)
        if len(askers) and members.any():
            yield askers, np.flatnonzero(members)
