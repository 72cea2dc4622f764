"""The images with a window whose code is near one of a query's, by masked Hamming distance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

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


def shortlist(
    blocks: Iterable[tuple[np.ndarray, np.ndarray]], probes: Sequence[Probe], count: int
) -> list[Candidate]:
    """The ``count`` best guesses, nearest first.

    A block is ids and codes of shape (n, windows, bytes). Only one is in memory at a time.
    """
    best = np.empty((0, 4), dtype=np.int64)
    for ids, codes in blocks:
        best = np.concatenate([best, _nearest(ids, codes, probes, count)])
        best = best[np.argsort(best[:, 1], kind="stable")[:count]]
    return [Candidate(*row) for row in best.tolist()]


def _nearest(ids: np.ndarray, codes: np.ndarray, probes: Sequence[Probe], count: int) -> np.ndarray:
    words = np.ascontiguousarray(codes.view(np.uint64).T)
    nearest = np.array([_distances(words, probe).min(axis=0) for probe in probes])
    rows = np.argsort(nearest.min(axis=0), kind="stable")[:count]
    found = []
    for numbers in np.argsort(nearest[:, rows], axis=0, kind="stable")[:GUESSES]:
        found.append(np.column_stack([rows, nearest[numbers, rows], numbers]))
    guesses = np.concatenate(found)
    guesses = guesses[np.argsort(guesses[:, 1], kind="stable")[:count]]
    windows = [_window(words[:, :, row : row + 1], probes[number]) for row, _, number in guesses]
    return np.column_stack([ids[guesses[:, 0]], guesses[:, 1:], windows])


def _window(words: np.ndarray, probe: Probe) -> int:
    position = int(_distances(words, probe).argmin())
    return position if probe.windows is None else probe.windows[position]


def _distances(words: np.ndarray, probe: Probe) -> np.ndarray:
    """From words of shape (words, windows, n), distances of shape (windows, n)."""
    if isinstance(probe.windows, range):  # A slice copies nothing.
        words = words[:, probe.windows.start : probe.windows.stop : probe.windows.step]
    elif probe.windows is not None:
        words = words[:, list(probe.windows)]
    total = np.zeros(words.shape[1:], dtype=np.uint8)
    code, mask = probe.code.view(np.uint64), probe.mask.view(np.uint64)
    for stored, word, counted in zip(words, code, mask, strict=True):
        differing = stored ^ word
        differing &= counted
        total += np.bitwise_count(differing)
    return total
