"""SigLIP 2 as it is run, beside the same graph in float32. It needs the model installed.

python -m tests.benchmarks.describing [THREADS]
"""

import os
import re
import sys
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.descriptors.neural.graph import Precision
from imagehash_app.descriptors.neural.runtime import CPU, Tower
from imagehash_app.descriptors.neural.siglip2 import patches_of
from imagehash_app.descriptors.neural.siglip2_towers import picture_graph
from imagehash_app.library.workers.pool import WorkerPool
from tests.descriptors.pictures import blobs
from tests.neural.words_centre import PHRASES

ROUNDS = 10


def milliseconds(call, *arguments):
    start = perf_counter()
    call(*arguments)
    return 1000 * (perf_counter() - start)


def compare_pictures():
    build = partial(picture_graph, SIGLIP2.pretrained.require())
    towers = [Tower(build, [(CPU, each)]) for each in (Precision.INT8, Precision.FLOAT32)]
    patches = patches_of(blobs(0))
    # They take turns, so that a busy moment costs both alike. The first round loads them.
    rounds = [[milliseconds(tower, patches) for tower in towers] for _ in range(ROUNDS + 1)]
    ours, plain = map(median, zip(*rounds[1:], strict=True))
    print(f"A picture: {ours:.0f} ms, or {plain:.0f} ms in float32 ({plain / ours:.2f} times)")


def measure_worker(threads, describe, inputs):
    with WorkerPool(1, low_priority=False, threads=threads) as worker:
        times = {
            name: median(milliseconds(lambda x: worker.submit(describe, x).result(), x) for x in xs)
            for name, xs in inputs.items()
        }
        status = Path(f"/proc/{worker.submit(os.getpid).result()}/status").read_text()
    peak, now = (int(size) / 1000 for size in re.findall(r"Vm(?:HWM|RSS):\s*(\d+)", status))
    listed = ", ".join(f"{name} {time:.0f} ms" for name, time in times.items())
    print(f"{describe.__name__} in a worker: {listed}; {now:.0f} MB resident, {peak:.0f} at most")


def main(threads=1):
    os.environ["OMP_NUM_THREADS"] = str(threads)
    print(f"Threads: {threads}. VNNI: {'vnni' in Path('/proc/cpuinfo').read_text()}.")
    compare_pictures()
    measure_worker(threads, SIGLIP2.describe, {"first": [blobs(0)]})
    page = ", ".join(PHRASES)
    texts = {"first": ["dog"], "warm": PHRASES[15::25], "a pasted page": [page] * 3}
    measure_worker(threads, SIGLIP2.describe_words, texts)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
