"""What indexing is timed beside."""

import os
import time
from multiprocessing import get_context

import imagehash
from PIL import Image

from imagehash_app.library.workers.pool import usable_cores


def decode(path):
    with Image.open(path) as image:
        image.draft("RGB", (image.width // 8, image.height // 8))
        image.load()


def phash(path):
    with Image.open(path) as image:
        imagehash.phash(image)


def rate(work, paths):
    """Files a second on all cores, not counting the start of the workers or their imports."""
    with get_context("spawn").Pool(usable_cores(), work, paths[:1]) as pool:
        pool.map(work, paths[: 4 * usable_cores()], chunksize=1)
        started = time.perf_counter()
        pool.map(work, paths, chunksize=1 + len(paths) // 200)
        return len(paths) / (time.perf_counter() - started)


def walk_seconds(root):
    started, waiting = time.perf_counter(), [root]
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.is_dir():
                    waiting.append(entry.path)
                else:
                    entry.stat()
    return time.perf_counter() - started
