"""How often the source of an edited copy comes first among 200 pictures that look like it.

    python -m tests.benchmarks.crowds PHOTOS SCRATCH [--split tune|report]

Each kind of crowd is drawn once into SCRATCH, from another photo and seed in each split.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance

from imagehash_app import Library
from tests.benchmarks.edits import EDITS, as_jpeg
from tests.library.look_alikes import line_of_text, page, screenshot

SPLITS = ("tune", "report")
SIZE = (1200, 800)
CROWD = 200
USED_EDITS = ("shrunk", "recompressed", "cropped", "toned", "captioned", "turned")


def grainy(picture, rng):
    grain = rng.integers(-5, 6, (picture.height, picture.width, 1), np.int16)
    return Image.fromarray((np.asarray(picture) + grain).clip(0, 255).astype(np.uint8))


def burst(photo, number, rng):
    """The hand shakes, and a ball moves by two pixels a frame."""
    frame = photo.copy()
    ImageDraw.Draw(frame).circle((400 + 2 * number, 400), 9, "white")
    left, top = rng.integers(0, 16, 2).tolist()
    return grainy(frame.crop((left, top, left + SIZE[0] - 16, top + SIZE[1] - 16)), rng)


def time_lapse(photo, number, rng):
    """Nothing moves, and the light fades by a quarter in all."""
    return grainy(ImageEnhance.Brightness(photo).enhance(1 - number / (4 * CROWD)), rng)


def screenshots(photo, number, rng):
    """One line of twenty differs."""
    lines = [line_of_text(row, 14) for row in range(20)]
    lines[12] = line_of_text(rng.integers(1 << 30))
    return screenshot(lines)


def codes(photo, number, rng):
    """Six digits differ, over one wallpaper."""
    screen, text = photo.copy(), f"Your code is {rng.integers(10**5, 10**6)}"
    ImageDraw.Draw(screen).text((540, 400), text, font_size=15, stroke_width=1, stroke_fill="black")
    return screen


def pages(photo, number, rng):
    return page(rng.integers(1 << 30))


KINDS = {kind.__name__: kind for kind in (burst, time_lapse, screenshots, codes, pages)}


def draw_crowd(kind, photo, folder, rng):
    folder.mkdir(parents=True)
    for number in range(CROWD):
        kind(photo, number, rng).save(folder / f"{number:03}.jpg", quality=92)


def measure(library, folder, rng):
    firsts, seconds = 0, []
    for edit in USED_EDITS:
        source = folder / f"{rng.integers(CROWD):03}.jpg"
        query = as_jpeg(EDITS[edit](Image.open(source), rng))
        started = np.array([time.perf_counter(), time.process_time()])
        found = [copy.path for copy in library.copies.search(query)]
        seconds.append((time.perf_counter(), time.process_time()) - started)
        firsts += found[:1] == [source]
        if found[:1] != [source]:
            print(f"    {edit} {source.stem} gave {[path.stem for path in found]}", flush=True)
    wall, cpu = np.median(seconds, axis=0)
    return f"{firsts} of {len(USED_EDITS)}; median {wall:.1f} s, and {cpu:.1f} s of CPU"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--split", choices=SPLITS, default="report")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    options = parser.parse_args()
    half, photos = SPLITS.index(options.split), sorted(options.photos.rglob("*.jpg"))
    for name in options.kinds:
        seed = [half, list(KINDS).index(name)]
        folder, rng = options.scratch.absolute() / options.split / name, np.random.default_rng(seed)
        if not folder.exists():
            photo = Image.open(photos[rng.integers(len(photos))]).convert("RGB").resize(SIZE)
            draw_crowd(KINDS[name], photo, folder, rng)
        with Library(folder.with_suffix(".db")) as library:
            library.index(folder)
            print(
                f"{name:14}{measure(library, folder, np.random.default_rng([*seed, 1]))}",
                flush=True,
            )


if __name__ == "__main__":
    main()
