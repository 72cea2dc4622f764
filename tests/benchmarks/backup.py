"""The time of a backup and a restore of many labelled images, and how long Python's other threads,
such as the window's, have to wait meanwhile.

    python -m tests.benchmarks.backup [IMAGES]
"""

import hashlib
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from imagehash_app import Library
from imagehash_app.store import work


def timed(task, *arguments):
    with ThreadPoolExecutor(1) as thread:
        started = last = time.perf_counter()
        future, stall = thread.submit(task, *arguments), 0
        while not future.done():
            time.sleep(0.001)
            stall, last = max(stall, time.perf_counter() - last), time.perf_counter()
    future.result()
    return f"{last - started:.2f} s, and the longest stall {1000 * stall:.0f} ms"


def main(count):
    sys.setswitchinterval(0.0005)  # As the window has it.
    digests = [hashlib.sha256(b"%d" % number).digest() for number in range(count)]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IMAGEHASH_APP_HOME"], backup = scratch, Path(scratch, "work.backup")
        with Library(Path(scratch, "a.db")) as library:
            with library._store.write() as db:
                for words in ("person", "place"):
                    work.merge(db, "label", [(each, f"{words} {each[0]}") for each in digests])
            print(f"Backup of {count:,} images with two labels: {timed(library.backup, backup)}")
        print(f"Its size: {backup.stat().st_size / 1e6:.1f} MB")
        with Library(Path(scratch, "b.db")) as library:
            print(f"Restore: {timed(library.restore, backup)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
