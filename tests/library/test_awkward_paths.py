"""Long paths, reserved names, files in use, and disks that ignore letter case."""

import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from imagehash_app.errors import InvalidRequest
from imagehash_app.imaging import file_system
from imagehash_app.imaging.file_system import native, plain, portable_name
from imagehash_app.library import locations
from imagehash_app.library.export.file_copies import copy_files
from imagehash_app.progress import ignore_progress
from tests.library.photos import indexed_paths, label, labels_at, save_photo
from tests.systems import WINDOWS

LONG = "\\".join(["é" * 50] * 5)


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr(file_system, "WINDOWS", True)


@pytest.mark.parametrize(
    ("path", "prefix"),
    [
        ("C:\\Photos\\console.jpg", None),
        ("C:\\Photos\\..\\com10\\a b.jpg", None),
        ("\\\\nas\\photos\\a.jpg", None),
        (f"C:\\{LONG}", "\\\\?\\"),
        ("C:\\" + "🐈" * 125, "\\\\?\\"),
        (f"\\\\nas\\photos\\{LONG}", "\\\\?\\UNC\\"),
        ("C:\\Photos\\nul.jpg", "\\\\?\\"),
        ("C:\\AUX\\a.jpg", "\\\\?\\"),
        ("C:\\Smith Jr.\\a.jpg", "\\\\?\\"),
        ("C:\\Trip \\a.jpg", "\\\\?\\"),
    ],
)
def test_only_a_path_that_windows_would_misread_gets_a_prefix(as_on_windows, path, prefix):
    expected = prefix + path.lstrip("\\") if prefix else path
    assert (native(path), native(expected), plain(expected)) == (expected, expected, path)
    assert native(os.fsencode(path)) == os.fsencode(expected)


@pytest.mark.parametrize("place", ["/".join(["d" * 60] * 5) + "/a.jpg", "Jr./a.jpg", "aux/nul.jpg"])
def test_a_photo_at_such_a_path_is_indexed_compared_and_copied(indexed, photos, tmp_path, place):
    path, original = photos / place, photos / "red" / "red-0.jpg"
    os.makedirs(native(path.parent))
    shutil.copy(original, native(path))
    try:
        assert (indexed.index().added, indexed.index().removed) == (1, 0)
        assert indexed.status().skipped == ()
        assert path in [hit.path for hit in indexed.search(path, top=2)]
        (group,) = indexed.duplicates.find()
        assert (set(group.paths), group.doubts) == ({path, original}, {})
        assert copy_files([path], tmp_path, ignore_progress).copied == 1
        assert (tmp_path / file_system.usable_name(path.name)).read_bytes() == original.read_bytes()
    finally:
        os.remove(native(path))
        os.rmdir(native(path.parent))


def test_names_are_made_portable():
    names = {
        "CON.jpg": "CON_.jpg",
        "nul": "nul_",
        "Com1 .tar.gz": "Com1_ .tar.gz",
        "a:b?.jpg. ": "a_b_.jpg",
        "Conference.jpg": "Conference.jpg",
        "my con.jpg": "my con.jpg",
    }
    assert {name: portable_name(name) for name in names} == names


def test_a_copy_and_its_sidecar_avoid_a_reserved_name(tmp_path, as_on_windows):
    picture, folder = tmp_path / "prn.jpg", tmp_path / "copies"
    folder.mkdir()
    for path in (picture, picture.with_suffix(".xmp")):
        native(path).write_text(path.name)
    copy_files([picture], folder, ignore_progress)
    copies = {path.name: path.read_text() for path in folder.iterdir()}
    assert copies == {"prn_.jpg": "prn.jpg", "prn_.xmp": "prn.xmp"}


def test_a_list_is_not_written_to_a_device(indexed, tmp_path, as_on_windows):
    with pytest.raises(InvalidRequest, match="cannot be called"):
        indexed.exports.write(tmp_path / "NUL.csv")


@pytest.mark.skipif(not WINDOWS, reason="only Windows lets a program lock others out of a file")
def test_a_file_that_is_held_open_is_named_and_read_later(library, photos):
    import _winapi

    held = photos / "red" / "red-0.jpg"
    handle = _winapi.CreateFile(str(held), _winapi.GENERIC_WRITE, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        library.index(photos)
    finally:
        _winapi.CloseHandle(handle)
    (skipped,) = library.status().skipped
    assert skipped.path == held and "Another program has it open" in skipped.reason
    assert (library.index().added, library.status().skipped) == (1, ())


@pytest.mark.skipif(not WINDOWS, reason="only Windows refuses to replace a file that is open")
def test_a_list_that_is_open_elsewhere_is_left_with_the_cause(indexed, tmp_path):
    table = tmp_path / "list.csv"
    table.write_text("old")
    with table.open(), pytest.raises(InvalidRequest, match="Another program has it open"):
        indexed.exports.write(table)
    assert table.read_text() == "old"


def test_a_folder_called_like_a_home_is_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert locations.absolute("~") == Path.home().resolve()
    (tmp_path / "~").mkdir()
    assert locations.absolute("~") == tmp_path / "~"


def ignore_case(monkeypatch):
    """Makes the disk answer ``locations`` in any spelling, as a Mac's does."""

    def is_dir(path):
        path = Path(path)
        names = os.listdir(path.parent) if path.parent.is_dir() else []
        return locations._folded(path.name) in map(locations._folded, names)

    path = SimpleNamespace(**vars(os.path) | {"isdir": is_dir})
    monkeypatch.setattr(locations, "os", SimpleNamespace(**vars(os) | {"path": path}))


def test_a_root_in_another_letter_case_is_the_same_root(indexed, photos, monkeypatch):
    ignore_case(monkeypatch)
    assert indexed.index(photos.with_name("PHOTOS") / "Red").added == 0
    assert indexed.status().folders == (photos,)


@pytest.mark.skipif(WINDOWS, reason="Windows takes the two forms for two names")
def test_a_root_in_another_unicode_form_is_the_same_root(tmp_path, monkeypatch):
    (tmp_path / "Cafe\u0301").mkdir()
    ignore_case(monkeypatch)
    assert locations.absolute(tmp_path / "caf\xe9" / "New") == tmp_path / "Cafe\u0301" / "New"


@pytest.mark.skipif(WINDOWS, reason="Windows has always spelled a root as its disk does")
def test_a_root_that_is_stored_misspelled_is_put_right(indexed, photos, decoded, monkeypatch):
    label(indexed, photos / "red" / "red-0.jpg", "mine")
    spelled = photos.rename(photos.with_name("Photos"))
    ignore_case(monkeypatch)
    indexed.index()
    assert (indexed.status().folders, decoded) == ((spelled,), [])
    assert labels_at(indexed, spelled / "red" / "red-0.jpg") == ("mine",)


@pytest.mark.skipif(WINDOWS, reason="Windows ignores letter case")
def test_folders_that_differ_only_in_case_stay_two(library, tmp_path):
    pictures = {save_photo(tmp_path / name / f"{name}.jpg") for name in ("trip", "TRIP")}
    if os.path.samefile(tmp_path / "trip", tmp_path / "TRIP"):
        pytest.skip("this disk ignores letter case")
    library.index(tmp_path / "trip", tmp_path / "TRIP")
    assert indexed_paths(library) == pictures
