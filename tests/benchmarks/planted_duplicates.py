"""False and missed duplicates, for hard pairs and copies that are made from real photos.

    python -m tests.benchmarks.planted_duplicates PHOTOS CAMERA_PHOTOS [PART...] [--tuning]

The parts are hard, small, stripped and camera. The thresholds were chosen with ``--tuning``, which
has its own seed and draws its sources from the other half of the small photos.
"""

import argparse
import os
import tempfile
from collections import Counter
from io import BytesIO
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from imagehash_app import Library
from tests.library.hard_pairs import KINDS, encoded, hard_pair, planted_copy, wide_gamut_profile

HARD_PAIRS, LARGE_HARD_PAIRS, LEAST_SIDE = 2000, 20, 150
SMALL_COPIES, STRIPPED_COPIES, COPIES_OF_A_CAMERA_PHOTO = 600, 200, 9


def plain(path):
    return Image.fromarray(np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB")))


def hard(small, large, random):
    """Each part gives a name and a list of (suffix, bytes) for each source."""
    roomy = (photo for photo in map(plain, cycle(small)) if min(photo.size) >= LEAST_SIDE)
    larger = map(plain, cycle(large))
    for number, kind in zip(range(HARD_PAIRS + LARGE_HARD_PAIRS), cycle(KINDS), strict=False):
        photo = next(roomy if number < HARD_PAIRS else larger)
        yield kind.__name__, hard_pair(kind, photo, random)


def small_copies(small, large, random):
    for number, path in enumerate(small[:SMALL_COPIES]):
        yield "small", [(".jpg", path.read_bytes()), planted_copy(plain(path), number, random)]


def stripped(small, large, random):
    for number, path in enumerate(small[-STRIPPED_COPIES:]):
        source = encoded(plain(path), ".jpg", quality=92, icc_profile=wide_gamut_profile())
        yield "stripped", [source, planted_copy(plain(BytesIO(source[1])), number, random)]


def camera(small, large, random):
    for path in large:
        photo, numbers = plain(path), range(COPIES_OF_A_CAMERA_PHOTO)
        copies = [planted_copy(photo, number, random, scales=(0.1, 0.9)) for number in numbers]
        yield "camera", [(".jpg", path.read_bytes()), *copies]


PARTS = {"hard": hard, "small": small_copies, "stripped": stripped, "camera": camera}


def grouped_with_the_first(families, folder):
    """For each kind, how many files share a group with their family's first, and of how many."""
    (photos := folder / "photos").mkdir(parents=True)
    pairs = []
    for number, (kind, files) in enumerate(families):
        paths = [photos / f"{number}-{at}{suffix}" for at, (suffix, _) in enumerate(files)]
        for path, (_, data) in zip(paths, files, strict=True):
            path.write_bytes(data)
        pairs += [(kind, paths[0], other) for other in paths[1:]]
    with Library(folder / "library.db") as library:
        library.index(photos)
        group_of = {path: group.keep for group in library.duplicates.find() for path in group.paths}
    together = [kind for kind, one, other in pairs if group_of.get(one, one) == group_of.get(other)]
    return Counter(together), Counter(kind for kind, *_ in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("camera", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    half = sorted(options.photos.rglob("*.jpg"))[options.tuning :: 2]
    large = sorted(path for path in options.camera.iterdir() if path.suffix.lower() == ".jpg")
    for part in options.parts:
        random = np.random.default_rng(1 if options.tuning else 3)
        families = PARTS[part](list(random.permutation(half)), large, random)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["IMAGEHASH_APP_HOME"] = scratch
            together, counts = grouped_with_the_first(families, Path(scratch).resolve())
        for kind, count in counts.items():
            print(f"{kind}: {together[kind]} of {count} are grouped as duplicates")


if __name__ == "__main__":
    main()
