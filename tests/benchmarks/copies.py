"""How often the original of an edited copy comes first, beside ImageHash's pHash.

    python -m tests.benchmarks.copies PHOTOS LIBRARY [--split tune|report] [--cifar FOLDER]

The two splits have different seeds and no source photo in common. A stranger is a photo that is
searched for with its own file hidden; every second one is edited first.

With the folder of CIFAR-10's binary batches, small pictures are measured instead. PHOTOS is then
filled with the first batch, and strangers come from the test batch. CIFAR holds many versions of
some photos, so what strangers gave is drawn beside LIBRARY, to be looked at.
"""

import argparse
import io
import time
from pathlib import Path
from unittest.mock import patch

import imagehash
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from imagehash_app.library.app_library import AppLibrary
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
        with hidden(info, infos):
            found = library.copies.find(library.examples.read(query))
        rejected += not found
        if found:
            matches = library.images.info(copy.image_id for copy in found)
            print(f"    stranger {name(info)} gave {[name(other) for other in matches]}")
    print(f"No copy for {rejected} of {count} strangers")


def cifar_batch(folder, name):
    rows = np.fromfile(folder / f"{name}.bin", np.uint8).reshape(-1, 3073)[:, 1:]
    return [Image.fromarray(row.reshape(3, 32, 32).transpose(1, 2, 0)) for row in rows]


def measure_small_strangers(library, pictures):
    named = []
    for picture in pictures:
        picture.save(png := io.BytesIO(), "PNG")
        if found := library.copies.search(png.getvalue()):
            named.append([picture, *(Image.open(copy.path) for copy in found)])
    sheet = Image.new("RGB", (100 * max(map(len, named), default=1), 100 * len(named) + 1), "white")
    for row, shown in enumerate(named):
        for column, picture in enumerate(shown):
            sheet.paste(picture.resize((96, 96)), (100 * column, 100 * row))
    sheet.save(path := library.path.with_suffix(".png"))
    print(f"{len(named)} of {len(pictures)} small strangers were given an original: see {path}")


def on_a_page(info, rng):
    """A PNG or JPEG of a light or dark window, in which the photo takes 3 to 20% of the area."""
    ground, ink = (("white", "black"), ("#202124", "silver"))[rng.integers(2)]
    page = Image.new("RGB", (1920, 1080), ground)
    pen, picture = ImageDraw.Draw(page), Image.open(info.path).convert("RGB")
    scale = (rng.uniform(0.03, 0.2) * 1920 * 1080 / (picture.width * picture.height)) ** 0.5
    picture = ImageOps.scale(picture, min(scale, 800 / max(picture.size)))
    left, top = rng.integers((340, 120), (1500 - picture.width, 1000 - picture.height)).tolist()
    pen.rectangle((0, 0, 1920, 70), "steelblue")
    pen.rectangle((0, 70, 300, 1080), "grey")
    for line in range(100, 1060, 26):
        for column in (20, 1560):
            pen.text((column, line), f"Line {line} of the text beside it", ink, font_size=17)
    pen.text((left, top + picture.height + 12), "A caption under the photo", ink, font_size=17)
    page.paste(picture, (left, top))
    return as_jpeg(page) if rng.integers(2) else page


def measure_screenshots(library, infos, sources, count, rng):
    firsts = rejected = 0
    for info in (next(sources) for _ in range(count)):
        page = on_a_page(info, rng)
        found = library.images.info(copy.image_id for copy in library.copies.search(page))
        firsts += bool(found) and found[0].digest == info.digest
        with hidden(info, infos):
            rejected += not library.copies.search(page)
    print(f"Of {count} screenshots, {firsts} gave the photo; {rejected} no copy with it hidden")


def hidden(info, infos):
    others = np.array([other.id for other in infos if other.digest != info.digest])
    return patch("imagehash_app.library.copies.copies.allowed_ids", return_value=others)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("library")
    parser.add_argument("--split", choices=SPLITS, default="report")
    parser.add_argument("--each", type=int, default=30)
    parser.add_argument("--strangers", type=int, default=200)
    parser.add_argument("--screenshots", type=int, default=40)
    parser.add_argument("--cifar", type=Path)
    options = parser.parse_args()
    half = SPLITS.index(options.split)
    rng = np.random.default_rng(half)
    if options.cifar and not options.photos.exists():
        options.photos.mkdir(parents=True)
        for number, picture in enumerate(cifar_batch(options.cifar, "data_batch_1")):
            picture.save(options.photos / f"{number:05}.png")
    with AppLibrary(options.library) as library:
        library.index(options.photos)
        library.copies.prepare()
        infos = library.images.info(library.images.ids())
        pool = [info for info in infos if info.digest[0] % 2 == half]
        sources = (pool[row] for row in rng.permutation(len(pool)))
        if options.each:
            measure_copies(library, infos, sources, options.each, rng, options.split == "report")
        if options.cifar:
            strangers = cifar_batch(options.cifar, "test_batch")[5000 * half :]
            measure_small_strangers(library, strangers[: options.strangers])
        else:
            measure_strangers(library, infos, sources, options.strangers, rng)
            measure_screenshots(library, infos, sources, options.screenshots, rng)


if __name__ == "__main__":
    main()
