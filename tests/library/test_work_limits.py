"""Restoring, erasing and putting back touch only what they are meant to."""

import gzip
import shutil
from pathlib import Path

import pytest

from imagehash_app import AppError, Library
from imagehash_app.user_folders import backups_of
from tests.library.photos import label, save_photo


def test_its_own_backup_takes_nothing_from_a_library(indexed, photos, tmp_path):
    path = photos / "red" / "red-0.jpg"
    indexed.labels.put(path, [])
    indexed.roots.remove(photos / "blue")
    indexed.backup(tmp_path / "work.backup")
    indexed.labels.put(path, None)
    indexed.roots.include(photos / "blue")
    indexed.restore(tmp_path / "work.backup")
    assert (indexed.index().removed, indexed.labels.of(path)) == (0, ["red"])


@pytest.mark.parametrize(
    "line",
    [
        '{"kind": "label", "digest": "00", "label": 5}',
        '{"kind": "setting", "name": "identity", "value": 1}',
        '{"kind": "saved_search", "name": "a", "question": {}, "pictures": []}',
    ],
)
def test_a_wrongly_edited_backup_is_refused(indexed, tmp_path, line):
    indexed.backup(file := tmp_path / "work.backup")
    file.write_bytes(file.read_bytes() + gzip.compress(line.encode()))
    with pytest.raises(AppError, match="damaged"):
        indexed.restore(file)


def test_removing_one_folder_spares_what_is_missed_in_another(indexed, photos, tmp_path):
    label(indexed, path := photos / "red" / "red-0.jpg", "mine")
    data = path.read_bytes()
    path.unlink()
    indexed.index()
    indexed.roots.remove(photos / "blue")
    path.write_bytes(data + b"retagged")
    indexed.index()
    assert "mine" in indexed.labels.of(path)


def test_forgetting_a_folder_includes_what_left_it_earlier(indexed, photos):
    label(indexed, path := photos / "red" / "red-0.jpg", "secretlabel")
    path.unlink()
    indexed.index()
    indexed.roots.remove(photos / "red", forget_work=True)
    assert b"secretlabel" not in indexed.path.read_bytes()


def test_a_stranger_in_the_trash_is_never_put_back(indexed, photos, tmp_path):
    keeper, copy = photos / "red" / "red-0.jpg", photos / "blue" / "copy.jpg"
    shutil.copy(keeper, copy)
    indexed.index()
    image, kept = (next(indexed.list(name=each.name)) for each in (copy, keeper))
    gone = indexed.trash.move(image, kept, lambda path: path.rename(tmp_path / "in-trash.jpg"))
    indexed.roots.remove(photos / "red")
    assert [each.keeper for each in indexed.trash.records()] == [None]
    save_photo(tmp_path / "in-trash.jpg", 77)
    with pytest.raises(AppError, match="no longer in the trash"):
        indexed.trash.restore(gone)
    assert not copy.exists()


def test_an_upgraded_library_is_backed_up_without_an_edit(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "released" / "format-10.db", tmp_path)
    Library(path).close()
    assert backups_of(Path(path))
