import shutil
import subprocess
import sys

import pytest

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.indexing import sync
from imagehash_app.library.workers import reader
from imagehash_app.progress import Cancelled
from imagehash_app.records import IndexReport
from tests.library.photos import indexed_paths, save_photo, stages_of

LEARNING = "Preparing to learn"


def test_a_first_index_trains_lph(library, photos):
    assert library.index(photos) == IndexReport(added=18, changed=0, removed=0, skipped=0)
    status = library.status()
    assert (status.images, status.method, status.bits) == (18, "lph", 256)
    assert (status.descriptor, status.folders) == ("gist-colour", (photos,))


def test_a_restart_computes_nothing(indexed, photos, decoded):
    query = photos / "red" / "red-0.jpg"
    before = indexed.search(query)
    indexed.close()
    with AppLibrary(indexed.path) as again:
        revision = again.revision()
        assert stages_of(again.index) == {"Looking for images"}
        assert (again.search(query), again.revision(), decoded) == (before, revision, [])


def test_a_rescan_reads_only_new_and_changed_files(indexed, photos, decoded):
    new = save_photo(photos / "new.jpg")
    changed = save_photo(photos / "red" / "red-1.jpg", seed=99)
    (photos / "blue" / "blue-0.jpg").unlink()
    stages = set()
    report = indexed.index(photos, progress=lambda progress: stages.add(progress.stage))
    assert report == IndexReport(added=1, changed=1, removed=1, skipped=0)
    assert sorted(decoded) == [bytes(new), bytes(changed)]
    assert LEARNING not in stages
    assert indexed_paths(indexed) == set(photos.rglob("*.jpg"))
    for path in (new, changed):
        assert indexed.search(path, top=1)[0].path == path


def test_it_retrains_the_active_method_once_the_library_has_doubled(indexed, photos):
    indexed.train("stph", bits=24)
    for number in range(17):
        save_photo(photos / "grey" / f"{number}.jpg")
    assert LEARNING not in stages_of(indexed.index)
    save_photo(photos / "grey" / "last.jpg")
    assert LEARNING in stages_of(indexed.index)
    assert (indexed.status().method, indexed.status().bits) == ("stph", 24)


def test_doubling_after_the_labels_have_gone_keeps_the_model(indexed, photos):
    indexed.train("stph")
    for folder in list(photos.iterdir()):
        shutil.rmtree(folder)
    paths = [save_photo(photos / f"{number}.jpg") for number in range(36)]
    indexed.index()
    assert indexed.status().method == "stph"
    assert indexed.search(paths[7], top=1)[0].path == paths[7]


def test_an_unreadable_file_is_recorded_and_retried_only_when_it_changes(indexed, photos, decoded):
    broken = photos / "broken.jpg"
    broken.write_text("not a picture")
    assert indexed.index().skipped == 1
    [skipped] = indexed.status().skipped
    assert skipped.path == broken and "image" in skipped.reason
    decoded.clear()
    indexed.index()
    assert decoded == []
    save_photo(broken)
    indexed.index()
    assert (indexed.status().skipped, indexed.status().images) == ((), 19)


def test_a_cancelled_index_resumes(library, photos, decoded, monkeypatch):
    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 4)

    def cancel_half_way(progress):
        if progress.stage == "Indexing images" and progress.done >= 8:
            raise Cancelled

    with pytest.raises(Cancelled):
        library.index(photos, progress=cancel_half_way)
    kept = {bytes(path) for path in indexed_paths(library)}
    assert 8 <= len(kept) < 18
    decoded.clear()
    library.index()
    assert library.status().images == 18
    assert not kept & set(decoded)


def test_a_long_first_index_is_searchable_before_it_ends(library, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "FILES_IN_FLIGHT", 3)
    monkeypatch.setattr(sync, "FIRST_MODEL_AFTER_SECONDS", 0)
    query, found = photos / "blue" / "blue-0.jpg", set()

    def search_meanwhile(progress):
        if library.status().method:
            found.add(len(library.search(query)))

    library.index(photos, progress=search_meanwhile)
    assert len(found) > 2 and min(found) < 9
    monkeypatch.setattr(sync, "FIRST_MODEL_AFTER_SECONDS", 60)
    with AppLibrary(tmp_path / "plain.db") as plain:
        plain.index(photos)
        assert library.search(query) == plain.search(query)


def test_a_folder_inside_a_root_is_rescanned_not_added(indexed, photos):
    save_photo(photos / "red" / "deep" / "new.jpg")
    indexed.index(photos / "red")
    assert (indexed.status().folders, indexed.status().images) == ((photos,), 19)
    assert indexed.labels.counts() == {"blue": 6, "green": 6, "red": 7}


def test_a_folder_around_a_root_takes_it_in_without_decoding(library, photos, decoded):
    library.index(photos / "red")
    decoded.clear()
    library.index(photos)
    assert (library.status().folders, len(decoded)) == ((photos,), 12)
    assert library.labels.counts() == {"blue": 6, "green": 6, "red": 6}


def test_a_wrong_folder_adds_nothing(library, photos):
    with pytest.raises(InvalidRequest, match="no folder"):
        library.index(photos, photos.parent / "typo")
    with pytest.raises(InvalidRequest, match="is a file"):
        library.index(photos / "red" / "red-0.jpg")
    assert library.status().folders == ()


def test_a_script_without_a_main_guard_indexes_and_searches(tmp_path, photos):
    script = tmp_path / "script.py"
    script.write_text(
        "from imagehash_app import Library\n"
        "with Library('photos.db') as library:\n"
        "    library.index('photos')\n"
        "    print(library.search('photos/red/red-2.jpg')[0].path.name)\n"
    )
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("red-2.jpg\n", "")


def test_deleting_a_skipped_file_removes_no_image(indexed, photos):
    (photos / "broken.jpg").write_text("not a picture")
    assert indexed.index().skipped == 1
    (photos / "broken.jpg").unlink()
    next(photos.rglob("*.jpg")).unlink()
    assert indexed.index().removed == 1


@pytest.mark.parametrize("folder", [["a", "b"], None, "a\0b"])
def test_what_is_not_a_path_is_refused(library, folder):
    with pytest.raises(ValueError, match="not the path"):
        library.index(folder)
