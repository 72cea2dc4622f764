"""How many planted flaws and swapped labels are found, with cleanvision beside us.

    python -m tests.benchmarks.audit flaws CLASS_FOLDERS [--seed N]
    python -m tests.benchmarks.audit flaws CIFAR_BATCH.bin [--seed N]
    python -m tests.benchmarks.audit swaps CLASS_FOLDERS LIBRARY [--seed N]

For swaps, the folder is indexed with subjects into the library unless it is there already. A copy
of the library is changed. A false alarm is any flag on a picture in which nothing was planted,
though some of those are soft or dark as they come.
"""

import argparse
import os
import shutil
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

from imagehash_app.library.app_library import AppLibrary

PICTURES, PLANTED_SHARE, SWAPPED_SHARE = 1000, 0.05, 0.05
PEER_NAMES = {"blurry": "blurry", "dark": "dark", "washed_out": "light", "blank": "low_information"}


def blurred(picture, rng):
    """By 0.5% to 2% of the longer side, and at least 1 to 2 pixels."""
    side = max(picture.size)
    radius = rng.uniform(max(0.005 * side, 1), max(0.02 * side, 2))
    return picture.filter(ImageFilter.GaussianBlur(radius))


def shaken(picture, rng):
    """Along a line of 4% to 8% of the longer side, and at least 5 pixels."""
    length, angle = max(rng.uniform(0.04, 0.08) * max(picture.size), 5), rng.uniform(0, np.pi)
    margin = int(length)
    padded = Image.fromarray(np.pad(picture, [(margin, margin)] * 2 + [(0, 0)], "edge"))
    total, steps = 0, np.linspace(-length / 2, length / 2, 2 * margin)
    for step in steps:
        shift = (1, 0, margin + step * np.cos(angle), 0, 1, margin + step * np.sin(angle))
        moved = padded.transform(picture.size, Image.AFFINE, shift, Image.BILINEAR)
        total = total + np.asarray(moved, np.float32)
    return Image.fromarray((total / len(steps)).round().astype(np.uint8))


def darkened(picture, rng):
    return ImageEnhance.Brightness(picture).enhance(rng.uniform(0.08, 0.35))


def washed_out(picture, rng):
    return Image.blend(picture, Image.new("RGB", picture.size, "white"), rng.uniform(0.55, 0.85))


def overexposed(picture, rng):
    return ImageEnhance.Brightness(picture).enhance(rng.uniform(3, 5))


def blanked(picture, rng):
    grain = rng.normal(rng.uniform(0, 255), 2, (picture.height, picture.width, 3))
    return Image.fromarray(grain.clip(0, 255).astype(np.uint8))


PLANTS = {
    "Out of focus": (blurred, "blurry"),
    "Shaken": (shaken, "blurry"),
    "Dark": (darkened, "dark"),
    "Washed out": (washed_out, "washed_out"),
    "Overexposed": (overexposed, "washed_out"),
    "Blank": (blanked, "blank"),
}


def pictures_in(source, rng):
    if source.is_file():
        rows = np.fromfile(source, np.uint8).reshape(-1, 3073)[:, 1:]
        for row in rng.permutation(rows)[:PICTURES]:
            yield Image.fromarray(row.reshape(3, 32, 32).transpose(1, 2, 0)), "png"
        return
    for path in rng.permutation(sorted(source.rglob("*.jpg")))[:PICTURES]:
        with Image.open(path) as picture:
            yield picture.convert("RGB"), "jpg"


def plant(source, folder, rng):
    """Returns the title of what was planted in each file, or an empty one."""
    planted, titles = {}, list(PLANTS)
    folder.mkdir()
    for number, (picture, suffix) in enumerate(pictures_in(source, rng)):
        place, path = number % round(1 / PLANTED_SHARE), folder / f"{number}.{suffix}"
        planted[path] = title = titles[place] if place < len(titles) else ""
        (PLANTS[title][0](picture, rng) if title else picture).save(path, quality=92)
    return planted


@contextmanager
def timed(title):
    before = sum(os.times()[:4])
    yield
    print(f"{title}: {sum(os.times()[:4]) - before:.1f} s of processor time")


def found_by_us(folder, scratch):
    with timed("index"), AppLibrary(scratch / "library.db") as library:
        library.index(folder)
    with timed("The four lists"), AppLibrary(scratch / "library.db") as library:
        return {flaw: {each.path for each in library.list(**{flaw: True})} for flaw in PEER_NAMES}


def found_by_cleanvision(folder):
    from cleanvision import Imagelab

    with timed("cleanvision"), redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        lab = Imagelab(str(folder), verbose=False)
        lab.find_issues({name: {} for name in PEER_NAMES.values()}, n_jobs=1, verbose=False)
    return {
        flaw: set(map(Path, lab.issues.index[lab.issues[f"is_{name}_issue"]]))
        for flaw, name in PEER_NAMES.items()
    }


def report_flaws(source, scratch, rng):
    planted = plant(source, scratch / "set", rng)
    finders = found_by_us(scratch / "set", scratch), found_by_cleanvision(scratch / "set")
    sound = {path for path, title in planted.items() if not title}
    print(f"| Planted | Found | By cleanvision | False alarms in {len(sound)} | cleanvision's |")
    for title, (_, flaw) in PLANTS.items():
        paths = {path for path in planted if planted[path] == title}
        counts = [len(found[flaw] & among) for among in (paths, sound) for found in finders]
        print(f"| {title}, {len(paths)} | {' | '.join(map(str, counts))} |")


def report_swaps(source, stored, scratch, rng):
    with AppLibrary(stored) as library:
        if source not in library.status().folders:
            library.index(source, subjects=True)
    with AppLibrary(shutil.copy(stored, scratch / "swapped.db")) as library:
        every = sorted(library.list(), key=lambda each: each.path)
        true = {each.id: each.path.parent.name for each in every if source in each.path.parents}
        names = sorted(set(true.values()))
        swapped = rng.choice(list(true), int(SWAPPED_SHARE * len(true)), replace=False).tolist()
        wrong = {id_: str(rng.choice([n for n in names if n != true[id_]])) for id_ in swapped}
        given = true | wrong
        library.labels.assign({e.id: [given[e.id]] if e.id in given else [] for e in every})
        lists = {
            "Suspects": {each.image_id for each in library.suggestions.suspects(len(every))},
            "Outliers": {each.id for each in library.list(outlier=True)},
        }
    print(f"| List | Of {len(wrong)} swaps | Of the other {len(true) - len(wrong):,} |")
    for title, ids in lists.items():
        print(f"| {title} | {len(ids & wrong.keys())} | {len(ids - wrong.keys())} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["flaws", "swaps"])
    parser.add_argument("source", type=Path)
    parser.add_argument("library", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=3)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "flaws":
            report_flaws(options.source, Path(folder).resolve(), rng)
        elif options.library:
            report_swaps(options.source.resolve(), options.library, Path(folder), rng)
        else:
            parser.error("swaps needs a library")
