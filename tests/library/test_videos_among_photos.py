"""The library's other features, with videos in it."""

import csv
import shutil

import numpy as np
import pytest

from imagehash_app.errors import TrashRefused
from imagehash_app.library.export.file_copies import copy_files
from imagehash_app.progress import ignore_progress
from tests.library.photos import listing_of, save_photo
from tests.library.test_videos import film_at, listed


@pytest.fixture
def film(library, photos):
    path = film_at(photos / "red" / "film.mp4").path
    library.index(photos, videos=True)
    return path


@pytest.fixture
def to_bin(tmp_path):
    (tmp_path / "bin").mkdir()
    return lambda path: path.rename(tmp_path / "bin" / path.name)


def groups_with(name, groups):
    found = [(each.kind, {path.name for path in each.paths}) for each in groups]
    return [(kind, names) for kind, names in found if any(name in each for each in names)]


def look_alikes(library, folder):
    """The film encoded again, and its poster as a picture."""
    film_at(folder / "film-again.mp4", options={"crf": "30"})
    poster = library.images.preview(listed(library)["film.mp4"].id, 1000)
    poster.save(folder / "film-poster.png")


def test_only_the_same_bytes_are_a_duplicate(library, photos, film):
    look_alikes(library, photos)
    shutil.copy(film, photos / "film-copy.mp4")
    library.index()
    groups = library.duplicates.find(similar=True)
    assert groups_with("film", groups) == [("exact", {"film.mp4", "film-copy.mp4"})]


def test_a_card_is_checked_for_its_videos(library, film, tmp_path):
    card = tmp_path / "card"
    look_alikes(library, card)
    shutil.copy(film, card / "film-copy.mp4")
    groups = library.duplicates.find(card, similar=True)
    assert groups_with("film", groups) == [("exact", {"film.mp4", "film-copy.mp4"})]
    assert not groups.unread
    assert not library.duplicates.find(film.parent).unread
    library.passes.turn("videos", False)
    groups = library.duplicates.find(card, similar=True)
    assert not groups_with("film", groups)
    assert {path.name for path in groups.unread} == {"film-copy.mp4", "film-again.mp4"}


def test_the_trash_takes_a_video_only_for_the_same_bytes(library, photos, film, to_bin):
    look_alikes(library, photos)
    shutil.copy(film, photos / "copy.mp4")
    library.index()
    by_name = listed(library)
    for other in ("film-again.mp4", "film-poster.png"):
        for pair in ((other, "film.mp4"), ("film.mp4", other)):
            with pytest.raises(TrashRefused, match="same bytes"):
                library.trash.move(*map(by_name.get, pair), to_bin)
    trashed = library.trash.move(by_name["copy.mp4"], by_name["film.mp4"], to_bin)
    assert not (photos / "copy.mp4").exists()
    back = library.trash.restore(trashed)
    assert (
        library.images.cut_out(back.id, 100, library.images.frame_times(back.id)[-1]).width == 100
    )


def test_a_video_with_its_own_sidecar_is_not_proposed(library, photos, film):
    for path, text in ((film, "English"), (shutil.copy(film, photos / "copy.mp4"), "French")):
        path.with_suffix(".srt").write_text(text)
    library.index()
    (group,) = (each for each in library.duplicates.find() if film in each.paths)
    assert not group.surplus


def test_a_film_does_not_follow_its_cover(library, photos, film, to_bin, tmp_path):
    cover = shutil.copy(photos / "red" / "red-0.jpg", film.with_suffix(".jpg"))
    library.index()
    (tmp_path / "out").mkdir()
    copy_files([cover], tmp_path / "out", ignore_progress)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["film.jpg"]
    by_name = listed(library)
    library.trash.move(by_name["film.jpg"], by_name["red-0.jpg"], to_bin)
    assert film.exists() and not cover.exists()


@pytest.mark.parametrize("flags", ["faststart", "frag_keyframe", "frag_keyframe+empty_moov"])
def test_a_film_and_its_notes_outlive_its_cover(library, photos, to_bin, flags):
    film = film_at(photos / "talk.mp4", muxing={"movflags": flags}, options={"g": "10"}).path
    shutil.copy(photos / "red" / "red-0.jpg", photos / "talk.jpg")
    for name in ("talk.json", "talk.jpg.json"):
        (photos / name).write_text("{}")
    library.index(photos, videos=True)
    by_name = listed(library)
    library.trash.move(by_name["talk.jpg"], by_name["red-0.jpg"], to_bin)
    assert {path.name for path in photos.glob("talk*")} == {"talk.mp4", "talk.json"}
    assert film.name in by_name


def test_exports_have_one_row_for_a_video(library, film, tmp_path):
    paths = [str(info.path) for info in library.images.info(library.images.ids())]
    library.exports.write(tmp_path / "codes.npz")
    with np.load(tmp_path / "codes.npz") as saved:
        assert saved["paths"].tolist() == paths
        code = saved["codes"][paths.index(str(film))]
    assert np.array_equal(code, library.searcher.code(listed(library)["film.mp4"].id))
    library.exports.write(tmp_path / "list.csv")
    with (tmp_path / "list.csv").open(encoding="utf-8-sig") as file:
        assert [row["path"] for row in csv.DictReader(file)] == paths
    assert len(listing_of(library).ids) == len(paths)


@pytest.mark.parametrize("text", ["path,label\nfilm.mp4,holiday\n", "red/film.mp4,holiday\n"])
def test_a_label_file_names_a_video(library, photos, film, text):
    (photos / "labels.csv").write_text(text)
    library.labels.import_csv(photos / "labels.csv")
    assert "holiday" in library.labels.of(film)


def test_a_video_counts_once_among_the_labelled(library, photos, film):
    counts = library.labels.counts()
    assert counts["red"] == counts["blue"] + 1
    for seed in range(30):
        save_photo(photos / "other" / f"{seed}.jpg", 100 + seed)
    loose = film_at(photos / "loose.mp4", [8, 9]).path
    library.index()
    library.train("stph", bits=16)
    assert {each.image_id for each in library.suggestions.proposals()} <= {
        listed(library)[loose.name].id
    }
    assert library.report_card.compare().best.precision > 50
