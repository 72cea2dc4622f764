import sqlite3
import sys
import unicodedata
from contextlib import closing

import pytest

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.labels import LabelSources
from imagehash_app.library.search import lines, names
from imagehash_app.library.search.names import Names
from imagehash_app.store.migrations import open_library
from imagehash_app.store.schema import VERSIONS
from imagehash_app.text import folded, unaccented
from tests.imaging.test_captions import captioned
from tests.imaging.test_keywords import packet
from tests.library.photos import label, save_photo

TEXTS = [
    "2023-07-14 Lake", "lake_district.jpg", "LakeTahoe", "NYCLake", "Cathedral", "my cat.JPG",
    "IMG_0042.jpg", "DSC00421", unicodedata.normalize("NFD", "Café Zürich"), "Straße Łódź",
    "東京タワーの夜景", "ทะเลสาบ", "100% (a+b) it\u2019s", "Москва", "iPhone", "किताब",
]  # fmt: skip
LAKES = TEXTS[:4]


@pytest.mark.parametrize(
    ("word", "may_go_on", "expected"),
    [
        ("LAKE", False, LAKES),
        ("lak", False, []),
        ("lak", True, LAKES),
        ("ake", True, []),
        ("laketahoe", False, ["LakeTahoe"]),
        ("nyc", False, ["NYCLake"]),
        ("iphone", False, ["iPhone"]),
        ("cat", False, ["my cat.JPG"]),
        ("cat", True, ["Cathedral", "my cat.JPG"]),
        ("0042", True, ["IMG_0042.jpg", "DSC00421"]),
        ("img_0042.JPG", False, ["IMG_0042.jpg"]),
        ("café", False, [TEXTS[8]]),
        ("zurich", False, [TEXTS[8]]),
        ("strasse", False, [TEXTS[9]]),
        ("lodz", False, [TEXTS[9]]),
        ("タワー", False, [TEXTS[10]]),
        ("ダ", False, []),
        ("สาบ", False, [TEXTS[11]]),
        ("москва", False, ["Москва"]),
        ("моск", False, []),
        ("कि", False, []),
        ("%", False, [TEXTS[12]]),
        ("(a+b)", False, [TEXTS[12]]),
        ("it's", False, [TEXTS[12]]),
        ("l_ke", True, []),
        (".*", True, []),
        ("\udcff", True, []),
    ],
)
def test_what_a_word_finds(word, may_go_on, expected):
    found = lines.Lines()
    for part in (TEXTS[:1], TEXTS[1:]):
        found.add("".join(text + lines.END for text in part).encode())
    numbers = set(found.holding(folded(word), may_go_on))
    assert [TEXTS[number] for number in sorted(numbers)] == expected


def test_folding_moves_no_word_edge():
    changing = [c for c in map(chr, range(sys.maxunicode + 1)) if c.casefold() != c]
    plain = unaccented(" ".join(changing))
    assert len(plain.casefold()) == len(plain)


@pytest.fixture
def find(library, monkeypatch):
    monkeypatch.setattr(names, "_NAMES_PER_BLOCK", 2)
    finder = Names()

    def find(words, partial=False):
        with library._store.read() as db:
            ids = finder.matching(db, words, partial)
        found = library.images.info(ids)
        assert [each.id for each in found] == sorted(ids)
        return sorted(each.path.name for each in found)

    return find


@pytest.fixture
def root(library, tmp_path):
    root = tmp_path / "above" / "Holidays"
    for name in ("2023-07-14 Lake/boats/a.jpg", "2023-07-14 Lake/IMG_0042.jpg", "town/lake.jpg"):
        save_photo(root / name)
    (root / "town" / "broken lake.jpg").write_bytes(b"no picture")
    library.index(root)
    return root


def test_every_word_is_in_a_name_or_a_folder(root, find):
    assert find("Lake") == find("holidays") == ["IMG_0042.jpg", "a.jpg", "lake.jpg"]
    assert find("boats, lake") == find("boa 202", partial=True) == ["a.jpg"]
    assert find("IMG_0042.jpg") == find("img_00") == ["IMG_0042.jpg"]
    for nothing in ("above", "boa", "town boats", "", " \0", "broken", "lake " * 300):
        assert find(nothing) == []


def test_it_follows_rescans_and_labels(library, root, find):
    assert find("heron") == []
    label(library, root / "town/lake.jpg", "Grey Heron")
    assert find("heron town") == ["lake.jpg"]
    label(library, root / "town/lake.jpg")
    assert find("heron") == []
    (root / "town/lake.jpg").rename(root / "town/pond.jpg")
    save_photo(root / "town/broken lake.jpg")
    (root / "2023-07-14 Lake/boats").rename(root / "ships")
    library.index(root)
    assert find("lake") == ["IMG_0042.jpg", "broken lake.jpg"]
    assert (find("pond"), find("ships"), find("boats")) == (["pond.jpg"], ["a.jpg"], [])


def test_captions_follow_their_sidecars_without_decoding(library, root, find, decoded):
    decoded.clear()
    sidecar = root / "town/lake.xmp"
    for text, absent in (("A heron at dawn", "egret"), ("An egret", "heron")):
        sidecar.write_bytes(captioned(text))
        library.index(root)
        assert (find(f"{text} town"), find(absent)) == (["lake.jpg"], [])
        assert {each.caption for each in library.images.info(library.images.ids())} == {"", text}
    sidecar.unlink()
    library.index(root)
    assert (find("egret"), decoded) == ([], [])


def test_a_keyword_matches_while_it_is_a_label(library, root, find):
    for name in ("town/lake.xmp", "2023-07-14 Lake/boats/a.xmp"):
        (root / name).write_bytes(packet("Möwe"))
    library.index(root)
    assert find("mowe") == ["a.jpg", "lake.jpg"]
    label(library, root / "town/lake.jpg", "other")
    assert find("mowe") == ["a.jpg"]
    library.labels.set_sources(LabelSources(keywords=False))
    assert find("mowe") == []


def test_a_library_of_format_7_gains_its_captions_without_decoding(library, tmp_path, decoded):
    photo = save_photo(tmp_path / "old" / "a.jpg")
    photo.with_suffix(".xmp").write_bytes(captioned("Heron"))
    library.index(photo.parent)
    open_library(tmp_path / "old.db", VERSIONS[:7]).close()
    with closing(sqlite3.connect(tmp_path / "old.db")) as db, db:
        db.execute("ATTACH ? AS new", (str(library.path),))
        for table in ("roots", "folders", "contents", "files", "vectors"):
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO {table} SELECT {columns} FROM new.{table}")
    decoded.clear()
    with AppLibrary(tmp_path / "old.db") as old:
        old.index()
        assert (old.images.one(1).caption, decoded) == ("Heron", [])
