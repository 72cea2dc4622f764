"""Favourite, stars and hide lie on top of what files say, and follow their pictures."""

import gzip
import json
import shutil
from datetime import date

import pytest

from imagehash_app.errors import InvalidRequest, TrashRefused
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.export.tables import record_of
from tests.library.photos import edit_photo, save_tagged
from tests.library.test_trash import Pair
from tests.library.test_work_stays import retag

ALL = {"favourite": True, "rating": 4, "hidden": True}
NONE = {"favourite": False, "rating": 0, "hidden": False}


def info(library, path):
    return library.images.one(library.examples.read(path).image_id)


def say(library, path, **values):
    return [library.opinions.set(k, [info(library, path).id], v) for k, v in values.items()]


def said(library, path):
    image = info(library, path)
    return {"favourite": image.is_favourite, "rating": image.rating, "hidden": image.is_hidden}


def listed(library, text=None, **filters):
    return {image.path.stem for image in library.list(text, **filters)}


@pytest.fixture
def trip(library, tmp_path):
    """Its file gives "a" three stars, and Takeout calls "b" a favourite."""
    folder = tmp_path / "trip"
    for seed, (name, town, stars) in enumerate(
        (("a", "Porto", 3), ("b", "Porto", 0), ("c", "Vienna", 0))
    ):
        save_tagged(folder / f"{name}.jpg", seed, date(2019, 7, 1 + seed), town, ["Ana"], (), stars)
    takeout = {"title": "b.jpg", "photoTakenTime": {"timestamp": "1562068800"}, "favorited": True}
    (folder / "b.jpg.json").write_text(json.dumps(takeout))
    library.index(folder)
    return folder


def test_the_users_word_beats_the_files_and_undo_returns_to_it(library, trip):
    before = {path: path.read_bytes() for path in trip.iterdir()}
    assert (listed(library, favourite=True), listed(library, min_rating=3)) == ({"b"}, {"a"})
    changes = [
        *say(library, trip / "a.jpg", rating=0, favourite=True),
        *say(library, trip / "b.jpg", rating=5, favourite=False),
    ]
    assert (listed(library, "favourites"), listed(library, "3 stars")) == ({"a"}, {"b"})
    row = record_of(info(library, trip / "b.jpg"))
    assert (row["rating"], row["favourite"], row["hidden"]) == (5, False, False)
    assert not say(library, trip / "b.jpg", rating=5)[0]
    redo = [library.opinions.undo(change) for change in changes]
    assert (listed(library, favourite=True), listed(library, min_rating=3)) == ({"b"}, {"a"})
    library.opinions.undo(redo[0])
    assert listed(library, min_rating=1) == set()
    assert {path: path.read_bytes() for path in trip.iterdir()} == before
    with pytest.raises(InvalidRequest, match="up to 5"):
        say(library, trip / "a.jpg", rating=6)


def test_stars_given_later_in_another_program_arrive_if_the_user_has_none(library, trip):
    say(library, trip / "c.jpg", rating=2)
    say(library, trip / "c.jpg", rating=0, favourite=True)
    save_tagged(trip / "c.jpg", 2, date(2019, 7, 3), "Vienna", stars=5)
    library.index()
    assert said(library, trip / "c.jpg") == {"favourite": True, "rating": 5, "hidden": False}


def test_a_hidden_image_shows_only_when_it_is_asked_for(library, trip):
    library.collections.add("Best", [trip / "b.jpg", trip / "a.jpg"])
    for name in "bc":
        say(library, trip / f"{name}.jpg", hidden=True)
    assert listed(library) == listed(library, "Ana") == listed(library, collection="Best") == {"a"}
    assert listed(library, favourite=True) == listed(library, "Vienna") == set()
    assert [hit.path.stem for hit in library.search(trip / "b.jpg")] == ["a"]
    assert library.copies.search(trip / "b.jpg") == []
    assert library.collections.counts() == {"Best": 1}
    assert library.collections.paths("Best") == [trip / "a.jpg"]
    assert [folder.images for folder in library.folders.tree()] == [1]
    offered = [
        each
        for start in ("Port", "Vien", "Ana", "201")
        for each in library.searcher.complete(start)
    ]
    counts = {each.words: each.images for each in offered}
    assert counts == {"Porto": 1, "Portugal": 1, "Ana": 1, "2019": 1}
    [country] = library.places.countries()
    assert (country.images, country.cover_id) == (1, info(library, trip / "a.jpg").id)

    assert listed(library, hidden=True) == {"b", "c"}
    assert listed(library, "Vienna", hidden=True) == listed(library, "hidden:yes Vienna") == {"c"}
    assert library.search(trip / "b.jpg", hidden=True)[0].path.stem == "b"
    say(library, trip / "c.jpg", hidden=False)
    assert listed(library) == {"a", "c"}


