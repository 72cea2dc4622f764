"""Reads the stored fingerprints for a search, a block at a time."""

from collections.abc import Hashable, Iterator
from contextlib import closing
from functools import partial

import numpy as np

from imagehash_app.descriptors.fingerprint import CODE_BYTES, WINDOWS
from imagehash_app.library.copies.threads import ahead
from imagehash_app.library.passes.fingerprints import Fingerprints
from imagehash_app.library.workspace import Workspace
from imagehash_app.matching.copies.shortlist import Block
from imagehash_app.store import fingerprints, images, settings

READERS = 2  # Reading takes three times as long as the scan.
KEPT_BLOCKS = 12  # 67 MB, which hold about 50,000 images.


class StoredFingerprints:
    """Those of one library. The first blocks are kept for the next search, until it changes."""

    def __init__(self, workspace: Workspace) -> None:
        self._store, self._ledger = workspace.store, Fingerprints(workspace).ledger
        self._kept: tuple[Hashable, dict[tuple[bool, int], Block]] = None, {}

    def of_pictures(self, allowed: np.ndarray | None) -> Iterator[Block]:
        """By content id, for the pictures with the ``allowed`` image ids or for all."""
        wanted = None
        if allowed is not None:
            with self._store.read() as db:
                table = images.table(db)
            wanted = table[np.isin(table[:, 1], allowed), 0]
        return self._blocks(wanted, of_frames=False)

    def of_frames(self, content_ids: np.ndarray) -> Iterator[Block]:
        """The ids are sorted."""
        return self._blocks(content_ids, of_frames=True)

    def of_video(self, video_id: int) -> tuple[np.ndarray, np.ndarray]:
        with self._store.read() as db:
            return _unpacked(*fingerprints.of_video(db, video_id))

    def _blocks(self, wanted: np.ndarray | None, of_frames: bool) -> Iterator[Block]:
        with self._store.read() as db:
            starts = fingerprints.block_starts(db)
            # A pass stores its results some time before it counts them as a revision.
            state = settings.revision(db), starts.stop, len(self._ledger.untried(db))
        former_state, kept = self._kept
        if state != former_state:
            self._kept = state, (kept := {})
        unread = [start for start in starts if (of_frames, start) not in kept]
        with closing(ahead(partial(self._read, of_frames), unread, READERS)) as fresh:
            for start in starts:
                block = next(fresh) if start in unread else kept[of_frames, start]
                if start in starts[:KEPT_BLOCKS]:
                    kept[of_frames, start] = block
                allowed = None if wanted is None else _among(block.ids, wanted, start)
                if len(block.ids) and (allowed is None or allowed.any()):
                    yield block._replace(allowed=allowed)

    def _read(self, of_frames: bool, start: int) -> Block:
        with self._store.read() as db:
            return Block.of(*_unpacked(*fingerprints.block(db, start, of_frames)))


def _unpacked(ids: np.ndarray, joined: bytes) -> tuple[np.ndarray, np.ndarray]:
    return ids, np.frombuffer(joined, np.uint8).reshape(len(ids), WINDOWS, CODE_BYTES)


def _among(ids: np.ndarray, wanted: np.ndarray, start: int) -> np.ndarray:
    nearby = wanted[slice(*np.searchsorted(wanted, [start, start + fingerprints.BLOCK_ROWS]))]
    return np.isin(ids, nearby)
