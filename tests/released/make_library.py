"""Writes a library of the current format, from generated images, for later releases to open.

Run ``python -m tests.released.make_library`` once for each new format, and keep the older files.
"""

import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.search import Mark, Query, Search
from imagehash_app.store.schema import VERSIONS
from tests.library.photos import label, save_photo, tinted_folder
from tests.videos import scene, write_film

ROOT = Path("/released-photos")
COLLECTION, COLLECTED = "Été 2024", ("red/red-2.jpg", "blue/blue-3.jpg", "green/green-0.jpg")


def save_search(library, photos):
    pixels = library.examples.read(photos / "green" / "green-2.jpg").pixels
    pasted = Query(library.examples.read(pixels), "Pasted picture", pixels)
    bad = Query(library.examples.read(photos / "green" / "green-0.jpg"), "green-0.jpg")
    filters = where(folder=ROOT / "green", since=date(1999, 1, 1))
    library.searches.save(
        "Greens", Search(query=pasted, marks=(Mark(bad, False),), condition=filters)
    )


def make(scratch):
    photos = tinted_folder(scratch / "photos", each=4)
    save_photo(photos / "private" / "secret.jpg")
    write_film(photos / "red" / "film.mp4", map(scene, range(3)))
    (photos / "empty.jpg").touch()
    with AppLibrary(scratch / "library.db") as library:
        library.index(photos, videos=True)
        library.roots.remove(photos / "private")
        library.train("stph", bits=24)
        label(library, photos / "red" / "red-0.jpg", "favourite", "red")
        library.protections.add(photos / "blue")
        library.duplicates.mark_distinct(library.images.info(library.images.ids()[:2]))
        library.collections.add(COLLECTION, [photos / each for each in COLLECTED])
        library.copies.prepare()
        save_search(library, photos)
    with closing(sqlite3.connect(scratch / "library.db", isolation_level=None)) as db:
        db.execute("UPDATE roots SET path = ?", (bytes(ROOT),))
        (file := Path(__file__).with_name(f"format-{len(VERSIONS)}.db")).unlink(missing_ok=True)
        db.execute("VACUUM INTO ?", (str(file),))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["IMAGEHASH_APP_HOME"] = folder
        make(Path(folder).resolve())
