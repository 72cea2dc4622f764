"""Sentences of conditions and suggestions, in the window, on the synthetic library of ``million``.

    python -m tests.benchmarks.million_sentences SCRATCH

SCRATCH is that of ``million``. A copy of its library is given places, people and stars.
"""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from imagehash_app.imaging.metadata.gazetteer import place_of
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.store import places, settings
from tests.neural.proper_names import PEOPLE

SENTENCES = """July 2019; last summer; December; 2010 to 2012; in France; Germany without Alice;
    Alice and Adam; Aiko in Italy before 2020; 4 stars; Tied in spring; videos; screenshots 2015;
    Austria or Poland, not 2014; Kind 07 since March 2021; photos of Amir with 2 stars"""
TYPED = "Alice in Germany last summer"


def add_details(path):
    """Two thirds of the folders get one of 1,000 towns, and a quarter of the images a person."""
    positions = np.random.default_rng(0).uniform((42, 0), (54, 22), (1000, 2))
    with AppLibrary(path) as library, library._store.write() as db:
        towns = filter(None, (place_of((north, east), None) for north, east in positions))
        ids = [places.id_of(db, town) for town in towns]
        folders = [(ids[n % len(ids)], n) for n in range(2002) if n % 3]
        db.executemany("UPDATE files SET place_id = ? WHERE folder_id = ?", folders)
        db.execute("UPDATE files SET rating = 1 + id % 5 WHERE id % 17 = 0")
        named = ((id_, PEOPLE[(id_ // 4 + n) % 20]) for id_ in range(4, 10**6, 4) for n in (0, 1))
        db.executemany("INSERT INTO written_people (file_id, name) VALUES (?, ?)", named)
        settings.note_change(db)


def main(scratch):
    from tests.benchmarks.million_window import Session

    if not (path := Path(scratch, "sentences.db")).exists():
        add_details(shutil.copy(Path(scratch, "library.db"), path))
    session = Session(path)
    session.wait(lambda: len(session.state.results.ids))
    searcher, waits = session.state.library.searcher, {}
    searcher.load_words()  # As the window does when the box takes the focus.
    for words in (" ".join(each.split()) for each in SENTENCES.split(";")):
        session.settle()
        before, began = session.state.results, time.perf_counter()
        session.state.set_words(words)
        session.wait(lambda old=before: session.state.results is not old)
        session.grid.viewport().repaint()
        waits[words] = 1000 * (time.perf_counter() - began)
        print(f"{waits[words]:5.0f} ms {session.grid.count():9,} {words}")
    print(f"To tiles: median {median(waits.values()):.0f} ms, slowest {max(waits.values()):.0f} ms")
    keys = []
    for end in range(1, len(TYPED) + 1):
        began = time.perf_counter()
        searcher.complete(TYPED[:end])
        keys.append(1000 * (time.perf_counter() - began))
    print(f"Suggestions for a key: median {median(keys):.0f} ms, slowest {max(keys):.0f} ms")
    session.window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    main(*sys.argv[1:])
