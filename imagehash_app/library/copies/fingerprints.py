"""Reads the stored fingerprints for a search, a block at a time."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

import numpy as np

from imagehash_app.descriptors.fingerprint import CODE_BYTES, WINDOWS
from imagehash_app.store import fingerprints, images
from imagehash_app.store.connections import Connections

READERS = 2  # Reading takes three times as long as the scan.

_Block = tuple[np.ndarray, np.ndarray]


def stored_blocks(store: Connections, allowed: np.ndarray | None) -> Iterator[_Block]:
    """Content ids and their codes, for the pictures with the ``allowed`` ids or for all."""
    wanted = None
    if allowed is not None:
        with store.read() as db:
            table = images.table(db)
        wanted = table[np.isin(table[:, 1], allowed), 0]
    return _blocks(store, wanted, of_frames=False)


def frame_blocks(store: Connections, content_ids: np.ndarray) -> Iterator[_Block]:
    """The same for frames, whose ids are sorted."""
    return _blocks(store, content_ids, of_frames=True)


def of_video(store: Connections, video_id: int) -> _Block:
    with store.read() as db:
        return _unpacked(*fingerprints.of_video(db, video_id))


def _blocks(store: Connections, wanted: np.ndarray | None, of_frames: bool) -> Iterator[_Block]:
    with store.read() as db:
        starts = fingerprints.block_starts(db)
    read = partial(_stored_block, store, wanted, of_frames)
    with ThreadPoolExecutor(READERS, thread_name_prefix="fingerprints") as readers:
        ahead: deque[Callable[[], _Block]] = deque()
        for number in range(len(starts)):
            for start in starts[number + len(ahead) : number + READERS + 1]:
                ahead.append(_begun(readers, partial(read, start)))
            ids, codes = ahead.popleft()()
            if len(ids):
                yield ids, codes


def _begun(readers: Executor, read: Callable[[], _Block]) -> Callable[[], _Block]:
    try:
        return readers.submit(read).result
    except RuntimeError:  # Thread pools refuse work once the main thread has ended.
        return read


def _unpacked(ids: np.ndarray, joined: bytes) -> _Block:
    return ids, np.frombuffer(joined, np.uint8).reshape(len(ids), WINDOWS, CODE_BYTES)


def _stored_block(
    store: Connections, wanted: np.ndarray | None, of_frames: bool, start: int
) -> _Block:
    with store.read() as db:
        ids, codes = _unpacked(*fingerprints.block(db, start, of_frames))
    if wanted is None:
        return ids, codes
    nearby = wanted[slice(*np.searchsorted(wanted, [start, start + fingerprints.BLOCK_ROWS]))]
    is_wanted = np.isin(ids, nearby)
    return ids[is_wanted], codes[is_wanted]
