"""The library follows whatever happens to its folders."""

import errno
import os
import shutil
from types import SimpleNamespace

import pytest

from imagehash_app.imaging import walk
from imagehash_app.library import locations
from imagehash_app.library.workers import pictures
from tests.library.photos import edit_photo, indexed_paths, label, labels_at, save_photo
from tests.systems import ANY_NAME, ODD_CAFE, WINDOWS, needs_symlinks


@pytest.mark.parametrize("how", ["missing", "empty", "unreadable"])
def test_an_unplugged_drive_stays_searchable(indexed, photos, decoded, monkeypatch, how):
    query, away = photos / "red" / "red-0.jpg", photos.with_name("away")
    with monkeypatch.context() as patch:
        photos.rename(away)
        if how != "missing":
            photos.mkdir()
        if how == "unreadable":
            refuse_listing(patch, photos)
        indexed.index(photos)
        assert (indexed.status().images, indexed.status().offline) == (18, (photos,))
        assert indexed.search(query)[0].path == query
        [info] = indexed.images.info(indexed.images.ids()[:1])
        assert not info.online and indexed.images.preview(info.id, 800).size == (64, 48)
    if how != "missing":
        photos.rmdir()
    away.rename(photos)
    indexed.index()
    assert (indexed.status().images, indexed.status().offline, decoded) == (18, (), [])


def refuse_listing(patch, folder):
    """Permissions cannot do this when the tests run as root."""
    scandir = os.scandir

    def refusing(path):
        if os.fsdecode(path) == str(folder):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    patch.setattr(os, "scandir", refusing)


def test_nothing_is_pruned_under_a_folder_that_was_not_listed(indexed, photos, monkeypatch):
    save_photo(photos / "red" / "deep" / "a.jpg")
    indexed.index()
    (photos / "private").mkdir()
    refuse_listing(monkeypatch, photos / "red")
    refuse_listing(monkeypatch, photos / "private")
    indexed.index()
    status = indexed.status()
    assert (status.images, status.offline) == (19, (photos / "red",))
    assert [each.path for each in status.skipped] == [photos / "private"]


@pytest.mark.parametrize("mount_point_stays", [True, False])
def test_a_drive_mounted_inside_a_root_goes_offline(
    library, photos, monkeypatch, mount_point_stays
):
    with monkeypatch.context() as patch:
        patch.setattr(walk, "_is_mount", lambda path, *_: path.endswith(b"red"))
        library.index(photos)
    shutil.rmtree(photos / "red")
    if mount_point_stays:
        (photos / "red").mkdir()
    library.index()
    assert (library.status().images, library.status().offline) == (18, (photos / "red",))


def test_an_offline_drive_can_be_described_anew_from_its_thumbnails(indexed, photos):
    away = photos.rename(photos.with_name("away"))
    indexed.train("lph", descriptor="gist-512")
    assert len(indexed.search(away / "red" / "red-0.jpg", top=99)) == 18


def test_moves_keep_the_users_labels_without_decoding(indexed, photos, decoded):
    label(indexed, photos / "red" / "red-0.jpg", "mine")
    (photos / "red" / "red-0.jpg").rename(photos / "red" / "renamed.jpg")
    (photos / "red").rename(photos / "crimson")
    indexed.index()
    assert labels_at(indexed, photos / "crimson" / "renamed.jpg") == ("crimson", "mine")
    assert labels_at(indexed, photos / "crimson" / "red-1.jpg") == ("crimson",)
    assert (indexed_paths(indexed), decoded) == (set(photos.rglob("*.jpg")), [])


def test_files_that_swap_names_take_their_labels_along(indexed, photos):
    first, second, spare = (photos / "red" / f"red-{name}.jpg" for name in "01x")
    label(indexed, first, "mine")
    first.rename(spare), second.rename(first), spare.rename(second)
    indexed.index()
    assert (labels_at(indexed, first), labels_at(indexed, second)) == (("red",), ("mine",))


@pytest.mark.parametrize("mtime_shift", [0, -(10**12)])
def test_an_edit_is_noticed_and_keeps_the_labels(indexed, photos, mtime_shift):
    path = photos / "red" / "red-0.jpg"
    label(indexed, path, "mine")
    mtime = path.stat().st_mtime_ns + mtime_shift
    edited = edit_photo(path).read_bytes()
    path.write_bytes(b"half written")
    indexed.index()
    path.write_bytes(edited)
    os.utime(path, ns=(mtime, mtime))
    assert indexed.index().changed == 1
    assert labels_at(indexed, path) == ("mine",)


