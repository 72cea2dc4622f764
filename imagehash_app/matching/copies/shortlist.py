"""The images with a window whose code is near one of a query's, by masked Hamming distance."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imagehash_app.matching import scan
from imagehash_app.matching.scan import plain

GUESSES = 3  # For each image, since a symmetrical one fits in several ways.


@dataclass(frozen=True, eq=False)
class Probe:
    """A packed code, the bits of it that count, and the stored windows to compare it with."""

    code: np.ndarray
    mask: np.ndarray
    windows: Sequence[int] | None = None


@dataclass(frozen=True)
class Candidate:
    id: int
    distance: int
    probe: int
    window: int


class Block(NamedTuple):
    """The fingerprints of some images, and which of them count if not all."""

    ids: np.ndarray
    tiles: scan.Tiles
    windows: int
    allowed: np.ndarray | None = None

    @classmethod
    def of(cls, ids: np.ndarray, codes: np.ndarray) -> "Block":
        """From codes of shape (n, windows, bytes)."""
        count, windows, length = codes.shape
        return cls(ids, scan.Tiles(codes.reshape(count, windows * length)), windows)


def shortlist(blocks: Iterable[Block], probes: Sequence[Probe], count: int) -> list[Candidate]:
    """The ``count`` best guesses, nearest first. No block is kept once it is scanned."""
    question, closest = None, None
    for number, block in enumerate(blocks):
        question = question or _Question(probes, block.windows, count)
        closest = question.closest(closest, number, block)
    return question.guesses(closest) if question and closest else []


def shortlist_of_groups(
    blocks: Iterable[Block],
    probes: Sequence[Probe],
    groups_of: Callable[[np.ndarray], np.ndarray],
    groups: int,
    each: int,
) -> list[Candidate]:
    """Guesses at the ``each`` nearest members of the ``groups`` nearest groups, nearest first.
    However many look-alikes one group has, they crowd out no other."""
    question, closest = None, None
    for number, block in enumerate(blocks):
        question = question or _Question(probes, block.windows, sys.maxsize)
        closest = question.closest(closest, number, block)
        rows = _first_of_groups(groups_of(closest.ids), groups, each)
        closest = _Images(*(column[rows] for column in closest))
    return question.guesses(closest) if question and closest else []


def _first_of_groups(labels: np.ndarray, groups: int, each: int) -> np.ndarray:
    firsts = np.sort(np.unique(labels, return_index=True)[1])[:groups]
    return np.sort(np.concatenate([np.flatnonzero(labels == one)[:each] for one in labels[firsts]]))


class _Images(NamedTuple):
    distances: np.ndarray
    blocks: np.ndarray
    ids: np.ndarray
    packed: np.ndarray


class _Question:
    """Every probe against each of its windows."""

    def __init__(self, probes: Sequence[Probe], windows: int, count: int) -> None:
        self._count = count
        each = [range(windows) if probe.windows is None else probe.windows for probe in probes]
        sizes = [len(numbers) for numbers in each]
        self._windows = np.concatenate(each)
        self._bounds = np.cumsum([0, *sizes])
        codes = scan.as_words(np.repeat([probe.code for probe in probes], sizes, axis=0))
        masks = scan.as_words(np.repeat([probe.mask for probe in probes], sizes, axis=0))
        self._comparisons = scan.Comparisons(self._windows * codes.shape[1], codes, masks)

    def closest(self, so_far: _Images | None, number: int, block: Block) -> _Images:
        """An image's best guess is its distance, so only the nearest can supply the guesses."""
        count = min(self._count, len(block.ids))
        rows, distances = scan.nearest(block.tiles, self._comparisons, count, block.allowed)
        rows, distances = rows[:count], distances[:count]
        found = _Images(
            distances, np.full(len(rows), number), block.ids[rows], block.tiles.packed(rows)
        )
        if so_far:
            found = _Images(*map(np.concatenate, zip(so_far, found, strict=True)))
        order = np.argsort(found.distances, kind="stable")[: self._count]
        return _Images(*(each[order] for each in found))

    def guesses(self, images: _Images) -> list[Candidate]:
        """In a tie, an earlier block's go first, and then every image's first guess before any
        second one."""
        distances = plain.each_distance(scan.Tiles(images.packed), self._comparisons)
        by_probe = np.minimum.reduceat(distances, self._bounds[:-1])
        probes = np.argsort(by_probe, axis=0, kind="stable")[:GUESSES].ravel()
        rows = np.arange(len(probes)) % len(images.ids)
        order = np.lexsort((images.blocks[rows], by_probe[probes, rows]))[: self._count]
        return [
            self._guess(int(images.ids[row]), probe, distances[:, row])
            for row, probe in zip(rows[order].tolist(), probes[order].tolist(), strict=True)
        ]

    def _guess(self, id_: int, probe: int, distances: np.ndarray) -> Candidate:
        first, end = self._bounds[probe : probe + 2]
        best = first + distances[first:end].argmin()
        return Candidate(id_, int(distances[best]), probe, int(self._windows[best]))
