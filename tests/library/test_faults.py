"""Full disks, read-only and damaged files, and second writers. The photos never change."""

import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from imagehash_app.errors import LibraryBusy, LibraryDamaged, LibraryError
from imagehash_app.library import locations
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.progress import ignore_progress
from imagehash_app.store import connections, job_lock
from imagehash_app.store.schema import VERSIONS
from tests.library import faults
from tests.library.faults import best_match, complaint, is_sound, rows
from tests.library.photos import label, labels_at, save_photo, tinted_folder
from tests.systems import needs_linux, needs_permission_bits

PAGE = 4096


@pytest.fixture
def photos(tmp_path):
    yield from faults.watched(tinted_folder(tmp_path / "photos", each=3))


@pytest.fixture
def more(tmp_path):
    for number in range(6):
        save_photo(tmp_path / "more" / f"{number}.jpg")
    yield from faults.watched(tmp_path / "more")


@pytest.fixture
def query(photos):
    return photos / "red" / "red-0.jpg"


@pytest.fixture
def path(tmp_path, photos, query, decoded):
    """A closed library with a model and one label of the user's."""
    with AppLibrary(tmp_path / "data" / "library.db") as library:
        library.index(photos)
        label(library, query, "mine")
    return library.path


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, but_for):
    filler = disk / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(disk).free - but_for))
    return filler


def assert_intact(path, query):
    assert is_sound(path)
    with AppLibrary(path) as library:
        assert library.search(query)[0].path == query
        assert labels_at(library, query) == ("mine",)


def assert_resumes(path, query, more):
    with AppLibrary(path) as library:
        library.index(more)
        assert (library.status().images, library.status().skipped) == (15, ())
    assert_intact(path, query)


@needs_linux
@pytest.mark.parametrize("free", [0, 100_000])
@pytest.mark.slow
def test_a_full_disk_is_named_and_the_library_stays_searchable(small_disk, path, query, more, free):
    path = shutil.copy(path, small_disk)
    filler = fill(small_disk, but_for=free)
    assert f"The disk that holds {path} is full" in complaint(path, "index", more)
    assert best_match(path, query) == query
    with AppLibrary(path) as library:
        with pytest.raises(LibraryError, match="is full"):
            library.train(bits=8)
        assert library.search(query)[0].path == query
        filler.unlink()
        label(library, query, "mine")  # The same open library can write again.
    assert_resumes(path, query, more)


@needs_linux
def test_a_full_cache_disk_is_named_and_thumbnails_still_show(
    small_disk, path, query, more, monkeypatch
):
    monkeypatch.setattr(locations, "cache_folder", lambda: small_disk)
    filler = fill(small_disk, but_for=0)
    with AppLibrary(path) as library:
        with pytest.raises(LibraryError, match=f"holds {small_disk}/thumbnails.* is full"):
            library.index(more)
        assert library.images.thumbnail(library.images.ids()[0]).startswith(b"\xff\xd8")
    filler.unlink()
    assert_resumes(path, query, more)


@needs_linux
@pytest.mark.slow
def test_a_size_quota_is_named_and_the_library_stays_searchable(path, query, more):
    quota = ["prlimit", f"--fsize={PAGE}"]
    assert "full" in complaint(path, "index", more, prefix=quota)
    assert best_match(path, query, prefix=quota) == query
    assert_resumes(path, query, more)


@pytest.mark.parametrize("protect_folder", [False, pytest.param(True, marks=needs_permission_bits)])
def test_a_read_only_library_is_searched_but_not_changed(path, query, more, protect_folder):
    user, protected = faults.bound_by_permissions(), path.parent if protect_folder else path
    before = faults.fingerprint(path.parent)
    protected.chmod(0o555)
    assert f"{path} is read-only" in complaint(path, "index", more, prefix=user)
    assert best_match(path, query, prefix=user) == query
    protected.chmod(0o755)
    assert faults.fingerprint(path.parent) == before


