"""Whether "good" means right, through ``Library``: present words, absent ones, and "A without B".

    python -m tests.benchmarks.good_matches DATA SCRATCH

DATA holds photos/, people/, text/ and camera/. The model must be on this computer. The words are
those of word_lists.py. Describing is slow, so SCRATCH keeps its library for reuse.
"""

import hashlib
import shutil
import sys
from pathlib import Path
from statistics import mean

from imagehash_app import Library
from tests.benchmarks.word_lists import ABSENT, NAMES, PRESENT, WITHOUT, listed


def sources(data):
    """Each picture with its class."""
    texts = (path for path in sorted(data.glob("text/*/*")) if path.suffix in (".jpg", ".png"))
    found = {path: path.parent.name for path in (*data.glob("photos/*/*/*.jpg"), *texts)}
    found |= dict.fromkeys(data.glob("camera/*.jpg"), "unknown")
    return found | dict.fromkeys(sorted(data.glob("people/*/*.jpg"))[::6], "people")


def copy_nameless(data, folder):
    """So that only their pixels can answer. Returns each copy's class."""
    folder.mkdir(parents=True, exist_ok=True)
    truth = {}
    for source, name in sources(data).items():
        number = int(hashlib.sha256(source.read_bytes()).hexdigest(), 16) % 10**12
        truth[copy := folder / f"{number:012}{source.suffix}"] = name
        if not copy.exists():
            shutil.copy(source, copy)
    return truth


def measure(library, truth):
    def good(words):
        return [truth[hit.path] for hit in library.search(text=words, top=len(truth)) if hit.good]

    recalls, precisions = {}, []
    for words, right, doubtful in PRESENT:
        right, ignored = set(right.split()), {"unknown", *doubtful.split()} - set(right.split())
        found = [name in right for name in good(words) if name not in ignored]
        recalls[words] = sum(found) / sum(name in right for name in truth.values())
        precisions += [mean(found)] if found else []
    recall, precision = mean(recalls.values()), mean(precisions)
    print(f"{len(recalls)} words: recall {recall:.1%}, precision {precision:.1%}")
    print("  Under half found:", *(f"{w} {r:.0%}," for w, r in recalls.items() if r < 0.5))
    for kind, words in (("absent things", listed(ABSENT)), ("names", listed(NAMES))):
        answered = [each for each in words if good(each)]
        print(f"{len(answered)} of {len(words)} {kind} get a good match: {', '.join(answered)}")
    tops = {
        sentence: mean(
            truth[hit.path] in right.split() for hit in library.search(text=sentence, top=10)
        )
        for sentence, right in WITHOUT
    }
    print(
        f"{len(tops)} sentences “A without B”: {mean(tops.values()):.1%} of the top ten are right"
    )
    print("  Under 90%:", *(f"{s} {share:.0%}," for s, share in tops.items() if share < 0.9))


def main(data, scratch):
    truth = copy_nameless(Path(data), Path(scratch, "photos").resolve())
    with Library(Path(scratch, "library.db")) as library:
        library.index(Path(scratch, "photos"), subjects=True)
        measure(library, truth)


if __name__ == "__main__":
    main(*sys.argv[1:])
