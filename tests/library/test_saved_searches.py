"""Saved searches ask the same again, whatever has moved or been renamed since."""

import shutil
from dataclasses import fields
from datetime import date
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.search.saved import Place
from imagehash_app.library.search.saved_form import Search, SearchPicture, packed, unpacked
from imagehash_app.records import Filters
from imagehash_app.store import saved_searches
from tests.library.photos import photo
from tests.systems import ODD_CAFE


def save(library, name, /, **filters):
    return library.searches.save(name, Search(filters=Filters(**filters))).id


def scopes(library, scope):
    return [getattr(each.filters, scope) for each in library.searches.all()]


def test_every_filter_comes_back_from_the_file(library):
    odd = ODD_CAFE + " '\""
    samples = {Path: Path("/", odd), date: date(999, 2, 3), int: 0, str: odd}
    hints = get_type_hints(Filters)
    filters = Filters(**{f.name: samples[get_args(hints[f.name])[0]] for f in fields(Filters)})
    search = Search(odd, filters=filters, by="subject", by_date=True, order="size")
    with library._store.write() as db:
        search_id = saved_searches.put(db, None, packed("All of them", search))
        assert unpacked(saved_searches.get(db, search_id)) == search


def test_pictures_outlive_their_files(indexed, photos, tmp_path):
    photo(5, size=(900, 600)).save(outside := tmp_path / "outside.jpg")
    query = SearchPicture("outside.jpg", indexed.examples.read(outside), outside.read_bytes())
    good = SearchPicture("red-0.jpg", indexed.examples.read(photos / "red" / "red-0.jpg"))
    before = indexed.hits(indexed.rank(query.example, liked=[good.example]))
    search_id = indexed.searches.save("Mine", Search(picture=query, marks=[(good, True)])).id
    outside.unlink()
    moved = (photos / "red" / "red-0.jpg").rename(photos / "red" / "moved.jpg")
    indexed.index()

    search = indexed.searches.open(search_id).search
    picture, ((mark, is_good),) = search.picture, search.marks
    assert (mark.example.path, is_good) == (moved, True)
    assert picture.example.pixels.tobytes() == query.example.pixels.tobytes()
    assert indexed.examples.in_detail(picture.example, picture.source).size == (900, 600)
    after = indexed.hits(indexed.rank(picture.example, liked=[mark.example]))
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
    assert (opened.gone, opened.search.filters) == ({"collection": "Best"}, Filters(name="1"))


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
