from collections import Counter

import pytest

from imagehash_app.errors import NotEnoughLabels
from imagehash_app.library.labels import LabelSources
from imagehash_app.library.labels.dates import dated
from imagehash_app.library.labels.matrix import LabelMatrix
from imagehash_app.library.models.holdout import draw_holdout
from imagehash_app.store import models
from tests.library.photos import label, save_photo

DATES = [
    "2019", "2023-07", "2023-07-14", "2023_07_14", "July 2023", "14 Jul 2023", "July 14th, 2023",
    "20230714", "202307", "230714", "14.07.2023", "14.07.23", "2019-2020", "1990s", "2023 Q1",
    "07 July", "März 2021", "2023年7月14日", "Photos from 2019", "20230714_153000", "100CANON",
    "101_FUJI", "100D5300", "DCIM", "Camera Roll",
]  # fmt: skip
SUBJECTS = [
    "0", "7", "12", "001", "n01440764", "01440764", "001.ak47", "101_cats", "camera", "May",
    "Audi S4 2012", "1920x1080", "Boeing 747", "737-800", "Christmas 2019",
]  # fmt: skip


def taught(library):
    with library._store.read() as db:
        matrix = LabelMatrix(db)
    images = Counter(matrix.pairs[:, 1].tolist())
    assert library.labels.can_teach() == (sum(count >= 2 for count in images.values()) >= 2)
    return matrix.names


def fill(library, root, *folders, each=1):
    for seed, folder in enumerate(folders * each):
        save_photo(root / folder / f"{seed}.jpg", seed)
    library.index(root)


def test_dates_are_told_from_subjects(library):
    with library._store.read() as db:
        assert [name for name in DATES if dated(db, [name]) != {name: ""}] == []
        assert dated(db, SUBJECTS) == {}
        assert dated(db, [f"{number:04}" for number in range(3000)]) == {}


@pytest.mark.parametrize("each", [1, 2])
def test_a_label_needs_two_images_to_teach(library, tmp_path, each):
    fill(library, tmp_path / "all", "cats", "dogs", each=each)
    assert library.labels.can_teach() == (each == 2)


def test_dates_teach_nothing_but_still_filter(library, tmp_path):
    fill(library, tmp_path / "all", "2019", "2020", "100CANON", each=17)
    assert taught(library) == []
    for call in (lambda: library.train("stph"), library.suggestions.proposals):
        with pytest.raises(NotEnoughLabels, match=r"only dates.*From words.*label --propose"):
            call()
    with library._store.read() as db:
        assert draw_holdout(db, models.published(db)[0].recipe.descriptor_key, 0).labels is None
    assert len(library.search(tmp_path / "all/2019/0.jpg", label="2020")) == 17


@pytest.mark.parametrize("depth", [2, 3, -1])
def test_months_and_days_below_a_year_are_dates(library, tmp_path, depth):
    fill(library, tmp_path / "all", "2023/07/14", "2023/8/1", "2023/May/02", "DCIM/Camera")
    library.labels.set_sources(LabelSources(depth))
    assert taught(library) == []


def test_numbered_classes_teach(library, tmp_path):
    fill(library, tmp_path / "2023" / "digits", "1", "2", "10")
    assert taught(library) == ["1", "10", "2"]


def test_an_occasion_teaches_without_its_date(library, tmp_path):
    fill(library, tmp_path / "all", "2022-05-01 Lake", "2023-07-14 lake", "Zoo_20230801", "2019")
    assert taught(library) == ["Lake", "Zoo"]


def test_a_date_teaches_if_the_user_gave_it_but_not_if_they_only_kept_it(library, tmp_path):
    fill(library, tmp_path / "all", "2019", "2020", "2021")
    library.labels.edit(library.images.ids(), add=["heron"])
    assert taught(library) == ["heron"]
    label(library, tmp_path / "all/2019/0.jpg", "1984")
    assert taught(library) == ["1984", "heron"]