def test_a_second_job_is_told_why_not_while_reads_and_labels_go_on(path, query, more, monkeypatch):
    monkeypatch.setattr(job_lock, "PATIENCE_SECONDS", 0)
    with AppLibrary(path) as library, job_lock.job_lock(path, ignore_progress):
        for job in (lambda: library.index(more), library.train):
            with pytest.raises(LibraryBusy, match="Another window or command"):
                job()
        label(library, query, "edited meanwhile")
        assert labels_at(library, query) == ("edited meanwhile",)
        assert best_match(path, query) == query


def test_a_second_command_waits_for_the_first(path, query, more):
    waiter = (
        "import sys; from imagehash_app import Library\n"
        "Library(sys.argv[1]).index(progress=lambda step: print(step.stage, flush=True))"
    )
    with job_lock.job_lock(path, ignore_progress):
        second = faults.start("-c", waiter, path)
        assert second.stdout.readline().startswith("Waiting for another")
    assert "Looking for images" in second.communicate()[0]
    assert second.returncode == 0


def test_a_program_that_holds_the_file_is_named(path, query, monkeypatch):
    monkeypatch.setattr(connections, "BUSY_SECONDS", 0.05)
    with closing(sqlite3.connect(path)) as other, AppLibrary(path) as library:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(LibraryBusy, match="Another program is writing"):
            label(library, query, "lost")
    assert_intact(path, query)


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def damage_a_table(path):
    [(page,)] = rows(path, "SELECT rootpage FROM sqlite_master WHERE name = 'own_labels'")
    overwrite(path, (page - 1) * PAGE, b"\xaa" * PAGE)


def make_foreign(path):
    path.unlink()
    rows(path, "CREATE TABLE recipes (name)")


def make_newer_and_crash(path):
    """The change is left in the log, as a newer app that was killed would leave it."""
    script = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1])\n"
        f"db.execute('PRAGMA user_version = {len(VERSIONS) + 1}'); os._exit(0)"
    )
    faults.start("-c", script, path).communicate()


SPOILERS = {
    "text": (lambda path: path.write_text("Dear diary, " * 99), "not an image library"),
    "one byte": (lambda path: path.write_text("\n"), "not an image library"),
    "foreign": (make_foreign, "not an image library"),
    "header": (lambda path: overwrite(path, 0, bytes(100)), "damaged"),
    "truncated": (lambda path: path.write_bytes(path.read_bytes()[: 9 * PAGE + 7]), "damaged"),
    "table": (damage_a_table, "damaged"),
    "newer": (lambda path: rows(path, "PRAGMA user_version = 999"), "newer version"),
    "newer, with a log": (make_newer_and_crash, "newer version"),
}


@pytest.mark.parametrize("kind", SPOILERS)
def test_a_file_that_is_no_usable_library_is_refused_untouched(path, photos, kind):
    spoil, cause = SPOILERS[kind]
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(LibraryError, match=cause), AppLibrary(path) as library:
        library.index(photos)
    if kind in ("truncated", "newer"):
        assert cause in complaint(path, "index", photos)
    assert path.read_bytes() == before


def test_damage_to_any_page_is_harmless_or_named(path, query):
    sound, named = path.read_bytes(), 0
    pages = range(len(sound) // PAGE)
    for page in sorted({*pages[:40], *pages[::40], *pages[-8:]}):
        path.write_bytes(sound)
        overwrite(path, page * PAGE, random.Random(page).randbytes(PAGE))
        before = path.read_bytes()
        try:
            with AppLibrary(path) as library:
                library.status()
                assert library.search(query)[0].path == query
        except LibraryDamaged:
            named += 1
        assert path.read_bytes() == before
    assert named > 10


def test_a_damaged_thumbnail_cache_is_made_again(path, query, more):
    [cache] = locations.cache_folder().glob("*.db")
    cache.write_bytes(b"\xaa" * 9000)
    assert_resumes(path, query, more)
    with AppLibrary(path) as library:
        assert library.images.thumbnail(library.images.ids()[0]).startswith(b"\xff\xd8")
    assert is_sound(cache)
