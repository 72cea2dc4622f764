"""How fast folders are indexed, beside the decoder alone, ImageHash's pHash and a bare walk.

    python -m tests.benchmarks.indexing --data DATA --cifar DIR [--only NAME...] [--quick]

It runs on Linux, with the files in the page cache. "Reading" lasts until every file is stored: it
includes the scan, the start of the workers and the provisional model, but not the final training.
``--scratch`` keeps the generated inputs, about 2.5 GB, which take some minutes to make.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from imagehash_app.library.workers.pool import usable_cores
from tests.benchmarks import indexing_peers as peers
from tests.benchmarks.indexing_inputs import camera_files, cifar_files

PHASH_CAMERA_FILES = 72


def run(home, *arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    environment = os.environ | {"IMAGEHASH_APP_HOME": str(home)}
    finished = subprocess.run(command, env=environment, capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return finished.stdout


def probe(job, home, folder):
    return json.loads(run(home, "tests.benchmarks.indexing_probe", job, folder))


def cached_files(folder):
    paths = sorted(path for path in folder.rglob("*") if path.suffix in (".jpg", ".png"))
    for path in paths:
        path.read_bytes()
    return paths


def row(work, ours, peer="", ratio="", target=""):
    print(f"| {work} | {ours} | {peer} | {ratio} | {target} |", flush=True)


def rate_row(work, ours, peer_name, peer, target=""):
    row(work, f"{ours:,.0f} images/s", f"{peer_name}: {peer:,.0f}", f"{ours / peer:.2f}×", target)


def index_and_prepare(folder, options):
    with tempfile.TemporaryDirectory(dir=options.scratch) as home:
        index, copies = probe("first_index", home, folder), probe("prepare_copies", home, folder)
    return index | {f"copies_{key}": figure for key, figure in copies.items()}


def cost_rows(name, index):
    def kilobytes(size):
        return f"{size / index['images'] / 1000:.1f} kB"

    row(f"{name}: searchable after", f"{index['searchable']:.1f} s", target="seconds")
    row(f"{name}: workers' CPU an image", f"{1000 * index['worker_cpu'] / index['images']:.2f} ms")
    fingerprinted = index["images"] / index["copies_seconds"]
    row(f"{name}: fingerprints for copies", f"{fingerprinted:,.0f} images/s")
    row(
        f"{name}: disk an image",
        f"thumbnail {kilobytes(index['thumbnail_bytes'])}, "
        f"fingerprints {kilobytes(index['copies_bytes'])}",
    )


def medians(measure, options):
    """Ours and the peers take turns, so that a slow spell of the machine costs them alike."""
    rounds = [measure() for _ in range(options.rounds)]
    return {key: median(each[key] for each in rounds) for key in rounds[0]}


def whole_command_seconds(folder, options):
    cached_files(folder)  # It opens each round, and the system may have dropped them by then.
    with tempfile.TemporaryDirectory(dir=options.scratch) as home:
        started = time.perf_counter()
        run(home, "imagehash_app", "index", folder)
        return time.perf_counter() - started


def camera(options):
    folder = camera_files(options.data, options.scratch, 24 if options.quick else 600)
    paths = cached_files(folder)
    took = medians(
        lambda: {
            "whole": whole_command_seconds(folder, options),
            "decode": peers.rate(peers.decode, paths),
            **index_and_prepare(folder, options),
            "phash": peers.rate(peers.phash, paths[:PHASH_CAMERA_FILES]),
        },
        options,
    )
    name, decoding = f"{len(paths)} camera JPEGs", ("decoding at ⅛ scale", took["decode"])
    reading, whole = (len(paths) / took[key] for key in ("read", "whole"))
    rate_row(f"{name}: reading", reading, *decoding, "≥ 0.85×")
    rate_row(f"{name}: reading", reading, "pHash", took["phash"], "≥ 3.5×")
    rate_row(f"{name}: the whole command", whole, *decoding, "≥ 0.85×")
    cost_rows(name, took)


def small(options):
    folder = options.data / "photos"
    if options.quick:
        folder = next(folder.rglob("*.jpg")).parent
    paths = cached_files(folder)
    took = medians(
        lambda: {
            "whole": whole_command_seconds(folder, options),
            "phash": peers.rate(peers.phash, paths),
            **index_and_prepare(folder, options),
        },
        options,
    )
    name, phash = f"{len(paths):,} small photos", ("pHash", took["phash"])
    rate_row(f"{name}: reading", len(paths) / took["read"], *phash, "≥ 0.5×")
    rate_row(f"{name}: with training", len(paths) / took["seconds"], *phash)
    rate_row(f"{name}: the whole command", len(paths) / took["whole"], *phash, "≥ 0.5×")
    cost_rows(name, took)


def rescan(options):
    count = 2000 if options.quick else 100_000
    folder, home = cifar_files(options.cifar, options.scratch, count), f"rescan-{count}"
    run(options.scratch / home, "imagehash_app", "index", folder)
    pairs = [
        (probe("rescan", options.scratch / home, folder), peers.walk_seconds(folder))
        for _ in range(options.rounds)
    ]
    if any(scan["read"] for scan, _ in pairs):
        raise SystemExit("A rescan read files that had not changed.")
    ours, walk = median(scan["seconds"] for scan, _ in pairs), median(walk for _, walk in pairs)
    name = f"Rescan of {count:,} unchanged files"
    row(name, f"{ours:.2f} s", f"a bare walk: {walk:.2f} s", f"{ours / walk:.2f}×", "≤ 3×")


def growth(options):
    runs = []
    for count in (200, 2000) if options.quick else (6000, 60_000):
        folder = cifar_files(options.cifar, options.scratch, count)
        cached_files(folder)
        with tempfile.TemporaryDirectory(dir=options.scratch) as home:
            runs.append(probe("first_index", home, folder))
    few, many = runs
    name = f"{many['images']:,} CIFAR-10 files"
    for title, key, unit, scale, target in (
        ("time", "seconds", "s", 1, "≤ 11×"),
        ("peak memory, without workers", "memory", "MB", 1e6, "flat"),
        ("searchable after", "searchable", "s", 1, "seconds"),
    ):
        ours, fewer = (f"{each[key] / scale:.1f} {unit}" for each in (many, few))
        ratio = f"{many[key] / few[key]:.2f}×"
        row(f"{name}: {title}", ours, f"{few['images']:,} files: {fewer}", ratio, target)
    # The difference leaves out start-up and training, which cost the same in both runs.
    further = {key: (many[key] - few[key]) / (many["images"] - few["images"]) for key in many}
    row("The writer's CPU for each further image", f"{1000 * further['writer_cpu']:.2f} ms")
    row("The library's growth for each further image", f"{further['library_bytes'] / 1000:.1f} kB")


BENCHMARKS = {each.__name__: each for each in (camera, small, rescan, growth)}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="holds camera/ and photos/")
    parser.add_argument("--cifar", type=Path, help="holds CIFAR-10's binary batches")
    parser.add_argument("--scratch", type=Path, help="keeps the generated inputs for reuse")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--rounds", type=int, default=5, help="of which the median is taken")
    parser.add_argument("--quick", action="store_true", help="tiny inputs: a check, not a measure")
    options = parser.parse_args(arguments)
    if {"rescan", "growth"} & set(options.only) and not options.cifar:
        parser.error("rescan and growth need --cifar")
    print(f"| Work, on {usable_cores()} cores | Ours | Beside | Ratio | Target |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as temporary:
        options.scratch = options.scratch or Path(temporary)
        options.scratch.mkdir(parents=True, exist_ok=True)
        for name in options.only:
            BENCHMARKS[name](options)


if __name__ == "__main__":
    main()
