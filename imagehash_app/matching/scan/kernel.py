"""Compiles kernel.ll and runs it on several threads. llvmlite's wheel holds the compiler."""

import ctypes
import os
from collections.abc import Callable
from concurrent import futures  # Its thread pool cannot be imported once Python is exiting.
from functools import cache
from importlib.resources import files

import numpy as np

from imagehash_app.matching.scan.tiles import TILE_ROWS, Comparisons, Tiles

MOST_THREADS = min(os.cpu_count() or 1, 8)  # Beyond these, memory is the limit.
WORDS_PER_THREAD = 400_000  # Fewer are counted before a thread has woken.
WORDS_PER_SHARE = 131_072
ROW_BITS = 40  # As in kernel.ll.
KEYS_PER_CALL = 32_768  # A vast tie takes several calls, and no scan needs room for every row.

_ADDRESS, _NUMBER = ctypes.c_void_p, ctypes.c_int64
_SCAN = ctypes.CFUNCTYPE(
    _NUMBER,
    *(_ADDRESS, _NUMBER, _NUMBER, _ADDRESS),
    *(_ADDRESS, _ADDRESS, _NUMBER),
    *(_ADDRESS, _NUMBER),
    *(_NUMBER, _NUMBER, _ADDRESS, _ADDRESS, _NUMBER),
)


class Kernel:
    def __init__(self, processor: tuple[str, str] | None = None) -> None:
        """``processor`` is LLVM's name and features for it; by default, this one's."""
        import llvmlite.binding as llvm

        llvm.check_jit_execution()
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        name, features = processor or (
            llvm.get_host_cpu_name(),
            llvm.get_host_cpu_features().flatten(),
        )
        target = llvm.Target.from_triple(llvm.get_process_triple())
        machine = target.create_target_machine(name, features, jit=True)
        module = llvm.parse_assembly(files(__package__).joinpath("kernel.ll").read_text("utf-8"))
        self._engine = llvm.create_mcjit_compiler(module, machine)  # It owns the machine code.
        self._engine.finalize_object()
        self._scan: Callable[..., int] = _SCAN(self._engine.get_function_address("scan"))

    def candidates(
        self, tiles: Tiles, comparisons: Comparisons, k: int, allowed: np.ndarray | None
    ) -> np.ndarray:
        """Keys, in no order, that include those of the k nearest rows and their ties."""
        terms, bitmap = _terms(tiles, comparisons), _bitmap(tiles.rows, allowed)
        k, words, cursor = min(k, tiles.rows), comparisons.codes.shape[1], np.zeros(1, np.int64)
        share = max(WORDS_PER_SHARE // len(terms) // TILE_ROWS, 1) * TILE_ROWS

        def scan() -> list[np.ndarray]:
            found = []
            keys = np.empty(KEYS_PER_CALL + share, np.int64)
            while cursor[0] < tiles.rows:
                tally = np.zeros(comparisons.bits + 1, np.int64)
                count = self._scan(
                    *(tiles.words.ctypes.data, tiles.rows, tiles.width, bitmap.ctypes.data),
                    *(terms.ctypes.data, terms.ctypes.data + terms.nbytes, words),
                    *(cursor.ctypes.data, share),
                    *(k, comparisons.bits, tally.ctypes.data, keys.ctypes.data, KEYS_PER_CALL),
                )
                found.append(keys[:count].copy())
            return found

        threads = min(tiles.rows * len(terms) // WORDS_PER_THREAD, MOST_THREADS)
        helpers = [_helpers().submit(scan) for _ in range(threads - 1)]
        found = scan()
        for helper in helpers:
            if not helper.cancel():  # One that has not begun has nothing left to do.
                found += helper.result()
        return np.concatenate(found)


@cache
def compiling() -> futures.Future[Kernel | None]:
    """Starts once, in the background. None on a system that forbids code made at run time."""

    def compile_if_allowed() -> Kernel | None:
        try:
            return Kernel()
        except OSError:
            return None

    thread = futures.ThreadPoolExecutor(1, thread_name_prefix="compile")
    kernel = thread.submit(compile_if_allowed)
    thread.shutdown(wait=False)
    return kernel


@cache
def _helpers() -> futures.Executor:
    return futures.ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="scan")


def _finish_compiling() -> None:
    if compiling.cache_info().currsize:
        futures.wait([compiling()])


if hasattr(os, "register_at_fork"):  # A child has none of our threads, and would wait for ever.
    os.register_at_fork(before=_finish_compiling, after_in_child=_helpers.cache_clear)


def _terms(tiles: Tiles, comparisons: Comparisons) -> np.ndarray:
    numbers = comparisons.first_words[:, None] + np.arange(comparisons.codes.shape[1])
    if numbers.min() < 0 or numbers.max() >= tiles.width:  # The kernel checks nothing.
        raise IndexError("A comparison lies outside the codes.")
    terms = np.empty((*numbers.shape, 3), np.uint64)
    terms[..., 0] = numbers * TILE_ROWS
    terms[..., 1] = comparisons.codes
    terms[..., 2] = ~np.uint64(0) if comparisons.masks is None else comparisons.masks
    return terms.reshape(-1, 3)


def _bitmap(rows: int, allowed: np.ndarray | None) -> np.ndarray:
    """A bit for each row, and zeros to the end of the last tile."""
    bitmap = np.zeros((rows // TILE_ROWS + 1) * TILE_ROWS // 8, np.uint8)
    if allowed is None:
        bitmap[: rows // 8] = 0xFF
        bitmap[rows // 8] = (1 << rows % 8) - 1
    else:
        bitmap[: -(-rows // 8)] = np.packbits(allowed, bitorder="little")
    return bitmap
