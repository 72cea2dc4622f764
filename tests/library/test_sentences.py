import random
from dataclasses import dataclass
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.periods import Calendar, period_from
from imagehash_app.library.search.search import Search
from tests.library.photos import TOWNS, save_tagged

PEOPLE, KEYWORDS = ("Ida Brook", "Noor", "May"), ("lantern", "sled", "turkey")
FOLDERS, CAMERAS = ("Harbour Days", "Attic"), ("Canon EOS R5", "Pixel 7")
COUNTRIES = {"Porto": "Portugal", "Faro": "Portugal", "Vienna": "Austria", "Izmir": "Turkey"}


@dataclass(frozen=True)
class Photo:
    name: str
    folder: str
    day: date
    town: str
    people: list
    keywords: list
    stars: int
    camera: str


def _photos():
    draw = random.Random(5)
    for number in range(48):
        yield Photo(
            f"{number}.jpg",
            draw.choice(FOLDERS),
            date(2014, 1, 1) + timedelta(draw.randrange(4 * 365)),
            draw.choice([*TOWNS, ""]),
            draw.sample(PEOPLE, draw.randrange(3)),
            draw.sample(KEYWORDS, draw.randrange(3)),
            draw.randrange(6),
            draw.choice(CAMERAS),
        )


PHOTOS = list(_photos())


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sentences")
    for seed, each in enumerate(PHOTOS):
        facts = {key: value for key, value in vars(each).items() if key not in ("name", "folder")}
        save_tagged(folder / "all" / each.folder / each.name, seed, **facts)
    save_tagged(folder / "all" / "Noor without a sled 2031.jpg", 99, day=date(2001, 1, 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(folder / "home"))
        with AppLibrary(folder / "library.db") as library:
            library.index(folder / "all")
            yield library


def found(library, sentence):
    hits = library.search(text=sentence, top=99)
    return {hit.path.name for hit in hits if hit.good and hit.path.stem.isdigit()}


def meant(is_wanted):
    return {each.name for each in PHOTOS if is_wanted(each)}


def clauses(draw):
    """One for each field, as words and as a plain test."""
    year, month, stars = draw.randrange(2014, 2018), draw.randrange(1, 13), draw.randrange(1, 6)
    town, other = draw.sample(list(TOWNS), 2)
    person, keyword, folder = (
        draw.choice(PEOPLE[:2]),
        draw.choice(KEYWORDS[:2]),
        draw.choice(FOLDERS),
    )
    when = [
        (f"in {year}", lambda p: p.day.year == year),
        (f"in {date(year, month, 1):%B}", lambda p: p.day.month == month),
        (f"before {year}", lambda p: p.day.year < year),
        (f"since {date(year, month, 1):%B %Y}", lambda p: p.day >= date(year, month, 1)),
        (f"from {year} to {year + 1}", lambda p: year <= p.day.year <= year + 1),
        (f"in spring {year}", lambda p: p.day.year == year and 3 <= p.day.month <= 5),
    ]
    where = [
        (f"in {town}", lambda p: p.town == town),
        (f"in {COUNTRIES[town]}", lambda p: COUNTRIES.get(p.town) == COUNTRIES[town]),
        (f"in {town} or {other}", lambda p: p.town in (town, other)),
    ]
    return [
        draw.choice(when),
        draw.choice(where),
        (f"with {person}", lambda p: person in p.people),
        (keyword, lambda p: keyword in p.keywords),
        (f"from {folder}", lambda p: p.folder == folder),
        (f"{stars} stars", lambda p: p.stars >= stars),
        ("taken with a Pixel", lambda p: p.camera == "Pixel 7"),
    ]


def test_sentences_made_of_conditions_find_what_a_plain_evaluation_does(archive):
    draw, answered = random.Random(1), 0
    for _ in range(300):
        chosen = [
            (*each, draw.random() < 0.25) for each in draw.sample(clauses(draw), draw.randint(1, 3))
        ]
        parts = (
            f"{draw.choice(['not', 'except'])} {words}" if no else words for words, _, no in chosen
        )
        sentence = draw.choice(["", "show me photos ", "pictures "]) + " ".join(parts)
        sentence = draw.choice([str, str.upper, str.lower])(sentence)
        expected = meant(lambda p, chosen=chosen: all(holds(p) != no for _, holds, no in chosen))
        assert found(archive, sentence) == expected, sentence
        answered += bool(expected)
    assert answered > 200


@pytest.mark.parametrize(
    ("sentence", "is_wanted"),
    [
        ("Wien", lambda p: p.town == "Vienna"),
        ("ｉｎ　Ｐｏｒｔｏ　２０１５", lambda p: p.town == "Porto" and p.day.year == 2015),
        ("Porto, Faro or Vienna", lambda p: p.town in ("Porto", "Faro", "Vienna")),
        ("Ida and Noor", lambda p: {"Ida Brook", "Noor"} <= set(p.people)),
        ("Noor without Ida", lambda p: "Noor" in p.people and "Ida Brook" not in p.people),
        ("Turkey", lambda p: p.town == "Izmir" or "turkey" in p.keywords),
        ("in Turkey", lambda p: p.town == "Izmir"),
        ("label:turkey", lambda p: "turkey" in p.keywords),
        ('"turkey"', lambda p: "turkey" in p.keywords),
        ("May", lambda p: p.day.month == 5 or "May" in p.people),
        ("folder Attic", lambda p: p.folder == "Attic"),
        ("lanterns", lambda p: "lantern" in p.keywords),
        ("décembre", lambda p: p.day.month == 12),
        (
            "Noor in Porto or Ida in Vienna",
            lambda p: {"Porto": "Noor", "Vienna": "Ida Brook"}.get(p.town) in p.people,
        ),
        (
            "Porto in 2015 and Faro in 2016",
            lambda p: (p.town, p.day.year) in [("Porto", 2015), ("Faro", 2016)],
        ),
        ("Noor or not Ida", lambda p: "Noor" in p.people or "Ida Brook" not in p.people),
        ("neither Noor nor Ida", lambda p: not {"Noor", "Ida Brook"} & set(p.people)),
        ("after 2014 and before 2017", lambda p: 2014 < p.day.year < 2017),
        ("less than 3 stars", lambda p: p.stars < 3),
        ("unrated", lambda p: p.stars == 0),
    ],
)
def test_what_a_sentence_finds(archive, sentence, is_wanted):
    assert found(archive, sentence) == meant(is_wanted) != set()


@pytest.mark.parametrize(
    ("sentence", "plainly"),
    [
        ("(Noor or Ida) and #sled", "Noor or Ida sled"),
        ("'Noor' - 2015", "Noor 2015"),
        ("I'm looking for photos and videos of just Noor", "Noor"),
        ("everything that doesn't have Noor", "not Noor"),
        ("anything but sleds", "not sled"),
        ("sled -lantern", "sled without lantern"),
        ("Noor outside Porto", "Noor not in Porto"),
        ("Noor without herons and sleds", "Noor without sled"),
        ("Noor without big sleds", "Noor"),
        ("May, June or July 2016", "May to July 2016"),
        ("2014 2016", "2014 or 2016"),
        ("in Faro or Turkey", "Faro or Izmir"),
        ("tagged as turkey", "label:turkey"),
        ("in the Attic folder", "from Attic"),
        ("Folder: attic label:sleds", "Attic sled"),
        ("more than 3 stars", "4 stars"),
        ("3 stars or less", "not 4 stars"),
    ],
)
def test_other_ways_to_say_the_same(archive, sentence, plainly):
    assert found(archive, sentence) == found(archive, plainly) != set()


@pytest.mark.parametrize("words", ["no-parking", "tin can", "C++", "drive-in", "camera bag"])
def test_small_words_and_signs_stay_where_they_are_part_of_a_thing(archive, words):
    understood = archive.search(text=f"{words} in 2015").understood
    assert [(each.words, each.negated) for each in understood] == [(words, False), ("2015", False)]


def test_a_name_need_not_have_the_small_words_unless_they_are_quoted(archive):
    assert [hit.path.name for hit in archive.search(text="2031 and the jpg")] == [
        "Noor without a sled 2031.jpg"
    ]
    assert archive.search(text='"2031 and the jpg"') == []


@pytest.mark.parametrize(
    ("sentence", "dropped", "left"),
    [
        ("sled without Noor or Ida", "Noor", "sled without Ida"),
        ("Noor in Porto or Faro", "Porto", "Noor in Faro"),
        ("Noor in Porto or Ida in Faro", "Ida", "Noor in Porto or in Faro"),
        ("sled in the Attic folder", "Attic", "sled"),
        ("Porto Noor's sled", "Noor", "Porto sled"),
    ],
)
def test_dropping_a_term_leaves_the_others_as_they_were(archive, sentence, dropped, left):
    read = archive.searcher.answer(Search(sentence)).sentence
    assert read.without(next(term for term in read.terms if term.words == dropped)) == left


@pytest.mark.parametrize("sentence", ["sleds", "Noor's sled", "Wien", "Harbour Days", "4 stars"])
def test_a_term_can_be_read_as_each_of_its_fields(archive, sentence):
    read = archive.searcher.answer(Search(sentence)).sentence
    for reading in read.terms[0].readings:
        narrowed = archive.searcher.answer(Search(read.reading_as(read.terms[0], reading.field)))
        assert narrowed.sentence.terms[0].readings == (reading,)


def test_a_name_with_all_the_words_as_typed_is_still_found(archive):
    hits = archive.search(text="Noor without a sled 2031")
    assert [hit.path.stem for hit in hits] == ["Noor without a sled 2031"]


def test_conditions_alone_give_the_newest_first_and_say_what_was_understood(archive):
    hits = archive.search(text="photos of Noor not in 2015", top=99, since=date(2014, 1, 1))
    days = [PHOTOS[int(hit.path.stem)].day for hit in hits]
    assert days == sorted(days, reverse=True) != []
    assert [(each.field, each.value, each.words, each.negated) for each in hits.understood] == [
        ("person", "Noor", "Noor", False),
        ("date", "2015-01-01/2015-12-31", "2015", True),
    ]


def test_the_condition_that_empties_a_result_is_named_and_can_be_dropped(archive):
    results = archive.searcher.answer(Search("Noor in 1999 in Porto"))
    assert (len(results.ids), results.culprit.words) == (0, "1999")
    assert results.sentence.without(results.culprit) == "Noor in Porto"


def test_suggestions_complete_the_last_word_and_count(archive):
    offered = {each.sentence: each.images for each in archive.searcher.complete("Noor in por")}
    assert offered == {
        "Noor in Portugal": len(meant(lambda p: p.town in ("Porto", "Faro"))),
        "Noor in Porto": len(meant(lambda p: p.town == "Porto")),
    }


def test_places_are_summed_up_and_each_finds_its_images(archive):
    portugal = next(each for each in archive.places.countries() if each.name == "Portugal")
    assert {town.name for town in portugal.towns} == {"Porto", "Faro"}
    for place in (portugal, *portugal.towns):
        assert len(archive.search(text="photos", top=99, place=place.value)) == place.images


_PIECES = (
    'not or and in " : place: date: collection:x folder:~x 31 0000 9999 2015 - / . since May stars'
    " ( ) ' late camera label: Noor 1800 winter"
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(max_size=6) | st.sampled_from(_PIECES.split()), min_size=1, max_size=8))
def test_any_text_is_answered(archive, pieces):
    text = " ".join(pieces)
    results = archive.searcher.answer(Search(text))
    assert len(set(results.ids.tolist())) == len(results.ids)
    assert all(each.images for each in archive.searcher.complete(text))
    assert all(
        len(results.sentence.without(term)) < len(results.sentence.text)
        for term in results.sentence.terms
    )


