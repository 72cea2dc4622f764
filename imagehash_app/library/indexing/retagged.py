"""Finds the new content of a picture whose file was given other tags and another name at once."""

from collections.abc import Iterator

import numpy as np
import scipy

from imagehash_app.library.workers.pictures import have_same_pixels
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import contents, vacated
from imagehash_app.store.connections import Connection

_STRIDE, _BATCH = 37, 4096
_MOST_GAP = 0.02
"""Between the sampled values of two vectors, over their length. Releases differ by rounding."""
_MOST_CANDIDATES = 8


def retagged(workspace: Workspace, key: str) -> Iterator[tuple[int, int]]:
    """Pairs of content ids: one that the user worked on and that is missed, and a new one."""
    with workspace.store.read() as db:
        new = vacated.new_contents(db, key)
        missed = vacated.missed_contents(db, key) if len(new) else new
        if not len(missed):
            return
        sought = _samples(db, missed, key)
        tree = scipy.spatial.KDTree(_samples(db, new, key))
        turned = vacated.turned(db, missed, new)
    gaps, rows = tree.query(sought, _MOST_CANDIDATES)
    is_near = gaps <= _MOST_GAP * np.linalg.norm(sought, axis=1, keepdims=True)
    for former, near, is_kept in zip(missed.tolist(), rows, is_near, strict=True):
        same = _same_pictures(workspace, former, new[near[is_kept]].tolist(), key)
        yield from ((former, each) for each in same or turned.get(former, []))


def _samples(db: Connection, ids: np.ndarray, key: str) -> np.ndarray:
    batches = (ids[first : first + _BATCH] for first in range(0, len(ids), _BATCH))
    return np.concatenate(
        [contents.vectors(db, each, key)[:, ::_STRIDE] for each in batches], dtype=np.float32
    )


def _same_pictures(workspace: Workspace, former: int, near: list[int], key: str) -> list[int]:
    """Equal vectors come only from equal pixels. Short of that, no other may look as close."""
    with workspace.store.read() as db:
        old = contents.exposure(db, former)
        facts = {each: contents.exposure(db, each) for each in near}
        near = [each for each in near if facts[each].size == old.size]
        vector, *vectors = contents.vectors(db, [former, *near], key)
    if equal := [each for each, own in zip(near, vectors, strict=True) if (own == vector).all()]:
        return equal
    alike = [
        each
        for each in near
        if (facts[each].camera, facts[each].taken) == (old.camera, old.taken)
        and have_same_pixels(*map(workspace.thumbnail, (old.digest, facts[each].digest)))
    ]
    return alike if len(alike) == 1 else []
