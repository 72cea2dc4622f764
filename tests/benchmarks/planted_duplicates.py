"""Recall and precision of duplicate groups, for copies planted among real photos.

    python -m tests.benchmarks.planted_duplicates PHOTOS LIBRARY [--tuning]

LIBRARY is a scratch library, which the run creates or reuses. The thresholds were chosen with
``--tuning``, which has its own seed and draws its sources from the other half of the photos.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app import Library
from tests.library.look_alikes import shaken, stirred

COPIES = 600
FRAMES = 100
BURSTS = {"shaken": lambda picture: shaken(picture, 0.01), "stirred": stirred}
FILTERS = [Image.Resampling.LANCZOS, Image.Resampling.BICUBIC, Image.Resampling.BILINEAR]


def plant_copies(photos, folder, random):
    """Returns each copy's source. A third are resized, a third recompressed, a third both."""
    sources = {}
    for number, source in enumerate(photos):
        picture = Image.open(source).convert("RGB")
        scale, quality = random.uniform(0.3, 0.95), int(random.integers(30, 91))
        resized, recompressed = number % 3 != 0, number % 3 != 1
        if resized:
            size = round(picture.width * scale), round(picture.height * scale)
            picture = picture.resize(size, FILTERS[random.integers(3)])
        suffix = random.choice([".jpg", ".jpg", ".webp" if recompressed else ".png"])
        quality = quality if recompressed else 92
        path = folder / f"{number}-{picture.width}-q{quality}{suffix}"
        picture.save(path, quality=quality)
        sources[path] = source
    return sources


def plant_bursts(photos, folder):
    """Next frames, with no time of capture to tell them by. None should be grouped."""
    for number, source in enumerate(photos):
        name = list(BURSTS)[number % len(BURSTS)]
        frame = BURSTS[name](Image.open(source).convert("RGB"))
        frame.save(folder / f"{name}-{number}.jpg", quality=90)


def report(groups, sources):
    groups = [[image.path for image in group.images] for group in groups]
    together = {path: group for group in groups for path in group}
    missed = [copy for copy, source in sources.items() if source not in together.get(copy, ())]
    pairs = [(keeper, path) for keeper, *others in groups for path in others]
    unplanted = [(a, b) for a, b in pairs if sources.get(a, a) != sources.get(b, b)]
    for copy in missed:
        print("missed", copy.name, sources[copy])
    for pair in unplanted:
        print("no planted copy", *(sources.get(path, path) for path in pair))
    print(f"Recall: {len(sources) - len(missed)} of {len(sources)}")
    print(f"Pairs with a keeper: {len(pairs)}, of which {len(unplanted)} are no planted copy")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("library", type=Path)
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    with Library(options.library) as library, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        random = np.random.default_rng(1 if options.tuning else 2)
        half = sorted(options.photos.resolve().rglob("*.jpg"))[options.tuning :: 2]
        chosen = random.choice(half, COPIES + FRAMES * len(BURSTS), replace=False)
        sources = plant_copies(chosen[:COPIES], folder, random)
        plant_bursts(chosen[COPIES:], folder)
        library.index(options.photos, folder)
        try:
            report(library.duplicates.find(), sources)
        finally:
            library.roots.remove(folder)


if __name__ == "__main__":
    main()
