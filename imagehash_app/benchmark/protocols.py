"""Each paper's experiment, as a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from imagehash_app.benchmark import splits
from imagehash_app.benchmark.dataset import Dataset
from imagehash_app.matching.metrics import RadiusCounts

SEEDS = 5
FEWER_SEEDS = {"ksh": 3, "bre": 3, "fasthash": 3}  # They are slow to train.

METRICS: dict[str, Callable[[RadiusCounts], float]] = {
    "map": RadiusCounts.mean_average_precision,
    "precision_at_500": lambda counts: counts.precision_at(500),
    "precision_at_radius_2": lambda counts: counts.precision_within(2),
    "pr_auc": lambda counts: counts.curve().area(),
}

Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Protocol:
    """``training_size`` is how much of the gallery is offered to a method, or None for all.

    ``training_sizes``, ``parameters`` and ``ablations`` are keyed by method. An ablation is a
    variant's name, and the parameters that it changes.
    """

    name: str
    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    bits: tuple[int, ...]
    metrics: tuple[str, ...]
    split: Callable[[Dataset, int], splits.Split]
    relevant: Callable[[Dataset, np.ndarray, np.ndarray], Sequence[np.ndarray]]
    training_size: int | None = None
    training_sizes: Mapping[str, int | None] = field(default_factory=dict)
    parameters: Mapping[str, Parameters] = field(default_factory=dict)
    ablations: Mapping[str, Mapping[str, Parameters]] = field(default_factory=dict)


PROTOCOLS: dict[str, Protocol] = {
    "lph": Protocol(
        name="lph",
        datasets=("cifar10",),
        methods=("lph", "lsh", "sh", "bre", "pca-itq"),
        bits=(32, 64, 128, 256),
        metrics=("pr_auc", "map"),
        split=splits.lph_split,
        relevant=splits.within_threshold,
        training_size=splits.LPH_TRAINING,
        training_sizes={"sh": None, "bre": 1000},
        parameters={"sh": {"max_samples": 59_000}},
    ),
    "stph": Protocol(
        name="stph",
        datasets=("cifar10", "mnist"),
        methods=("stph", "ksh", "cca-itq", "pca-itq", "bre", "fasthash", "ssh", "tph", "imh"),
        bits=(12, 24, 36),
        metrics=("map", "precision_at_500", "precision_at_radius_2"),
        split=splits.stph_split,
        relevant=splits.same_class,
        parameters={"bre": {"use_labels": True}},
        ablations={"stph": {"no_topology": {"gamma": 0.0}}},
    ),
}
