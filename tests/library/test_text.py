"""Finding pictures by their text, and keeping it private. No test here needs the models."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from imagehash_app.__main__ import main
from imagehash_app.descriptors import SIGLIP2
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.search import by_text, grading
from imagehash_app.library.search.by_words import WordsSearch
from imagehash_app.library.search.search import Search
from imagehash_app.records import Line
from imagehash_app.store import contents, writings
from tests.library.photos import photo
from tests.library.reading import Scribe
from tests.videos import write_film

TEXTS = {
    "2019-03-05 a.jpg": "SOON HUAT HARDWARE\nTel 07-5547360\nTotal RM12.50",
    "2019-07-09 b.jpg": "Receipt\nCity Hardware\nPaint and brushes",
    "c.png": "Booking AB-7731904\nGrüße aus München\nyour parcel arrives\non Thursday",
    "d.png": "您的快递已经送达前台\nパスワードを変更しました",
    "e.jpg": "Thursday arrives parcel\nINV0ICE for the insuranse\nSeat 1987, March",
    "f.jpg": "",
    "g.jpg": '=HYPERLINK("x") <b>NEAR</b> OR *',
}


@pytest.fixture
def scribe(monkeypatch):
    return Scribe(monkeypatch)


@pytest.fixture
def read(library, scribe, tmp_path):
    for name, text in TEXTS.items():
        scribe.write(tmp_path / "in" / name, text)
    library.index(tmp_path / "in", read_text=True)
    return library


def found(library, words, **filters):
    """The last letter of each good match's stem."""
    return "".join(hit.path.stem[-1] for hit in library.search(text=words, **filters) if hit.good)


def run(monkeypatch, library, *arguments):
    monkeypatch.setattr("sys.argv", ["app", *map(str, arguments), "--library", str(library.path)])
    with pytest.raises(SystemExit) as ending:
        raise SystemExit(main())
    assert not ending.value.code


def test_sentences_find_the_text(read):
    expected = {
        "hardware": "ba",
        "receipt hardware March": "a",
        "hardware without paint": "a",
        "brushes or booking": "cb",
        "5547360": "a",
        "075547360": "a",
        "4736": "a",
        "ab-7731904": "c",
        "31904": "c",
        "12.50": "a",
        '"parcel arrives on thursday"': "c",
        '"arrives parcel"': "e",
        "GRUSSE munchen": "c",
        "快递": "d",
        "パスワード": "d",
        "递快": "",
        "invoice": "e",
        "insurance": "e",
        '"insurance"': "",
        "saint": "",
        "ware": "",
        "says:paint": "b",
        "1987": "e",
        "2019": "ba",
        "March": "a",
        "seat March": "e",
        "seat 1987": "e",
        "parcel arrives on Thursday": "c",
        "photo that says brushes": "b",
        "without hardware": "cdefg",
        '2019 without "soon huat"': "b",
        "says:hardware without paint": "a",
    }
    answers = {words: found(read, words) for words in expected}
    assert {w: sorted(a) for w, a in answers.items()} == {w: sorted(a) for w, a in expected.items()}


def test_the_exact_word_and_the_right_paper_come_first(read, scribe, tmp_path):
    scribe.write(tmp_path / "in/2001-01-01 h.jpg", "insurance")
    scribe.write(tmp_path / "in/2021-01-01 i.jpg", "hardware")
    read.index()
    assert found(read, "insurance") == "he"
    assert found(read, "hardware") == "iba"
    assert found(read, "hardware receipt") == "bia"


def test_a_result_has_the_line_that_matched(read):
    lines = {
        "4736": "Tel 07-5547360",
        "invoice": "INV0ICE for the insuranse",
        "paint brushes city": "Paint and brushes",
        "says:booking": "Booking AB-7731904",
        "f.jpg": None,
    }
    assert {words: read.search(text=words)[0].line for words in lines} == lines


def test_a_tile_gets_a_long_line_from_its_match_on(read, scribe, tmp_path):
    scribe.write(
        tmp_path / "in/h.jpg", "Thank you for shopping with us, your code is maple-4821 today"
    )
    read.index()
    results = read.searcher.answer(Search("maple"))
    assert [*read.texts.matched(results.by_text, results.ids).values()] == ["…maple-4821 today"]


def test_the_syntax_of_the_index_is_plain_text(read):
    for words in ('"NEAR" *', "hyperlink(", '"b near b or"', "<b>near</b>", 'says:"^near"'):
        assert found(read, words) == "g", words
    for words in ("*", '""', "words:tails:x", "\ud800", "says:*", "q " * 400, "_"):
        assert all(hit.line is None for hit in read.search(text=words))


def test_the_filter_follows_what_the_pass_reads_later(library, scribe, tmp_path):
    scribe.write(tmp_path / "in/a.jpg", "platform nine")
    library.index(tmp_path / "in")
    assert not list(library.list(says="platform"))
    library.passes.turn("text", True)
    library.passes.run()
    assert [image.path.name for image in library.list(says="platform")] == ["a.jpg"]
    assert library.status().passes["text"].done == 1


def test_a_common_word_is_found_in_the_same_images(read, monkeypatch):
    monkeypatch.setattr(by_text, "_FEW", 0)
    assert found(read, "hardware") == "ba"


