"""Times every command and public call on a library, on a tenth of it, and in another version.

    python -m tests.benchmarks.commands --data DATA --cifar CIFAR --scratch SCRATCH [--beside CLONE]

CLONE is a checkout of another version. It makes libraries of its own, and skips what it lacks.
"""

import argparse
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

from tests.benchmarks.indexing_inputs import building, cifar_files

PROJECT = Path(__file__).parents[2]
SIZE, BATCH, COPIES_BATCH, REPEATS = 10_000, 400, 40, 5
BARE = "Importing numpy, Pillow and sqlite3"

# Those that change the library, or remember their answers, can be timed only once.
ONCE = {
    "`index`, the first time": "index {photos}",
    "`copies`, the first time": "copies {query}",
    "`duplicates`, the first time": "duplicates",
    "`duplicates --similar`, the first time": "duplicates --similar",
    "`compare`": "compare",
    "`train --method stph`": "train --method stph",
    "`train --method lph --bits 128`": "train --method lph --bits 128",
    "`train --method lph`, which is stored": "train --method lph",
}
REPEATED = {
    "`index`, with no change": "index",
    "`status`": "status",
    "`folders`": "folders",
    "`label`": "label",
    "`label --export`": "label --export {out}/labels.csv",
    "`label --csv`": "label --csv {out}/labels.csv",
    "`list`, of one label": "list --label beach",
    "`list`, of all": "list",
    "`people`": "people",
    "`collection`": "collection",
    "`search`": "search {query}",
    "`search --text`": "search --text beach",
    "`copies`": "copies {query}",
    "`duplicates`": "duplicates",
    "`export` as CSV": "export {out}/images.csv",
    "`export` as NPZ": "export {out}/images.npz",
    "`backup`": "backup {out}/work.backup",
    "`restore`": "restore {out}/work.backup",
}
CALLS = (
    "Library(library.path).close()",
    "library.index()",
    "library.status()",
    "library.search(query)",
    "library.search(text='beach')",
    "library.search_many([query] * 100)",
    "list(library.list())",
    "library.copies.search(query)",
    "library.duplicates.find()",
    "library.labels.counts()",
    "library.labels.of(member)",
    "library.labels.put(member, ['one'])",
    "library.labels.export_csv(out + '/labels.csv')",
    "library.labels.import_csv(out + '/labels.csv')",
    "library.collections.add('Some', member)",
    "library.collections.paths('Some')",
    "library.people.all()",
    "library.exports.write(out + '/images.json')",
    "library.backup(out + '/work.backup')",
    "library.restore(out + '/work.backup')",
)
_CALLER = """
import json, sys, timeit
from imagehash_app import Library
path, query, member, out, *calls = sys.argv[1:]
with Library(path) as library:
    for call in calls:
        try:
            print(json.dumps([call, min(timeit.repeat(call, number=1, repeat=3, globals=vars()))]))
        except Exception as error:
            print(call, error, file=sys.stderr)
"""


def inputs(data, cifar, scratch):
    """A tenth, the whole, and queries: edited copies and strangers by turns."""
    folder = scratch / "commands"
    if not folder.exists():
        photos = sorted([*data.glob("photos/*/*/*.jpg"), *data.glob("people/*/*.jpg")])
        random.Random(0).shuffle(photos)
        strangers, photos = photos[: BATCH // 2], photos[BATCH // 2 :]
        small = sorted(cifar_files(cifar, scratch, SIZE - len(photos)).rglob("*.png"))
        with building(folder) as draft:
            for number, path in enumerate([*photos, *small]):
                for part in ("whole", "tenth")[: 1 + (number % 10 == 0)]:
                    (draft / part / path.parent.name).mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, draft / part / path.parent.name)
            (draft / "queries").mkdir()
            for number, (stranger, own) in enumerate(zip(strangers, photos[::10], strict=False)):
                shutil.copy(stranger, draft / "queries" / f"{number:03}b.jpg")
                picture = Image.open(own).convert("RGB")
                cut = picture.crop((picture.width // 10, 0, *picture.size))
                cut.save(draft / "queries" / f"{number:03}a.jpg", quality=60)
    return folder / "tenth", folder / "whole", sorted((folder / "queries").iterdir())


class Trial:
    """One version on one folder."""

    def __init__(self, source, photos, queries, out):
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        self.source, self.photos, self.queries, self.out = source, photos, queries, out

    def python(self, *arguments):
        environment = {**os.environ, "IMAGEHASH_APP_HOME": str(self.out)}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=self.source, env=environment, capture_output=True)

    def seconds(self, *arguments, repeats=1):
        """The least of some runs, or None if this version cannot do it."""
        times = []
        while len(times) < repeats and sum(times) < 4:
            began = time.perf_counter()
            if self.python(*arguments).returncode:
                return None
            times.append(time.perf_counter() - began)
        return min(times)

    def command(self, line, *more, **options):
        words = [w.format(**vars(self), query=self.queries[0]) for w in line.split()]
        return self.seconds("-m", "imagehash_app", *words, *more, **options)

    def each_query(self, name, queries):
        one, many = (self.command(name, *some, repeats=2) for some in (queries[:1], queries))
        return (many - one) / (len(queries) - 1)

    def rows(self):
        yield BARE, self.seconds("-c", "import numpy, PIL.Image, sqlite3", repeats=2 * REPEATS)
        yield "`--version`", self.command("--version", repeats=REPEATS)
        for title, line in ONCE.items():
            began = processor_seconds()
            seconds, used = self.command(line), processor_seconds() - began
            yield title, seconds
            if "--similar" in line:
                yield "The same, in processor time", used
        for title, line in REPEATED.items():
            yield title, self.command(line, repeats=REPEATS)
        members = sorted(self.photos.glob("*/*.jpg"))[:BATCH]
        yield "`search`, each indexed query of a batch", self.each_query("search", members)
        yield "`search`, each other query of a batch", self.each_query("search", self.queries)
        yield (
            "`copies`, each query of a batch",
            self.each_query("copies", self.queries[:COPIES_BATCH]),
        )
        names = self.out / "data/library.db", self.queries[0], members[0], self.out
        timed = dict(
            map(json.loads, self.python("-c", _CALLER, *names, *CALLS).stdout.splitlines())
        )
        for call in CALLS:
            yield f"`{call.removeprefix('library.')}`", timed.get(call)


def processor_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def spelled(seconds):
    if seconds is None:
        return "–"
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def ratio(first, second):
    return f"{first / second:.2f}" if first and second else "–"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "cifar", "scratch", "beside"):
        parser.add_argument(
            f"--{name}", type=lambda p: Path(p).resolve(), required=name != "beside"
        )
    options = parser.parse_args()
    tenth, whole, queries = inputs(options.data, options.cifar, options.scratch)
    plans = [(PROJECT, tenth), (PROJECT, whole), *[(options.beside, whole)] * bool(options.beside)]
    trials = [Trial(*plan, queries, options.scratch / f"run-{n}") for n, plan in enumerate(plans)]
    print(
        f"| Work | {SIZE // 10:,} images | {SIZE:,} | Growth | Beside | Ratio |"
        + "\n|---"
        + "|---" * 5
        + "|"
    )
    for (title, small), (_, large), *other in zip(*(each.rows() for each in trials), strict=True):
        beside = other[0][1] if other else None
        cells = spelled(small), spelled(large), ratio(large, small), spelled(beside)
        print("|", " | ".join((title, *cells, ratio(large, beside))), "|", flush=True)
        assert small and large, f"{title} failed."


if __name__ == "__main__":
    main()
