import shutil
from dataclasses import replace

import pytest

from imagehash_app.errors import InvalidRequest, NotEnoughLabels
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels import review
from imagehash_app.progress import Cancelled
from tests.library.photos import TINTS, cancel_at, label, labels_at, save_photo


@pytest.fixture
def loose(library, photos):
    """Three labelled folders, beside four unlabelled photos of each tint."""
    for name, tint in TINTS.items():
        for number in range(4):
            save_photo(photos / f"{name}-loose-{number}.jpg", tint=tint)
    library.index(photos)
    return library


@pytest.fixture
def misfiled(library, photos):
    path = (photos / "red" / "red-0.jpg").rename(photos / "blue" / "red-0.jpg")
    library.index(photos)
    return path


def path_of(library, suggestion):
    return library.images.one(suggestion.image_id).path


def test_each_unlabelled_image_is_offered_its_kind_surest_first(loose):
    found = loose.suggestions.proposals()
    assert len(found) == 12
    assert all(path_of(loose, each).name.startswith(f"{each.label}-loose") for each in found)
    assert {each.replaces for each in found} == {None}
    confidences = [each.confidence for each in found]
    assert confidences == sorted(confidences, reverse=True)
    assert 0.5 < confidences[-1] < confidences[0] <= 1


def test_the_labels_take_turns_to_fill_the_limit(loose):
    assert sorted(each.label for each in loose.suggestions.proposals(6)) == sorted(2 * [*TINTS])


def test_accepting_labels_the_image_until_undone(loose):
    first = loose.suggestions.proposals()[0]
    undo = loose.suggestions.accept(first)
    assert loose.images.one(first.image_id).labels == (first.label,)
    assert first.image_id not in {each.image_id for each in loose.suggestions.proposals()}
    loose.labels.undo(undo)
    assert loose.suggestions.proposals()[0] == first


def test_a_rejection_outlasts_a_move_and_a_restart_until_taken_back(loose, photos):
    first = loose.suggestions.proposals()[0]
    loose.suggestions.reject(first)
    moved = path_of(loose, first).rename(photos / "moved.jpg")
    loose.index()
    with AppLibrary(loose.path) as reopened:
        offered = {(path_of(loose, each), each.label) for each in reopened.suggestions.proposals()}
    assert len(offered) >= 11
    assert (moved, first.label) not in offered
    again = replace(first, image_id=loose.examples.read(moved).image_id)
    loose.suggestions.unreject(again)
    assert loose.suggestions.proposals()[0] == again


def test_the_runner_up_to_a_rejected_label_is_a_long_shot(loose, photos):
    tint = tuple((3 * a + 2 * b) // 5 for a, b in zip(TINTS["red"], TINTS["blue"], strict=True))
    between = save_photo(photos / "between.jpg", tint=tint)
    loose.index()
    (first,) = [each for each in loose.suggestions.proposals() if path_of(loose, each) == between]
    loose.suggestions.reject(first)
    last = loose.suggestions.proposals()[-1]
    assert last.image_id == first.image_id
    assert last.label != first.label
    assert last.confidence < min(first.confidence, 0.5)


def test_exact_copies_get_one_suggestion(loose, photos):
    shutil.copyfile(photos / "red-loose-0.jpg", photos / "copy.jpg")
    loose.index()
    assert len(loose.suggestions.proposals()) == 12


def test_a_tidy_library_has_nothing_to_review(indexed):
    assert indexed.suggestions.proposals() == indexed.suggestions.suspects() == []


def test_a_misfiled_image_is_suspected_and_mended(library, misfiled):
    (suspect,) = library.suggestions.suspects()
    assert (path_of(library, suspect), suspect.replaces, suspect.label) == (misfiled, "blue", "red")
    library.suggestions.accept(suspect)
    assert labels_at(library, misfiled) == ("red",)
    assert library.suggestions.suspects() == []


def test_a_rejected_doubt_does_not_return_with_another_label(library, misfiled):
    (suspect,) = library.suggestions.suspects()
    library.suggestions.reject(suspect)
    assert library.suggestions.suspects() == []
    library.suggestions.unreject(suspect)
    assert library.suggestions.suspects() == [suspect]


def test_only_the_wrong_one_of_several_labels_is_replaced(library, misfiled):
    label(library, misfiled, "blue", "Holiday")
    library.suggestions.accept(library.suggestions.suspects()[0])
    assert labels_at(library, misfiled) == ("Holiday", "red")


def test_a_label_with_one_example_is_not_doubted(indexed, photos):
    label(indexed, photos / "red" / "red-0.jpg", "Poppy")
    assert indexed.suggestions.suspects() == []


def test_a_large_library_is_learned_and_examined_in_part(loose, monkeypatch):
    monkeypatch.setattr(review, "MAX_EXAMPLES", 9)
    monkeypatch.setattr(review, "MAX_EXAMINED", 5)
    found = loose.suggestions.proposals()
    assert len(found) == 5
    assert all(path_of(loose, each).name.startswith(each.label) for each in found)


@pytest.mark.parametrize("kind", ["proposals", "suspects"])
def test_too_few_labels_bring_advice(library, tmp_path, kind):
    library.index(save_photo(tmp_path / "flat" / "one.jpg").parent)
    with pytest.raises(NotEnoughLabels, match=r"in the window.*label --csv"):
        getattr(library.suggestions, kind)()


@pytest.mark.parametrize("kind", ["proposals", "suspects"])
def test_a_search_can_be_cancelled_and_needs_a_limit(loose, kind):
    find = getattr(loose.suggestions, kind)
    with pytest.raises(Cancelled):
        find(progress=cancel_at("Looking for suggestions"))
    with pytest.raises(InvalidRequest, match="at least 1"):
        find(0)
