"""How much of the text in pictures is read and found, and what reading costs.

    python -m tests.benchmarks.reading MODELS [tuning]

MODELS is a folder with the two models. Every second file of ../shared/data/text, from the first,
served for tuning; the others are measured. Times are processor time.
"""

import os
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from imagehash_app.descriptors import writing
from imagehash_app.imaging.decode import decode
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.text import folded
from tests.conftest import SHARED_DATA
from tests.library.pages import a4_page, long_screenshot

UNREAD = ("ko", "ru", "vi")


def words_of(text):
    """Runs of two or more letters and digits, and each Chinese or Japanese character."""
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]{2,}", folded(text))


def truth_of(path):
    lines = path.with_suffix(".txt").read_text("utf-8-sig").splitlines()
    return "\n".join(lines if path.suffix == ".png" else (x.split(",", 8)[-1] for x in lines))


def read(path):
    """Its text, and the seconds that decoding and reading took."""
    began = time.process_time()
    with open(path, "rb") as file:
        small = decode(file, writing.GLANCE_SIDE).pixels
        lines = writing.read_text(small, lambda side: decode(file, side).pixels)
    return "\n".join(line.text for line in lines), time.process_time() - began


def recall(title, paths):
    found = total = 0
    readings = [read(path) for path in paths]
    for path, (text, _) in zip(paths, readings, strict=True):
        wanted = Counter(words_of(truth_of(path)))
        found, total = found + (wanted & Counter(words_of(text))).total(), total + wanted.total()
    given = sum(len(words_of(text)) for text, _ in readings)
    print(
        f"{title}: {found / total:.1%} of {total} words in {len(paths)} pictures, and "
        f"{given - found} others; {mean(seconds for _, seconds in readings):.2f} s each",
        flush=True,
    )


def cost_without_text(title, paths):
    readings = [read(path) for path in paths]
    without = [seconds for text, seconds in readings if not text]
    print(
        f"{title}: {1000 * mean(without):.0f} ms for the {len(without)} in which nothing is read, "
        f"{1000 * mean(seconds for _, seconds in readings):.0f} ms for all {len(paths)}",
        flush=True,
    )


def searching(library, receipts, asked):
    """By every word or number of five or more characters that one receipt alone has."""
    words = {path: {w for w in words_of(truth_of(path)) if len(w) >= 5} for path in receipts}
    counts = Counter(word for each in words.values() for word in each)
    outcomes = [
        path.name in [hit.path.name for hit in library.search(text=word, top=3)]
        for path in asked
        for word in words[path]
        if counts[word] == 1
    ]
    print(f"Among the first three: {mean(outcomes):.1%} of {len(outcomes)} searches")


def main(scratch, models, half="measured"):
    def files(pattern):
        return sorted(SHARED_DATA.glob(pattern))[half != "tuning" :: 2]

    os.environ["IMAGEHASH_APP_HOME"] = str(scratch)
    library = AppLibrary(scratch / "library.db")
    library.passes.get_model("text", models)
    (made := scratch / "made").mkdir()
    for name, (picture, lines) in {"long": long_screenshot(), "a4": a4_page()}.items():
        picture.save(made / f"{name}.png")
        (made / f"{name}.txt").write_text("\n".join(lines), "utf-8")
    # First, since a child process starts out with its parent's peak of memory.
    library.index(made, SHARED_DATA / "text/receipts", workers=1, read_text=True)
    library.index(SHARED_DATA / "camera", workers=1)
    searching(
        library, sorted(SHARED_DATA.glob("text/receipts/*.jpg")), files("text/receipts/*.jpg")
    )
    library.close()
    if sys.platform == "linux":
        import resource

        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
        print(f"A worker's peak: {peak:.0f} MB")
    screenshots = files("text/screenshots/*.png")
    recall("Screenshots", [path for path in screenshots if not path.name.startswith(UNREAD)])
    for language in UNREAD:
        recall(language, [path for path in screenshots if path.name.startswith(language)])
    recall("Receipts", files("text/receipts/*.jpg"))
    recall("Street scenes", files("text/signs/*.jpg"))
    recall("1080 x 10,000 screenshot", [made / "long.png"])
    recall("A4 page at 300 dpi", [made / "a4.png"])
    cost_without_text("Camera photos", files("camera/*.jpg"))
    cost_without_text("Corel photos", files("photos/corel1000/*/*.jpg")[::5])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder), *sys.argv[1:])
