"""Builds the synthetic library of ``million``, straight through the store.

Each vector blends two real photos' vectors and adds noise. A tenth of the images, under one label,
are one photo with faint noise alone, so that STPH gives them one code. The root does not exist,
like an unplugged drive, and only the images that the benchmark shows have thumbnails. Each
folder was shot in one week of twenty years, and a tenth of the images have only an mtime.
"""

import hashlib
import os
from datetime import datetime

import numpy as np

from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, descriptor_named
from imagehash_app.imaging.decode import WORKING_SIZE
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.indexing.scan import MISSING
from imagehash_app.library.workers.pictures import as_thumbnail, read_picture
from imagehash_app.store import contents, folders, settings, timeline
from tests.library.photos import listing_of, rank

PER_FOLDER = 500
LABELS = 20
NOISE, FAINT_NOISE = 0.2, 0.01
BROWSED, RANKED = 6000, 150
FIRST_SECOND, WEEK, WEEKS = 1_100_000_000, 7 * 86_400, 20 * 52


def build(scratch, size, photos):
    pictures = [read_picture(path, WORKING_SIZE)[0] for path in photos.sources]
    descriptor = descriptor_named(DEFAULT_DESCRIPTOR)
    sources = np.array([descriptor.describe(each) for each in pictures], dtype=np.float32)
    with AppLibrary(scratch / "library.db") as library:
        with library._store.write() as db:
            db.execute("PRAGMA cache_size = -500000")
            root = folders.add_root(db, os.fsencode(scratch / "Archive"))
            folders.put(db, root, b"", None, False, MISSING)
            made_from = fill_with_blends(db, root, size, sources, descriptor.key)
            settings.note_change(db)
        shown = [listing_of(library).ids[:BROWSED]]
        for method, queries in (("lph", photos.queries), ("stph", photos.sources[:1])):
            library.train(method)
            shown += [rank(library, library.examples.read(each), RANKED).ids for each in queries]
        jpegs = [as_thumbnail(each) for each in pictures]
        ids = np.concatenate(shown).tolist()
        library._workspace.thumbnails.put({_digest(id_): jpegs[made_from[id_ - 1]] for id_ in ids})


def fill_with_blends(db, root, size, sources, key):
    """Returns the source that each image most resembles. Image and content share an id."""
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((8192, sources.shape[1]), dtype=np.float32) * sources.std(axis=0)
    by_label = np.array_split(np.arange(1, len(sources)), LABELS)
    made_from = []
    for number, first in enumerate(range(0, size, PER_FOLDER)):
        ids = range(first + 1, min(first + PER_FOLDER, size) + 1)
        grain = noise[rng.integers(len(noise), size=len(ids))]
        if number % 10 == 9:
            label, main = "Tied", np.zeros(len(ids), int)
            vectors = sources[main] + FAINT_NOISE * grain
        else:
            kind = rng.integers(LABELS)
            label, (main, other) = f"Kind {kind:02}", rng.choice(by_label[kind], (2, len(ids)))
            share = rng.random((len(ids), 1), dtype=np.float32) / 2
            vectors = (1 - share) * sources[main] + share * sources[other] + NOISE * grain
        folder_id = folders.put(db, root, f"{label}/{number:04}/".encode(), label, False, MISSING)
        _insert(db, folder_id, ids, vectors.astype(contents.VECTOR_TYPE), key)
        made_from += main.tolist()
    return made_from


def _insert(db, folder_id, ids, vectors, key):
    db.executemany(
        "INSERT INTO contents (id, digest, size, width, height, format, camera) "
        "VALUES (?1, ?2, ?3, 4000, 3000, 'JPEG', '')",
        [(id_, _digest(id_), _size(id_)) for id_ in ids],
    )
    db.executemany(
        """INSERT INTO files (id, folder_id, name, name_key, size, mtime_ns, date, date_source,
        content_id, sidecars) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?1, x'')""",
        [(id_, folder_id, *_file(id_, folder_id)) for id_ in ids],
    )
    db.executemany(
        "INSERT INTO vectors VALUES (?, ?, ?)",
        [(id_, key, vector.tobytes()) for id_, vector in zip(ids, vectors, strict=True)],
    )


def _file(id_, folder_id):
    """Neither names, sizes nor dates run in the order of the ids."""
    second = FIRST_SECOND + folder_id * 7919 % WEEKS * WEEK + id_ % PER_FOLDER * WEEK // PER_FOLDER
    date = (datetime.fromtimestamp(second).isoformat(), "exif") if id_ % 10 else (None, "mtime")
    name = b"IMG_%04d.jpg" % (id_ % 9999)
    return name, timeline.name_key(name), _size(id_), second * 10**9, *date


def _size(id_):
    return 3_000_000 + id_ * 7919 % 1_000_003


def _digest(content_id):
    return hashlib.sha256(b"%d" % content_id).digest()
