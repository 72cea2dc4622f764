"""Words on a synthetic library of a million: the shortlist's recall, the wait for tiles, memory.

    python -m tests.benchmarks.million_words SUBJECTS_SCRATCH SCRATCH [IMAGES]

The model must be on this computer. SUBJECTS_SCRATCH is that of ``subjects``, whose real vectors are
blended in pairs, with noise, to make the million. The library is built once, and takes 5 GB.
"""

import csv
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, SIGLIP2
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.indexing.scan import MISSING
from imagehash_app.store import contents, folders, settings
from tests.benchmarks.million_library import fill_with_blends
from tests.benchmarks.subjects import words_for
from tests.library.photos import rank

BLOCK, BEST, TIMED = 20_000, 10, 15
NOISE = 0.7


def real_vectors(scratch, key):
    with AppLibrary(scratch / "library.db") as library, library._store.read() as db:
        return contents.vectors(db, contents.described(db, key), key).astype(np.float32)


def blends(sources, size):
    """Blocks of unit vectors, the same at every call. The noise has the real ones' covariance,
    so that neighbours differ in the directions that words ask about."""
    rng = np.random.default_rng(0)
    centred = sources - sources.mean(axis=0)
    noise = rng.standard_normal((BLOCK, len(sources)), np.float32) @ centred / len(sources) ** 0.5
    for first in range(0, size, BLOCK):
        count = min(BLOCK, size - first)
        main, other = rng.integers(len(sources), size=(2, count))
        share = rng.random((count, 1), np.float32) / 2
        vectors = (1 - share) * sources[main] + share * sources[other]
        vectors += NOISE * noise[rng.integers(BLOCK, size=count)]
        yield first, (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")


def build(library, real, size):
    look = DESCRIPTORS[DEFAULT_DESCRIPTOR].key
    with library._store.write() as db:
        db.execute("PRAGMA cache_size = -500000")
        root = folders.add_root(db, os.fsencode(library.path.with_name("Archive")))
        folders.put(db, root, b"", None, False, MISSING)
        fill_with_blends(db, root, size, real_vectors(real, look)[:201], look)
        for first, vectors in blends(real_vectors(real, SIGLIP2.key), size):
            rows = [(id_, SIGLIP2.key, row.tobytes()) for id_, row in enumerate(vectors, first + 1)]
            db.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)
        settings.note_change(db)
    library.train("lph")
    library.passes.turn("subjects", True)
    library.passes.run()


def measure_recall(library, size, phrases):
    asked = np.array([library._workspace.describe_words(each) for each in phrases])
    with library._store.read() as db:
        cosines = np.hstack(
            [
                asked @ contents.vectors(db, ids, SIGLIP2.key).astype(np.float32).T
                for ids in np.array_split(np.arange(1, size + 1), max(1, size // BLOCK))
            ]
        )
    exact = 1 + np.argpartition(-cosines, BEST, axis=1)[:, :BEST]  # Image and content share an id.
    found = (rank(library, None, words=each).ids for each in phrases)
    kept = mean(np.isin(best, ids).mean() for best, ids in zip(exact, found, strict=True))
    print(f"Of the exact best {BEST} for {len(phrases)} phrases, kept: {100 * kept:.1f}%")


def resident_megabytes(pid):
    """Of a process and all below it. Pages that they share count for each."""
    (own,) = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    children = " ".join(each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children"))
    return int(own) * 1024e-6 + sum(map(resident_megabytes, children.split()))


def measure_window(path, phrases):
    from tests.benchmarks.million_window import Session

    with path.open("rb") as file:  # Into the page cache.
        while file.read(1 << 24):
            pass
    began, session = time.perf_counter(), Session(path)
    session.wait(lambda: session.state.overview and all(f.done() for f in session.state.warm_up))
    print(f"From the window's opening until words are warm: {time.perf_counter() - began:.1f} s")
    waits, memory = [], []
    for words in ["a lighthouse", *phrases]:
        session.settle()
        before, began = session.state.results, time.perf_counter()
        session.state.set_words(words)
        session.wait(lambda old=before: session.state.results is not old)
        assert session.state.results.ranking.scores is not None
        session.grid.viewport().repaint()
        waits.append(1000 * (time.perf_counter() - began))
        memory.append(resident_megabytes(os.getpid()))
    print(f"Words to tiles: median {median(waits[1:]):.0f} ms, slowest {max(waits[1:]):.0f} ms")
    print(f"The first words: {waits[0]:.0f} ms")
    print(f"The window's processes together: {max(memory):.0f} MB")
    session.window.close()


def main(real, scratch, size="1000000", only_window=False):
    real, path, size = Path(real), Path(scratch, f"words-{size}.db"), int(size)
    with (real / "truth.csv").open(newline="") as file:
        phrases = sorted({words_for(row["label"]) for row in csv.DictReader(file)})
    if only_window:
        return measure_window(path, phrases[:TIMED])
    with AppLibrary(path) as library:
        if not library.status().images:
            build(library, real, size)
        measure_recall(library, size, phrases)
    # A fresh process, whose memory is the window's alone.
    again = [sys.executable, "-m", __spec__.name, real, scratch, str(size), "window"]
    subprocess.run(again, env={"QT_QPA_PLATFORM": "offscreen", **os.environ}, check=True)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
