"""A library's labels in the form that supervised methods learn from."""

import hashlib
import json
from itertools import chain
from typing import Any

import numpy as np

from imagehash_app.errors import NotEnoughLabels
from imagehash_app.store import labels
from imagehash_app.store.connections import Connection


class Labelling:
    """``names`` is sorted, and ``pairs`` has a row (content id, position in ``names``)."""

    def __init__(self, db: Connection) -> None:
        self.names = sorted(labels.counts(db))
        column = {name: position for position, name in enumerate(self.names)}
        pairs = ((content_id, column[name]) for content_id, name in labels.by_content(db))
        flat = np.fromiter(chain.from_iterable(pairs), dtype=np.int64)
        self.pairs = np.unique(flat.reshape(-1, 2), axis=0)

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.names).encode() + self.pairs.tobytes()).hexdigest()

    def require_two_labels(self, method: str) -> None:
        if len(self.names) < 2:
            found = f"only one, “{self.names[0]}”" if self.names else "none"
            raise NotEnoughLabels(
                f"{method.upper()} learns from at least two labels, and this library has {found}. "
                "Each sub-folder of an indexed folder is a label: sort some images into folders "
                "such as Photos/Birds and Photos/Boats, then index Photos."
            )

    def matrix(self, content_ids: np.ndarray) -> Any:
        """Sparse 0/1, with a row for each of these contents and a column for each name."""
        from scipy import sparse  # Slow to import, and reusing a model does not need it.

        rows, columns = self.pairs.T
        height = max(rows.max(initial=0), content_ids.max(initial=0)) + 1
        ones = np.ones(len(rows), dtype=np.float32)
        by_id = sparse.csr_array((ones, (rows, columns)), shape=(height, len(self.names)))
        return by_id[content_ids]

    def sample(
        self, content_ids: np.ndarray, size: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Any]:
        """Up to ``size`` of the labelled among these contents, and their rows of the matrix."""
        from imagehash_app.hashing.labels import draw_across_classes

        matrix = self.matrix(content_ids)
        rows = draw_across_classes(matrix, size, rng)
        return content_ids[rows], matrix[rows]
