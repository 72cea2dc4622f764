import csv
import shutil
from datetime import date

import pytest

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels import LabelSources
from imagehash_app.library.labels.matrix import LabelMatrix
from tests.imaging.test_keywords import packet
from tests.library.photos import labels_at, photo, save_photo, save_tagged


def everything(library):
    return {info.path.name: info.labels for info in library.images.info(library.images.ids())}


def test_edits_keep_spelling_and_can_be_undone_redone_and_reset(indexed):
    ids, before = indexed.images.ids()[:2], indexed.labels.counts()
    token = indexed.labels.edit(ids, add=["RED", "new"], remove=["Blue"])
    after = {"blue": 4, "green": 6, "new": 2, "red": 8}
    assert (token.images, indexed.labels.counts()) == (2, after)
    redo = indexed.labels.undo(token)
    assert indexed.labels.counts() == before
    indexed.labels.undo(redo)
    assert indexed.labels.counts() == after
    indexed.labels.reset(ids)
    assert indexed.labels.counts() == before


def test_keywords_and_depth_follow_the_disk_and_the_settings(library, tmp_path, decoded):
    path = save_photo(tmp_path / "photos" / "a" / "b" / "x.jpg")
    photo(1).save(path, xmp=packet("gull", "A"))
    library.index(tmp_path / "photos")
    decoded.clear()
    for name in ("sea", "ocean"):
        path.with_name("x.XMP").write_bytes(packet(name))
        library.index()
        assert library.labels.counts() == {"a": 1, name: 1}
    path.with_name("x.XMP").unlink()
    library.index()
    assert (labels_at(library, path), decoded) == (("a", "gull"), [])
    for depth, expected in {2: ("b",), 3: (), 0: (), -1: ("b",)}.items():
        library.labels.set_sources(LabelSources(depth, keywords=False))
        assert labels_at(library, path) == expected
    save_photo(path.parent / "c" / "y.jpg")
    library.index()
    assert library.labels.counts() == {"b": 1, "c": 1}


def test_spreadsheet_habits_and_faults(indexed, tmp_path):
    file, before = tmp_path / "in.csv", everything(indexed)
    good = "\ufeffTitle\r\n\r\nLabel;PATH\r\nMöwe;red\\red-0.jpg\r\n;\r\nx;gone.jpg\r\n".encode()
    faults = {b"\xe9;a": "UTF-8", b'"a;b': "quotation", b"a;b;c": "more cells"}
    for row, cause in faults.items():
        file.write_bytes(good + row)
        with pytest.raises(InvalidRequest, match=f"line 7.*{cause}"):
            indexed.labels.import_csv(file)
    assert everything(indexed) == before
    file.write_bytes(good)
    assert [row.line for row in indexed.labels.import_csv(file).unmatched] == [6]
    assert everything(indexed) == before | {"red-0.jpg": ("Möwe",)}


def test_an_export_round_trips_without_formulas(indexed, photos, tmp_path):
    shutil.copy(photos / "red" / "red-0.jpg", photos / "green" / "copy.jpg")
    indexed.index()
    first, second = indexed.images.ids()[:2]
    indexed.labels.assign({first: ["=1+1", "'=x", "@a", 'b;-"c",d'], second: []})
    before, file = everything(indexed), tmp_path / "out.csv"
    assert indexed.labels.export_csv(file) == 22
    rows = csv.reader(file.read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    indexed.labels.reset([first, second])
    assert not indexed.labels.import_csv(file).unmatched
    assert everything(indexed) == before
    with pytest.raises(InvalidRequest, match="left as it is"):
        indexed.labels.export_csv(photos / "red" / "red-0.jpg")


def test_a_second_label_in_a_column_without_a_heading_is_not_dropped(indexed, tmp_path):
    (file := tmp_path / "in.csv").write_text(",path,label,\n0,red/red-0.jpg,gull,sea\n")
    with pytest.raises(InvalidRequest, match=r"line 2.*one row for each label"):
        indexed.labels.import_csv(file)
    file.write_text(",path,label,\n0,red/red-0.jpg,gull,\n")
    indexed.labels.import_csv(file)
    assert everything(indexed)["red-0.jpg"] == ("gull",)


def test_an_unmatched_relative_path_is_told_where_it_starts(indexed, tmp_path):
    (file := tmp_path / "in.csv").write_text(
        f"path,label\nup/red/red-0.jpg,x\n{file},x\nred/red-0.jpg,x\n"
    )
    reasons = [row.reason for row in indexed.labels.import_csv(file).unmatched]
    assert ["inside an added folder" in reason for reason in reasons] == [True, False]


@pytest.mark.parametrize("are_stray", [True, False])
def test_class_folders_teach_without_keywords_that_came_with_the_files(
    library, tmp_path, are_stray
):
    for number in range(36):
        keywords = (
            [f"tag {number}", f"camera {number % 3}"] if are_stray else [f"kind {number % 3}"]
        )
        path = tmp_path / "set" / ("roses", "tulips")[number % 2] / f"{number}.jpg"
        save_tagged(path, number, date(2020, 1, 1), keywords=keywords)
    library.index(tmp_path / "set")
    library.labels.edit(library.images.ids()[:1], add=["mine"])
    with library._store.read() as db:
        taught = set(LabelMatrix(db).names) - {"roses", "tulips"}
    assert taught == ({"mine"} if are_stray else {"mine", "kind 0", "kind 1", "kind 2"})
