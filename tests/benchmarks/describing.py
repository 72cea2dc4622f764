"""SigLIP 2 as it is run, beside the same graph in float32. It needs the model installed.

Times are the processor's, on one thread. Linux only.

python -m tests.benchmarks.describing
"""

import os
import re
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.descriptors.neural.graph import Precision
from imagehash_app.descriptors.neural.runtime import CPU, Tower
from imagehash_app.descriptors.neural.siglip2 import patches_of
from imagehash_app.descriptors.neural.siglip2_towers import picture_graph
from imagehash_app.library.workers.pool import WorkerPool
from tests.descriptors.pictures import blobs
from tests.neural.everyday import PHRASES

ROUNDS = 10


def milliseconds(call, *arguments):
    start = process_time()
    call(*arguments)
    return 1000 * (process_time() - start)


def compare_pictures():
    build = partial(picture_graph, SIGLIP2.pretrained.require())
    towers = [Tower(build, [(CPU, each)]) for each in (Precision.INT8, Precision.FLOAT32)]
    patches = patches_of(blobs(0))
    # They take turns, so that a busy moment costs both alike. The first round loads them.
    rounds = [[milliseconds(tower, patches) for tower in towers] for _ in range(ROUNDS + 1)]
    ours, plain = map(median, zip(*rounds[1:], strict=True))
    print(f"A picture: {ours:.0f} ms, or {plain:.0f} ms in float32 ({plain / ours:.2f} times)")


def measure_worker(describe, inputs):
    from tests.benchmarks.describing import milliseconds  # Under a name that a worker can import.

    with WorkerPool(1, low_priority=False) as worker:
        times = {
            name: median(worker.submit(milliseconds, describe, each).result() for each in group)
            for name, group in inputs.items()
        }
        status = Path(f"/proc/{worker.submit(os.getpid).result()}/status").read_text()
    peak, now = (int(size) / 1000 for size in re.findall(r"Vm(?:HWM|RSS):\s*(\d+)", status))
    listed = ", ".join(f"{name} {time:.0f} ms" for name, time in times.items())
    print(f"{describe.__name__} in a worker: {listed}; {now:.0f} MB resident, {peak:.0f} at most")


def main():
    os.environ["OMP_NUM_THREADS"] = "1"
    print(f"VNNI: {'vnni' in Path('/proc/cpuinfo').read_text()}.")
    compare_pictures()
    measure_worker(SIGLIP2.describe, {"first": [blobs(0)]})
    page = ", ".join(PHRASES)
    texts = {"first": ["dog"], "warm": PHRASES[15::25], "a pasted page": [page] * 3}
    measure_worker(SIGLIP2.describe_words, texts)


if __name__ == "__main__":
    main()