@pytest.mark.parametrize("how", ["moved", "edited", "retagged"])
def test_they_follow_a_picture(indexed, photos, how):
    say(indexed, path := photos / "red" / "red-0.jpg", **ALL)
    if how == "edited":
        edit_photo(path)
    else:
        path = (retag if how == "retagged" else type(path).rename)(path, photos / "new.jpg")
    indexed.index()
    assert said(indexed, path) == ALL
    assert said(indexed, photos / "red" / "red-1.jpg") == NONE


def test_a_backup_holds_them_and_never_hides_what_was_brought_back(library, trip, tmp_path):
    say(library, trip / "c.jpg", **ALL)
    say(library, trip / "b.jpg", favourite=False)
    file = tmp_path / "work.backup"
    assert library.backup(file)["opinion"] == 4
    with AppLibrary(tmp_path / "new.db") as new:
        new.restore(file)
        new.index()
        assert (said(new, trip / "c.jpg"), said(new, trip / "b.jpg")) == (ALL, NONE)
    say(library, trip / "c.jpg", **NONE)
    library.restore(file)
    assert said(library, trip / "c.jpg") == ALL | {"hidden": False}

    text = gzip.decompress(file.read_bytes()).replace(b'"value": 4', b'"value": 40')
    file.write_bytes(gzip.compress(text))
    with pytest.raises(InvalidRequest, match="damaged"):
        library.restore(file)


@pytest.mark.parametrize("forget", [False, True])
def test_they_return_with_a_removed_folder_unless_it_is_forgotten(library, trip, forget):
    say(library, trip / "c.jpg", **ALL)
    library.roots.remove(trip, forget_work=forget)
    library.index(trip)
    assert said(library, trip / "c.jpg") == (NONE if forget else ALL)


def test_a_keeper_gains_those_that_it_lacks_until_the_duplicate_returns(indexed, photos):
    pair = Pair(indexed, photos)
    say(indexed, pair.copy, **ALL)
    say(indexed, pair.keeper, rating=2)
    gone = pair.trash()
    assert said(indexed, pair.keeper) == ALL | {"rating": 2, "hidden": False}
    indexed.trash.restore(gone)
    assert (said(indexed, pair.keeper), said(indexed, pair.copy)) == (NONE | {"rating": 2}, ALL)


@pytest.fixture
def to_bin(tmp_path):
    (tmp_path / "bin").mkdir()
    return lambda path: path.rename(tmp_path / "bin" / path.name)


def test_any_picture_goes_with_its_sidecar_and_returns_to_its_place(library, trip, to_bin):
    say(library, path := trip / "b.jpg", rating=4)
    library.collections.add("Best", [path])
    before = info(library, path)
    gone = library.trash.move(before, None, to_bin)
    assert {each.name for each in trip.iterdir()} == {"a.jpg", "c.jpg"}
    assert listed(library) == {"a", "c"}
    assert [(each.path, each.keeper) for each in library.trash.records()] == [(path, None)]
    back = library.trash.restore(gone)
    assert (back.date, back.place, back.rating) == (before.date, before.place, 4)
    assert back.is_favourite and (trip / "b.jpg.json").exists()
    assert [image.path.stem for image in library.list()] == ["c", "b", "a"]
    assert library.collections.paths("Best") == [path]
    library.index()
    assert info(library, path).people == ("Ana",)


def test_a_changed_or_protected_picture_stays(library, trip, to_bin):
    a, b = info(library, trip / "a.jpg"), info(library, trip / "b.jpg")
    shutil.copy(trip / "c.jpg", a.path)
    with pytest.raises(TrashRefused, match="changed since it was indexed"):
        library.trash.move(a, None, to_bin)
    library.protections.add(trip)
    with pytest.raises(TrashRefused, match="protected"):
        library.trash.move(b, None, to_bin)
    assert len(list(trip.iterdir())) == 4 and library.trash.records() == []
