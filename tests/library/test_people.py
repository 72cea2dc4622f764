import os
import sqlite3
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from PIL import ImageOps
from PIL.PngImagePlugin import PngInfo

from imagehash_app.errors import AppError
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.passes.people import FindFaces
from imagehash_app.library.people import answers
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.search import Search
from tests.faces import find_squares, portrait, save_portrait, stand_in_for_the_models
from tests.videos import scene, write_film

ANN, BEN, CAT = 1, 2, 3
CAST = {"a1": [ANN], "a2": [ANN], "a3": [ANN], "ab": [ANN, BEN], "b1": [BEN], "c1": [CAT], "no": []}


@pytest.fixture
def photos(tmp_path, monkeypatch):
    stand_in_for_the_models(monkeypatch)
    for seed, (name, people) in enumerate(CAST.items()):
        path = save_portrait(tmp_path / "photos" / f"{name}.png", seed, *people)
        os.utime(path, (1_700_000_000 - 60 * seed,) * 2)  # Faces are found newest first.
    return tmp_path / "photos"


@pytest.fixture
def family(library, photos):
    library.index(photos, people=True)
    return library


def groups(library):
    return [
        (each.name, " ".join(path.stem for path in each.paths)) for each in library.people.all()
    ]


def name_them(library, *names):
    for person, name in zip(library.people.all(), names, strict=False):
        library.people.name(person.id, name)


def face_in(library, stem):
    (image,) = library.list(name=f"{stem}.")
    return library.faces.seen_in(image.digest)[0].id


def found(library, sentence):
    return " ".join(sorted(each.path.stem for each in library.list(sentence)))


def test_faces_are_grouped_and_names_are_a_field_of_a_sentence(family):
    assert groups(family) == [(None, "a1 a2 a3 ab"), (None, "ab b1"), (None, "c1")]
    name_them(family, "Ann Lee", "Ben")
    sentences = ("Ann", "Ann and Ben", "Ben without Ann Lee")
    assert [found(family, each) for each in sentences] == ["a1 a2 a3 ab", "ab", "b1"]
    assert next(family.list("Ann and Ben")).people == ("Ann Lee", "Ben")


def test_one_name_joins_two_groups_but_not_two_faces_of_one_photo(family):
    name_them(family, "Ann", "ann", "ANN")
    assert groups(family)[0] == ("Ann", "a1 a2 a3 ab b1 c1")
    (image,) = family.list(name="ab.")
    assert [each.name for each in family.faces.seen_in(image.digest)].count("Ann") == 1


def test_look_alikes_in_one_photo_are_two_people(library, photos):
    save_portrait(photos / "twins.png", 50, (CAT, 0), (CAT, 1))
    library.index(photos, people=True)
    assert sorted(paths for _, paths in groups(library) if "twins" in paths) == [
        "c1 twins",
        "twins",
    ]


def test_new_photos_join_and_a_child_is_followed_by_what_the_user_confirms(family, photos):
    name_them(family, "Ann")
    for seed, age in ((20, 1), (21, 12), (22, 21)):
        save_portrait(photos / f"age{age}.png", seed, (ANN, age))
    family.index()
    assert groups(family)[0] == ("Ann", "a1 a2 a3 ab age1")
    ann, _, doubtful = family.faces.members(face_in(family, "a1"))
    assert doubtful == [face_in(family, "age12")]
    family.faces.answer(ann.id, doubtful, True)
    assert groups(family)[0] == ("Ann", "a1 a2 a3 ab age1 age12 age21")


@pytest.mark.parametrize("is_named", [False, True])
def test_corrections_outlast_regrouping_and_can_be_undone(family, photos, is_named):
    name_them(family, *["Ann"] * is_named)
    before, (first, second, third) = groups(family), (face_in(family, f"a{n}") for n in (1, 2, 3))
    undos = [family.faces.answer(first, [second], False), family.faces.split(first, [third])]
    save_portrait(photos / "b2.png", 30, BEN)
    family.index()
    assert ("Ann" if is_named else None, "a1 ab") in groups(family)
    (photos / "b2.png").unlink()
    family.index()
    for undo in reversed(undos):
        family.faces.apply(undo)
    assert groups(family) == before


def test_a_hidden_stranger_stays_hidden_with_their_new_photos(family, photos):
    family.faces.hide(face_in(family, "c1"))
    save_portrait(photos / "c2.png", 31, CAT)
    family.index()
    assert [paths for _, paths in groups(family)] == ["a1 a2 a3 ab", "ab b1"]


