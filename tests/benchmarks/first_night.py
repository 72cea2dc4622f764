"""How long a first index of camera photos takes, with subjects, people and text turned on.

    python -m tests.benchmarks.first_night --data DATA --models MODELS [--photos N]

It times the whole command on a few photos and on N, and EXTRAPOLATES the difference to 50,000. The
photos are those of DATA/camera, repeated, and lie in the page cache. More faces and more pages of
text take longer. MODELS is a folder for ``--model-folder``. It runs on Linux.
"""

import argparse
import json
import os
import resource
import tempfile
import time
from pathlib import Path

from imagehash_app.library.workers.pool import usable_cores
from tests.benchmarks.indexing import cached_files, run
from tests.benchmarks.indexing_inputs import camera_files

NIGHT = 50_000
FEW = 12
SWITCHES = ("--subjects", "--people", "--read-text")


def clocks():
    return time.perf_counter(), os.times().children_user + os.times().children_system


def index(folder, home):
    """Seconds on the clock, and of processor time."""
    count, library = len(cached_files(folder)), ("--library", home / f"{folder.name}.db")
    started = clocks()
    run(home, "imagehash_app", "index", folder, *SWITCHES, *library)
    took = [now - then for now, then in zip(clocks(), started, strict=True)]
    passes = json.loads(run(home, "imagehash_app", "status", "--json", *library))["passes"]
    if any(passes[name]["done"] != count for name in ("subjects", "people", "text")):
        raise SystemExit(f"Not every photo was done: {passes}")
    return took


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="holds camera/")
    parser.add_argument("--models", type=Path, required=True, help="holds all five models")
    parser.add_argument("--photos", type=int, default=360, help=f"more than {FEW}")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, counts = Path(scratch, "home"), (FEW, options.photos)
        run(home, "imagehash_app", "index", *SWITCHES, "--model-folder", options.models)
        few, many = (index(camera_files(options.data, Path(scratch), n), home) for n in counts)
    print(
        f"| On {usable_cores()} cores | {FEW} photos | {options.photos} | Each further one", end=""
    )
    print(f" | {NIGHT:,}, extrapolated |\n|---|---|---|---|---|")
    for name, short, long in zip(("Time", "Processor time"), few, many, strict=True):
        each = (long - short) / (options.photos - FEW)
        hours = (short + each * (NIGHT - FEW)) / 3600
        print(f"| {name} | {short:.1f} s | {long:.1f} s | {1000 * each:.0f} ms | {hours:.1f} h |")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024e-6
    print(f"\nThe largest process peaked at {peak:.0f} MB.")


if __name__ == "__main__":
    main()
