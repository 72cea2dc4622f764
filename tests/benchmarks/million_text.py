"""Searching the text in pictures, in the window, on the synthetic library of ``million``.

    python -m tests.benchmarks.million_text SCRATCH

SCRATCH is that of ``million``. In a copy of its library, every tenth image is given 15 lines of
four words and a number. The 50,000 words follow Zipf's law.
"""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.records import Line
from imagehash_app.store import writings
from imagehash_app.store.connections import column

CHANCE = np.random.default_rng(0)
WORDS = [
    "".join(CHANCE.choice(list("aabcdeefghiiklmnooprssttu"), 4 + rank % 7))
    for rank in range(50_000)
]
CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))
SEARCHES = [
    *(WORDS[rank] for rank in (0, 5, 20, 102, 300, 1000, 3002, 10_000, 30_001, 49_999)),
    *("4821", "482190", f"{WORDS[3]} {WORDS[40]}", f'"{WORDS[1]} {WORDS[2]}"'),
    f"receipt {WORDS[200]} March",
]


def add_text(path):
    shares = np.cumsum(1 / np.arange(1, len(WORDS) + 1))
    with AppLibrary(path) as library, library._store.write() as db:
        for content_id in column(db, "SELECT content_id FROM images")[::10].tolist():
            ranks = shares.searchsorted(CHANCE.uniform(0, shares[-1], (15, 4))).tolist()
            numbers = (10 ** CHANCE.uniform(1, 10, 15)).astype(np.int64).tolist()
            rows = zip(ranks, numbers, strict=True)
            texts = (" ".join([*(WORDS[rank] for rank in row), str(n)]) for row, n in rows)
            writings.put(db, content_id, [Line(text, CORNERS) for text in texts])


def main(scratch):
    from tests.benchmarks.million_window import Session

    if not (path := Path(scratch, "text.db")).exists():
        add_text(shutil.copy(Path(scratch, "library.db"), path))
    session = Session(path)
    session.wait(lambda: len(session.state.results.ids))
    session.state.library.searcher.load_words()  # As the window does when the box takes the focus.
    waits = []
    for words in SEARCHES:
        session.settle()
        session.pause(0.5)
        before, began = session.state.results, (time.perf_counter(), time.process_time())
        session.state.set_words(words)
        session.wait(lambda old=before: session.state.results is not old)
        session.grid.viewport().repaint()
        waits.append(1000 * np.subtract((time.perf_counter(), time.process_time()), began))
        print("{:5.0f} ms {:5.0f} ms".format(*waits[-1]), f"{session.grid.count():9,} {words}")
    for title, times in zip(("To tiles", "Processor time"), np.transpose(waits), strict=True):
        print(f"{title}: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
    session.window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    main(*sys.argv[1:])