def test_a_hidden_person_has_their_name_again_when_shown(family):
    name_them(family, "Ann")
    before, ann, cat = groups(family), face_in(family, "a1"), face_in(family, "c1")
    for face in (ann, cat):
        family.faces.hide(face)
    assert groups(family) == [(None, "ab b1")]
    for face in (ann, cat):
        family.faces.hide(face, False)
    assert groups(family) == before


def test_a_join_leaves_what_was_said_of_that_person(family):
    name_them(family, "Ann", "Ben")
    before, ann, ben, other = groups(family), *(face_in(family, s) for s in ("a1", "b1", "a2"))
    family.faces.answer(ann, [other], False)
    family.faces.answer(ben, [other], True)
    _, own, _ = family.faces.members(ben)
    undo = family.faces.name(ann, "Ben")
    assert set(family.faces.members(ben)[1]) == {*own, ann, face_in(family, "a3")}
    family.faces.apply(undo)
    assert groups(family) == [("Ann", "a1 a3 ab"), ("Ben", "a2 ab b1"), before[2]]


def test_naming_a_group_brings_back_no_refused_face_unless_that_is_all_it_has(family):
    name_them(family, "Ann")
    ann, cat, other = (face_in(family, stem) for stem in ("a1", "c1", "a2"))
    family.faces.answer(ann, [other], False)
    family.faces.answer(cat, [other], True)
    family.faces.name(cat, "Ann")
    assert groups(family)[0] == ("Ann", "a1 a3 ab c1")
    family.faces.name(other, "Ann")
    assert groups(family)[0] == ("Ann", "a1 a2 a3 ab c1")


def test_undoing_a_refusal_brings_back_a_face_that_joined_by_itself(family, photos):
    name_them(family, "Ann")
    save_portrait(photos / "a4.png", 20, ANN)
    family.index()
    undo = family.faces.answer(face_in(family, "a1"), [face_in(family, "a4")], False)
    assert found(family, "Ann") == "a1 a2 a3 ab"
    redo = family.faces.apply(undo)
    assert found(family, "Ann") == "a1 a2 a3 a4 ab"
    family.faces.apply(redo)
    assert found(family, "Ann") == "a1 a2 a3 ab"


def test_a_photo_that_was_away_during_the_naming_joins_its_person(family, photos, tmp_path):
    family.labels.put(photos / "a3.png", ["kept"])  # So its face stays in the library.
    (photos / "a3.png").rename(tmp_path / "a3.png")
    family.index()
    name_them(family, "Ann")
    (tmp_path / "a3.png").rename(photos / "a3.png")
    family.index()
    assert found(family, "Ann") == "a1 a2 a3 ab"


@pytest.mark.parametrize("keeps_ann", [True, False])
def test_no_name_goes_to_the_face_that_an_edit_put_in_its_place(
    family, photos, tmp_path, keeps_ann
):
    name_them(family, "Ann", "Ben")
    edited = portrait(3, BEN, *[ANN] * keeps_ann)
    ImageOps.expand(edited, (0, 0, 2, 0)).save(photos / "ab.png")
    family.index()
    family.backup(tmp_path / "work.backup")
    with AppLibrary(tmp_path / "other.db") as other:
        other.restore(tmp_path / "work.backup")
        other.index(people=True)
        (image,) = other.list(name="ab.")
        seen = sorted(other.faces.seen_in(image.digest), key=lambda each: each.box)
    assert [(each.name, each.is_confirmed) for each in seen] == [("Ben", True), ("Ann", True)][
        : 1 + keeps_ann
    ]


def test_hidden_images_are_not_among_a_persons_faces(family, photos):
    save_portrait(photos / "age12.png", 21, (ANN, 12))
    family.index()
    name_them(family, "Ann")
    ann = face_in(family, "a1")
    ids = [next(family.list(name=f"{stem}.")).id for stem in ("a2", "c1", "age12")]
    family.opinions.set("hidden", ids, 1)
    assert groups(family) == [("Ann", "a1 a3 ab"), (None, "ab b1")]
    group, own, doubtful = family.faces.members(ann)
    assert (group.images, len(own), doubtful) == (3, 3, [])
    family.people.name(ann, "Anna")
    assert found(family, "hidden Anna") == "a2"


def test_a_search_for_a_group_is_saved_only_by_name(family):
    with pytest.raises(AppError, match="Name this person"):
        family.searches.save("Her", Search(condition=where(person=family.faces.groups()[0].value)))
    with pytest.raises(AppError, match="cannot be a name"):
        name_them(family, "#2")


