import io

import pytest

from imagehash_app.imaging.metadata.annotations import embedded_annotations, sidecar_annotations
from imagehash_app.imaging.metadata.gazetteer import place_of
from imagehash_app.records import Place
from imagehash_app.text import folded
from tests.imaging import written

MONTMARTRE = 48.887, 2.341


def shown(place):
    return place and (place.town, place.region, place.country)


@pytest.mark.parametrize(
    ("position", "place"),
    [
        ((69.65, 18.957), ("Tromsø", "Troms", "NO")),
        ((-33.857, 151.215), ("Sydney", "New South Wales", "AU")),
        # Districts of big cities.
        (MONTMARTRE, ("Paris", "Île-de-France", "FR")),
        ((35.659, 139.7), ("Tokyo", "Tokyo", "JP")),
        # Either side of a border, beside a far larger city.
        ((31.752, -106.487), ("El Paso", "Texas", "US")),
        ((31.742, -106.487), ("Ciudad Juárez", "Chihuahua", "MX")),
        ((48.572, 7.815), ("Kehl", "Baden-Wurttemberg", "DE")),
        # Off a beach, 100 km from a coast, in mid-ocean, at the pole, and in a desert.
        ((43.68, 7.25), ("Nice", "Provence-Alpes-Côte d'Azur", "FR")),
        *((position, None) for position in ((53.8, 3.9), (30, -40), (90, 0))),
        ((-25, 127), ("", "", "AU")),
    ],
)
def test_a_position_becomes_a_place(position, place):
    assert shown(place_of(position, None)) == place


def test_a_town_is_found_across_the_date_line():
    assert place_of((-16.85, -179.99), None).country == "FJ"


def test_a_place_has_its_foreign_names_and_its_districts():
    assert set(map(folded, ("Munich", "München", "Monaco di Baviera"))) <= set(
        map(folded, place_of((48.137, 11.575), None).names)
    )
    assert {"Berlin", "Kreuzberg"} <= set(place_of((52.499, 13.403), None).names)


@pytest.mark.parametrize(
    ("typed", "position", "place"),
    [
        (Place("München", country="Deutschland"), None, ("Munich", "Bavaria", "DE")),
        (Place("Paris", "Texas", "US"), None, ("Paris", "Texas", "US")),
        (Place("Portland", "ME", "USA"), None, ("Portland", "Maine", "US")),
        (Place("Springfield", country="US"), None, ("Springfield", "", "US")),
        (Place("Birmingham"), (42.546, -83.211), ("Birmingham", "Michigan", "US")),
        (Place("Home"), (42.546, -83.211), ("Home", "Michigan", "US")),
        (Place(country="Italy"), MONTMARTRE, ("", "", "IT")),
        (Place(region="Tuscany"), None, ("", "Tuscany", "")),
    ],
)
def test_typed_names_become_a_place(typed, position, place):
    assert shown(place_of(position, typed)) == place


@pytest.mark.parametrize(
    ("position", "read"),
    [((-33.5, -70.25), (-33.5, -70.25)), ((0.0, 0.0), None), ((91.0, 5.0), None)],
)
def test_a_position_in_exif(tmp_path, position, read):
    path = written.picture(tmp_path / "a.jpg", written.exif(position=position))
    assert embedded_annotations(io.BytesIO(path.read_bytes())).position == read


def test_a_position_and_names_in_xmp():
    attributes = 'exif:GPSLatitude="33,30.0S" exif:GPSLongitude="70,15,0W" ps:City="Santiago"'
    location = written.bag("ext:LocationShown", '<rdf:Description ext:CountryCode="CL"/>')
    said = sidecar_annotations(io.BytesIO(written.xmp(location, attributes=attributes)))
    assert (said.position, said.typed_place) == ((-33.5, -70.25), Place("Santiago", country="CL"))
