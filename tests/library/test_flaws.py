import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from imagehash_app.descriptors import SIGLIP2
from imagehash_app.imaging.flaws import FLAWS, flaws_of
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.search.by_flaws import NotChecked
from imagehash_app.library.search.conditions import where
from imagehash_app.library.search.search import Search
from imagehash_app.library.workers.pictures import as_thumbnail, from_thumbnail
from imagehash_app.store import settings
from tests.library.photos import save_photo, save_tagged, tinted_folder
from tests.released.make_library import ROOT
from tests.videos import write_film


def sharp(size=(320, 240), seed=0, ground="tan"):
    """Discs of all colours, one over another."""
    rng, picture = np.random.default_rng(seed), Image.new("RGB", size, ground)
    for _ in range(60):
        colour = tuple(rng.integers(0, 256, 3).tolist())
        radius = rng.uniform(0.03, 0.15) * size[0]
        ImageDraw.Draw(picture).circle(tuple(rng.random(2) * size), radius, colour)
    return picture


def blurred(picture):
    return picture.filter(ImageFilter.GaussianBlur(2))


def dimmed(picture):
    return picture.point(lambda level: level // 4)


def faded(picture):
    return picture.point(lambda level: 165 + level // 3)


def with_disc(ground, colour, radius=12):
    ImageDraw.Draw(ground).circle((150, 110), radius, colour)
    return ground


def plain(colour, size=(320, 240)):
    return Image.new("RGB", size, colour)


def page():
    ImageDraw.Draw(picture := plain("white", (900, 1200))).text((80, 80), "Paid", "black")
    return picture.resize((288, 384), Image.Resampling.LANCZOS)


def cream():
    """White at the top, as under a lamp."""
    return Image.composite(
        plain((255, 215, 170)), plain("white"), Image.linear_gradient("L").resize((320, 240))
    )


def shaken(picture):
    pixels = np.asarray(picture)
    steps = [np.roll(pixels, step, axis=1) for step in range(15)]
    return Image.fromarray(np.mean(steps, axis=0).astype(np.uint8))


CASES = {
    "sharp": (sharp(), ()),
    "out of focus": (blurred(sharp()), ("blurry",)),
    "shaken": (shaken(sharp()), ("blurry",)),
    "dim": (dimmed(sharp()), ("dark",)),
    "dim and soft": (dimmed(blurred(sharp())), ("blurry", "dark")),
    "faded": (faded(sharp()), ("washed_out",)),
    "overexposed": (
        sharp(ground="sienna").point(lambda level: min(4 * level, 255)),
        ("washed_out",),
    ),
    "grey": (plain("grey"), ("blank",)),
    "pure blue": (plain("blue"), ("blank",)),
    "lens cap": (plain("black"), ("dark", "blank")),
    "tiny": (sharp((32, 32)), ()),
    "tiny and soft": (blurred(sharp((32, 32))), ("blurry",)),
    "tiny and dim": (dimmed(sharp((32, 32))), ("dark",)),
    "one pixel": (plain("grey", (1, 1)), ("blank",)),
    "one row": (sharp().crop((0, 100, 320, 101)), ()),
    "bird in the sky": (with_disc(plain("skyblue"), "black", 4), ()),
    "soft ground": (with_disc(sharp().filter(ImageFilter.GaussianBlur(9)), "maroon"), ()),
    "small product on white": (with_disc(plain("white"), "navy", 5), ()),
    "yellow product on white": (with_disc(plain("white"), "yellow", 60), ()),
    "light product on white": (with_disc(plain("white"), (180, 180, 180), 60), ()),
    "product on cream": (with_disc(cream(), "saddlebrown", 50), ()),
    "product on black": (with_disc(plain("black"), "silver", 30), ()),
}


@pytest.mark.parametrize("name", CASES)
def test_a_thumbnail_tells(name):
    picture, flaws = CASES[name]
    assert flaws_of(from_thumbnail(as_thumbnail(picture))) == flaws


def test_a_page_with_one_word_is_not_blank():
    assert "blank" not in flaws_of(from_thumbnail(as_thumbnail(page())))


def test_a_sky_of_stars_is_not_blank():
    sky = Image.new("RGB", (2000, 1500), (8, 8, 20))
    for left, top in np.random.default_rng(0).integers(0, 1490, (300, 2)).tolist():
        sky.paste("white", (left, top, left + 3, top + 3))
    sky.thumbnail((384, 384))
    assert "blank" not in flaws_of(from_thumbnail(as_thumbnail(sky)))


def save_flawed(folder):
    """1 is sound, 2 blurry, 3 dark, 4 washed out and 5 blank. The even ones are from 2019."""
    pictures = sharp(), blurred(sharp()), dimmed(sharp()), faded(sharp()), plain("grey")
    for number, picture in enumerate(pictures, 1):
        path = save_tagged(folder / f"{number}.jpg", 0, date(2019 + number % 2, 5, 1))
        with Image.open(path) as tagged:
            exif = tagged.info["exif"]
        picture.save(path, exif=exif)
    return folder


@pytest.fixture
def flawed(library, tmp_path):
    library.index(save_flawed(tmp_path / "photos"))
    return library


def listed(library, sentence=None, **filters):
    return "".join(sorted(each.path.stem for each in library.list(sentence, **filters)))


def test_the_first_search_checks_the_thumbnails_and_indexing_does_not(flawed, decoded):
    decoded.clear()
    assert flawed.status().passes["flaws"].done == 0
    assert [listed(flawed, **{flaw: True}) for flaw in FLAWS] == ["2", "3", "4", "5"]
    assert decoded == []


def test_new_and_changed_pictures_are_checked(flawed, tmp_path):
    assert listed(flawed, dark=True) == "3"
    dimmed(sharp(seed=1)).save(tmp_path / "photos" / "6.jpg")
    sharp(seed=2).save(tmp_path / "photos" / "3.jpg")
    flawed.index()
    assert listed(flawed, dark=True) == "6"


def test_nothing_answers_from_the_part_that_is_checked(flawed):
    with pytest.raises(NotChecked):
        flawed.images.ids(where(dark=True))


def test_an_offline_drive_is_checked_by_its_thumbnails(flawed, tmp_path, caplog):
    (tmp_path / "photos").rename(tmp_path / "away")
    flawed.index()
    assert (listed(flawed, blurry=True), caplog.text) == ("2", "")


def test_what_cannot_be_checked_is_told_of_until_it_returns(flawed, tmp_path, caplog):
    flawed._workspace.thumbnails.remove([each.digest for each in flawed.list(name="2.jpg")])
    (tmp_path / "photos").rename(tmp_path / "away")
    flawed.index()
    assert listed(flawed, "blurry or dark") == "3"
    assert "1 of 5 images could not be read" in caplog.text
    (tmp_path / "away").rename(tmp_path / "photos")
    flawed.index()
    caplog.clear()
    assert (listed(flawed, "blurry or dark"), caplog.text) == ("23", "")


def test_an_older_library_is_checked(tmp_path, decoded):
    stored = Path(__file__).parents[1] / "released" / "format-7.db"
    with AppLibrary(shutil.copy(stored, tmp_path)) as library:
        library.roots.relocate(ROOT, tinted_folder(tmp_path / "photos", each=4))
        assert listed(library, blank=True) == ""
        assert library.status().passes["flaws"].done == 12


def test_a_video_is_not_judged_by_its_poster(library, tmp_path):
    write_film(save_flawed(tmp_path / "photos") / "7.mp4", [dimmed(sharp())] * 2)
    library.index(tmp_path / "photos", videos=True)
    assert (listed(library, kind="video"), listed(library, dark=True)) == ("7", "3")


def test_a_saved_search_keeps_its_flag(flawed):
    flawed.searches.save("Soft", Search(condition=where(blurry=True)))
    search = flawed.searches.open(flawed.searches.all()[0].id).search
    assert [each.path.stem for each in flawed.images.info(flawed.searcher.answer(search).ids)] == [
        "2"
    ]


def test_sentences_say_them(flawed):
    meant = {
        "blurry": "2",
        "out-of-focus shots": "2",
        "Too dark": "3",
        "washed out": "4",
        "washed-out pictures": "4",
        "the blank ones": "5",
        "dark:yes": "3",
        "blurry or dark photos from 2019": "2",
        "dark or blurry": "23",
        "dark 2020": "3",
        "photos that are dark, blank or blurry": "235",
        "without blurry": "1345",
        "without blurry and dark photos": "145",
        "not dark, washed out or blank": "12",
    }
    assert {sentence: listed(flawed, sentence) for sentence in meant} == meant


def test_ordinary_phrases_stay_words(flawed):
    phrases = (
        *("dark chocolate", "blank wall", "washed out jeans", "dog with a blurry background"),
        *("cat in the dark", "city after dark", "point blank", "dark and stormy night"),
        *("dark or blank wall", "blank picture frame", "dark-haired man", '"blurry"'),
    )
    for phrase in phrases:
        assert {each.field for each in flawed.search(text=phrase).understood} <= {"words", "date"}
    assert flawed.status().passes["flaws"].done == 0


def test_a_label_or_a_folder_keeps_its_name(flawed, tmp_path):
    (tmp_path / "photos" / "Blank").mkdir()
    sharp(seed=3).save(tmp_path / "photos" / "Blank" / "6.jpg")
    flawed.index()
    flawed.labels.put(tmp_path / "photos" / "1.jpg", ["dark"])
    sentences = "blank", "dark", "blank:yes", "too dark"
    assert [listed(flawed, each) for each in sentences] == ["6", "1", "5", "3"]


@pytest.fixture
def with_a_stray(library, tmp_path):
    photos = tinted_folder(tmp_path / "photos", each=12)
    sharp().save(photos / "red" / "stray.jpg")
    save_photo(photos / "few" / "a.jpg")
    sharp(seed=1).save(photos / "few" / "b.jpg")
    library.index(photos)
    return library


def test_an_outlier_is_unlike_its_label(with_a_stray, tmp_path):
    assert listed(with_a_stray, outlier=True) == "stray"
    assert listed(with_a_stray, "outliers in red") == "stray"
    assert listed(with_a_stray, outlier=True, label="blue") == ""
    with_a_stray.labels.put(tmp_path / "photos" / "red" / "stray.jpg", ["few"])
    assert listed(with_a_stray, "outliers") == ""


def test_subjects_judge_and_look_fills_their_gaps(tiny_siglip, threads_for_workers, with_a_stray):
    with_a_stray.index(subjects=True)
    vectors = np.random.default_rng(0).normal(1, 0.01, (39, 8)).astype(np.float16)
    with with_a_stray._store.write() as db:
        named = db.execute("SELECT name, content_id FROM images").fetchall()
        for vector, (name, id_) in zip(vectors, named, strict=True):
            vector *= -1 if name == b"blue-3.jpg" else 1
            sql = "UPDATE vectors SET vector = ? WHERE content_id = ? AND descriptor_key = ?"
            db.execute(sql, (vector.tobytes(), id_, SIGLIP2.key))
    assert listed(with_a_stray, outlier=True) == "blue-3"
    with with_a_stray._store.write() as db:
        sql = "DELETE FROM vectors WHERE content_id = ? AND descriptor_key = ?"
        db.execute(sql, (dict(named)[b"stray.jpg"], SIGLIP2.key))
        settings.note_new_results(db)
    assert listed(with_a_stray, outlier=True) == "blue-3stray"


def test_without_labels_there_is_no_outlier(flawed):
    assert listed(flawed, outlier=True) == ""


def test_a_sentence_may_start_with_a_minus(flawed):
    without = {image.path for image in flawed.list("-blurry")}
    assert without == {image.path for image in flawed.list("not blurry")}
    assert "1.jpg" in {path.name for path in without}