def test_labels_survive_a_save_that_goes_through_another_name(indexed, photos):
    path, draft = photos / "red" / "red-0.jpg", photos / "red" / "draft.jpg"
    label(indexed, path, "mine")
    edit_photo(shutil.copy(path, draft))
    indexed.index()
    draft.replace(path)
    indexed.index()
    assert labels_at(indexed, path) == ("mine",)


def test_labels_survive_a_save_that_deletes_first_and_a_return_to_the_original(indexed, photos):
    path = photos / "red" / "red-0.jpg"
    original = path.read_bytes()
    label(indexed, path, "mine")
    path.unlink()
    indexed.index()
    path.write_bytes(original)
    edit_photo(path)
    indexed.index()
    assert labels_at(indexed, path) == ("mine",)
    label(indexed, path, "later", "mine")
    path.write_bytes(original)
    indexed.index()
    assert labels_at(indexed, path) == ("later", "mine")


@needs_symlinks
def test_links_never_index_a_file_twice(library, photos, tmp_path):
    outside = save_photo(tmp_path / "outside" / "o.jpg").parent
    links = {
        "loop": photos,
        "up": tmp_path,
        "self": photos / "self",
        "dangling.jpg": tmp_path / "nothing",
        "alias": photos / "red",
        "alias.jpg": photos / "red" / "red-0.jpg",
        "out1": outside,
        "out2": outside,
    }
    expected = {*photos.rglob("*.jpg"), photos / "out1" / "o.jpg"}
    for name, target in links.items():
        (photos / name).symlink_to(target)
    (outside / "back").symlink_to(outside)
    if not WINDOWS:
        os.mkfifo(photos / "pipe.jpg")
    library.index(photos)
    assert (indexed_paths(library), library.status().skipped) == (expected, ())


def test_system_folders_and_our_own_are_not_indexed(library, tmp_path, monkeypatch):
    home = tmp_path / "home"
    monkeypatch.setenv("IMAGEHASH_APP_HOME", str(home / "app"))
    for name in (".dot", "@eaDir", "$RECYCLE.BIN", "#recycle", "My.photoslibrary"):
        save_photo(home / name / "a.jpg")
    save_photo(home / "._a.jpg")
    save_photo(locations.cache_folder() / "a.jpg")
    wanted = {save_photo(home / name) for name in ("a.JPG", "b.jfif", "c.HEIC", "d.jpg/e.jpeg")}
    library.index(home)
    assert indexed_paths(library) == wanted


def test_any_name_and_any_date_is_indexed(library, tmp_path):
    names = ["e\u0301", ODD_CAFE, "A", "5%_#'", "写真 🙂"]
    names += ["\u00e9", "a", "<i>", "new\nline"] if ANY_NAME else []
    paths = [save_photo(tmp_path / "odd" / n / f"{n}.jpg", seed) for seed, n in enumerate(names)]
    os.utime(paths[0], (0, 0))
    os.utime(paths[1], (-(10**9), -(10**9)))
    library.index(tmp_path / "odd")
    library.train("stph")
    assert [library.search(path)[0].path for path in paths] == paths
    assert min(info.date.year for info in library.images.info(library.images.ids())) == 1938


def test_a_file_removed_during_the_scan_is_passed_over(library, photos):
    def remove_one(progress):
        if progress.stage == "Indexing images":
            (photos / "red" / "red-5.jpg").unlink(missing_ok=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("imagehash_app.library.workers.reader.FILES_IN_FLIGHT", 1)
        assert library.index(photos, progress=remove_one).added == 17
    assert library.status().skipped == ()
    assert library.index().removed == 0


def test_a_cloud_placeholder_is_skipped_until_it_is_downloaded(indexed, photos, decoded):
    stub = photos / ".far.jpg.icloud"
    stub.write_bytes(b"stub")
    (photos / "red" / "red-0.jpg").rename(photos / "red" / ".red-0.jpg.icloud")
    indexed.index()
    [skipped] = indexed.status().skipped
    assert (skipped.path, "cloud" in skipped.reason) == (photos / "far.jpg", True)
    assert (indexed.status().images, decoded) == (18, [])
    stub.unlink()
    save_photo(photos / "far.jpg")
    indexed.index()
    assert (indexed.status().images, indexed.status().skipped) == (19, ())


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"st_file_attributes": 0x400020}, True),
        ({"st_flags": 0x40000000}, True),
        ({"st_file_attributes": 0x20}, False),
    ],
)
def test_placeholders_are_known_by_their_system_flags(flags, expected):
    assert pictures.is_placeholder(SimpleNamespace(**flags)) is expected


def test_lost_thumbnails_are_made_again(indexed):
    image_id = indexed.images.ids()[0]
    before = indexed.images.thumbnail(image_id)
    indexed._workspace.thumbnails.close()
    shutil.rmtree(locations.cache_folder())
    assert indexed.images.thumbnail(image_id) == before
