import os
from datetime import date, datetime

import pytest
from PIL import Image
from PIL.ExifTags import Base

from imagehash_app.library.search.conditions import where
from imagehash_app.records import Shot
from tests.imaging.test_shots import packet
from tests.library.photos import TINTS, photo


@pytest.fixture
def shoot(indexed, photos):
    """Three pictures that are all far from the query, which is red."""

    def save(name, tint, size, camera="", taken=""):
        exif = Image.Exif()
        exif.update({Base.Model: camera, Base.DateTime: taken})
        photo(len(name), TINTS[tint], size).save(photos / "shoot" / name, exif=exif)

    (photos / "shoot").mkdir()
    save("E\u0301te\u0301_100%.jpg", "green", (300, 200), "NIKON D70", "2004:06:30 23:59:59")
    save("tall.jpg", "blue", (100, 200), "Canon EOS R5", "2004:07:01 00:00:00")
    save("even.jpeg", "blue", (30, 30))
    noon = datetime(1999, 5, 5, 12).timestamp()
    os.utime(photos / "shoot" / "even.jpeg", (noon, noon))
    indexed.index()
    return indexed


@pytest.mark.parametrize(
    ("filters", "initials"),
    [
        ({"label": "SHOOT"}, "Eet"),
        ({"name": "été"}, "E"),
        ({"name": "%"}, "E"),
        ({"camera": "nikon"}, "E"),
        ({"until": date(2004, 6, 30)}, "Ee"),
        ({"since": date(2004, 7, 1), "until": date(2004, 7, 1)}, "t"),
        ({"since": date(1999, 5, 5), "until": date(1999, 5, 5)}, "e"),
        ({"min_side": 200}, "Et"),
        ({"max_side": 30}, "e"),
        ({"orientation": "portrait"}, "t"),
        ({"orientation": "square"}, "e"),
        ({"colour": "blue", "label": "shoot"}, "et"),
    ],
)
def test_each_filter_applies_before_the_cut(shoot, filters, initials):
    hits = shoot.search(photo(0, TINTS["red"]), top=3, **filters)
    assert "".join(sorted(hit.path.name[0] for hit in hits)) == initials


def test_the_cut_off_keeps_what_is_at_most_that_far(shoot, photos):
    query = photos / "red" / "red-0.jpg"
    hits = shoot.search(query, top=99, folder=str(photos / "red"))
    assert len(hits) == 6
    limit = hits[2].distance
    near = [hit for hit in shoot.search(query, top=99) if hit.distance <= limit]
    assert shoot.search(query, top=99, max_distance=limit) == near


def test_the_cut_off_applies_before_the_cut_when_marks_reorder_the_results(indexed, photos):
    query, marks = photo(1), {"unlike": [photos / "red" / "red-0.jpg", photo(1)]}
    ranked = indexed.search(query, top=99, **marks)
    limit = min(hit.distance for hit in ranked)
    assert ranked[0].distance > limit
    nearest = next(hit for hit in ranked if hit.distance == limit)
    assert indexed.search(query, top=1, max_distance=limit, **marks) == [nearest]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"colour": "mauve"}, "mauve"),
        ({"since": "2004"}, "2004"),
        ({"min_rating": 6}, "min_rating.*0 to 5"),
        ({"lens": "50mm"}, "lens"),
        ({"max_side": "20"}, "max_side.*number"),
        ({"max_distance": -1}, "max_distance.*from 0 up"),
        ({"label": [7]}, "label.*text"),
        ({"min_side": 500, "max_side": 10}, "500 to 10"),
    ],
)
def test_a_filter_that_cannot_work_is_named(indexed, wrong, cause):
    with pytest.raises(ValueError, match=cause):
        indexed.search(photo(0), **wrong)


def test_stars_follow_the_sidecar_without_a_decode(indexed, photos, decoded):
    def names(stars):
        return {hit.path.stem for hit in indexed.search(photo(0), top=99, min_rating=stars)}

    def rate(name, stars):
        (photos / "red" / f"{name}.xmp").write_bytes(packet(f'xmp:Rating="{stars}" aux:Lens="L"'))
        indexed.index()

    everything = names(0)
    decoded.clear()
    rate("red-0", 4)
    rate("red-1", -1)
    assert (names(0), names(4), names(5)) == (everything - {"red-1"}, {"red-0"}, set())
    rate("red-0", "5.0")
    (info,) = indexed.images.info(indexed.images.ids(where(min_rating=5)))
    assert (info.rating, info.shot) == (5, Shot("L"))
    (photos / "red" / "red-0.xmp").unlink()
    indexed.index()
    assert (names(1), indexed.images.one(info.id).shot) == (set(), Shot())
    assert not decoded
