"""Precision of search by words and by subject, through ``Library``, on a folder for each class.

    python -m tests.benchmarks.subjects CLASS_FOLDERS SCRATCH

The model must be on this computer. The photos are copied under meaningless names, so that only
their pixels can answer the words. Describing is slow, so SCRATCH keeps its library for reuse.
"""

import csv
import hashlib
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from imagehash_app import Library

HELD_OUT_EVERY = 6


def words_for(name):
    return name.replace("_", " ")


def copy_nameless(classes, scratch):
    """Each copy's class, in the data set's order."""
    truth = {}
    (scratch / "photos").mkdir(parents=True, exist_ok=True)
    for source in sorted(classes.glob("*/*.jpg")):
        number = hashlib.sha256(f"{source.parent.name}/{source.name}".encode()).hexdigest()
        copy = scratch / "photos" / f"{int(number, 16) % 10**12:012}.jpg"
        if not copy.exists():
            shutil.copy(source, copy)
        truth[copy] = source.parent.name
    with (scratch / "truth.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("path", "label"), *truth.items()])
    return truth


def precision(hits, name, truth):
    return 100 * mean(truth[hit.path] == name for hit in hits)


def by_words(library, truth):
    names = sorted(set(truth.values()))
    found = {name: library.search(text=words_for(name), top=100) for name in names}
    at_ten = mean(precision(hits[:10], name, truth) for name, hits in found.items())
    print(f"Class names as words, {len(names)} queries: {at_ten:.1f}")
    good = [truth[hit.path] == name for name in names for hit in found[name] if hit.good]
    present = mean(any(h.good and truth[h.path] == name for h in found[name]) for name in names)
    # What a library without the class would answer: its best picture of any other class.
    absent = mean(any(h.good and truth[h.path] != name for h in found[name]) for name in names)
    print(f"Good matches that are right: {100 * mean(good):.1f}")
    print(
        f"Words with a right good match: {100 * present:.1f}; with a wrong one: {100 * absent:.1f}"
    )


def by_pictures(library, truth, scratch, aside):
    """The queries leave the library, which still knows their vectors by their content."""
    queries = list(truth)[::HELD_OUT_EVERY]
    try:
        for query in queries:
            query.rename(aside / query.name)
        library.index()
        for method in ("lph", "stph"):
            if method == "stph":
                library.labels.import_csv(scratch / "truth.csv")
            model = library.train(method, by="subject", retrain=True)
            at_ten = mean(
                precision(library.search(aside / each.name, 10, by="subject"), truth[each], truth)
                for each in queries
            )
            print(f"{len(queries)} held-out pictures, {method}, {model.bits} bits: {at_ten:.1f}")
    finally:
        for query in aside.glob("*.jpg"):
            query.rename(scratch / "photos" / query.name)


def main(classes, scratch):
    truth = copy_nameless(classes, scratch)
    with Library(scratch / "library.db") as library:
        library.index(scratch / "photos", subjects=True)
        by_words(library, truth)
    with TemporaryDirectory(dir=scratch) as aside:
        copy = Path(aside, "library.db")
        with closing(sqlite3.connect(scratch / "library.db")) as db:
            db.execute("VACUUM INTO ?", (str(copy),))
        with Library(copy) as library:
            by_pictures(library, truth, scratch, Path(aside))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
