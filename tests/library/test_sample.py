import pytest
from PIL import Image

from imagehash_app.library import locations
from imagehash_app.library.sample import sample
from imagehash_app.library.sample.scenes import SCENES


class Stop(Exception):
    pass


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(sample, "PICTURES_PER_LABEL", 1)


def files():
    """Every file in the data folder, so that a draft left behind shows too."""
    paths = locations.data_folder().rglob("*")
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}


def test_each_label_gets_a_folder_of_pictures():
    reports = []
    folder = sample.paint_sample(reports.append)
    assert {path.parent for path in files()} == {folder / label for label in SCENES}
    for path in files():
        with Image.open(path, formats=["JPEG"]) as picture:
            picture.load()
    assert [report.done for report in reports] == list(range(len(SCENES) + 1))
    assert not sample.sample_library().is_relative_to(folder)


def test_a_cancelled_run_leaves_whole_pictures_and_is_resumed():
    def stop_after_one(progress):
        if progress.done:
            raise Stop

    with pytest.raises(Stop):
        sample.paint_sample(stop_after_one)
    painted = files()
    assert {path.suffix for path in painted} == {".jpg"}

    sample.paint_sample()
    assert len(files()) == len(SCENES)
    assert painted.items() <= files().items()
