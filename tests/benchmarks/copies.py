"""How often the original of an edited copy comes first, beside ImageHash's pHash.

    python -m tests.benchmarks.copies PHOTOS LIBRARY [--split tune|report]

The two splits have different seeds and no source photo in common. A stranger is a photo that is
searched for with its own file hidden; every second one is edited first.
"""

import argparse
import io
import time
from unittest.mock import patch

import imagehash
import numpy as np
from PIL import Image

from imagehash_app import Library
from tests.benchmarks.edits import EDITS, as_jpeg

SPLITS = ("tune", "report")


def phash(file):
    return np.packbits(imagehash.phash(Image.open(file)).hash).view(np.uint64)[0]


def name(info):
    return "/".join(info.path.parts[-2:])


def edited(info, edit, rng):
    return as_jpeg(edit(Image.open(info.path).convert("RGB"), rng))


def measure_copies(library, infos, sources, each, rng, with_peer):
    hashes = np.array([phash(info.path) for info in infos]) if with_peer else None
    rates, seconds = [], []
    for kind, edit in EDITS.items():
        firsts = np.zeros(2)
        for info in (next(sources) for _ in range(each)):
            jpeg = edited(info, edit, rng)
            example = library.examples.read(jpeg)
            started = time.process_time()
            found = library.images.info(copy.image_id for copy in library.copies.find(example))
            seconds.append(time.process_time() - started)
            if found and found[0].digest == info.digest:
                firsts[0] += 1
            else:
                print(f"    {kind} {name(info)} gave {[name(other) for other in found]}")
            if with_peer:
                nearest = np.bitwise_count(hashes ^ phash(io.BytesIO(jpeg))).argmin()
                firsts[1] += infos[nearest].digest == info.digest
        rates.append(100 * firsts / each)
        print(f"{kind:14}{rates[-1].round(1)}", flush=True)
    print(f"{'all':14}{np.mean(rates, axis=0).round(1)}; median {np.median(seconds):.2f} s of CPU")


def measure_strangers(library, infos, sources, count, rng):
    rejected = 0
    for number in range(count):
        info = next(sources)
        query = edited(info, EDITS["two"], rng) if number % 2 else info.path
        others = np.array([other.id for other in infos if other.digest != info.digest])
        with patch("imagehash_app.library.copies.copies.allowed_ids", return_value=others):
            found = library.copies.find(library.examples.read(query))
        rejected += not found
        if found:
            matches = library.images.info(copy.image_id for copy in found)
            print(f"    stranger {name(info)} gave {[name(other) for other in matches]}")
    print(f"No copy for {rejected} of {count} strangers")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos")
    parser.add_argument("library")
    parser.add_argument("--split", choices=SPLITS, default="report")
    parser.add_argument("--each", type=int, default=30)
    parser.add_argument("--strangers", type=int, default=200)
    options = parser.parse_args()
    half = SPLITS.index(options.split)
    rng = np.random.default_rng(half)
    with Library(options.library) as library:
        library.index(options.photos)
        library.copies.prepare()
        infos = library.images.info(library.images.ids())
        pool = [info for info in infos if info.digest[0] % 2 == half]
        sources = (pool[row] for row in rng.permutation(len(pool)))
        if options.each:
            measure_copies(library, infos, sources, options.each, rng, options.split == "report")
        measure_strangers(library, infos, sources, options.strangers, rng)


if __name__ == "__main__":
    main()
