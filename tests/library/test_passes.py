"""The runner and the ledger, with passes that the tests define."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from types import SimpleNamespace

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from imagehash_app.library.passes import table
from imagehash_app.library.passes.base import Pass, Switch
from imagehash_app.library.workers import reader, tasks
from imagehash_app.library.workers.steps import Step
from imagehash_app.progress import Cancelled, Progress
from imagehash_app.records import PassStatus
from imagehash_app.store import job_lock
from tests.imaging.handmade import dng
from tests.library.photos import label, photo, save_photo

MODELS = (SimpleNamespace(require=lambda: None),)


def measure(pixels):
    if pixels.width == 13:
        raise ZeroDivisionError("unlucky")
    return max(pixels.size)


@pytest.fixture
def add_pass(monkeypatch):
    """Enters a pass that notes the longer side of the pixels that it gets, by file name."""

    def add(name, side=256, compute=measure, step=None, **members):
        def store(self, db, source, result):
            found[os.fsdecode(os.path.basename(source.path))] = result

        found = {}
        step = step or Step(compute, side)
        members |= {"name": name, "stage": name, "step": step, "store": store}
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


def test_large_pictures_go_side_by_side_in_a_worker_with_threads(indexed, add_pass, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    pair = threading.Barrier(2, timeout=10)

    def first_pixel(pixels):
        pair.wait()
        return pixels.getpixel((0, 0))

    found = add_pass("pixels", 512, first_pixel)
    assert indexed.passes.run() == 18
    for image in indexed.list():
        with Image.open(image.path) as picture:
            assert found[image.path.name] == picture.getpixel((0, 0))


def glance(pixels, enlarged):
    """Only an upright picture is worth a closer look."""
    return max((enlarged(800) if pixels.height > pixels.width else pixels).size)


def names(paths):
    return [os.fsdecode(os.path.basename(path)) for path in paths]


def test_a_glance_shares_the_decode_and_a_closer_look_comes_afterwards(
    indexed, photos, decoded, add_pass
):
    save_photo(photos / "page.jpg", size=(600, 900))
    indexed.index()
    decoded.clear()
    sides = add_pass("sides", step=Step(measure, 512, MODELS))
    read = add_pass("read", step=Step(glance, 100, MODELS, looks_closer=True))
    assert indexed.passes.run() == 38
    assert len(set(decoded[:19])) == 19 and names(decoded[19:]) == ["page.jpg"] * 2
    assert (sides["page.jpg"], read["page.jpg"], read["red-0.jpg"]) == (512, 800, 64)
    assert indexed.status().passes["read"] == PassStatus(True, 19, 19, 0)


@pytest.fixture
def shoot(tmp_path):
    """Of these, the RAW file of the pair and the later frames of the burst are stood for."""
    folder = tmp_path / "shoot"
    folder.mkdir()
    for seed, (name, camera, time) in enumerate(
        [
            ("burst-1.jpg", "One", "12:30:00"),
            ("burst-2.jpg", "One", "12:30:00"),
            ("burst-3.jpg", "One", "12:30:01"),
            ("by-a-friend.jpg", "Two", "12:30:01"),
            ("earlier.jpg", "One", "12:29:50"),
            ("page.jpg", "One", "09:00:00"),
            ("scan-1.jpg", "", "10:00:00"),
            ("scan-2.jpg", "", "10:00:00"),
            ("DSC_20200101_120000.JPG", "", "12:00:00"),
        ]
    ):
        exif = Image.Exif()
        exif[Base.Model] = camera
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = f"2020:01:01 {time}"
        photo(seed, size=(48, 64) if name == "page.jpg" else (64, 48)).save(
            folder / name, exif=exif
        )
    for seed, stem in enumerate(("DSC_20200101_120000", "alone")):
        scene = photo(seed, size=(384, 256))
        (folder / f"{stem}.dng").write_bytes(dng(scene, scene))
    return folder


STOOD_FOR = {"burst-2.jpg", "burst-3.jpg", "DSC_20200101_120000.dng"}


@pytest.mark.parametrize("in_flight", [1, 128])
def test_a_picture_that_another_stands_for_waits_for_all_the_rest(
    library, shoot, decoded, add_pass, monkeypatch, in_flight
):
    monkeypatch.setattr(reader, "SLOW_FILES_IN_FLIGHT", in_flight)
    library.index(shoot)
    decoded.clear()
    add_pass("sides", step=Step(measure, 512, MODELS))
    add_pass("read", step=Step(glance, 100, MODELS, looks_closer=True))
    reports = []
    assert library.passes.run(reports.append) == 22
    assert set(names(decoded[-3:])) == STOOD_FOR
    assert names(decoded[8:-3]) == ["page.jpg"] * 2
    assert {each.total for each in reports if each.stage in ("sides", "read")} == {11}


def test_a_new_photo_goes_before_those_that_wait(library, shoot, add_pass, monkeypatch):
    monkeypatch.setattr(reader, "SLOW_FILES_IN_FLIGHT", 1)
    monkeypatch.setattr("imagehash_app.library.passes.runner.PUBLISH_SECONDS", -1)
    library.index(shoot)
    found = add_pass("sides", step=Step(measure, 512, MODELS))

    def add_a_photo(progress):
        if len(found) == 9 and not (shoot / "new.jpg").exists():
            os.utime(save_photo(shoot / "new.jpg"), (1e9, 1e9))  # The oldest of all.
            library.index()

    assert library.passes.run(add_a_photo) >= 12
    assert len(found) == 12 and list(found)[-1] in STOOD_FOR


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
