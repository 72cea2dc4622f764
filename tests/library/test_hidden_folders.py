"""Junctions, and the folders of the system and of other programs."""

import ctypes
import os
import shutil
import stat
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from imagehash_app.errors import TrashRefused
from imagehash_app.imaging import file_system, ignored, walk
from tests.library.photos import indexed_paths, label, labels_at, save_photo
from tests.systems import WINDOWS, needs_symlinks

HIDDEN, SYSTEM = stat.FILE_ATTRIBUTE_HIDDEN, stat.FILE_ATTRIBUTE_SYSTEM


@pytest.fixture
def marks(monkeypatch):
    """By path, the fields that another system's ``lstat`` would give."""
    marks, own_status = {}, file_system._own_status

    def marked(entry):
        status, fields = own_status(entry), marks.get(os.fsdecode(entry))
        return SimpleNamespace(**{"st_mode": status.st_mode, **fields}) if fields else status

    monkeypatch.setattr(file_system, "_own_status", marked)
    return marks


@pytest.fixture
def set_attributes(marks):
    def set_attributes(folder, attributes):
        if WINDOWS:
            assert ctypes.windll.kernel32.SetFileAttributesW(str(folder), attributes)
        elif sys.platform == "darwin":
            os.chflags(folder, stat.UF_HIDDEN if attributes & HIDDEN else 0)
        else:
            marks[str(folder)] = {"st_file_attributes": attributes}

    return set_attributes


@pytest.fixture
def junction(marks, monkeypatch):
    """Makes a link that Python takes for a folder, as it does a junction."""
    scandir, locked = os.scandir, set()

    class Entry:
        def __init__(self, entry):
            self.name, self.path, self.stat = entry.name, entry.path, entry.stat
            self.is_dir = lambda **_: True
            self.is_file = self.is_symlink = lambda: False

        def __fspath__(self):
            return self.path

    @contextmanager
    def entries_of(path):
        if os.fsdecode(path) in locked:
            raise PermissionError(13, "Access is denied")
        with scandir(path) as entries:
            yield [Entry(each) if each.is_symlink() else each for each in entries]

    def make(link, target, is_locked=False):
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(target, target_is_directory=True)
        marks[str(link)] = {"st_mode": stat.S_IFDIR, "st_reparse_tag": 0xA0000003}
        locked.update([str(link)] if is_locked else [])

    monkeypatch.setattr(walk, "os", SimpleNamespace(**vars(os) | {"scandir": entries_of}))
    return make


@needs_symlinks
@pytest.mark.parametrize("is_locked", [True, False])
def test_a_junction_does_not_stand_in_for_its_target(library, tmp_path, junction, is_locked):
    picture = save_photo(tmp_path / "user" / "Pictures" / "a.jpg")
    outside = save_photo(tmp_path / "elsewhere" / "b.jpg")
    junction(tmp_path / "user" / "Documents" / "My Pictures", picture.parent, is_locked)
    junction(tmp_path / "user" / "More", outside.parent)
    library.index(tmp_path / "user")
    assert indexed_paths(library) == {picture, tmp_path / "user" / "More" / "b.jpg"}
    assert library.status().skipped == ()


@needs_symlinks
def test_a_locked_junction_does_not_hide_another_way_in(library, tmp_path, junction):
    outside = save_photo(tmp_path / "elsewhere" / "b.jpg")
    junction(tmp_path / "user" / "A", outside.parent, is_locked=True)
    junction(tmp_path / "user" / "B", outside.parent)
    library.index(tmp_path / "user")
    assert indexed_paths(library) == {tmp_path / "user" / "B" / "b.jpg"}


@pytest.mark.parametrize(
    ("target", "is_link"), [("\\\\?\\D:\\Photos", True), ("\\\\?\\Volume{26a21bda}\\", False)]
)
def test_a_drive_mounted_in_a_folder_is_no_link(tmp_path, marks, monkeypatch, target, is_link):
    marks[str(tmp_path)] = {"st_reparse_tag": 0xA0000003}
    monkeypatch.setattr(os, "readlink", lambda path: target)
    assert file_system.is_link(tmp_path) == is_link


