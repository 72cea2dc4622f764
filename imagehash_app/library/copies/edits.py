"""Tells an edit of a picture from another picture that has taken its file's name."""

import numpy as np
from PIL import Image

from imagehash_app.descriptors.fingerprint import fingerprint
from imagehash_app.library.copies.query import CopyQuery
from imagehash_app.library.workers.pictures import have_same_pixels
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.copies.shortlist import GUESSES, Block, shortlist
from imagehash_app.store import contents

CLOSE_VECTORS = 0.12  # Their distance, over the length of one.


def is_edit(workspace: Workspace, former_id: int, new_id: int) -> bool:
    """The former file is gone, so it is judged by what the library kept of it."""
    with workspace.store.read() as db:
        former, new = contents.exposure(db, former_id), contents.exposure(db, new_id)
    before, after = (workspace.thumbnail(each.digest) for each in (former, new))
    if have_same_pixels(before, after):  # The commonest edit is of the metadata alone.
        return True
    if former.camera and former.taken and new.camera and new.taken:
        if (former.camera, former.taken) != (new.camera, new.taken):
            return False
        with workspace.store.read() as db:
            if not contents.shares_exposure(db, new_id):  # As all do if the clock was never set.
                return True
    if before and after:
        return _is_copy(after, before)
    return _has_close_vectors(workspace, former_id, new_id)


def _is_copy(picture: Image.Image, source: Image.Image) -> bool:
    query = CopyQuery(picture, may_be_part=True)
    candidates = shortlist(
        [Block.of(np.array([0]), fingerprint(source)[None])], query.probes, GUESSES
    )
    grey = source.convert("L")
    verdicts = (query.verify(candidate, grey, source.copy) for candidate in candidates)
    return any(verdict and verdict.is_match for verdict in verdicts)


def _has_close_vectors(workspace: Workspace, former_id: int, new_id: int) -> bool:
    with workspace.store.read() as db:
        pairs = contents.vector_pairs(db, former_id, new_id)
    gaps = [np.linalg.norm(old - new) / (np.linalg.norm(old) + 1e-6) for old, new in pairs]
    return bool(gaps and max(gaps) < CLOSE_VECTORS)
