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


def column(db: Connection, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> np.ndarray:
    """As ``integers``, for a query of one column and very many rows. SQLite joins them into one
    text, where row after row would each wait for the interpreter's lock."""
    joining = f"WITH found (number) AS ({sql}) SELECT group_concat(number) FROM found"
    return parsed(db.execute(joining, values).fetchone()[0])


def parsed(joined: str | None) -> np.ndarray:
    """The integers of a ``group_concat``."""
    return np.fromstring(joined or "", dtype=np.int64, sep=",")


def id_list(ids: Iterable[int]) -> str:
    """One parameter for ``json_each``. It has no length limit, and numpy integers stay numbers."""
    return json.dumps([int(each) for each in ids])
