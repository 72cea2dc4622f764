"""A row of results, ours or a paper's."""

from dataclasses import dataclass

import numpy as np

from imagehash_app.matching.metrics import Curve

PAPER = "paper"
PUBLISHED = "published"
UNSEEN_GALLERY = "unseen_gallery"
TRAIN_SECONDS = "train_seconds"
DECIMALS = 3


@dataclass(frozen=True, eq=False)
class Result:
    """``figures`` holds each metric in percent, and the training time, with a value for each
    seed. ``curve`` pools the queries of all the seeds."""

    dataset: str
    method: str
    bits: int
    variant: str
    figures: dict[str, list[float]]
    curve: Curve | None = None

    @property
    def seeds(self) -> int:
        return len(next(iter(self.figures.values())))

    def mean(self, figure: str) -> float:
        return float(np.mean(self.figures[figure]))

    def spread(self, figure: str) -> float | None:
        """The sample standard deviation, which a single value does not have."""
        return float(np.std(self.figures[figure], ddof=1)) if self.seeds > 1 else None

    def identity(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("dataset", "method", "bits", "variant")}

    def record(self) -> dict[str, object]:
        """The row as JSON and CSV give it."""
        record = self.identity()
        if self.variant != PUBLISHED:
            record["seeds"] = self.seeds
        for figure in self.figures:
            record[figure] = round(self.mean(figure), DECIMALS)
            if (spread := self.spread(figure)) is not None:
                record[f"{figure}_std"] = round(spread, DECIMALS)
        return record
