"""Every format, from the folder to the search results."""

import subprocess
import sys

import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from imagehash_app.imaging.formats import EXTENSIONS
from tests.imaging.pictures import exif
from tests.library.photos import indexed_paths, photo, save_photo


def find_one_another_first(library, paths):
    return all({hit.path for hit in library.search(path, len(paths))} == paths for path in paths)


@pytest.mark.slow
def test_real_samples_all_index_and_orientations_find_one_another_first(
    library, shared_data, tmp_path
):
    report = library.index(shared_data / "formats")
    assert (report.added, report.skipped, library.status().skipped) == (250, 0, ())

    # Upside down, so that it is a photo which the library does not hold yet.
    upright = Image.open(next((shared_data / "formats").rglob("sugarshack.mpo"))).rotate(180)
    turns = set()
    (tmp_path / "turns").mkdir()
    for orientation, undoing in enumerate([1, 2, 3, 4, 5, 8, 7, 6], start=1):
        upright.getexif()[Base.Orientation] = undoing
        path = tmp_path / "turns" / f"{orientation}.jpg"
        ImageOps.exif_transpose(upright).save(path, exif=exif(Orientation=orientation))
        turns.add(path)
    library.index(tmp_path / "turns")
    assert find_one_another_first(library, turns)


@pytest.mark.slow
def test_orientation_samples_that_each_show_their_number_find_one_another_first(
    library, shared_data
):
    library.index(shared_data / "formats")
    for name in ("Landscape", "Portrait"):
        turns = set((shared_data / "formats").rglob(f"{name}_?.jpg"))
        assert len(turns) == 9  # Number 0 has an orientation that is not valid.
        assert find_one_another_first(library, turns)


def test_the_suffix_picks_candidates_in_any_case_and_the_content_picks_the_decoder(
    library, tmp_path
):
    folder = tmp_path / "photos"
    jpegs = {save_photo(folder / f"photo{suffix.upper()}") for suffix in EXTENSIONS}
    save_photo(folder / "photo.txt")
    assert library.index(folder).skipped == 0
    assert indexed_paths(library) == jpegs


def test_flat_blue_is_no_duplicate_of_flat_white(library, photos):
    for name in ("white", "blue", "black"):
        Image.new("RGB", (64, 48), name).save(photos / f"flat-{name}.png")
    library.index(photos)
    first, second = library.search(photos / "flat-blue.png", top=2)
    assert (first.path.name, first.distance) == ("flat-blue.png", 0)
    assert second.distance > 0


def test_a_script_keeps_its_own_pillow_limit(tmp_path):
    (tmp_path / "photos").mkdir()
    photo(0).save(tmp_path / "photos" / "one.tif")
    script = """
from PIL import Image
limit = Image.MAX_IMAGE_PIXELS
from imagehash_app import Library
with Library("library.db") as library:
    library.index("photos")
    assert library.search("photos/one.tif") and library.search(Image.open("photos/one.tif"))
    library._examples.of(next(library.list()).id)
assert Image.MAX_IMAGE_PIXELS == limit
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
