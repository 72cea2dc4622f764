"""Nothing that the user did comes off silently, and nothing that they removed stays behind."""

import gzip
import os
import shutil
import stat

import pytest
from PIL import Image

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.duplicates import trash
from imagehash_app.user_folders import user_folder
from tests.imaging.test_keywords import packet
from tests.library.photos import label, labels_at, photo, save_photo
from tests.library.test_keepers import exif
from tests.systems import needs_permission_bits


def retag(old, new, comment=b"rated"):
    data = old.read_bytes()
    old.unlink()
    new.parent.mkdir(exist_ok=True)
    new.write_bytes(data[:20] + b"\xff\xfe\0%c%b" % (len(comment) + 2, comment) + data[20:])
    return new


@pytest.mark.parametrize("how", ["file", "folder", "root", "renumbered"])
def test_work_follows_pictures_that_are_retagged_and_renamed(indexed, photos, how):
    paths = sorted((photos / "red").iterdir())
    for path in paths:
        indexed.labels.edit([indexed.examples.read(path).image_id], add=[path.stem])
    indexed.collections.add("Best", paths[::-1])
    root = photos.rename(photos.with_name("renamed")) if how == "root" else photos
    folder = root / ("rot" if how == "folder" else "red")
    names = [f"red-{n + 1}.jpg" if how == "renumbered" else f"{n}.jpg" for n in range(len(paths))]
    new = [
        retag(root / "red" / p.name, folder / n)
        for p, n in zip(paths[::-1], names[::-1], strict=True)
    ]
    save_photo(folder / "stranger.jpg", tint=(200, 60, 50))
    indexed.index(root)
    assert [set(labels_at(indexed, path)) for path in new] == [
        {folder.name, p.stem} for p in paths[::-1]
    ]
    assert labels_at(indexed, folder / "stranger.jpg") == (folder.name,)
    assert indexed.collections.paths("Best") == new


def test_work_follows_a_picture_that_was_turned_but_not_to_the_next_frame(library, tmp_path):
    def shoot(name, second, orientation=1):
        tags = exif({272: "Box", 274: orientation}, {36867: f"2024:05:06 07:08:0{second}"})
        picture = photo(1)
        picture.paste((second, 0, 0), (0, 0, 2, 2))
        picture.save(tmp_path / "photos" / name, exif=tags, quality=95)
        library.index(tmp_path / "photos")
        return tmp_path / "photos" / name

    (tmp_path / "photos").mkdir()
    label(library, first := shoot("a.jpg", 1), "mine")
    first.unlink()
    assert labels_at(library, shoot("b.jpg", 9)) == ()
    assert labels_at(library, shoot("c.jpg", 1, orientation=6)) == ("mine",)


def test_what_the_user_added_and_removed_lies_on_top_of_what_is_derived(indexed, photos):
    path = photos / "red" / "red-0.jpg"
    path.with_suffix(".xmp").write_bytes(packet("wrong"))
    indexed.index()
    indexed.labels.edit([indexed.examples.read(path).image_id], add=["mine"], remove=["WRONG"])
    path.with_suffix(".xmp").write_bytes(packet("wrong", "birthday"))
    indexed.index()
    assert labels_at(indexed, path) == ("birthday", "mine", "red")
    assert indexed.labels.counts() == {"birthday": 1, "blue": 6, "green": 6, "mine": 1, "red": 6}
    assert [len(indexed.search(text=each)) for each in ("birthday", "wrong")] == [1, 0]


def test_choices_return_with_their_root(indexed, photos):
    indexed.protections.add(photos / "blue")
    indexed.roots.remove(photos / "red")
    indexed.roots.remove(photos)
    indexed.index(photos)
    status = indexed.status()
    assert (status.protected, status.excluded) == ((photos / "blue",), (photos / "red",))


def test_an_exclusion_follows_a_root_that_moves_to_another_drive_with_changes(indexed, photos):
    indexed.roots.remove(photos / "red")
    moved = shutil.copytree(photos, photos.with_name("moved"))
    shutil.rmtree(photos)
    shutil.rmtree(moved / "green")
    assert indexed.index(moved).added == 6
    assert moved / "red" in indexed.status().excluded


