"""The Hamming scan beside faiss, and the copies shortlist.

python -m tests.benchmarks.scan --photos PHOTOS [--avx2]
"""

import argparse
import os
import tempfile
import time
from concurrent.futures import Future
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from imagehash_app import HammingIndex, Library
from imagehash_app.descriptors.fingerprint import fingerprint
from imagehash_app.library.copies.copies import PATIENCE
from imagehash_app.library.copies.fingerprints import StoredFingerprints
from imagehash_app.library.copies.query import CopyQuery
from imagehash_app.matching.copies.shortlist import GUESSES, shortlist
from imagehash_app.matching.scan import kernel
from imagehash_app.store import fingerprints, folders
from tests.benchmarks.million_library import MISSING, PER_FOLDER, _insert

SIZES = ((10**6, 64), (10**6, 256), (10**6, 1024), (10**7, 256))
TOP, QUERIES, ROUNDS = 500, 20, 9
FINGERPRINTED = 100_000


def in_turns(searches, queries):
    """Each one's median seconds. A turn begins with a pause, since after a search the threads of
    faiss spin on the other core."""
    seconds = np.empty((len(searches), ROUNDS, len(queries)))
    for turn in range(ROUNDS):
        for times, search in zip(seconds[:, turn], searches, strict=True):
            time.sleep(0.1)
            for number, query in enumerate(queries):
                began = time.perf_counter()
                search(query)
                times[number] = time.perf_counter() - began
    return np.median(seconds, axis=(1, 2))


def beside_faiss(rows, bits):
    import faiss

    codes = np.random.default_rng(0).integers(0, 256, (rows + QUERIES, bits // 8), dtype=np.uint8)
    index, flat = HammingIndex(codes[:rows]), faiss.IndexBinaryFlat(bits)
    flat.add(codes[:rows])
    queries = codes[rows:, None]
    searches = (
        lambda code: index.nearest(code, TOP)[1],
        lambda code: flat.search(code, TOP)[0][0],
    )
    assert all(np.array_equal(*(search(code) for search in searches)) for code in queries)
    ours, peer = in_turns(searches, queries) * 1000
    work = f"Top {TOP} of {rows:,} codes of {bits:,} bits"
    print(f"| {work} | {ours:.2f} ms | faiss: {peer:.2f} ms | {ours / peer:.2f} of the time |")


def time_shortlist(photos, scratch):
    """From the library's file to the guesses. Its fingerprints are real ones with bits flipped."""
    pictures = [Image.open(path).convert("RGB") for path in sorted(photos.glob("*/*/*.jpg"))[::20]]
    with Library(scratch / "library.db") as library:
        store, count = library._workspace.store, GUESSES * PATIENCE
        with store.write() as db:
            _fill(db, np.array([fingerprint(each).ravel() for each in pictures]))

        def now(query):
            blocks = StoredFingerprints(library._workspace).of_pictures(None)  # None is kept yet.
            return shortlist(blocks, query.probes, count)

        for kind, may_be_part in (("a picture", False), ("a boxed part", True)):
            (ours,) = in_turns([now], [CopyQuery(pictures[1], may_be_part)])
            print(
                f"| The copies shortlist for {kind}, among {FINGERPRINTED:,} | {ours:.2f} s | | |"
            )


def _fill(db, real):
    rng, ids = np.random.default_rng(0), range(1, FINGERPRINTED + 1)
    root = folders.add_root(db, b"/nowhere")
    for first in range(0, len(ids), PER_FOLDER):
        some = ids[first : first + PER_FOLDER]
        folder_id = folders.put(db, root, b"%d/" % first, None, False, MISSING)
        _insert(db, folder_id, some, np.zeros((len(some), 1), np.float16), "none")
    flips = np.bitwise_and.reduce(rng.integers(0, 256, (2, len(ids), real.shape[1]), np.uint8))
    codes = real[rng.integers(len(real), size=len(ids))] ^ flips
    for id_, row in zip(ids, codes, strict=True):
        fingerprints.put(db, id_, bytes(row))


def _hold_both_to_avx2():
    os.environ["FAISS_SIMD_LEVEL"] = "AVX2"
    compiled = Future()
    compiled.set_result(kernel.Kernel(("x86-64-v3", "")))
    kernel.compiling = cache(lambda: compiled)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True, help="holds SET/CLASS/*.jpg")
    parser.add_argument("--avx2", action="store_true", help="as without a vector bit count")
    options = parser.parse_args()
    if options.avx2:
        _hold_both_to_avx2()
    for rows, bits in SIZES:
        beside_faiss(rows, bits)
    with tempfile.TemporaryDirectory() as scratch:
        time_shortlist(options.photos, Path(scratch))


if __name__ == "__main__":
    main()