def test_only_folders_of_the_system_are_left_out(library, tmp_path, marks, set_attributes):
    home = tmp_path / "home"
    theirs = "AppData/Local|Program Files|Library/Application Support|Windows/System32|Hidden"
    theirs += "|Flagged|Preview.app/Contents|Cut.fcpbundle|Shoot.cocatalog|$RECYCLE.BIN/S-1"
    mine = "Photos/Library|Photos/Windows|Photos/my.app|Photos/Contents|With an icon"
    for folder in theirs.split("|"):
        save_photo(home / folder / "a.jpg")
    wanted = {save_photo(home / folder / "a.jpg") for folder in mine.split("|")}
    set_attributes(home / "Hidden", HIDDEN)
    set_attributes(home / "With an icon", SYSTEM)
    marks[str(home / "Flagged")] = {"st_flags": stat.UF_HIDDEN}
    library.index(home)
    library.roots.follow(home.rglob("*.jpg"))
    assert indexed_paths(library) == wanted


@pytest.mark.parametrize("first", ["outer", "inner"])
def test_a_hidden_folder_that_is_added_is_indexed_once(library, photos, set_attributes, first):
    hidden = photos / "red"
    set_attributes(hidden, HIDDEN)
    for folder in (photos, hidden) if first == "outer" else (hidden, photos):
        library.index(folder)
    assert (library.index().removed, library.status().images) == (0, 18)
    set_attributes(hidden, stat.FILE_ATTRIBUTE_NORMAL)
    assert (library.index().added, library.status().images) == (0, 18)


def test_a_compared_card_names_its_hidden_folder(indexed, tmp_path, set_attributes):
    hidden = save_photo(tmp_path / "card" / "Private" / "a.jpg").parent
    set_attributes(hidden, HIDDEN)
    assert list(indexed.duplicates.find(tmp_path / "card").unread) == [hidden]


@pytest.fixture
def cached(library, photos, monkeypatch):
    """A copy in AppData, indexed as by a release that entered it, and the group that it found."""
    copy = photos / "AppData" / "Cache" / "copy.jpg"
    save_photo(copy.with_name("only here.jpg"))
    shutil.copy(photos / "red" / "red-0.jpg", copy)
    with monkeypatch.context() as patch:
        patch.setattr(ignored, "_SYSTEM_FOLDERS", set())
        library.index(photos)
        library.protections.add(photos / "AppData")
        (group,) = library.duplicates.find()
    assert copy in group.paths
    return copy, group


def test_a_file_indexed_in_a_hidden_folder_neither_goes_nor_keeps(library, photos, cached):
    library.protections.remove(photos / "AppData")
    assert library.duplicates.find() == []
    for pair in (cached[1].images, cached[1].images[::-1]):
        with pytest.raises(TrashRefused, match="hidden or system folder"):
            library.trash.move(*pair, lambda path: pytest.fail("It was moved"))


def test_work_done_in_a_hidden_folder_returns_when_it_is_added(library, photos, cached, decoded):
    picture = cached[0].with_name("only here.jpg")
    label(library, picture, "mine")
    library.collections.edit_paths("Best", [picture], [])
    assert library.index().removed == 2
    decoded.clear()
    library.index(picture.parent)
    assert (labels_at(library, picture), decoded) == (("mine",), [])
    assert library.collections.paths("Best") == [picture]
    (group,) = library.duplicates.find()
    assert group.keep == cached[0] and group.reason == "protected"
    library.protections.remove(photos / "AppData")
    assert library.status().protected == ()


def test_a_folder_that_was_excluded_and_is_hidden_can_be_included(indexed, photos, set_attributes):
    indexed.roots.remove(photos / "red")
    set_attributes(photos / "red", HIDDEN)
    assert indexed.roots.include(photos / "red").added == 6
    assert indexed.status().excluded == ()


def test_a_hidden_folder_that_is_added_before_the_rescan_is_listed_once(library, photos, cached):
    picture = cached[0].with_name("only here.jpg")
    label(library, picture, "mine")
    images = library.status().images
    library.index(photos / "AppData")
    assert (library.status().images, labels_at(library, picture)[-1]) == (images, "mine")
    assert library.index().removed == 0


def test_a_hidden_folder_that_is_added_takes_its_choices_along(indexed, photos, set_attributes):
    hidden = photos / "red"
    private, precious = (save_photo(hidden / name / "a.jpg").parent for name in ("out", "safe"))
    indexed.index()
    indexed.roots.remove(private)
    indexed.protections.add(precious)
    set_attributes(hidden, HIDDEN)
    indexed.index(hidden)
    assert indexed.status().excluded == (private,)
    assert indexed.roots.include(private).added == 1
    indexed.roots.remove(photos)
    assert indexed.status().protected == (precious,)
