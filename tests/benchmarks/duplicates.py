"""Time and memory of finding duplicates in synthetic libraries.

    python -m tests.benchmarks.duplicates [SIZE...]

A library is written straight through the store. Its vectors are blends of those of generated
scenes, so they are clustered and correlated. A twentieth of its images are identical, and a
twentieth are in pairs: half of those are a picture and a smaller copy, and half are look-alikes
that only their pixels tell apart. These have files, of 384 pixels at most, and the rest have none.
Each library is searched twice, in a process of its own. It runs on Linux.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app import Library
from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from imagehash_app.library.workers.pictures import as_thumbnail, from_thumbnail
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
    """A (vector, width, JPEG, number of files) for each content."""
    random = np.random.default_rng(0)
    originals = [as_thumbnail(picture(random)) for _ in range(SCENES)]
    scenes = [from_thumbnail(jpeg) for jpeg in originals]
    vectors = np.array([DESCRIPTOR.describe(scene) for scene in scenes])
    smaller = [scene.resize((240, 160)) for scene in scenes]
    drifts = np.array([DESCRIPTOR.describe(each) for each in smaller]) - vectors
    copies, alikes = (
        [as_thumbnail(each) for each in some] for some in (smaller, map(stirred, smaller))
    )
    centred = vectors - vectors.mean(axis=0)

    def blend():
        spread = random.normal(0, 0.8 / SCENES**0.5, SCENES).astype(np.float32)
        return vectors[random.zipf(1.3) % SCENES] + spread @ centred

    identical, pairs = size // 20, size // 40
    yield blend(), 240, copies[0], identical
    for number in range(pairs):
        vector, scene = blend(), number // 2 % SCENES
        yield vector, 384, originals[scene], 1
        yield vector + drifts[scene], 240, (copies, alikes)[number % 2][scene], 1
    for _ in range(size - identical - 2 * pairs):
        yield blend(), 3000, None, 1


def build(path, size):
    workspace = Workspace(path)
    written = 0
    with workspace.store.write() as db:
        root = folders.add_root(db, os.fsencode(path.parent / "photos"))
        for number, (vector, width, jpeg, count) in enumerate(records(size)):
            data = (jpeg or b"") + b"%d" % number
            digest = hashlib.sha256(data).digest()
            content = contents.add(db, digest, len(data), (width, width * 2 // 3), "JPEG", None, "")
            contents.add_vector(db, content, DESCRIPTOR.key, vector)
            if jpeg:
                workspace.thumbnails.put({digest: jpeg})
            for _ in range(count):
                on_disk = path.parent / "photos" / str(written // FOLDER_SIZE) / f"{written}.jpg"
                if written % FOLDER_SIZE == 0:
                    relative = os.fsencode(f"{on_disk.parent.name}/")
                    folder = folders.put(db, root, relative, None, False, None)
                    on_disk.parent.mkdir(parents=True)
                if jpeg:
                    on_disk.write_bytes(data)
                files.put(db, folder, os.fsencode(on_disk.name), len(data), content)
                written += 1
    workspace.close()


def measure(path, size):
    started = time.perf_counter()
    with Library(path) as library:
        groups = library.duplicates.find()
    seconds = time.perf_counter() - started
    # Not ru_maxrss, which starts from the peak of the process that built the library.
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
    exact = [len(group.images) for group in groups if group.kind == "exact"]
    print(
        f"{size:,} images: {seconds:.1f} s, {peak:.0f} MB; exact groups of {exact}; "
        f"{len(groups) - len(exact)} near groups, of {size // 80} planted"
    )


def watch(command):
    """Runs it, and prints the most memory that it and its workers held together."""
    peak = 0
    with subprocess.Popen(command) as search:
        while search.poll() is None:
            with suppress(OSError, TypeError):  # A process may end while it is looked at.
                peak = max(peak, family_megabytes(search.pid))
            time.sleep(0.1)
    print(f"  with its workers: {peak:.0f} MB")


def family_megabytes(pid):
    own = int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return own + sum(
        family_megabytes(child) for each in lists for child in each.read_text().split()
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
            for _ in range(2):
                watch([sys.executable, "-m", __spec__.name, "--measure", path, size])


if __name__ == "__main__":
    main(sys.argv[1:])
