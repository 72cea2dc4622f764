"""Saved searches ask the same again, whatever has moved or been renamed since."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.search.conditions import Is, Not, Or, all_of, where
from imagehash_app.library.search.fields import FIELDS
from imagehash_app.library.search.periods import period_from
from imagehash_app.library.search.saved import Place
from imagehash_app.library.search.saved_form import packed, unpacked
from imagehash_app.library.search.search import Mark, Query, Search
from imagehash_app.store import saved_searches
from tests.library.photos import photo
from tests.systems import ODD_CAFE


def save(library, name, /, **filters):
    return library.searches.save(name, Search(condition=where(**filters))).id


def scopes(library, scope):
    return [each.condition.value(scope) for each in library.searches.all()]


def test_every_filter_comes_back_from_the_file(library):
    odd = ODD_CAFE + " '\""
    samples = {"DIR": Path("/", odd), "YYYY-MM-DD": date(999, 2, 3), "N": 0, "COLOUR": "#123456"}
    samples |= {"WHEN": period_from("July"), "": True}
    filters = where(**{name: samples.get(f.kind.metavar, odd) for name, f in FIELDS.items()})
    filters = all_of(filters, Not((Or((Is("label", "a"), Is("label", odd))),)))
    search = Search(odd, condition=filters, by="subject", by_date=True, order="size")
    with library._store.write() as db:
        search_id = saved_searches.put(db, None, packed("All of them", search))
        assert unpacked(saved_searches.get(db, search_id)) == search


def test_pictures_outlive_their_files(indexed, photos, tmp_path):
    photo(5, size=(900, 600)).save(outside := tmp_path / "outside.jpg")
    query = Query(indexed.examples.read(outside), "outside.jpg", outside.read_bytes())
    good = Query(indexed.examples.read(photos / "red" / "red-0.jpg"), "red-0.jpg")
    before = indexed.search(query.example, like=[good.example])
    search_id = indexed.searches.save("Mine", Search(query=query, marks=(Mark(good, True),))).id
    outside.unlink()
    moved = (photos / "red" / "red-0.jpg").rename(photos / "red" / "moved.jpg")
    indexed.index()

    search = indexed.searches.open(search_id).search
    picture, mark, is_good = search.query, search.marks[0].query, search.marks[0].good
    assert (mark.example.path, is_good) == (moved, True)
    assert picture.example.pixels.tobytes() == query.example.pixels.tobytes()
    assert indexed.examples.in_detail(picture.example, picture.source).size == (900, 600)
    after = indexed.search(picture.example, like=[mark.example])
    assert [hit.distance for hit in after] == [hit.distance for hit in before]


def test_they_follow_labels_and_collections_and_their_undo(indexed):
    save(indexed, "a", label="red")
    save(indexed, "b", label="blue")
    merge = indexed.labels.rename("red", "blue")
    assert scopes(indexed, "label") == ["blue", "blue"]
    redo = indexed.labels.undo(merge)
    assert scopes(indexed, "label") == ["red", "blue"]
    indexed.labels.undo(redo)
    assert scopes(indexed, "label") == ["blue", "blue"]
    indexed.labels.delete("blue")
    assert indexed.searches.all()[0].gone == {"label": "blue"}

    indexed.collections.add("Best")
    search_id = save(indexed, "A", collection="Best", name="1")
    rename = indexed.collections.rename("Best", "Finest")
    assert scopes(indexed, "collection") == ["Finest", None]
    indexed.collections.undo(rename)
    assert indexed.searches.open(search_id).gone == {}
    indexed.collections.delete("Best")
    opened = indexed.searches.open(search_id)
    assert (opened.gone, opened.search.condition) == ({"collection": "Best"}, where(name="1"))


def test_they_follow_a_relocated_root_and_say_when_a_folder_has_gone(indexed, photos, tmp_path):
    search_id = save(indexed, "a", folder=photos / "red")
    save(indexed, "b", folder=(neighbour := photos.with_name(photos.name + "2")))
    indexed.roots.relocate(photos, moved := photos.rename(tmp_path / "moved"))
    assert scopes(indexed, "folder") == [moved / "red", neighbour]
    assert indexed.searches.open(search_id).gone == {}
    shutil.rmtree(moved / "red")
    indexed.index()
    assert indexed.searches.open(search_id).gone == {"folder": moved / "red"}


def test_names_are_distinct_and_the_last_place_has_none(library):
    first, second = save(library, " Red  buses "), save(library, "Dogs")
    library.searches.leave_off(Search("cats"), Place(3, 4))
    assert [each.name for each in library.searches.all()] == ["Dogs", "Red buses"]
    for name in ("red BUSES", " ", "x" * 201):
        with pytest.raises(InvalidRequest):
            library.searches.rename(second, name)
    library.searches.delete(first)
    with pytest.raises(InvalidRequest, match="deleted"):
        library.searches.open(first)
    left = library.searches.left_off()
    assert (left.search.words, left.place) == ("cats", Place(3, 4))
