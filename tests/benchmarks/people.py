"""Finding and grouping faces: accuracy on public photos, and speed on synthetic faces.

    OMP_NUM_THREADS=1 python -m tests.benchmarks.people accuracy DATA
    python -m tests.benchmarks.people scale

The models must be on this computer. Every second person, from the first on, was used for tuning,
and is left out here.
"""

import hashlib
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from imagehash_app.descriptors.faces import DIMENSIONS, PICTURE_SIDE, find_faces
from imagehash_app.imaging.decode import shrunk
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.people.answers import unit
from imagehash_app.library.people.grouping import regroup
from imagehash_app.library.workers.pictures import read_picture
from imagehash_app.store import faces, folders, settings

NOBODY = """corel1000/flowers corel1000/horses corel1000/elephants corel1000/mountains
    caltech101/dalmatian caltech101/cougar_face caltech101/panda caltech101/wild_cat"""
SHARES_OF_THE_WIDTH = (0.02, 0.03, 0.05)


def store_faces(library, photos, first=1):
    """Each photo is a list of faces, and gets a file that does not exist."""
    with library._store.write() as db:
        root = next(iter(folders.roots(db)), None) or folders.add_root(db, b"/nowhere")
        folder = folders.put(db, root, b"%d/" % first, None, False, None)
        for id_, found in enumerate(photos, first):
            db.execute(
                """INSERT INTO contents (id, digest, size, width, height, format, camera)
                VALUES (?, ?, 1, 1, 1, 'JPEG', '')""",
                (id_, hashlib.sha256(b"%d" % id_).digest()),
            )
            sql = """INSERT INTO files (folder_id, name, name_key, content_id, size, mtime_ns)
                VALUES (?1, ?2, ?2, ?3, 1, 1)"""
            db.execute(sql, (folder, b"%d.jpg" % id_, id_))
            faces.put(db, id_, found)
        settings.note_change(db)


def pair_scores(library, truth):
    """``truth`` has a number for each face, or -1 if nobody has said who it is."""
    with library._store.read() as db:
        known = np.column_stack([faces.table(db).groups, truth])[truth >= 0]
    counts = (np.unique(each, axis=0, return_counts=True)[1] for each in (known, *known.T))
    right, joined, true = ((each * (each - 1)).sum() for each in counts)
    return f"precision {right / joined:.2%}, recall {right / true:.2%}"


def grouped(people):
    """Each person is a list of photos. The face in the middle is theirs."""
    truth = [
        number if face is min(photo, key=lambda f: np.hypot(f.box[0] - 0.5, f.box[1] - 0.5)) else -1
        for number, photos in enumerate(people)
        for photo in photos
        for face in photo
    ]
    with TemporaryDirectory() as scratch, AppLibrary(Path(scratch, "library.db")) as library:
        store_faces(library, [photo for photos in people for photo in photos])
        regroup(library._store)
        scores = pair_scores(library, np.array(truth))
    return f"{sum(map(len, people))} photos of {len(people)}: {scores}"


def timed(picture):
    began = time.process_time()
    return find_faces(picture), 1000 * (time.process_time() - began)


def group_picture(ground, portraits, share):
    """With the faces' centres, in fractions. In these portraits a face is 38% of the width."""
    picture, side, centres = ground.copy(), round(share * ground.width / 0.38), []
    for number, path in enumerate(portraits):
        centres.append(centre := (0.15 + 0.23 * (number % 4), 0.2 + 0.3 * (number // 4)))
        corner = (np.multiply(centre, picture.size) - side / 2).astype(int).tolist()
        picture.paste(Image.open(path).resize((side, side), Image.Resampling.LANCZOS), corner)
    return shrunk(picture, PICTURE_SIDE), centres


def accuracy(data):
    data = Path(data)
    paths = [sorted(folder.iterdir()) for folder in sorted(data.glob("people/*"))[1::2]]
    people = [[find_faces(Image.open(path).convert("RGB")) for path in each] for each in paths]
    print("Pairs among", grouped(people))
    people.sort(key=len, reverse=True)
    print("Where five fill most,", grouped(people[:5] + [each[:1] for each in people[5:45]]))
    nobody = [path for each in NOBODY.split() for path in sorted(data.glob(f"photos/{each}/*"))]
    seen = [path for path in nobody if find_faces(Image.open(path).convert("RGB"))]
    print(f"{len(seen)} of {len(nobody)} photos of animals, flowers and scenes have a face:", *seen)
    grounds = [read_picture(path, 4000)[0] for path in sorted(data.glob("camera/*.jpg"))]
    plain = [timed(shrunk(each, PICTURE_SIDE)) for each in grounds]
    per_photo = np.mean([cost for found, cost in plain if not found])
    per_face = []
    for share in SHARES_OF_THE_WIDTH:
        hits = []
        for number, ground in enumerate(grounds[:10]):
            picture, centres = group_picture(
                ground, [each[0] for each in paths[12 * number :][:12]], share
            )
            found, cost = timed(picture)
            hits += [any(np.allclose(f.box[:2], at, atol=share) for f in found) for at in centres]
            per_face.append((cost - per_photo) / max(len(found), 1))
        print(f"Faces of {share:.0%} of the width: {sum(hits)} of {len(hits)} found")
    print(f"Processor time: {per_photo:.0f} ms a photo and {np.median(per_face):.0f} ms a face")


def scale(count=200_000):
    """People's numbers of faces follow Zipf's law. Two faces of one have a cosine near 0.6."""
    random, shares = np.random.default_rng(0), 1 / np.arange(1, 20_001)
    centres = unit(random.standard_normal((len(shares), DIMENSIONS)))
    truth = random.choice(len(shares), count + 100, p=shares / shares.sum())

    def photos(people):
        for who in people:
            vector = unit(centres[who] + 0.8 * unit(random.standard_normal(DIMENSIONS)))
            yield [((0.5, 0.5, 0.2, 0.2), 0.8, (400 * vector).clip(-127, 127).astype(np.int8))]

    def report(title, work):
        began = time.perf_counter()
        work()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"{title}: {time.perf_counter() - began:.1f} s; peak so far {peak:.0f} MB")

    with TemporaryDirectory() as scratch, AppLibrary(Path(scratch, "library.db")) as library:
        store_faces(library, photos(truth[:count]))
        report(f"Grouping {count:,} faces", lambda: regroup(library._store))
        store_faces(library, photos(truth[count:]), count + 1)
        report("100 more", lambda: regroup(library._store))
        print(pair_scores(library, truth))
        report("The People page", library.faces.groups)
        for group in library.faces.groups()[:11:10]:
            report(f"Naming {group.images:,}", lambda g=group: library.people.name(g.id, str(g.id)))
            report("Opening them", lambda g=group: library.faces.members(g.id))


if __name__ == "__main__":
    {"accuracy": accuracy, "scale": scale}[sys.argv[1]](*sys.argv[2:])
