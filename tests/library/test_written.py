"""What owners, photo managers and Google Photos wrote about a picture is kept and found."""

import csv
import io
import json

import pytest

from imagehash_app.imaging.metadata.annotations import embedded_annotations, merged
from imagehash_app.library.search.conditions import where
from tests.imaging.written import (
    ACDSEE,
    FACES,
    bag,
    box,
    exif,
    explorer,
    film,
    picture,
    record,
    xmp,
)
from tests.library.test_videos import listed

NOON = "2019-07-14T12:00:00"
ALBUM = "Takeout/Google Photos/Trip"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "photos"


def found(library, **fields):
    return [info.path.name for info in library.images.info(library.images.ids(where(**fields)))]


@pytest.mark.parametrize(
    ("orientation", "ada"),
    [
        (1, (0.25, 0.375, 0.125, 0.25)),
        (3, (0.75, 0.625, 0.125, 0.25)),
        (6, (0.625, 0.25, 0.25, 0.125)),
        (8, (0.375, 0.75, 0.25, 0.125)),
    ],
)
def test_faces_lie_on_the_upright_picture(root, orientation, ada):
    path = picture(root / "a.jpg", exif(orientation=orientation), xmp=xmp(FACES))
    people = merged(embedded_annotations(io.BytesIO(path.read_bytes()))).people
    boxes = {"Ada": ada, "Bo": (0.625, 0.25, 0.25, 0.5), "Cy": None}
    assert {each.name: each.box for each in people} == boxes


def test_names_parents_places_and_other_catalogues_are_found(library, root):
    picture(root / "faces.jpg", xmp=xmp(FACES))
    picture(root / "tree.jpg", xmp=xmp(bag("lr:hierarchicalSubject", "Plants|Trees|Rowan")))
    picture(root / "acdsee.jpg", xmp=xmp(ACDSEE))
    picture(root / "mediapro.jpg", xmp=xmp(bag("mediapro:CatalogSets", "Work|Fair")))
    picture(root / "typed.jpg", xmp=xmp(attributes='ps:City="Wien" ps:Country="Österreich"'))
    picture(root / "DSC00731.jpg", exif(position=(48.137, 11.575)))
    library.index(root)
    by_word = {"Plants": "tree", "Birds": "acdsee", "Work": "mediapro", "731": "DSC00731"}
    by_place = {"Vienna": "typed", "Austria": "typed", "München": "DSC00731", "Bavaria": "DSC00731"}
    for field, wanted in {"words": by_word, "place": by_place, "person": {"Bo": "faces"}}.items():
        for text, stem in wanted.items():
            assert found(library, **{field: text}) == [f"{stem}.jpg"]
    assert library.labels.counts() == {"Fair": 1, "Rowan": 1, "Tern": 1}
    assert listed(library)["acdsee.jpg"].rating == 3


def test_a_sidecars_own_keywords_replace_the_files(library, root):
    automatic = bag("dc:subject", "darktable", "format", "jpg")
    automatic += bag("lr:hierarchicalSubject", "darktable|format|jpg")
    sidecars = {"fewer": bag("dc:subject", "tern"), "emptied": bag("dc:subject")}
    for stem, body in (sidecars | {"automatic": automatic, "silent": FACES}).items():
        picture(root / f"{stem}.jpg", xmp=xmp(bag("dc:subject", "gull", "tern")))
        (root / f"{stem}.xmp").write_bytes(xmp(body))
    library.index(root)
    assert {info.path.stem: info.labels for info in listed(library).values()} == {
        "fewer": ("tern",),
        "emptied": (),
        "automatic": ("gull", "tern"),
        "silent": ("gull", "tern"),
    }


def test_a_takeout_arrives_whole_from_several_parts(library, root):
    first, second = (root / f"takeout-20250301T080000Z-00{part}" / ALBUM for part in (1, 2))
    names = "a.jpg", "b-bearbeitet.jpg", "c-rediģēts.jpg", "d-edi.jpg"
    for name in names:
        picture(first / name)
    picture(first / "e.jpg")
    picture(second / "d.jpg")
    fix = {"latitude": 35.659, "longitude": 139.7}
    said = {"description": "Dawn", "people": [{"name": "Ada"}], "favorited": True, "geoData": fix}
    for stem in "abcd":
        (second / f"{stem}.jpg.supplemental-metadata.json").write_text(record(NOON, **said))
    (second / "e.jpg.json").write_text(record(NOON, geoData={"latitude": 0, "longitude": 0}))
    library.index(root)
    for info in (each for name, each in listed(library).items() if name != "e.jpg"):
        assert (info.caption, info.people, info.place.town) == ("Dawn", ("Ada",), "Tokyo")
        assert info.date.isoformat() == "2019-07-14T21:00:00"
    assert set(found(library, favourite=True)) == {*names, "d.jpg"}
    assert listed(library)["e.jpg"].position is None


def test_a_videos_keywords_stars_caption_and_place(library, root):
    packet = xmp(bag("dc:subject", "sailing"), attributes='xmp:Rating="2"')
    film(root / "a.mov", box(b"udta", box(b"XMP_", packet)))
    tags = {"description": "First steps", "location": "-33.8570+151.2150/"}
    film(root / "b.mp4", box(b"udta", explorer("family")), **tags)
    library.index(root, videos=True)
    first, second = (listed(library)[name] for name in ("a.mov", "b.mp4"))
    assert (first.labels, first.rating) == (("sailing",), 2)
    assert (second.labels, second.caption) == (("family",), "First steps")
    assert second.place.town == "Sydney"


def test_an_export_has_it_all(library, root, tmp_path):
    packet = xmp(FACES, ACDSEE, bag("dc:description", "=Dawn"))
    picture(root / "a.jpg", exif(position=(69.65, 18.957)), xmp=packet)
    picture(root / "b.jpg")
    library.index(root)
    for name in ("list.json", "list.csv"):
        library.exports.write(tmp_path / name)
    known = {"rating": 3, "caption": "=Dawn", "latitude": 69.65, "longitude": 18.957}
    known |= {"town": "Tromsø", "region": "Troms", "country": "NO", "people": ["Ada", "Bo", "Cy"]}
    full, bare = json.loads((tmp_path / "list.json").read_text(encoding="utf-8"))
    assert {key: full[key] for key in known} == known
    assert not any(bare[key] for key in (*known, "duration"))
    assert full["digest"] == listed(library)["a.jpg"].digest.hex()
    with open(tmp_path / "list.csv", encoding="utf-8-sig", newline="") as file:
        cells, _ = csv.DictReader(file)
    assert (list(cells), cells["town"], cells["duration"]) == (list(full), "Tromsø", "")
