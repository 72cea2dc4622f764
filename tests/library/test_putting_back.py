"""A file that leaves the trash is in one place afterwards, and whole."""

import errno
import os
import stat
from pathlib import Path

import pytest

from imagehash_app.errors import TrashRefused
from imagehash_app.library.duplicates import putting_back
from imagehash_app.library.duplicates.putting_back import move_back
from tests.library.photos import save_photo
from tests.systems import needs_symlinks


@pytest.fixture
def in_trash(tmp_path):
    path = save_photo(tmp_path / "$Recycle.Bin" / "S-1-5" / "$RAB12CD.jpg")
    path.with_name("$IAB12CD.jpg").write_text("its record")
    return path


@pytest.fixture
def place(tmp_path):
    return tmp_path / "photos" / "a.jpg"


def failing(code):
    def fail(*arguments, **options):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.fixture(params=["with links", "without links"])
def disk(request, monkeypatch):
    if request.param == "without links":
        monkeypatch.setattr(os, "link", failing(errno.EPERM))


def test_a_read_only_photo_comes_back_as_the_very_same_file(in_trash, place, disk):
    in_trash.chmod(stat.S_IREAD)
    before = in_trash.stat()
    move_back(in_trash, place)
    after = place.stat()
    assert (after.st_ino, after.st_mode, after.st_nlink) == (before.st_ino, before.st_mode, 1)
    assert not list(in_trash.parent.iterdir())


def test_the_name_never_stands_for_less_than_the_photo(in_trash, place, disk, monkeypatch):
    """A kill may come before any call that changes the disk."""
    whole, seen = in_trash.read_bytes(), []

    def watched(call):
        def watch(*arguments, **options):
            seen.append(place.read_bytes() if place.exists() else None)
            return call(*arguments, **options)

        return watch

    for name in ("link", "rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    move_back(in_trash, place)
    assert set(seen) == {None, whole}


def test_a_file_that_takes_the_name_at_the_last_moment_stays(in_trash, place, disk, monkeypatch):
    monkeypatch.setattr(putting_back, "require_room", lambda *_: None)
    newcomer = save_photo(place).read_bytes()
    with pytest.raises(TrashRefused, match="Another file"):
        move_back(in_trash, place)
    assert place.read_bytes() == newcomer and in_trash.exists()


def test_a_file_that_the_trash_holds_on_to_is_not_doubled(in_trash, place, monkeypatch):
    unlink, refuse = Path.unlink, failing(errno.EACCES)
    monkeypatch.setattr(os, "rename", refuse)
    monkeypatch.setattr(Path, "unlink", lambda p, **_: refuse() if p == in_trash else unlink(p))
    with pytest.raises(TrashRefused, match=r"cannot be restored.*still in the trash"):
        move_back(in_trash, place)
    assert in_trash.exists() and not place.exists()


def test_a_photo_comes_back_from_a_trash_on_another_drive(in_trash, place, monkeypatch):
    rename, refuse = putting_back.rename_new, failing(errno.EXDEV)
    monkeypatch.setattr(
        putting_back,
        "rename_new",
        lambda old, new: refuse() if old == in_trash else rename(old, new),
    )
    in_trash.chmod(stat.S_IREAD)
    before = in_trash.read_bytes(), in_trash.stat().st_mtime_ns, in_trash.stat().st_mode
    move_back(in_trash, place)
    assert (place.read_bytes(), place.stat().st_mtime_ns, place.stat().st_mode) == before
    assert (list(place.parent.iterdir()), in_trash.exists()) == ([place], False)


@needs_symlinks
def test_a_link_comes_back_as_a_link(in_trash, place, disk):
    link = in_trash.with_name("link.jpg")
    link.symlink_to(in_trash)
    move_back(link, place)
    assert place.is_symlink() and place.samefile(in_trash) and not link.is_symlink()
