"""The user's work comes back from a backup, whatever has become of the library."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest

from imagehash_app.errors import InvalidRequest, LibraryDamaged, LibraryError
from imagehash_app.library.app_library import AppLibrary, restore_into
from imagehash_app.library.backup import backup_file, backups
from imagehash_app.library.labels import LabelSources
from imagehash_app.library.search.search import Query, Search
from imagehash_app.user_folders import backups_of
from tests.library.photos import label, labels_at, save_photo


@pytest.fixture
def worked(library, photos):
    save_photo(photos / "private" / "secret.jpg")
    library.index(photos)
    library.roots.remove(photos / "private")
    library.protections.add(photos / "blue")
    label(library, photos / "red" / "red-0.jpg", "mine")
    library.labels.rename("green", "Grün")
    library.collections.add("Best", [photos / "red" / "red-2.jpg", photos / "blue" / "blue-1.jpg"])
    library.duplicates.mark_distinct(library.images.info(library.images.ids()[:2]))
    picture = Query(library.examples.read(photos / "red" / "red-1.jpg"), "a")
    library.searches.save("Reds", Search(query=picture))
    library.labels.set_sources(LabelSources(keywords=False))
    return library


def all_work(library, folder):
    """Without what depends on where the photos are."""
    library.backup(folder / "now.backup")
    work = backup_file.read(folder / "now.backup")[0]
    work["folder_choice"] = [(kind, relative) for kind, _, relative, _ in work["folder_choice"]]
    return {kind: sorted(map(repr, rows)) for kind, rows in work.items() if kind != "root"}


@pytest.mark.parametrize("is_indexed_first", [False, True])
def test_work_restores_on_another_computer(worked, photos, tmp_path, is_indexed_first):
    expected = all_work(worked, tmp_path)
    assert len(expected) == 9
    backup, moved = shutil.copy(tmp_path / "now.backup", tmp_path / "a"), tmp_path / "elsewhere"
    shutil.copytree(photos, moved)
    shutil.rmtree(photos)
    away = (moved / "red" / "red-0.jpg").rename(tmp_path / "away.jpg")
    with AppLibrary(tmp_path / "new.db") as new:
        new.index(moved) if is_indexed_first else None
        new.restore(backup)
        new.index(moved)
        assert new.collections.paths("Best") == [moved / "red/red-2.jpg", moved / "blue/blue-1.jpg"]
        assert moved / "private" in new.status().excluded and new.status().images == 17
        assert moved / "blue" in new.protections.paths() and "Grün" in new.labels.counts()
        away.rename(moved / "red" / "back.jpg")
        new.index()
        assert labels_at(new, moved / "red" / "back.jpg") == ("mine",)
        found = all_work(new, tmp_path)
        assert {kind: sorted(set(rows)) for kind, rows in found.items()} == expected


def test_restoring_removes_nothing_and_twice_adds_nothing(worked, photos, tmp_path):
    worked.backup(backup := tmp_path / "work.backup")
    label(worked, photos / "red" / "red-0.jpg", "later")
    worked.collections.remove("Best", photos / "red" / "red-2.jpg")
    worked.collections.add("Best", photos / "red" / "red-3.jpg")
    worked.searches.save("Reds", Search(words="red"))
    worked.restore(backup)
    assert labels_at(worked, photos / "red" / "red-0.jpg") == ("later", "mine")
    assert [path.stem for path in worked.collections.paths("Best")] == ["blue-1", "red-3", "red-2"]
    assert [each.name for each in worked.searches.all()] == ["Reds", "Reds (2)"]
    before = all_work(worked, tmp_path)
    worked.restore(backup)
    assert all_work(worked, tmp_path) == before


@pytest.mark.slow
def test_with_any_page_damaged_the_work_comes_back(worked, tmp_path):
    expected, path = all_work(worked, tmp_path), worked.path
    worked.close()
    whole, backup = path.read_bytes(), Path(shutil.copy(backups_of(path)[0], tmp_path))
    for start in range(0, len(whole), 4096):
        for each in path.parent.glob(f"{path.name}.damaged*"):
            each.unlink()
        path.write_bytes(damaged := whole[:start] + b"\xa5" * 4096 + whole[start + 4096 :])
        _, aside = restore_into(path, backup)
        assert aside is None or aside.read_bytes() == damaged
        with AppLibrary(path) as library:
            assert all_work(library, tmp_path) == expected, start


def test_a_library_that_is_cut_to_nothing_is_left_and_names_its_backup(worked):
    worked.close()
    os.truncate(worked.path, 0)
    with pytest.raises(LibraryDamaged, match=backups_of(worked.path)[0].name):
        AppLibrary(worked.path)
    assert worked.path.stat().st_size == 0


def test_a_script_may_hand_over_an_empty_file(tmp_path):
    (tmp_path / "empty.db").touch()
    with AppLibrary(tmp_path / "empty.db") as library:
        assert library.status().images == 0


def test_a_file_that_never_was_a_library_is_not_set_aside(worked, photos, tmp_path):
    worked.backup(tmp_path / "work.backup")
    with pytest.raises(LibraryError, match="not an image library"):
        restore_into(photos / "red" / "red-0.jpg", tmp_path / "work.backup")
    assert (photos / "red" / "red-0.jpg").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-9], "damaged"),
        (lambda data: b"", "not a backup"),
        (lambda data: gzip.compress(gzip.decompress(data) + b'{"kind": "label"}'), "damaged"),
        (lambda data: gzip.compress(gzip.decompress(data).replace(b'n": 1', b'n": 9', 1)), "newer"),
    ],
)
def test_a_bad_backup_changes_nothing(worked, tmp_path, change, cause):
    worked.backup(backup := tmp_path / "work.backup")
    backup.write_bytes(change(backup.read_bytes()))
    with pytest.raises(InvalidRequest, match=cause):
        restore_into(tmp_path / "new.db", backup)
    assert not (tmp_path / "new.db").exists()


def test_the_format_is_json_lines_in_gzip(worked, photos, tmp_path):
    worked.backup(tmp_path / "work.backup")
    heading, *rows = map(
        json.loads, gzip.decompress((tmp_path / "work.backup").read_bytes()).splitlines()
    )
    digest = worked.examples.read(photos / "red" / "red-0.jpg").digest.hex()
    assert (heading["format"], heading["version"]) == ("imagehash-app backup", 1)
    assert {"kind": "label", "digest": digest, "label": "mine"} in rows


def test_a_backup_is_made_only_after_a_change_and_few_are_kept(worked, photos):
    for number in range(6):
        label(worked, photos / "red" / "red-0.jpg", f"label {number}")
        worked.backups.keep_up()
    made = backups_of(worked.path)
    worked.index()
    worked.close()
    assert backups_of(worked.path) == made and len(made) == backups.LATEST_KEPT


def test_one_backup_of_each_recent_day_is_kept(tmp_path):
    paths = [tmp_path / f"2027-01-{day:02}T{hour:02}" for day in range(1, 10) for hour in (9, 10)]
    list(map(Path.touch, paths))
    backups._thin_out(paths[::-1])
    assert set(tmp_path.glob("2027*")) == {*paths[5::2], paths[-2]}


def test_a_copy_of_the_open_library_holds_every_edit(worked, photos, tmp_path):
    label(worked, photos / "red" / "red-1.jpg", "just now")
    with AppLibrary(shutil.copy(worked.path, tmp_path / "copy.db")) as copy:
        assert copy.labels.counts() == worked.labels.counts()


@pytest.mark.parametrize("forgetting", ["work", "faces"])
def test_a_damaged_library_outlasts_a_removal_but_no_forgetting(worked, photos, forgetting):
    (aside := Path(f"{worked.path}.damaged-2026")).write_bytes(b"work since the last backup")
    worked.roots.remove(photos)
    assert aside.exists()
    {"work": worked.roots.forget_work, "faces": worked.people.forget}[forgetting]()
    assert not aside.exists()
