"""Pictures whose faces are coloured squares, and a finder for them that stands in for the models.

A square's red says who it is, its green their age, and its blue is a seed for a little noise.
"""

import numpy as np
from PIL import ImageDraw

from imagehash_app.descriptors.faces import PICTURE_SIDE, Face
from imagehash_app.library.passes.people import FindFaces
from imagehash_app.library.people.answers import unit
from imagehash_app.library.people.grouping import regroup
from imagehash_app.library.workers.steps import Step
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import faces
from tests.library.photos import photo

_TURN_A_YEAR = 0.1
"""In radians. Faces eight years apart have a cosine of about 0.65, and twelve of about 0.33."""


def portrait(seed, *people):
    """Each is a number, or a number and an age."""
    picture = photo(seed, size=(320, 200)).convert("L").convert("RGB")
    for place, person in enumerate(people):
        who, age = person if isinstance(person, tuple) else (person, 0)
        square = (20 + 100 * place, 60, 99 + 90 * place, 139 - 10 * place)
        ImageDraw.Draw(picture).rectangle(square, (200 + who, age, seed))
    return picture


def save_portrait(path, seed, *people, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    portrait(seed, *people).save(path, **options)
    return path


def find_squares(picture):
    pixels, found = np.asarray(picture), []
    for count, (red, age, seed) in sorted(picture.getcolors(1 << 20), reverse=True):
        if red - age > 100 and count > 1000:
            rows, columns = np.nonzero((pixels == (red, age, seed)).all(axis=2))
            young, old = np.linalg.qr(np.random.default_rng(red).standard_normal((128, 2))).Q.T
            noise = unit(np.random.default_rng([red, seed]).standard_normal(128))
            turn = _TURN_A_YEAR * age
            vector = unit(np.cos(turn) * young + np.sin(turn) * old + 0.2 * noise)
            box = np.divide(
                [columns.mean(), rows.mean(), np.ptp(columns), np.ptp(rows)], picture.size * 2
            )
            found.append(
                Face(tuple(box.tolist()), 0.9, (400 * vector).clip(-127, 127).astype(np.int8))
            )
    return found


def give_faces(library, people):
    """One each to the library's first pictures, whatever they show."""
    with library._store.write() as db:
        ids = db.execute("SELECT DISTINCT content_id FROM images").fetchall()
        for seed, who in enumerate(people):
            faces.put(db, ids[seed][0], find_squares(portrait(seed, who)))
    regroup(library._store)


def stand_in_for_the_models(monkeypatch):
    monkeypatch.setattr(FindFaces, "step", Step(find_squares, PICTURE_SIDE, takes_thumbnail=False))
    monkeypatch.setattr(Workspace, "find_faces", lambda _, pixels: find_squares(pixels))
