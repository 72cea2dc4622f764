"""What is proposed for the trash among files that are made from camera photos.

    python -m tests.benchmarks.proposals CAMERA_PHOTOS [--seed N] [--rounds N]

Every second photo, from the second on, was used to choose the thresholds, with other seeds. The
rest are counted apart. The limits for grain, denoising and saturation also saw all the photos, with
seed 23.
"""

import argparse
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from imagehash_app import Library
from tests.library import exports

ROUNDS, EDITS = 14, 5
OTHERS = [(exports.resave,), *[(exports.plain_copy,)] * 3]
NAMES = ["IMG-20240101-WA{:04}", "FB_IMG_1704067{:06}", "photo_{}@2x", "images ({})", "{}_n"]


def fill(folder, photos, random):
    """Each file's role, and whether its photo was held out."""
    roles = {}
    for name in ("camera", "backup", "other"):
        (folder / name).mkdir(parents=True)
    for number, photo in enumerate(photos):
        is_held_out = number % 2 == 0
        for name in ("camera", "backup"):
            path = Path(shutil.copyfile(photo, folder / name / f"IMG_{7 * number:04}.jpg"))
            os.utime(path, (1e9, 1e9)) if name == "camera" else None
            roles[path] = name, is_held_out
        # No two edits are of one kind, or one could by chance be a plain copy of the other.
        edits = random.choice(exports.EDITS, EDITS, replace=False)
        for make, *edit in (*((exports.edited_export, each) for each in edits), *OTHERS):
            kind, suffix, data = make(photo.read_bytes(), random, *edit)
            path = folder / "other" / (random.choice(NAMES).format(len(roles)) + suffix)
            path.write_bytes(data)
            roles[path] = f"{make.__name__}: {kind}", is_held_out
    return roles


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--seed", type=int, default=24)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    photos, random = sorted(options.photos.glob("*.jpg")), np.random.default_rng(options.seed)
    made, proposed = Counter(), Counter()
    for _ in range(options.rounds):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["IMAGEHASH_APP_HOME"] = scratch
            roles = fill(folder := Path(scratch, "photos").resolve(), photos, random)
            with Library(Path(scratch, "library.db")) as library:
                library.index(folder)
                groups = library.duplicates.find()
        made.update(roles.values())
        proposed.update(roles[image.path] for group in groups for image in group.surplus)
    for role in sorted({role for role, _ in made}):
        counts = (f"{proposed[role, side]} of {made[role, side]}" for side in (True, False))
        print("{}: {} are proposed for held-out photos, and {} for the rest".format(role, *counts))


if __name__ == "__main__":
    main()
