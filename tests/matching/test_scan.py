import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import llvmlite.binding
import numpy as np
import pytest

from imagehash_app.matching import scan
from imagehash_app.matching.hamming import HammingIndex
from imagehash_app.matching.scan import kernel, plain

CODES = np.random.default_rng(0).integers(0, 256, (scan.LEAST_COMPILED_ROWS, 8), np.uint8)


def random_question(rng):
    rows, width = int(rng.choice([1, 31, 32, 33, 700])), int(rng.integers(1, 20))
    distinct = rng.integers(0, 256, (int(rng.choice([2, rows])), 8 * width), np.uint8)
    tiles = scan.Tiles(distinct[rng.integers(len(distinct), size=rows)])
    count, words = int(rng.integers(1, 6)), int(rng.integers(1, width + 1))
    codes, masks = rng.integers(0, 2**64, (2, count, words), np.uint64)
    firsts = rng.integers(0, width - words + 1, count)
    comparisons = scan.Comparisons(firsts, codes, masks if rng.random() < 0.5 else None)
    allowed = rng.random(rows) < rng.choice([0.02, 0.5]) if rng.random() < 0.5 else None
    return tiles, comparisons, int(rng.choice([1, 7, 100, 10**30])), allowed


@pytest.mark.parametrize("processor", [None, ("x86-64", "")], ids=["this", "oldest-x86"])
def test_the_kernel_equals_numpy(processor, small_steps):
    if processor and platform.machine().lower() not in ("x86_64", "amd64"):
        pytest.skip("This processor cannot run x86 code")
    compiled, rng = kernel.Kernel(processor), np.random.default_rng(0)
    for _ in range(300):
        tiles, comparisons, k, allowed = question = random_question(rng)
        found = scan._sorted(compiled.candidates(*question), k)
        assert np.array_equal(found, plain.nearest(tiles, comparisons, k, allowed))


def test_a_comparison_past_the_codes_is_refused_before_the_kernel_reads_there():
    comparisons = scan.Comparisons(np.array([1]), scan.as_words(CODES[:1]))
    with pytest.raises(IndexError):
        scan.nearest(scan.Tiles(CODES), comparisons, 1)


def test_threads_search_one_large_index_together():
    index = HammingIndex(CODES)
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda code: index.nearest(code, 20)[0].tolist(), CODES[:12])
    assert list(found) == [
        np.argsort(index.distances(code), kind="stable")[:20].tolist() for code in CODES[:12]
    ]


def test_numpy_serves_where_the_system_forbids_new_code(monkeypatch):
    def forbid():
        raise PermissionError("cannot allocate executable memory")

    monkeypatch.setattr(llvmlite.binding, "check_jit_execution", forbid)
    monkeypatch.setattr(kernel, "compiling", cache(kernel.compiling.__wrapped__))
    assert HammingIndex(CODES).nearest(CODES[7], 1)[0].tolist() == [7]
    assert kernel.compiling().result() is None


def test_only_a_large_index_loads_the_compiler():
    script = f"""
import sys, numpy as np
from imagehash_app import HammingIndex
for rows in ({len(CODES) - 1}, {len(CODES)}):
    HammingIndex(np.zeros((rows, 32), np.uint8)).nearest(np.zeros(32, np.uint8))
    print("llvmlite" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert printed.split() == [b"False", b"True"]


def printed_by(program):
    """The words printed by a program whose index is large enough for several threads."""
    start = """
import atexit, os, signal, numpy as np, imagehash_app
from threading import Thread, main_thread
codes = np.random.default_rng(0).integers(0, 256, (200_000, 32), np.uint8)
build = lambda: imagehash_app.HammingIndex(codes)
search = lambda index: print(index.nearest(codes[7], 1)[0][0], flush=True)
"""
    command = [sys.executable, "-c", start + program]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()


@pytest.mark.parametrize(
    "program",
    [
        "atexit.register(search, build())",
        "atexit.register(lambda: search(build()))",
        "Thread(target=lambda: main_thread().join() or search(build())).start()",
    ],
    ids=["built-before", "built-at-exit", "in-a-thread"],
)
def test_a_search_works_after_the_main_thread_has_ended(program):
    assert printed_by(program) == ["7"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This system cannot fork")
@pytest.mark.parametrize(
    "first",
    ["", "search(index); list(kernel._helpers().map(time.sleep, [0.05] * kernel.MOST_THREADS))"],
    ids=["compiling", "every-thread-started"],
)
def test_a_forked_child_searches_and_keeps_nothing_of_it(first):
    program = f"""
import time, tracemalloc
from imagehash_app.matching.scan import kernel
index = build()
{first}
if not os.fork():
    signal.alarm(30)
    tracemalloc.start()
    for _ in range(200):
        index.nearest(codes[0])
    print(index.nearest(codes[7], 1)[0][0], tracemalloc.get_traced_memory()[0] < 3e6, flush=True)
    os._exit(0)
os.wait()
"""
    assert printed_by(program)[-2:] == ["7", "True"]