@pytest.mark.parametrize(
    ("words", "period"),
    [
        ("last summer", "2023-06-01/2023-08-31"),
        ("this summer", "2024-06-01/2024-08-31"),
        ("winter 2020", "2019-12-01/2020-02-29"),
        ("yesterday", "2024-07-09/2024-07-09"),
        ("last week", "2024-07-01/2024-07-07"),
        ("two years ago", "2022-01-01/2022-12-31"),
        ("14 to 20 july 2019", "2019-07-14/2019-07-20"),
        ("between november and february", "--11-01/--02-29"),
        ("after march 2021", "2021-04-01/.."),
        ("the 90s", "1990-01-01/1999-12-31"),
        ("july 14 - 20 , 2019", "2019-07-14/2019-07-20"),
        ("july 14 - 20 august", "--07-14/--08-20"),
        ("2018 - 19", "2018-01-01/2019-12-31"),
        ("winter 2018 - 2019", "2018-12-01/2019-02-28"),
        ("summer ' 19", "2019-06-01/2019-08-31"),
        ("late winter", "--02-01/--02-29"),
        ("early 2019", "2019-01-01/2019-04-30"),
        ("older than 2019", "../2018-12-31"),
        ("2019 onwards", "2019-01-01/.."),
        ("3 . 4 . 2020", "2020-04-03/2020-04-03"),
    ],
)
def test_periods(words, period):
    read, end = Calendar(date(2024, 7, 10)).read(words)
    assert (str(read), end, period_from(period)) == (period, len(words), read)


def test_seasons_are_the_other_way_round_in_the_south():
    assert str(Calendar(date(2024, 7, 10), is_southern=True).read("summer")[0]) == "--12-01/--02-29"


def test_a_flag_is_set_only_by_a_yes(archive):
    fields = [archive.search(text=f"hidden:{each}").understood[0].field for each in ("yes", "no")]
    assert fields == ["hidden", "words"]