@pytest.fixture
def pair(indexed, photos, private_user_folders):
    """A copy with a sidecar, its keeper, and a mover."""
    (folder := private_user_folders / "xdg-data" / "Trash" / "files").mkdir(parents=True)
    copy = shutil.copy(photos / "red" / "red-0.jpg", photos / "blue" / "copy.jpg")
    (photos / "blue" / "copy.xmp").write_text("notes")
    indexed.index()
    ids = [indexed.examples.read(each).image_id for each in (copy, photos / "red" / "red-0.jpg")]
    return *indexed.images.info(ids), lambda path: path.rename(folder / path.name)


def test_the_trash_can_be_undone_after_the_app_has_closed(indexed, pair, photos):
    indexed.trash.move(*pair)
    indexed.close()
    with AppLibrary(indexed.path) as library:
        (record,) = library.trash.records()
        assert (record.path, record.keeper) == (pair[0].path, pair[1].path)
        library.trash.restore(record)
        assert (library.trash.records(), library.status().images) == ([], 19)
    assert (photos / "blue" / "copy.xmp").read_text() == "notes"


def test_a_kill_between_a_picture_and_its_sidecar_leaves_them_together(indexed, pair, monkeypatch):
    def killed(path):
        pair[2](path)  # The library never learns where it went.
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trash.Trash, "recover", lambda _: None)
        indexed.trash.move(*pair[:2], killed)
    assert not pair[0].path.exists()
    AppLibrary(indexed.path).close()
    assert pair[0].path.exists() and pair[0].path.with_suffix(".xmp").exists()


def our_files(library):
    folders = map(user_folder, ("data", "cache", "config", "log"))
    return [
        *library.path.parent.glob(f"{library.path.name}*"),
        *(p for f in folders for p in f.rglob("*") if p.is_file()),
    ]


def traces(library, *wanted):
    files = [path.read_bytes() for path in our_files(library)]
    files += [gzip.decompress(data) for data in files if data.startswith(b"\x1f\x8b")]
    return {each for each in wanted if any(each in data for data in files)}


@pytest.mark.parametrize("is_root", [False, True])
@pytest.mark.parametrize("forget_work", [False, True])
def test_a_removed_folder_leaves_only_the_users_work(indexed, photos, is_root, forget_work):
    (folder := (photos.parent if is_root else photos) / "private").mkdir()
    for seed in range(3):
        photo(seed + 90).save(
            folder / f"NAME{seed}.jpg", exif=exif({272: "CAMERA", 270: "CAPTION"})
        )
    (folder / "NAME0.xmp").write_bytes(packet("KEYWORD"))
    indexed.index(folder)
    indexed.labels.edit([indexed.examples.read(folder / "NAME0.jpg").image_id], add=["MINE"])
    indexed.collections.add("Best", folder / "NAME1.jpg")
    indexed.backups.keep_up()
    digests = [indexed.examples.read(path).digest for path in sorted(folder.glob("*.jpg"))]
    pixels = [indexed._workspace.thumbnails.get(digest)[-60:] for digest in digests]
    (folder / "NAME2.jpg").unlink()
    indexed.index()
    indexed.roots.remove(folder, forget_work=forget_work)
    left = traces(indexed, b"NAME", b"CAMERA", b"CAPTION", b"KEYWORD", b"MINE", digests[2], *pixels)
    assert left == (set() if forget_work else {b"MINE"})
    indexed.index(folder)
    assert ("MINE" in labels_at(indexed, folder / "NAME0.jpg")) != forget_work
    assert len(indexed.collections.paths("Best")) != forget_work
    assert indexed.search(Image.open(folder / "NAME0.jpg"))[0].path == folder / "NAME0.jpg"


def test_work_can_be_forgotten_later(indexed, photos):
    label(indexed, photos / "red" / "red-0.jpg", "GONE")
    label(indexed, photos / "blue" / "blue-0.jpg", "STAYS")
    indexed.backups.keep_up()
    indexed.roots.remove(photos / "red")
    assert indexed.roots.forget_work() == 1
    assert traces(indexed, b"GONE", b"STAYS") == {b"STAYS"}


@needs_permission_bits
def test_our_files_are_for_their_owner_alone_even_older_ones(indexed, photos):
    label(indexed, photos / "red" / "red-0.jpg", "mine")
    indexed.close()
    assert not any(
        stat.S_IMODE(path.stat().st_mode) & 0o077
        for path in our_files(indexed)
        if path.stat().st_size
    )
    older = indexed.path, *user_folder("cache").glob("*.db"), user_folder("data")
    for path in older:
        os.chmod(path, 0o755)
    AppLibrary(indexed.path).close()
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in older)
