"""The runner and the ledger, with passes that the tests define."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from imagehash_app.library.passes import table
from imagehash_app.library.passes.base import Pass, Switch
from imagehash_app.library.workers import reader, tasks
from imagehash_app.library.workers.steps import Step
from imagehash_app.progress import Cancelled, Progress
from imagehash_app.records import PassStatus
from imagehash_app.store import job_lock
from tests.library.photos import label, save_photo


def measure(pixels):
    if pixels.width == 13:
        raise ZeroDivisionError("unlucky")
    return max(pixels.size)


@pytest.fixture
def add_pass(monkeypatch):
    """Enters a pass that notes the longer side of the pixels that it gets, by file name."""

    def add(name, side=256, compute=measure, **members):
        def store(self, db, source, result):
            found[os.fsdecode(os.path.basename(source.path))] = result

        found = {}
        members |= {"name": name, "stage": name, "step": Step(compute, side), "store": store}
        monkeypatch.setitem(table.PASSES, name, type(name, (Pass,), members))
        return found

    return add


def test_passes_share_one_decode_and_each_gets_its_own_size(indexed, photos, decoded, add_pass):
    save_photo(photos / "large.jpg", size=(900, 600))
    indexed.index()
    decoded.clear()
    small, large = add_pass("small", 100), add_pass("large", 512)
    indexed.index()
    assert len(decoded) == len(set(decoded)) == 19
    assert (small["large.jpg"], large["large.jpg"]) == (100, 512)
    assert indexed.status().passes["large"] == PassStatus(True, 19, 19, 0)


def test_nothing_is_done_twice_until_the_version_rises(indexed, add_pass):
    add_pass("sides")
    assert [indexed.passes.run(), indexed.passes.run()] == [18, 0]
    add_pass("sides", version="2")
    assert indexed.status().passes["sides"].done == 0
    assert indexed.passes.run() == 18


def test_an_unexpected_error_fails_one_file_in_one_pass(indexed, photos, add_pass):
    save_photo(photos / "odd.png", size=(13, 10))
    add_pass("fussy")
    other = add_pass("other", compute=lambda pixels: pixels.width)
    indexed.index()
    assert indexed.status().passes["fussy"] == PassStatus(True, 18, 19, 1)
    assert other["odd.png"] == 13 and indexed.passes.run() == 0


def test_an_unexpected_error_in_indexing_skips_one_file(library, photos, monkeypatch):
    save_photo(photos / "odd.png", size=(13, 10))
    palette_of = tasks.palette_of
    monkeypatch.setattr(tasks, "palette_of", lambda pixels: measure(pixels) and palette_of(pixels))
    assert library.index(photos).added == 18
    (skipped,) = library.status().skipped
    assert skipped.path.name == "odd.png" and "unlucky" in skipped.reason


def test_the_counts_follow_copies_and_deletions(indexed, photos, add_pass):
    add_pass("sides", switch=Switch("sides", "Sides", ""))
    assert indexed.passes.run() == 0
    indexed.passes.turn("sides", True)
    indexed.passes.run()
    (photos / "copy.jpg").write_bytes((photos / "red" / "red-0.jpg").read_bytes())
    for path in (photos / "blue").iterdir():
        path.unlink()
    indexed.roots.index([], lambda _: None)
    assert indexed.status().passes["sides"] == PassStatus(True, 13, 13, 0)


def test_a_scan_and_an_edit_go_through_and_a_stop_loses_one_batch(
    indexed, photos, add_pass, monkeypatch
):
    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 4)
    monkeypatch.setattr(job_lock, "PATIENCE_SECONDS", 0)
    found = add_pass("sides")

    def interrupt(progress):
        if progress.done:
            save_photo(photos / "new.jpg", 99)
            assert indexed.index().added == 1
            label(indexed, photos / "new.jpg", "mine")
            raise Cancelled

    with pytest.raises(Cancelled):
        indexed.passes.run(interrupt)
    assert indexed.status().passes["sides"].done == len(found) == 4
    assert indexed.passes.run() == 15


def test_long_work_at_the_end_of_a_pass_gives_way_to_a_scan(indexed, photos):
    is_working, attempts = threading.Event(), count()

    def train(progress):
        is_working.set()
        is_first = next(attempts) == 0
        while is_first:
            progress(Progress("Training"))

    with ThreadPoolExecutor(1) as other:
        training = other.submit(job_lock.giving_way, indexed.path, lambda _: None, train)
        assert is_working.wait(10)
        save_photo(photos / "new.jpg", 99)
        assert indexed.index().added == 1
        training.result()
    assert next(attempts) == 2
