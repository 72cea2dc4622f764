"""Trains and scores methods under a protocol, and sets the paper's figures beside them."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from imagehash_app.benchmark import published
from imagehash_app.benchmark.dataset import Dataset
from imagehash_app.benchmark.protocols import FEWER_SEEDS, METRICS, SEEDS, Parameters, Protocol
from imagehash_app.benchmark.reports import dataset_title
from imagehash_app.benchmark.results import PAPER, TRAIN_SECONDS, Result
from imagehash_app.benchmark.splits import Split, tenth_of_each_class
from imagehash_app.hashing import METHODS
from imagehash_app.hashing.base import Hasher
from imagehash_app.matching.metrics import RadiusCounts, count_by_radius
from imagehash_app.progress import Progress, ProgressCallback, ignore_progress


@dataclass(frozen=True)
class Plan:
    """Without ``seeds``, each method has its usual number."""

    protocol: Protocol
    methods: Sequence[str]
    bits: Sequence[int]
    seeds: int | None

    def results(self, dataset: Dataset, progress: ProgressCallback) -> Iterator[Result]:
        """Our rows, and then the paper's."""
        experiment = Experiment(self.protocol, dataset)
        yield from experiment.run(self.methods, self.bits, self.seeds, progress)
        if table := published.table_for(dataset):
            yield from self._published(table, dataset.name)

    def nus_wide(self) -> list[Result]:
        """The paper's table of a data set that we do not run. IMH's figures are only there."""
        name = published.NUS_WIDE
        return self._published(name, name) if "imh" in self.methods else []

    def _published(self, table: str, name: str) -> list[Result]:
        return published.results(self.protocol, table, name, self.methods, self.bits)


@dataclass(frozen=True, eq=False)
class _Score:
    """One seed's figures, and its counts summed over the queries."""

    figures: dict[str, float]
    found: np.ndarray
    relevant: np.ndarray


class Experiment:
    """One protocol on one data set. A seed's split and ground truth serve every method."""

    def __init__(self, protocol: Protocol, dataset: Dataset) -> None:
        self._protocol = protocol
        self._dataset = dataset
        self._trial = cache(self._draw_trial)

    def run(
        self,
        methods: Sequence[str],
        lengths: Sequence[int],
        seeds: int | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> Iterator[Result]:
        for method, bits in product(methods, lengths):
            stage = f"{dataset_title(self._dataset.name)}: {METHODS[method].acronym}, {bits} bits"
            count = seeds or FEWER_SEEDS.get(method, SEEDS)
            scores = defaultdict(list)
            for seed in range(count):
                progress(Progress(stage, seed, count))
                for variant, score in self._score_variants(method, bits, seed):
                    scores[variant].append(score)
            for variant, each_seed in scores.items():
                yield self._summarise(method, bits, variant, each_seed)

    def _draw_trial(self, seed: int) -> tuple[Split, dict[str, Sequence[np.ndarray]]]:
        """The split, and the right answers in each of its galleries."""
        protocol, dataset = self._protocol, self._dataset
        split = (protocol.split if dataset.is_official else tenth_of_each_class)(dataset, seed)
        galleries = {PAPER: split.gallery, **split.other_galleries}
        return split, {
            variant: protocol.relevant(dataset, split.queries, rows)
            for variant, rows in galleries.items()
        }

    def _score_variants(self, method: str, bits: int, seed: int) -> Iterator[tuple[str, _Score]]:
        split, answers = self._trial(seed)
        model, seconds = self._train(method, bits, seed, {})
        for variant, gallery in {PAPER: split.gallery, **split.other_galleries}.items():
            yield variant, self._score(model, seconds, split.queries, gallery, answers[variant])
        for variant, changes in self._protocol.ablations.get(method, {}).items():
            model, seconds = self._train(method, bits, seed, changes)
            yield variant, self._score(model, seconds, split.queries, split.gallery, answers[PAPER])

    def _train(
        self, method: str, bits: int, seed: int, changes: Parameters
    ) -> tuple[Hasher, float]:
        protocol, dataset = self._protocol, self._dataset
        model = METHODS[method].create(bits, seed).set_params(**protocol.parameters.get(method, {}))
        model.set_params(**changes)
        split, _ = self._trial(seed)
        rows = split.gallery[: protocol.training_sizes.get(method, protocol.training_size)]
        vectors, labels = dataset.vectors[rows], dataset.labels[rows]
        start = time.perf_counter()
        model.fit(vectors, labels)
        return model, time.perf_counter() - start

    def _score(
        self,
        model: Hasher,
        seconds: float,
        queries: np.ndarray,
        gallery: np.ndarray,
        answers: Sequence[np.ndarray],
    ) -> _Score:
        """The gallery goes through the hash function too: learned codes would carry its labels."""
        asking, searched = (model.transform(self._dataset.vectors[r]) for r in (queries, gallery))
        counts = count_by_radius(asking, searched, answers)
        figures = {name: 100 * METRICS[name](counts) for name in self._protocol.metrics}
        figures[TRAIN_SECONDS] = seconds
        return _Score(figures, counts.found.sum(axis=0), counts.relevant.sum(axis=0))

    def _summarise(self, method: str, bits: int, variant: str, scores: list[_Score]) -> Result:
        figures = {name: [score.figures[name] for score in scores] for name in scores[0].figures}
        pooled = RadiusCounts(
            np.array([score.found for score in scores]),
            np.array([score.relevant for score in scores]),
        )
        return Result(self._dataset.name, method, bits, variant, figures, pooled.curve())
