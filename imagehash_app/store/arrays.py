"""Moves many integers between SQL and numpy."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from imagehash_app.store.connections import Connection


def integers(
    db: Connection, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()
) -> np.ndarray:
    """Every value of every row, as one flat array."""
    return np.fromiter(chain.from_iterable(db.execute(sql, values)), dtype=np.int64)


def id_list(ids: Iterable[int]) -> str:
    """One parameter for ``json_each``. It has no length limit, and numpy integers stay numbers."""
    return json.dumps([int(each) for each in ids])
