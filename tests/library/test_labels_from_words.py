"""The vectors are planted, so that each test knows every cosine. No model runs."""

import json

import numpy as np
import pytest

from imagehash_app.cli import label as label_command
from imagehash_app.descriptors import SIGLIP2
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels import by_words
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import contents, settings
from tests.library.photos import label, save_photo

NAMES = ["heron", "receipt", "tractor"]
COSINES = {
    "heron-1": (0.16, 0.02), "heron-2": (0.14, 0.03), "heron-3": (0.13, 0.09),
    "heron-faint": (0.10, 0.01), "receipt-1": (0.01, 0.15), "receipt-2": (0.0, 0.125),
    "wall": (0.04, 0.03),
}  # fmt: skip


def plant(library, name, cosines):
    vector = np.zeros(768)
    vector[:2] = cosines
    vector[-1] = np.sqrt(1 - vector @ vector)
    (info,) = [each for each in library.images.info(library.images.ids()) if each.path.stem == name]
    with library._store.write() as db:
        settings.turn(db, "subjects", True)
        contents.add_vector(db, contents.id_of(db, info.digest), SIGLIP2.key, vector)


@pytest.fixture
def year(library, tmp_path, monkeypatch):
    monkeypatch.setattr(by_words, "_BLOCK_ROWS", 3)
    monkeypatch.setattr(
        Workspace, "_run_model", lambda _, __, words: np.eye(768)[NAMES.index(words.lower())]
    )
    for name in (*COSINES, "uncovered"):
        save_photo(tmp_path / "all" / "2019" / f"{name}.jpg")
    library.index(tmp_path / "all")
    for name, cosines in COSINES.items():
        plant(library, name, cosines)
    return tmp_path / "all" / "2019"


def offered(library, found):
    return [(library.images.one(each.image_id).path.stem, each.label) for each in found]


def test_the_names_take_turns_and_get_only_plausible_images(library, year):
    found = library.suggestions.from_words(NAMES)
    order = ["heron-1", "receipt-1", "heron-2", "receipt-2", "heron-3", "heron-faint"]
    assert offered(library, found) == [(name, name.partition("-")[0]) for name in order]
    assert 1 > found[0].confidence > found[2].confidence > 0.5 > found[-1].confidence > 0
    assert library.suggestions.from_words(NAMES, 3) == found[:3]
    assert library.suggestions.from_words(["tractor"]) == []


def test_answered_images_are_not_offered_again_in_any_spelling(library, year):
    first, second, *rest = library.suggestions.from_words("heron")
    library.suggestions.accept(first)
    library.suggestions.reject(second)
    assert library.labels.of(year / "heron-1.jpg") == ["2019", "heron"]
    assert library.suggestions.from_words(["HERON", " heron", ""]) == rest


def test_a_rejection_holds_before_any_image_has_the_label(library, year):
    library.suggestions.reject(library.suggestions.from_words("heron")[0])
    assert offered(library, library.suggestions.from_words("Heron", 1)) == [("heron-2", "Heron")]


@pytest.mark.parametrize(
    ("names", "message"),
    [([" "], "at least one"), (["x" * 999], "200 characters"), (range(1001), "up to 1,000")],
)
def test_unusable_names_are_refused(library, names, message):
    with pytest.raises(InvalidRequest, match=message):
        library.suggestions.from_words(map(str, names))


def test_words_need_the_subject_index(indexed):
    with pytest.raises(InvalidRequest, match="index --subjects"):
        indexed.suggestions.from_words(NAMES)


def test_the_command_names_each_covered_image_and_changes_nothing(library, year, capsys):
    revision = library.revision()
    label_command.run(propose="heron, receipt,", library_file=library.path, as_json=True)
    printed, told = capsys.readouterr()
    assert [json.loads(line) for line in printed.splitlines()] == [
        {
            "path": str(year / f"{name}.jpg"),
            "label": NAMES[np.argmax(cosines)],
            "score": pytest.approx(max(cosines), abs=1e-3),
        }
        for name, cosines in COSINES.items()
    ]
    assert "covers 7 of 8 images" in told
    assert library.revision() == revision


def test_proposals_learn_from_subjects_once_those_cover_the_library(library, year):
    plant(library, "uncovered", (0.0, 0.14))
    label(library, year / "heron-1.jpg", "bird")
    label(library, year / "receipt-1.jpg", "paper")
    found = dict(offered(library, library.suggestions.proposals()))
    assert {found[name] for name in ("heron-2", "heron-3", "heron-faint")} == {"bird"}
    assert {found[name] for name in ("receipt-2", "uncovered")} == {"paper"}
