"""What one run of the benchmark covers, and its rows for each data set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from imagehash_app.benchmark import published
from imagehash_app.benchmark.dataset import Dataset
from imagehash_app.benchmark.protocols import Protocol
from imagehash_app.benchmark.results import Result
from imagehash_app.benchmark.runner import Experiment
from imagehash_app.hashing import METHODS
from imagehash_app.progress import ProgressCallback


@dataclass(frozen=True)
class Plan:
    """``methods`` may name some that are only published. Without ``seeds``, each has its usual."""

    protocol: Protocol
    methods: Sequence[str]
    bits: Sequence[int]
    seeds: int | None

    def results(self, dataset: Dataset, progress: ProgressCallback) -> Iterator[Result]:
        """Our rows, and then the paper's."""
        ours = [method for method in self.methods if method in METHODS]
        yield from Experiment(self.protocol, dataset).run(ours, self.bits, self.seeds, progress)
        if table := published.table_for(dataset):
            yield from self._published(table, dataset.name)

    def nus_wide(self) -> list[Result]:
        """The paper's table of a data set that we do not run. IMH appears nowhere else."""
        name = published.NUS_WIDE
        return self._published(name, name) if "imh" in self.methods else []

    def _published(self, table: str, name: str) -> list[Result]:
        return published.results(self.protocol, table, name, self.methods, self.bits)
