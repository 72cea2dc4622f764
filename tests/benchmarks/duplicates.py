"""Time and memory of finding duplicates in synthetic libraries.

    python -m tests.benchmarks.duplicates [SIZE...]

A library is written straight through the store. Its vectors are blends of those of generated
scenes, so they are clustered and correlated. A twentieth of its images are identical, and a
twentieth are in pairs: half of those are a picture and a smaller copy, and half are look-alikes
that only their pixels tell apart. Only the pairs have thumbnails. No image file exists, so what a
keeper's choice reads from the disk is not measured. Each search has a process of its own.
It runs on Linux.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app import Library
from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from imagehash_app.library.workers.pictures import as_thumbnail
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import contents, files, folders
from tests.library.look_alikes import stirred

DESCRIPTOR = DESCRIPTORS[DEFAULT_DESCRIPTOR]
SCENES = 300
FOLDER_SIZE = 500


def picture(random):
    """Detail at every scale, the coarser the stronger, as in a photo."""
    levels = np.zeros((256, 384, 3), np.float32) + random.uniform(70, 180, 3)
    for cells in (2, 5, 16, 64):
        shape = random.integers(cells, 2 * cells, 2)
        grain = random.normal(0, 50 / cells**0.4, (*shape, 1)) + random.normal(
            0, 20 / cells, (*shape, 3)
        )
        layer = Image.fromarray((grain + 128).clip(0, 255).astype(np.uint8))
        levels += np.asarray(layer.resize((384, 256), Image.Resampling.BILINEAR)) - 128.0
    return Image.fromarray(levels.clip(0, 255).astype(np.uint8))


def records(size):
    """A (vector, width, thumbnail, number of files) for each content."""
    random = np.random.default_rng(0)
    scenes = [picture(random) for _ in range(SCENES)]
    vectors = np.array([DESCRIPTOR.describe(scene) for scene in scenes])
    smaller = [scene.resize((240, 160)) for scene in scenes]
    drifts = np.array([DESCRIPTOR.describe(each) for each in smaller]) - vectors
    originals, copies, alikes = (
        [as_thumbnail(each) for each in some] for some in (scenes, smaller, map(stirred, scenes))
    )
    centred = vectors - vectors.mean(axis=0)

    def blend():
        spread = random.normal(0, 0.8 / SCENES**0.5, SCENES).astype(np.float32)
        return vectors[random.zipf(1.3) % SCENES] + spread @ centred

    identical, pairs = size // 20, size // 40
    yield blend(), 3000, None, identical
    for number in range(pairs):
        vector, scene = blend(), number // 2 % SCENES
        yield vector, 3000, originals[scene], 1
        yield vector + drifts[scene], 240, (copies, alikes)[number % 2][scene], 1
    for _ in range(size - identical - 2 * pairs):
        yield blend(), 3000, None, 1


def build(path, size):
    workspace = Workspace(path)
    written = 0
    with workspace.store.write() as db:
        root = folders.add_root(db, os.fsencode(path.parent / "photos"))
        for number, (vector, width, thumbnail, count) in enumerate(records(size)):
            digest = hashlib.sha256(b"%d" % number).digest()
            content = contents.add(db, digest, width, (width, width * 2 // 3), "JPEG", None, "")
            contents.add_vector(db, content, DESCRIPTOR.key, vector)
            if thumbnail:
                workspace.thumbnails.put({digest: thumbnail})
            for _ in range(count):
                if written % FOLDER_SIZE == 0:
                    folder = folders.put(db, root, b"%d/" % written, None, False, None)
                files.put(db, folder, b"%d.jpg" % written, width, content)
                written += 1
    workspace.close()


def measure(path, size):
    started, cpu_started = time.perf_counter(), time.process_time()
    with Library(path) as library:
        groups = library.duplicates.find()
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    # Not ru_maxrss, which starts from the peak of the process that built the library.
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    exact = [len(group.images) for group in groups if group.kind == "exact"]
    print(
        f"{size:,} images: {seconds:.1f} s ({cpu_seconds:.1f} s of CPU), {peak:.0f} MB; exact "
        f"groups of {exact}; {len(groups) - len(exact)} near groups, of {size // 80} planted"
    )


def main(arguments):
    if arguments[:1] == ["--measure"]:
        measure(Path(arguments[1]), int(arguments[2]))
        return
    for size in arguments or ["10000", "100000"]:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["IMAGEHASH_APP_HOME"] = scratch
            path = Path(scratch) / "library.db"
            build(path, int(size))
            subprocess.run(
                [sys.executable, "-m", __spec__.name, "--measure", path, size], check=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
