import os
import shutil
from contextlib import contextmanager

import pytest
from PIL import Image

from imagehash_app.errors import AppError, TrashRefused
from imagehash_app.imaging.metadata import live_photos
from imagehash_app.library.paths import image_at
from imagehash_app.store import labels
from tests.imaging import written
from tests.library.photos import indexed_paths, label, labels_at, save_photo
from tests.systems import needs_symlinks


class Pair:
    """An indexed photo, a smaller copy of it, and a trash for the copy."""

    def __init__(self, library, photos):
        self.library, self.bin = library, photos.parent / "bin"
        self.keeper, self.copy = photos / "red" / "red-0.jpg", photos / "Downloads" / "copy.jpg"
        self.copy.parent.mkdir()
        self.bin.mkdir()
        with Image.open(self.keeper) as image:
            image.reduce(2).save(self.copy)
        self.review()

    def review(self):
        self.library.index()
        by_path = {info.path: info for info in self.library.images.info(self.library.images.ids())}
        self.compared = by_path[self.copy], by_path[self.keeper]

    def mover(self, path):
        return path.rename(self.bin / path.name)

    def trash(self, mover=None):
        return self.library.trash.move(*self.compared, mover or self.mover)

    def assert_refused(self, cause, mover=None):
        before = self.copy.read_bytes(), indexed_paths(self.library), self.library.labels.counts()
        with pytest.raises(AppError, match=cause):
            self.trash(mover)
        after = self.copy.read_bytes(), indexed_paths(self.library), self.library.labels.counts()
        assert after == before and not list(self.bin.iterdir())


@pytest.fixture
def pair(indexed, photos):
    return Pair(indexed, photos)


def test_the_keeper_inherits_the_labels_and_undo_takes_all_back(pair, indexed):
    label(indexed, pair.copy, "favourite")
    data = pair.copy.read_bytes()
    trashed = pair.trash()
    assert not pair.copy.exists() and pair.copy not in indexed_paths(indexed)
    assert labels_at(indexed, pair.keeper) == ("favourite", "red")
    pair.copy.parent.rmdir()
    indexed.index()
    assert indexed.trash.restore(trashed).labels == ("favourite",)
    assert (pair.copy.read_bytes(), labels_at(indexed, pair.keeper)) == (data, ("red",))
    assert indexed.search(pair.copy)[0].path == pair.copy
    pair.trash()
    assert not pair.copy.exists()


def test_a_folders_name_is_not_inherited_by_a_labelled_keeper(pair, indexed):
    pair.trash()
    assert labels_at(indexed, pair.keeper) == ("red",)


@pytest.mark.parametrize(
    ("filmed", "is_readable", "goes"),
    [("2019-07-14", True, True), ("2021-03-02", True, False), ("2019-07-14", False, False)],
)
def test_a_film_follows_its_namesake_only_if_shown_to_be_its_half(
    pair, monkeypatch, filmed, is_readable, goes
):
    with Image.open(pair.copy) as image:
        image.save(pair.copy, exif=written.exif("2019:07:14 15:20:05"))
    film = written.film(pair.copy.with_suffix(".mov"), creation_time=f"{filmed}T13:20:05Z")
    pair.review()
    monkeypatch.setattr(live_photos, "is_placeholder", lambda _: not is_readable)
    pair.trash()
    assert (pair.copy.exists(), film.exists()) == (False, not goes)


def test_nothing_goes_if_the_keeper_has_vanished(pair):
    pair.keeper.unlink()
    pair.assert_refused(r"keeper.*gone, or its drive is offline")


@pytest.mark.parametrize("which", ["keeper", "copy"])
def test_nothing_goes_if_a_file_changed_after_the_review(pair, which):
    path = getattr(pair, which)
    status, data = path.stat(), bytearray(path.read_bytes())
    data[-10] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    pair.assert_refused("has changed since it was compared")


def test_the_last_copy_never_goes(pair, indexed):
    pair.trash()
    with pytest.raises(TrashRefused, match="gone"):
        indexed.trash.move(*reversed(pair.compared), pair.mover)
    assert pair.keeper.exists()


@pytest.mark.parametrize("link", [os.link, pytest.param(os.symlink, marks=needs_symlinks)])
def test_one_file_under_two_names_stays(pair, link):
    shutil.copy(pair.keeper, pair.copy)
    pair.review()
    pair.keeper.unlink()
    link(pair.copy, pair.keeper)
    pair.assert_refused("are one file")


def test_a_file_comes_straight_back_if_its_keeper_went_with_it(pair):
    def mover_on_a_share_mounted_twice(path):
        pair.keeper.unlink()
        return pair.mover(path)

    pair.assert_refused("are one file", mover_on_a_share_mounted_twice)


