"""What a palette adds to indexing, and the colour and rating filters on a million images.

    python -m tests.benchmarks.colours PHOTOS

The million repeat the palettes of the photos. Times are this thread's CPU time, the best of three.
"""

import io
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR
from imagehash_app.imaging.palette import palette_of
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.evaluation import allowed_ids
from imagehash_app.library.workers.pictures import from_thumbnail
from imagehash_app.library.workers.tasks import Task, read_files, read_metadata
from imagehash_app.store import palettes
from tests.benchmarks.names import FILL

MILLION = 1_000_000


def milliseconds(call):
    return 1000 * min(timeit.repeat(call, timer=time.thread_time, number=1, repeat=3))


def report_reading(paths):
    """Returns their palettes."""
    tasks = [Task(0, bytes(path), 0) for path in paths]
    described = [read.described for read in read_files(tasks, DEFAULT_DESCRIPTOR)]
    pictures = [from_thumbnail(each.thumbnail) for each in described]
    files = [io.BytesIO(path.read_bytes()) for path in paths]
    for title, call in {
        "All of reading a file": lambda: read_files(tasks, DEFAULT_DESCRIPTOR),
        "Its palette": lambda: list(map(palette_of, pictures)),
        "Its metadata": lambda: [read_metadata(file, b"", b"") for file in files],
        "A palette from a thumbnail": lambda: [
            palette_of(from_thumbnail(each.thumbnail)) for each in described
        ],
    }.items():
        print(f"| {title} | {milliseconds(call) / len(paths):.2f} ms |")
    return [each.palette for each in described]


def report_filters(library, found):
    with library._store.write() as db:
        for statement in FILL.split(";")[:4]:
            db.execute(statement)
        db.execute("UPDATE files SET rating = id / 10 % 6 WHERE id % 10 = 0")
        palettes.put(db, {id_: found[id_ % len(found)] for id_ in range(1, MILLION + 1)})
    colours = [where(colour=each) for each in ("red", "blue", "#87ceeb")]
    with library._store.read() as db:
        for filters in (*colours, where(min_rating=4), where(orientation="square")):
            allowed = partial(allowed_ids, db, filters)
            title = next(f"{name}={value}" for name, value in vars(filters).items() if value)
            print(f"| {title}: {len(allowed()):,} images | {milliseconds(allowed):,.0f} ms |")
    listing = partial(library.images.listing, colours[0], "colour")
    print(f"| Listing red, the most first | {milliseconds(listing):,.0f} ms |")


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1]).rglob("*.jpg"))
    found = report_reading(paths[:: max(1, len(paths) // 200)])
    with (
        tempfile.TemporaryDirectory() as folder,
        AppLibrary(Path(folder) / "million.db") as library,
    ):
        report_filters(library, found)
