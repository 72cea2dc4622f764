"""What a few labels are worth, and how many wrong ones are found: the figures in docs/accuracy.md.

python -m tests.benchmarks.teaching FOLDER_OF_CLASS_FOLDERS
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

from imagehash_app.library.app_library import AppLibrary
from tests.library.photos import rank
from tests.library.quality import split

SEEDS = range(3)


def classes_of(library):
    return {info.id: info.path.parent.name for info in library.images.info(library.images.ids())}


def keep_labels(library, classes, kept):
    library.labels.assign({id_: [name] if id_ in kept else [] for id_, name in classes.items()})


def some_of_each(classes, count, rng):
    shuffled = rng.permutation(list(classes)).tolist()
    by_class = ([id_ for id_ in shuffled if classes[id_] == name] for name in {*classes.values()})
    return {id_ for ids in by_class for id_ in ids[:count]}


def precisions(library, classes, examples):
    """Precision@10 in percent, for each pair of a query and its class."""
    tops = ((rank(library, example, 10).ids.tolist(), name) for example, name in examples)
    return np.array([10 * sum(classes[id_] == name for id_ in ids) for ids, name in tops])


def swaps_found(library, rng):
    """Give 5% of the images another class: the percentage of them in the first 100 suspects."""
    classes = classes_of(library)
    names = sorted({*classes.values()})
    swapped = rng.choice(list(classes), len(classes) // 20, replace=False).tolist()
    wrong = {id_: str(rng.choice([n for n in names if n != classes[id_]])) for id_ in swapped}
    library.labels.assign({id_: [name] for id_, name in (classes | wrong).items()})
    suspects = {each.image_id for each in library.suggestions.suspects(100)}
    return 100 * len(suspects & set(swapped)) / len(swapped)


def measure_labels(library, queries, rng):
    classes = classes_of(library)
    examples = [(library.examples.read(path), path.parent.name) for path in queries]
    lph = precisions(library, classes, examples)
    figures = {"LPH": lph.mean()}

    def taught(kept):
        keep_labels(library, classes, kept)
        library.train("stph")
        return precisions(library, classes, examples)

    for count in (1, 3, 10):
        figures[f"{count} a class"] = taught(some_of_each(classes, count, rng)).mean()
    proposals = library.suggestions.proposals(200)
    right = [classes[each.image_id] == each.label for each in proposals]
    figures["200 proposals from 10 a class, right"] = 100 * np.mean(right)
    names = sorted({*classes.values()})
    named = set(rng.choice(names, len(names) // 2, replace=False))
    half = taught({id_ for id_, name in classes.items() if name in named})
    unnamed = [name not in named for _, name in examples]
    figures["half of the classes"] = half.mean()
    figures["half: queries of unlabelled classes"] = half[unnamed].mean()
    figures["half: the same queries under LPH"] = lph[unnamed].mean()
    figures["every image"] = taught(classes).mean()
    return figures


def measure(dataset, folder, seed):
    rng = np.random.default_rng([seed, 1])  # Apart from the stream that draws the queries.
    queries = split(dataset, folder / "photos", seed, len([*dataset.glob("*/*.jpg")]) // 5)
    with AppLibrary(folder / "library.db") as library:
        library.index(folder / "photos")
        figures = measure_labels(library, queries, rng)
        for path in queries:
            shutil.copyfile(path, folder / "photos" / path.parent.name / path.name)
        library.index()
        return figures | {"swaps among the first 100 suspects": swaps_found(library, rng)}


def main(dataset):
    splits = []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            splits.append(measure(dataset, Path(folder), seed))
    for name in splits[0]:
        figures = [each[name] for each in splits]
        print(f"{name:40}{np.mean(figures):5.1f}   by split {np.round(figures, 1)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
