"""Mishaps that once cost an image, a label or an undo without a word."""

import shutil
import subprocess
import sys

import pytest
from PIL import ExifTags, Image, ImageOps

from imagehash_app.errors import InvalidRequest
from imagehash_app.library import drafts, locations
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.indexing import scan
from imagehash_app.library.workers import reader, steps
from imagehash_app.library.workers.pool import WorkerCrashed
from imagehash_app.store import models
from tests.library.faults import REPOSITORY
from tests.library.photos import (
    edit_photo,
    indexed_paths,
    label,
    labels_at,
    photo,
    save_photo,
)
from tests.library.test_trash import Pair


def forget_thumbnails(library):
    infos = library.images.info(library.images.ids())
    library._workspace.thumbnails.remove([info.digest for info in infos])


@pytest.mark.parametrize("mount_point_stays", [False, True])
@pytest.mark.parametrize("during", ["scan", "reading"])
def test_a_folder_that_vanishes_part_way_is_reported_and_kept(
    indexed, photos, monkeypatch, during, mount_point_stays
):
    away = photos.with_name("away")
    for number in range(3):
        save_photo(photos / "red" / f"new-{number}.jpg")
    owner, name = (scan.Scan, "_compare") if during == "scan" else (reader.Reader, "submit")
    step = getattr(owner, name)

    def unplugging(*arguments):
        if not away.exists():
            photos.rename(away)
            if mount_point_stays:
                photos.mkdir()
        return step(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(owner, name, unplugging)
        report = indexed.index()
    assert (report.vanished, report.removed) == ((photos,), 0)
    assert (indexed.status().images, indexed.status().offline) == (18, (photos,))
    assert indexed.index().vanished == ()
    if mount_point_stays:
        photos.rmdir()
    away.rename(photos)
    assert (indexed.index().added, indexed.status().offline) == (3, ())


@pytest.mark.parametrize("has_thumbnails", [True, False])
@pytest.mark.parametrize("scanned_between", [False, True])
def test_labels_wait_for_their_picture_while_a_stranger_has_its_name(
    indexed, photos, scanned_between, has_thumbnails
):
    path = photos / "red" / "red-0.jpg"
    original = path.read_bytes()
    label(indexed, path, "mine")
    if not has_thumbnails:
        forget_thumbnails(indexed)
    path.unlink()
    if scanned_between:
        indexed.index()
    save_photo(path, seed=5, tint=(200, 60, 50))
    indexed.index()
    assert labels_at(indexed, path) == ("red",)
    path.write_bytes(original + b"another comment")
    indexed.index()
    assert labels_at(indexed, path) == ("mine",)


def test_renumbered_files_keep_their_own_labels(indexed, photos):
    first = photos / "red" / "red-0.jpg"
    label(indexed, first, "mine")
    moved = first.rename(first.with_stem("red-9"))
    save_photo(first, seed=5)
    indexed.index()
    assert (labels_at(indexed, first), labels_at(indexed, moved)) == (("red",), ("mine",))


@pytest.mark.parametrize(
    "edit",
    [
        lambda image: image.crop((40, 30, 300, 220)),
        lambda image: image.transpose(Image.Transpose.ROTATE_90),
        lambda image: ImageOps.autocontrast(image.convert("L")),
    ],
)
def test_an_edit_keeps_the_labels_though_the_original_stays_beside_it(library, tmp_path, edit):
    path = save_photo(tmp_path / "photos" / "a.jpg")
    original = Image.blend(photo(1, size=(320, 240)), tiled_detail(), 0.5)
    original.save(path)
    library.index(path.parent)
    label(library, path, "mine")
    path.rename(path.with_stem("original"))
    edit(original).save(path)
    library.index()
    assert library.labels.counts() == {"mine": 2}


def tiled_detail():
    detail = Image.new("RGB", (320, 240))
    for seed in range(25):
        detail.paste(photo(seed), (seed % 5 * 64, seed // 5 * 48))
    return detail


@pytest.mark.parametrize(("second", "expected"), [(0, ("mine",)), (1, ())])
def test_the_cameras_clock_tells_an_edit_from_the_next_frame(library, tmp_path, second, expected):
    def shoot(picture, second):
        exif = Image.Exif()
        exif[ExifTags.Base.Model] = "Box"
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"2024:05:06 07:08:0{second}"}
        picture.save(path, exif=exif)
        library.index(path.parent)

    path = save_photo(tmp_path / "photos" / "a.jpg")
    shoot(photo(1), 0)
    label(library, path, "mine")
    shoot(photo(1).crop((1, 0, 64, 48)) if second else ImageOps.solarize(photo(1)), second)
    assert labels_at(library, path) == expected


def test_removing_a_folder_spares_the_undo_of_another(indexed, photos):
    pair = Pair(indexed, photos)
    trashed = pair.trash()
    blue = indexed.examples.read(photos / "blue" / "blue-0.jpg").digest
    indexed.roots.remove(photos / "blue")
    thumbnails = indexed._workspace.thumbnails
    assert thumbnails.get(trashed.digest) and not thumbnails.get(blue)
    indexed.trash.restore(trashed)
    assert indexed.search(pair.copy)[0].path == pair.copy
    indexed.roots.include(photos / "blue")
    assert thumbnails.get(blue)


def test_an_offline_image_without_a_thumbnail_is_caught_up_on_its_return(indexed, photos, tmp_path):
    drive = save_photo(tmp_path / "drive" / "far.jpg").parent
    indexed.index(drive)
    forget_thumbnails(indexed)
    away = drive.rename(tmp_path / "away")
    indexed.index()
    indexed.copies.prepare()
    indexed.train(descriptor="gist-384")
    assert indexed.copies.is_ready() and len(indexed.search(away / "far.jpg", top=99)) == 18
    away.rename(drive)
    indexed.index()
    assert not indexed.copies.is_ready()
    query = (drive / "far.jpg").read_bytes() + b"\0"
    assert (
        indexed.search(query)[0].path == indexed.copies.search(query)[0].path == drive / "far.jpg"
    )


def test_a_descriptor_that_can_describe_nothing_does_not_replace_the_model(indexed, photos):
    forget_thumbnails(indexed)
    away = photos.rename(photos.with_name("away"))
    with pytest.raises(InvalidRequest, match="Connect their drive"):
        indexed.train(descriptor="gist-384")
    assert len(indexed.search(away / "red" / "red-0.jpg", top=99)) == 18


@pytest.mark.parametrize("crashes", [False, True])
def test_a_damaged_thumbnail_costs_no_fingerprint(indexed, photos, monkeypatch, crashes):
    digest = indexed.examples.read(photos / "red" / "red-0.jpg").digest
    indexed._workspace.thumbnails.remove([digest])
    indexed._workspace.thumbnails.put({digest: b"damaged"})
    decode = steps.decode

    def crashing(jpeg):
        if crashes and jpeg.getvalue() == b"damaged":
            raise WorkerCrashed("It crashed.")
        return decode(jpeg)

    monkeypatch.setattr(steps, "decode", crashing)
    indexed.copies.prepare()
    for path in sorted(indexed_paths(indexed))[::6]:
        example = indexed.examples.read(path.read_bytes() + b"\0")
        assert indexed.copies.find(example)[0].path == path


def test_a_batch_of_former_suspects_blames_only_the_file_at_fault(indexed, photos, monkeypatch):
    """The first crash is in digesting, after which the files are decoded together."""
    for number in range(3):
        original = (photos / "red" / f"red-{number}.jpg").read_bytes()
        (photos / f"{number}.jpg").write_bytes(original[:13] + b"\x01" + original[14:])
    read_files = reader.read_files

    def crashing(tasks, descriptor):
        is_culprit = any(task.path == bytes(photos / "2.jpg") for task in tasks)
        if len(tasks) > 1 or (is_culprit and not tasks[0].digest_only):
            raise WorkerCrashed("It crashed.")
        return read_files(tasks, descriptor)

    monkeypatch.setattr(reader, "read_files", crashing)
    assert indexed.index().added == 2
    assert [each.path for each in indexed.status().skipped] == [photos / "2.jpg"]


def test_a_draft_goes_once_its_writer_is_dead(tmp_path):
    script = """import os, pathlib, sys
from imagehash_app.library.output import whole_file
with whole_file(pathlib.Path(sys.argv[1]), ()):
    os._exit(0)"""
    with drafts.draft_in(tmp_path) as live:
        live.touch()
        subprocess.run([sys.executable, "-c", script, tmp_path / "a"], cwd=REPOSITORY, check=True)
        assert len(list(tmp_path.glob("*.part"))) == 2
        AppLibrary(tmp_path / "library.db").close()
        assert list(tmp_path.glob("*.part")) == [live]
    assert not [*tmp_path.glob("*.part"), *(locations.cache_folder() / "drafts").iterdir()]


def active_model(library):
    with library._store.read() as db:
        return models.published(db)[0].id


@pytest.mark.parametrize("sketch_size", [256, 12])
def test_the_model_is_retrained_once_most_images_are_new(library, photos, monkeypatch, sketch_size):
    monkeypatch.setattr("imagehash_app.store.contents.SKETCH_SIZE", sketch_size)
    library.index(photos)
    paths, first = sorted(indexed_paths(library)), active_model(library)
    for replaced, is_retrained in ((paths[:3], False), (paths[3:16], True)):
        for path in replaced:
            edit_photo(path)
        library.index()
        assert (active_model(library) != first) == is_retrained


def test_the_model_is_retrained_when_the_images_that_it_knew_are_removed(indexed, photos, tmp_path):
    first = active_model(indexed)
    indexed.index(shutil.copytree(photos / "red", tmp_path / "new"))
    for path in (tmp_path / "new").iterdir():
        edit_photo(path)
    indexed.index()
    assert active_model(indexed) == first
    indexed.roots.remove(photos)
    assert active_model(indexed) != first