def test_a_name_on_a_region_names_the_whole_group(library, photos):
    xmp = PngInfo()
    xmp.add_itxt(
        "XML:com.adobe.xmp",
        """<x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/"
        xmlns:a="http://ns.adobe.com/xmp/sType/Area#"><r:Regions rdf:parseType="Resource">
        <r:RegionList><rdf:Bag><rdf:li><rdf:Description r:Name="Ben" r:Type="Face">
        <r:Area a:x="0.5" a:y="0.45" a:w="0.3" a:h="0.5" a:unit="normalized"/>
        </rdf:Description></rdf:li></rdf:Bag></r:RegionList></r:Regions>
        </rdf:Description></rdf:RDF></x:xmpmeta>""",
    )
    save_portrait(photos / "ab.png", 3, ANN, BEN, pnginfo=xmp)
    library.index(photos, people=True)
    assert groups(library)[:2] == [(None, "a1 a2 a3 ab"), ("Ben", "ab b1")]


def test_names_survive_a_move_an_edit_a_new_model_and_a_backup(
    family, photos, tmp_path, monkeypatch
):
    name_them(family, "Ann", "Ben", "Cat")
    before = groups(family)
    portrait(5, CAT).crop((8, 4, 320, 200)).save(photos / "c1.png")
    family.index()
    family.roots.relocate(photos, photos := photos.rename(tmp_path / "moved"))
    family.index()
    assert groups(family) == before
    family.backup(tmp_path / "work.backup")
    monkeypatch.setattr(FindFaces, "version", "next")
    monkeypatch.setattr(answers, "VERSION", "next")
    family.index()
    assert groups(family) == before
    with AppLibrary(tmp_path / "other.db") as other:
        other.restore(tmp_path / "work.backup")
        other.index(people=True)
        assert groups(other) == before


def test_a_picture_finds_its_person(family, photos):
    hits = family.search(portrait(40, BEN), by="face")
    assert sorted(hit.path.stem for hit in hits if hit.good) == ["ab", "b1"]
    assert [hit.path.stem for hit in family.search(portrait(40, BEN), by="face", text="b1")] == [
        "b1"
    ]
    marks = {"like": [photos / "c1.png"], "unlike": [photos / "b1.png"]}
    hits = family.search(portrait(40, BEN), by="face", **marks)
    assert [hit.path.stem for hit in hits if hit.good] == ["ab", "c1"]
    with pytest.raises(AppError, match="No face"):
        family.search(photos / "no.png", by="face")


@pytest.mark.parametrize("forgets", ["people", "folder"])
def test_no_measurement_stays_in_the_file(family, photos, forgets):
    name_them(family, "Annabel")
    portrait_bytes = family.faces.portrait(face_in(family, "a1"))
    with closing(sqlite3.connect(family.path)) as db:
        secrets = [vector for (vector,) in db.execute("SELECT vector FROM faces")]
    family.people.forget() if forgets == "people" else family.roots.remove(photos)
    assert groups(family) == []
    assert family.status().passes["people"].on == (forgets == "folder")
    family.close()
    stored = b"".join(path.read_bytes() for path in family.path.parent.glob("library.db*"))
    secrets += [portrait_bytes[-200:], *[b"Annabel"] * (forgets == "people")]
    assert not any(each in stored for each in secrets)


def test_nothing_comes_back_from_an_undo_or_a_pass_that_was_running(family, photos):
    undo = family.faces.apply(family.faces.name(face_in(family, "a1"), "Ann"))
    save_portrait(photos / "a4.png", 20, ANN)
    keep = FindFaces.keep

    def forget_first(self, db, outcomes):
        db.commit()
        family.people.forget()
        db.execute("BEGIN IMMEDIATE")
        keep(self, db, outcomes)

    with patch.object(FindFaces, "keep", forget_first):
        family.index()
    with pytest.raises(AppError, match="forgotten"):
        family.faces.apply(undo)
    with closing(sqlite3.connect(family.path)) as db:
        assert not db.execute("SELECT 1 FROM faces UNION SELECT 1 FROM face_answers").fetchall()


def test_a_face_in_a_video_counts_at_its_moment(library, photos, monkeypatch):
    def find(picture):  # A video does not keep exact colours.
        is_ben = np.abs(np.subtract(picture.getpixel((60, 100)), (202, 0, 9))).max() < 30
        return find_squares(portrait(9, BEN) if is_ben and picture.height == 192 else picture)

    monkeypatch.setattr(FindFaces, "step", replace(FindFaces.step, compute=find))
    write_film(photos / "film.mp4", [scene(1), portrait(9, BEN), scene(2)], size=(320, 192))
    library.index(photos, people=True, videos=True)
    library.people.name(face_in(library, "b1"), "Ben")
    assert found(library, "videos of Ben") == "film"
    hits = library.search(portrait(40, BEN), by="face")
    assert 2 <= next(hit.time for hit in hits if hit.path.stem == "film") < 4
