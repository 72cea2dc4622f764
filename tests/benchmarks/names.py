"""Matching words against a million names, beside the SQL scan of the ``--name`` filter.

    python -m tests.benchmarks.names

A tenth of the images have a caption, and a fifth a keyword. Times are this thread's CPU time.
"""

import tempfile
import time
import tracemalloc
from pathlib import Path

from imagehash_app import Library
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.names import Names
from imagehash_app.store import selection, settings

QUERIES = ("dog on a beach", "lake", "zurich heron", "IMG_0004242.jpg", "family", "img")
FILL = """
    INSERT INTO roots VALUES (1, CAST('/Photos' AS BLOB));
    WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
    INSERT INTO contents (id, digest, size, width, height, format, camera)
    SELECT i, i, i, 1, 1, 'JPEG', '' FROM n;
    INSERT INTO folders (id, root_id, path)
    SELECT id, 1, CAST('2023-07-14 ' || iif(id % 3, 'Zürich ', 'Lake ') || id || '/' AS BLOB)
    FROM contents WHERE id <= 5000;
    INSERT INTO files (id, folder_id, name, size, content_id)
    SELECT id, (id - 1) / 200 + 1, CAST(printf('IMG_%07d.jpg', id) AS BLOB), 1, id FROM contents;
    INSERT INTO captions (file_id, caption)
    SELECT id, 'A heron by the café in the old harbour, frame ' || id FROM files WHERE id % 10 = 0;
    INSERT INTO keywords
    SELECT id, iif(id % 10, 'tag ' || (id % 500), 'family') FROM files WHERE id % 5 = 0
"""


def report(title, call, *arguments):
    start = time.thread_time()
    call(*arguments)
    print(f"| {title} | {(time.thread_time() - start) * 1000:,.0f} ms |")


def main():
    with tempfile.TemporaryDirectory() as folder, Library(Path(folder) / "names.db") as library:
        with library._store.write() as db:
            for statement in FILL.split(";"):
                db.execute(statement)
            settings.note_change(db)
        print("| A million images | Measured |\n|---|---|")
        with library._store.read() as db:
            names = Names()
            report("Load", names.load, db)
            for words in QUERIES:
                report(f"`{words}`", names.matching, db, words)
            report("The name filter", selection.select, db, where(name="IMG_0004242.jpg"), ())
            tracemalloc.start()
            names = Names()
            names.load(db)
            print(f"| Memory | {tracemalloc.get_traced_memory()[0] >> 20} MB |")


if __name__ == "__main__":
    main()