def test_a_file_comes_back_if_the_library_cannot_record_the_move(pair, indexed, monkeypatch):
    write = indexed._store.write

    @contextmanager
    def write_to_a_full_disk():
        with write() as db:
            yield db
            raise AppError("The disk is full.")

    monkeypatch.setattr(indexed._store, "write", write_to_a_full_disk)
    pair.assert_refused("disk is full")


def test_nothing_is_lost_when_the_trash_fails(pair, indexed):
    def no_trash(path):
        raise AppError("There is no trash on this drive.")

    label(indexed, pair.copy, "favourite")
    pair.assert_refused("no trash", no_trash)


def test_a_protected_folder_keeps_its_files_even_under_a_new_root(pair, indexed, photos):
    indexed.protections.add(pair.copy.parent)
    indexed.index(photos.parent)
    pair.assert_refused("protected folder")
    indexed.protections.remove(pair.copy.parent)
    pair.trash()
    assert not pair.copy.exists()


def test_a_raw_files_jpeg_is_its_companion(pair):
    pair.copy = pair.copy.rename(pair.keeper.with_suffix(".NEF"))
    pair.review()
    pair.assert_refused("RAW pair")


def beside(path, *endings):
    made = [path.with_name(path.stem + ending) for ending in endings]
    for each in made:
        each.write_text(each.name)
    return made


def test_sidecars_go_with_their_picture_and_come_back(pair, indexed):
    sidecars = beside(pair.copy, ".xmp", ".jpg.json", ".MP")
    trashed = pair.trash()
    assert not list(pair.copy.parent.iterdir())
    sidecars[0].write_text("another program's")
    with pytest.raises(TrashRefused, match="Another file"):
        indexed.trash.restore(trashed)
    assert not pair.copy.exists()
    sidecars[0].unlink()
    indexed.trash.restore(trashed)
    assert [path.read_text() for path in sidecars] == [path.name for path in sidecars]
    assert pair.copy.exists() and not list(pair.bin.iterdir())


@pytest.mark.parametrize("namesake", [".CR2", ".xcf"])
def test_a_namesake_stays_and_so_does_the_sidecar_that_it_shares(pair, namesake):
    *staying, _ = beside(pair.copy, namesake, ".xmp", ".jpg.pp3")
    pair.trash()
    assert set(pair.copy.parent.iterdir()) == set(staying)


@needs_symlinks
def test_a_sidecar_that_the_keeper_links_to_stays(pair):
    (sidecar,) = beside(pair.copy, ".xmp")
    pair.keeper.with_suffix(".xmp").symlink_to(sidecar)
    pair.trash()
    assert sidecar.exists()


def test_nothing_goes_if_a_sidecar_cannot(pair):
    def mover(path):
        if path.suffix == ".xmp":
            raise AppError("It is in use.")
        return pair.mover(path)

    sidecars = beside(pair.copy, ".txt", ".xmp")
    pair.assert_refused(r"sidecar copy\.xmp.*in use", mover)
    assert all(path.exists() for path in sidecars)


def test_undo_never_overwrites_and_notices_an_emptied_trash(pair, indexed):
    trashed = pair.trash()
    newcomer = save_photo(pair.copy).read_bytes()
    with pytest.raises(TrashRefused, match="Another file"):
        indexed.trash.restore(trashed)
    assert pair.copy.read_bytes() == newcomer and trashed.in_trash.exists()
    trashed.in_trash.unlink()
    with pytest.raises(TrashRefused, match="no longer in the trash"):
        indexed.trash.restore(trashed)


def give_keyword(library, path, keyword):
    with library._store.write() as db:
        labels.set_keywords(db, image_at(db, path), [keyword])


def test_the_keywords_of_every_identical_copy_are_inherited(pair, indexed):
    twin = pair.copy.with_name("twin.jpg")
    for path in (pair.copy, twin):
        shutil.copy(pair.keeper, path)
    pair.review()
    give_keyword(indexed, pair.copy, "beach")
    give_keyword(indexed, twin, "holiday")
    pair.trash()
    pair.copy = twin
    pair.review()
    pair.trash()
    assert labels_at(indexed, pair.keeper) == ("beach", "holiday", "red")


def test_keywords_return_with_the_file_and_are_inherited_again(pair, indexed):
    give_keyword(indexed, pair.copy, "beach")
    assert "beach" in indexed.trash.restore(pair.trash()).labels
    pair.trash()
    assert labels_at(indexed, pair.keeper) == ("beach", "red")


def test_a_keyword_that_is_also_the_folders_name_is_inherited(pair, indexed):
    give_keyword(indexed, pair.copy, "Downloads")
    pair.trash()
    assert labels_at(indexed, pair.keeper) == ("Downloads", "red")


def test_a_restored_file_has_its_date(pair, indexed):
    indexed.trash.restore(pair.trash())
    indexed.index()
    (back,) = indexed.images.info([indexed.examples.read(pair.copy).image_id])
    assert back.date == pair.compared[0].date
