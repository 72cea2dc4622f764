"""A library's labels in the form that supervised methods learn from."""

import hashlib
import json
import math
from collections import defaultdict
from typing import Any

import numpy as np

from imagehash_app.errors import NotEnoughLabels
from imagehash_app.library.labels.dates import dated
from imagehash_app.store import images, labels
from imagehash_app.store.connections import Connection

IN_CLASSES, RECURRING, OF_ALL_USES = 0.9, 10, 0.6


class LabelMatrix:
    """``names`` is sorted, and ``pairs`` has a row (content id, position in ``names``).

    Dates are left out, unless the user gave them: they say nothing of what a picture shows.
    ``undated`` has the names that stand for labels with a date in them, as "Lake" does for
    "2023-07-14 Lake". Stray keywords in class folders are left out too.
    """

    def __init__(self, db: Connection) -> None:
        every = labels.carriers(db, *(("folder", "user") if _has_stray_keywords(db) else ()))
        rest_of = dated(db, every)
        carriers = _without_dates(every, rest_of, labels.chosen(db, rest_of))
        self.undated = set(rest_of.values()) - {""}
        self._dates = sorted(name for name, rest in rest_of.items() if not rest)
        self.names = sorted(carriers)
        width = len(self.names)
        # One number a pair sorts many times faster than rows do.
        by_name = [carriers[name] * width + column for column, name in enumerate(self.names)]
        keys = np.sort(np.concatenate([np.empty(0, np.int64), *by_name]))
        self.pairs = np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], width))

    def count(self) -> int:
        """How many contents have a label."""
        return int(np.count_nonzero(np.diff(self.pairs[:, 0], prepend=-1)))

    def covers(self, content_ids: np.ndarray) -> np.ndarray:
        return np.isin(content_ids, self.pairs[:, 0])

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.names).encode() + self.pairs.tobytes()).hexdigest()

    def require_two_labels(self, learner: str) -> None:
        if len(self.names) >= 2:
            return
        if dates := [name for name in self._dates if name not in self.names]:
            apart = f"apart from “{self.names[0]}”, " if self.names else ""
            raise NotEnoughLabels(
                f"{learner} learns from at least two labels, and {apart}this library's labels are "
                f"only dates or camera folders, such as “{dates[0]}”, which do not say what a "
                "picture shows. In the window, choose “From words” under Labels > Review "
                "Suggestions, or see what “imagehash-app label --propose NAME,NAME” would give."
            )
        found = f"only one, “{self.names[0]}”" if self.names else "none"
        raise NotEnoughLabels(
            f"{learner} learns from at least two labels, and this library has {found}. "
            "Select some images in the window and label them, get proposals for names with "
            "“imagehash-app label --propose NAME,NAME”, or import a table with "
            "“imagehash-app label --csv FILE”. Each sub-folder of an indexed folder is a label "
            "too: sort some images into Photos/Birds and Photos/Boats, then index Photos."
        )

    def rows(self, content_ids: np.ndarray) -> Any:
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

        matrix = self.rows(content_ids)
        rows = draw_across_classes(matrix, size, rng)
        return content_ids[rows], matrix[rows]

    def mixed_sample(
        self, content_ids: np.ndarray, size: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Any]:
        """As ``sample``, with unlabelled contents too, in the library's own proportion. Scarce
        labels are worth more than that, so they may take up to half of the sample."""
        unlabelled = content_ids[~self.covers(content_ids)]
        share = min(0.5, len(unlabelled) / len(content_ids))
        labelled, _ = self.sample(content_ids, size - math.ceil(share * size), rng)
        others = rng.choice(unlabelled, min(len(unlabelled), size - len(labelled)), replace=False)
        ids = content_ids[np.isin(content_ids, np.concatenate([labelled, others]))]
        return ids, self.rows(ids)


def _has_stray_keywords(db: Connection) -> bool:
    """Whether folders sort the library into classes, and its keywords only came with the files.
    An owner's keywords recur, and describe most of their pictures."""
    if not (keywords := labels.carriers(db, "keyword")):
        return False
    total, folders = images.count(db), labels.carriers(db, "folder")
    classes = [folders[name] for name in folders.keys() - dated(db, folders).keys()]
    if not 2 <= len(classes) < len(keywords) or sum(map(len, classes)) < IN_CLASSES * total:
        return False
    telling = [ids for ids in keywords.values() if RECURRING <= len(ids) < IN_CLASSES * total]
    if sum(map(len, telling)) < OF_ALL_USES * sum(map(len, keywords.values())):
        return True
    return len(np.unique(np.concatenate(telling))) < total / 2


def _without_dates(
    carriers: dict[str, np.ndarray], rest_of: dict[str, str], chosen: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    parts = defaultdict(list, {name: [ids] for name, ids in chosen.items()})
    for name, ids in carriers.items():
        derived = np.setdiff1d(ids, chosen[name]) if name in chosen else ids
        if (subject := rest_of.get(name, name)) and len(derived):
            parts[subject].append(derived)
    return {name: np.concatenate(each) for name, each in parts.items()}