def test_a_hidden_picture_is_not_found_by_its_text(read):
    (image,) = read.list("paint")
    read.opinions.set("hidden", [image.id], True)
    assert found(read, "hardware") == "a"


def test_a_sign_comes_after_pictures_of_the_thing(read, tiny_siglip, monkeypatch):
    """The model is made to like the sign best, as it reads too."""
    read.index(subjects=True)
    ids = {image.path.stem[-1]: image.id for image in read.list()}

    def scores(self, rows, named):
        liked = {ids["b"]: 0.4, ids["f"]: 0.3}
        return np.array([liked.get(id_, -1.0) for id_ in self._snapshot.image_ids[rows].tolist()])

    monkeypatch.setattr(WordsSearch, "_plain_scores", scores)
    monkeypatch.setattr(grading, "good_from", lambda *_: 0.2)
    monkeypatch.setattr(grading, "names_a_thing", lambda _: True)
    assert found(read, "paint") == "fb"
    assert found(read, '"paint"') == "bf"
    assert found(read, "5547360")[0] == "a"
    monkeypatch.setattr(WordsSearch, "without", lambda _, found: found)
    assert found(read, "street without paint") == "bf"
    assert found(read, 'street without "paint"') == "f"
    assert found(read, "receipt without paint") == "f"


def test_likely_documents_are_read_first(library, scribe, tmp_path, tiny_siglip, monkeypatch):
    for name in ("2020-01-01.jpg", "2019-01-01.jpg", "2018-01-01.png", "2017-01-01.jpg"):
        scribe.write(tmp_path / "in" / name, "")
    library.index(tmp_path / "in", subjects=True)
    with library._store.read() as db:
        oldest = contents.id_of(db, next(library.list("2017")).digest)
        vector = contents.vectors(db, [oldest], SIGLIP2.key)[0].astype(float)
    monkeypatch.setattr(library._workspace, "describe_words", lambda _: vector)
    monkeypatch.setattr(
        "imagehash_app.library.passes.text._LIKE_A_DOCUMENT", vector @ vector - 1e-6
    )
    library.index(read_text=True)
    assert [name[:4] for name in scribe.order] == ["2018", "2017", "2020", "2019"]


def test_no_byte_of_the_text_stays_when_its_folder_goes(read, scribe, tmp_path):
    secrets = [b"zqxsecretword", b"86420975", b"jkvearlier"]
    scribe.write(tmp_path / "private/x.jpg", "zqxsecretword 86420975")
    gone = scribe.write(tmp_path / "private/y.jpg", "jkvearlier")
    read.index(tmp_path / "private")

    def kept():
        data = b"".join(path.read_bytes() for path in tmp_path.glob("library.db*"))
        return [each for each in secrets if each[2:] in data]  # The index shares first letters.

    assert kept() == secrets
    gone.unlink()
    read.index()
    read.backup(tmp_path / "library.db.zip")
    read.roots.remove(tmp_path / "private")
    assert kept() == []
    assert found(read, "zqxsecretword") == "" and found(read, "hardware") == "ba"


def test_the_text_is_exported_only_on_request(read, tmp_path, monkeypatch):
    run(monkeypatch, read, "export", tmp_path / "plain.json")
    assert "HUAT" not in (tmp_path / "plain.json").read_text()
    run(monkeypatch, read, "export", tmp_path / "all.json", "--with-text")
    rows = json.loads((tmp_path / "all.json").read_text())
    assert {Path(row["path"]).name: row["text"] for row in rows} == TEXTS
    read.exports.write(tmp_path / "all.csv", with_text=True)
    with open(tmp_path / "all.csv", encoding="utf-8-sig", newline="") as file:
        (cell,) = (row["text"] for row in csv.DictReader(file) if "HYPERLINK" in row["text"])
    assert not cell.startswith("=")
    with pytest.raises(InvalidRequest, match="only into"):
        read.exports.write(tmp_path / "all.npz", with_text=True)


def test_the_command_gives_the_line(read, monkeypatch, capsys):
    run(monkeypatch, read, "search", "--text", "4736", "--text", "f.jpg", "--json")
    by_text, by_name = (
        json.loads(row)["results"][0] for row in capsys.readouterr().out.splitlines()
    )
    assert by_text["line"] == "Tel 07-5547360" and "line" not in by_name
    run(monkeypatch, read, "search", "--text", "4736")
    assert "a.jpg  “Tel 07-5547360”" in capsys.readouterr().out


def test_without_the_models_it_says_how_to_get_them(library, photos):
    with pytest.raises(ModelUnavailable, match="index --read-text"):
        library.index(photos, read_text=True)


def test_a_video_is_found_at_the_frame_with_the_text(library, scribe, tmp_path):
    (tmp_path / "in").mkdir()
    write_film(tmp_path / "in/talk.mp4", [photo(seed, size=(320, 240)) for seed in range(3)])
    library.index(tmp_path / "in", videos=True, read_text=True)
    assert len(scribe.order) >= 3
    with library._store.write() as db:
        last, time = db.execute("SELECT content_id, max(time) FROM moments").fetchone()
        writings.put(db, last, [Line("Questions?", ((0, 0),) * 4)])
    assert [(hit.time, hit.line) for hit in library.search(text="questions")] == [
        (time, "Questions?")
    ]
