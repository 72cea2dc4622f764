"""Files that are read in part or not at all, and files that hold more than their picture."""

import pytest

from imagehash_app.imaging.decode import decode
from imagehash_app.library.indexing import sync
from tests.imaging.pictures import card, encoded
from tests.imaging.test_more_formats import SAMPLES, SQUARES, svg
from tests.library.photos import photo

BACKDROP = '<rect width="96" height="64"/>'


def proposed(groups):
    return {image.path.name for group in groups for image in group.surplus}


def test_other_files_are_counted_by_suffix_and_follow_the_folder(indexed, photos):
    (photos / "more").mkdir()
    names = "a.indd more/b.INDD c.mov README scan.20240101 a.xmp a.json Thumbs.db .hidden"
    for name in names.split():
        (photos / name).write_text("x")
    indexed.index()
    assert indexed.status().passed_over == {".indd": 2, "": 2, ".mov": 1}
    for name in ("more/b.INDD", "c.mov"):
        (photos / name).unlink()
    indexed.index()
    assert indexed.status().passed_over == {"": 2, ".indd": 1}


def test_another_release_tries_skipped_files_once_more(indexed, photos, decoded, monkeypatch):
    (photos / "odd.jpg").write_text("Not yet a picture")
    indexed.index()
    indexed.index()
    assert decoded == [bytes(photos / "odd.jpg")]
    monkeypatch.setattr(sync, "version", lambda name: "99.0")
    indexed.index()
    indexed.index()
    assert decoded == [bytes(photos / "odd.jpg")] * 2


@pytest.mark.parametrize("progressive", [False, True])
def test_a_cut_jpeg_is_found_and_marked_and_costs_no_file_its_place(library, tmp_path, progressive):
    data = encoded(photo(1, size=(320, 240)), "JPEG", quality=95, progressive=progressive)
    cut, whole = tmp_path / "photos/safe/cut.jpg", tmp_path / "card/whole.jpg_large"
    for path, content in ((cut, data[:-30]), (whole, data)):
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    cut.with_name("again.jpg").write_bytes(data[:-30])
    library.index(tmp_path / "photos")
    assert library.status().damaged == (cut.with_name("again.jpg"), cut)
    assert all(image.damaged for image in library.images.info(library.images.ids()))
    assert proposed(library.duplicates.find()) == set()
    assert list(library.duplicates.find(against=whole.parent)) == []

    library.index(whole.parent)
    library.protections.add(cut.parent)
    groups = library.duplicates.find()
    assert whole.name not in proposed(groups)
    assert all(group.keep == whole for group in groups if whole in group.paths)


@pytest.mark.parametrize("name", ["SVG", "KRA", "ORA", "ICO", "DDS", "PPM 12-bit"])
def test_a_file_with_more_than_its_picture_never_goes_for_a_raster(library, tmp_path, name):
    source = tmp_path / "photos" / f"source.{name[:3].lower()}"
    (source.parent / "safe").mkdir(parents=True)
    source.write_bytes(SAMPLES[name][0] if name in SAMPLES else svg(BACKDROP + SQUARES))
    with source.open("rb") as file:
        decode(file, 2048).pixels.save(source.parent / "safe/raster.png")
    library.index(source.parent)
    library.protections.add(source.parent / "safe")
    (group,) = library.duplicates.find()
    assert (group.keep.name, group.surplus, dict(group.doubts)) == ("raster.png", [], {})


def test_a_plain_raster_goes_unless_its_parts_cannot_be_listed(library, tmp_path):
    (tmp_path / "photos").mkdir()
    for suffix in ("ppm", "bmp", "tga", "qoi", "pcx", "png"):
        card().save(tmp_path / "photos" / f"a.{suffix}")
    library.index(tmp_path / "photos")
    (group,) = groups = library.duplicates.find()
    assert (len(group.images), set(proposed(groups))) == (6, {"a.ppm", "a.bmp", "a.png"})
