"""Tries each method on images held out from the library. Nothing is stored or made active."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from imagehash_app.errors import AppError, InvalidRequest, NotEnoughLabels
from imagehash_app.hashing import METHODS, Method, method_named
from imagehash_app.library import indexes
from imagehash_app.library.models.hashers import fit_model
from imagehash_app.library.models.holdout import (
    FEWEST_IMAGES,
    FEWEST_OF_A_LABEL,
    Holdout,
    draw_holdout,
)
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.hamming import HammingIndex
from imagehash_app.progress import Cancelled, Progress, ProgressCallback, ignore_progress
from imagehash_app.records import LOOK, ModelInfo
from imagehash_app.store import contents, models
from imagehash_app.store.models import Recipe

SLOW_METHODS = ("ksh", "bre", "fasthash", "ssh", "tph", "imh")
QUICK_METHODS = tuple(name for name in METHODS if name not in SLOW_METHODS)
JUDGED_RESULTS = 10
PLOTTED_RESULTS = 50
_SEED = 0
COLUMNS = ("Method", f"Precision@{JUDGED_RESULTS}", "Bits", "Training", "Index")
ESTIMATES = "Training time is an estimate for the whole library. Index is the size of its codes."

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())  # A traceback is for the window's log, not for a terminal.


@dataclass(frozen=True)
class Score:
    """How one way of searching did. Exact search has no ``model`` and no ``bits``."""

    model: ModelInfo | None
    """What to train, to search this way."""
    bits: int | None
    """More than the model asks for, for STPH with few labels."""
    curve: tuple[float, ...]
    """Precision of the first 1, 2, 3... results, in percent."""
    train_seconds: float
    index_bytes: int

    @property
    def name(self) -> str:
        return METHODS[self.model.method].acronym if self.model else "Exact search"

    @property
    def precision(self) -> float:
        return self.curve[JUDGED_RESULTS - 1]


@dataclass(frozen=True)
class Report:
    methods: tuple[Score, ...]
    """Best first."""
    exact: Score
    active: ModelInfo
    by_labels: bool
    queries: int
    gallery: int
    ceiling: float
    """The highest possible precision: under 100 where a label has too few images to find."""
    failures: dict[str, str]
    """For each method that could not be tried, a sentence that names it and the reason."""

    @property
    def best(self) -> Score:
        return self.methods[0]

    @property
    def is_active_unjudged(self) -> bool:
        """Whether the method in use was beyond judging, and so may be better than the best."""
        lacks_labels = METHODS[self.active.method].supervised and not self.by_labels
        return lacks_labels or self.active.method in self.failures

    @property
    def basis(self) -> str:
        """What was measured, in words."""
        search = (
            f"{self.queries:,} images that were set aside each searched among {self.gallery:,}."
        )
        if self.by_labels:
            limit = f" Some labels are scarce, so the most possible is {self.ceiling:.0f}%."
            rule = f"{search} A result is right if it shares a label with the query."
            return rule + limit if self.ceiling < 99.5 else rule
        return (
            f"{search} There are too few labels to judge by, so a result is right if exact search "
            "finds it too, and the methods that learn from labels are left out."
        )


class ReportCard:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def compare(
        self,
        methods: Sequence[str] = QUICK_METHODS,
        progress: ProgressCallback = ignore_progress,
        by: str = LOOK,
    ) -> Report:
        """The active method is tried at its present length, and the others at their defaults."""
        wanted = [method_named(name) for name in dict.fromkeys(methods)]
        progress(Progress("Setting test images aside"))
        with self._workspace.store.read() as db:
            if by != LOOK:
                indexes.require_subjects(db)
            if not (published := models.published(db, by)):
                raise InvalidRequest("There is nothing to compare yet. Index a folder first.")
            active, size = published[0].recipe, contents.count(db)
            holdout = draw_holdout(db, active.descriptor_key, _SEED)
        wanted, trial = _possible(wanted, holdout), _Trial(holdout, size)
        scores, failures = [], {}
        for done, method in enumerate(wanted):
            step = Progress(f"Trying {method.caption}", done, len(wanted))
            try:
                scores.append(trial.score(_model_of(method, active), _repeating(step, progress)))
            except Cancelled:
                raise
            except Exception as error:  # Whatever it is, the other methods are still of use.
                _log.warning("%s failed", method.acronym, exc_info=True)
                reason = (str(error) or type(error).__name__).rstrip(".")
                failures[method.name] = f"{method.acronym} failed and is left out: {reason}."
        if not scores:
            raise AppError(" ".join(["No method could be tried.", *failures.values()]))
        return Report(
            methods=tuple(sorted(scores, key=lambda score: -score.precision)),
            exact=trial.exact(),
            active=ModelInfo(active.method, active.bits, active.descriptor),
            by_labels=holdout.labels is not None,
            queries=len(holdout.queries),
            gallery=trial.results_each,
            ceiling=trial.ceiling(),
            failures=failures,
        )


class _Trial:
    """Matrices have a row for each query and a column for each image of the gallery."""

    def __init__(self, holdout: Holdout, library_size: int) -> None:
        from imagehash_app.hashing.maths import squared_distances  # Slow to import.

        self._holdout, self._size = holdout, library_size
        vectors, queries, gallery = holdout.vectors, holdout.queries, holdout.gallery
        centred = vectors - vectors.mean(axis=0, dtype=np.float32)
        self._gaps = squared_distances(centred[queries], centred[gallery])
        self._is_itself = queries[:, None] == gallery
        self.results_each = len(gallery) - int(self._is_itself.any())
        self._exact_order = self._order(np.zeros_like(self._gaps))

    def ceiling(self) -> float:
        if self._holdout.labels is None:
            return 100.0
        findable = np.minimum(self._shares_a_label.sum(axis=1), JUDGED_RESULTS)
        return 100 * float(findable.mean()) / JUDGED_RESULTS

    def exact(self) -> Score:
        index_bytes = self._size * self._holdout.vectors[0].nbytes
        return Score(None, None, self._curve(self._exact_order), 0.0, index_bytes)

    def score(self, model: ModelInfo, progress: ProgressCallback) -> Score:
        holdout, method = self._holdout, METHODS[model.method]
        vectors, rows = holdout.vectors, holdout.training
        labels = holdout.labels[rows] if method.supervised else None
        most_rows = method.create().max_samples  # Also keeps its imports out of the timing.
        progress(Progress(""))
        began = time.perf_counter()
        hasher = fit_model(model.method, model.bits, _SEED, vectors[rows], labels, progress)
        learned = time.perf_counter()
        codes = hasher.transform(vectors)
        encoding = (time.perf_counter() - learned) * self._size / len(vectors)
        learning = (learned - began) * min(self._size, most_rows) / len(rows)
        index = HammingIndex(codes[holdout.gallery])
        order = self._order(np.stack([index.distances(code) for code in codes[holdout.queries]]))
        return Score(
            model,
            hasher.n_bits,
            self._curve(order),
            learning + encoding,
            self._size * len(codes[0]),
        )

    @cached_property
    def _shares_a_label(self) -> np.ndarray:
        holdout = self._holdout
        shared = holdout.labels[holdout.queries] @ holdout.labels[holdout.gallery].T
        return (shared.toarray() > 0) & ~self._is_itself

    def _order(self, distances: np.ndarray) -> np.ndarray:
        """As in a real search, the descriptor orders the ties."""
        order = np.lexsort((self._gaps, distances, self._is_itself))
        return order[:, : min(PLOTTED_RESULTS, self.results_each)]

    def _curve(self, order: np.ndarray) -> tuple[float, ...]:
        holdout, counts = self._holdout, np.arange(1, order.shape[1] + 1)
        if holdout.labels is None:
            right = _agreement(order, self._exact_order)
        else:
            right = np.take_along_axis(self._shares_a_label, order, axis=1).sum(axis=0).cumsum()
        return tuple((100 * right / (counts * len(order))).tolist())


def _agreement(order: np.ndarray, exact: np.ndarray) -> np.ndarray:
    """For each k, how many images are in the first k of both orders, over all the queries."""
    _, place, exact_place = np.nonzero(order[:, :, None] == exact[:, None, :])
    return np.bincount(np.maximum(place, exact_place), minlength=order.shape[1]).cumsum()


def _possible(methods: list[Method], holdout: Holdout) -> list[Method]:
    possible = [each for each in methods if holdout.labels is not None or not each.supervised]
    if not possible:
        raise NotEnoughLabels(
            f"Those methods learn from labels. Judging them takes {FEWEST_IMAGES} labelled images, "
            f"under two or more labels of at least {FEWEST_OF_A_LABEL} images each."
        )
    return possible


def _model_of(method: Method, active: Recipe) -> ModelInfo:
    bits = active.bits if method.name == active.method else method.default_bits
    return ModelInfo(method.name, bits, active.descriptor)


def _repeating(step: Progress, progress: ProgressCallback) -> ProgressCallback:
    """A method's own stages stay chances to cancel, but the bar counts methods."""
    return lambda _stage: progress(step)


def cells(score: Score) -> tuple[str, ...]:
    """A row under ``COLUMNS``, worded the same in the window and on the command line."""
    return (
        score.name,
        f"{score.precision:.1f}%",
        f"{score.bits:,}" if score.model else "–",
        _duration(score.train_seconds) if score.model else "–",
        _size(score.index_bytes),
    )


def _duration(seconds: float) -> str:
    if seconds >= 90:
        return f"{seconds / 60:,.0f} min"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{max(seconds, 0.1):.1f} s"


def _size(count: int) -> str:
    unit, name = next(
        (pair for pair in ((10**9, "GB"), (10**6, "MB")) if count >= pair[0]), (1000, "kB")
    )
    return f"{count / unit:.{0 if count >= 10 * unit else 1}f} {name}"
