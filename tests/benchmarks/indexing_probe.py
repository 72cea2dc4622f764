"""Indexes a folder in a process of its own, as a user's run would be, and prints what it cost."""

import json
import re
import resource
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from imagehash_app import Library
from imagehash_app.library.locations import cache_folder, data_folder

_READING = ("Looking for images", "Indexing images")


class Milestones:
    """A progress callback that notes when the library had a model, and when reading ended."""

    def __init__(self, library):
        self._library = library
        self.started = time.perf_counter()
        self.searchable = self.read = None

    def __call__(self, progress):
        if self.searchable is None and self._library.status().method:
            self.searchable = self.elapsed()
        if self.read is None and progress.stage not in _READING:
            self.read = self.elapsed()

    def elapsed(self):
        return time.perf_counter() - self.started


def disk_use(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def peak_memory():
    """``getrusage`` would count the peak of the process that started this one."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def first_index(folder):
    with Library() as library:
        milestones = Milestones(library)
        report = library.index(folder, progress=milestones)
        seconds = milestones.elapsed()
    if report.skipped or not report.added:
        raise SystemExit(f"{folder} was not indexed in full: {report}")
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "images": report.added,
        "seconds": seconds,
        "read": milestones.read or seconds,
        "searchable": milestones.searchable or seconds,
        "writer_cpu": time.process_time(),
        "worker_cpu": workers.ru_utime + workers.ru_stime,
        "memory": peak_memory(),
        "library_bytes": disk_use(data_folder()),
        "thumbnail_bytes": disk_use(cache_folder()),
    }


def rescan(folder):
    with Library() as library:
        started = time.perf_counter()
        report = library.index(folder)
        return {"seconds": time.perf_counter() - started, "read": report.added + report.changed}


def used_bytes(path):
    """Not the file's size, which stands still while a former model's pages are reused."""
    with closing(sqlite3.connect(path)) as db:
        sql = """SELECT (page_count - freelist_count) * page_size
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return db.execute(sql).fetchone()[0]


def prepare_copies(_):
    with Library() as library:
        before = used_bytes(library.path)
        started = time.perf_counter()
        library.copies.prepare()
        seconds = time.perf_counter() - started
    return {"seconds": seconds, "bytes": used_bytes(library.path) - before}


if __name__ == "__main__":
    job = {job.__name__: job for job in (first_index, rescan, prepare_copies)}[sys.argv[1]]
    print(json.dumps(job(sys.argv[2])))
