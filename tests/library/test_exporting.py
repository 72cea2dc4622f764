import csv
import json
import os

import numpy as np
import pytest

from imagehash_app import HammingIndex
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.export.file_copies import copy_files
from imagehash_app.progress import Cancelled, ignore_progress
from tests.library.photos import cancel_at, label, save_photo
from tests.systems import ANY_NAME, ODD_CAFE, SYMLINKS


@pytest.fixture
def out(tmp_path):
    (folder := tmp_path / "out").mkdir()
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_copies_never_replace_and_a_second_run_adds_nothing(tmp_path, out):
    sources = [save_photo(tmp_path / str(seed) / "a.jpg", seed) for seed in range(2)]
    os.utime(sources[0], (1000, 1000))
    (out / "a.jpg").write_bytes(b"mine")
    if SYMLINKS:
        (out / "a (2).jpg").symlink_to(tmp_path / "nowhere")
    else:
        (out / "a (2).jpg").mkdir()
    report = copy_files([sources[0], tmp_path / "gone.jpg", sources[1]], out, ignore_progress)

    first, second = (source.read_bytes() for source in sources)
    expected = {"a.jpg": b"mine", "a (3).jpg": first, "a (4).jpg": second}
    assert contents(out) == expected
    assert not (tmp_path / "nowhere").exists()
    assert (out / "a (3).jpg").stat().st_mtime == 1000
    assert (report.copied, report.renamed) == (2, 2)
    assert [each.path.name for each in report.failed] == ["gone.jpg"]
    assert copy_files(sources, out, ignore_progress).present == 2
    assert contents(out) == expected


def test_sidecars_are_copied_and_renamed_with_their_picture(tmp_path, out):
    source = save_photo(tmp_path / "images" / "a(1).jpg")
    (tmp_path / "labels").mkdir()
    for name in ("images/a(1).jpg.xmp", "images/a.jpg(1).json", "labels/a(1).txt"):
        (tmp_path / name).write_text(name)
    source.with_suffix(".docx").touch()
    (out / "a(1).txt").write_text("mine")
    expected = {
        "a(1).txt": b"mine",
        "a(1) (2).jpg": source.read_bytes(),
        "a(1) (2).jpg.xmp": b"images/a(1).jpg.xmp",
        "a(1) (2).jpg.json": b"images/a.jpg(1).json",
        "a(1) (2).txt": b"labels/a(1).txt",
    }
    assert copy_files([source], out, ignore_progress).renamed == 1
    assert contents(out) == expected
    assert copy_files([source], out, ignore_progress).present == 1
    assert contents(out) == expected


def test_a_name_of_the_greatest_length_still_gets_a_number(tmp_path, out):
    source = save_photo(tmp_path / ("é" * 125 + ".jpg"))
    (out / source.name).touch()
    assert copy_files([source], out, ignore_progress).renamed == 1


def test_a_copy_that_is_stopped_leaves_no_part(tmp_path, out):
    def stop_once_writing(progress):
        if os.listdir(out):
            raise Cancelled

    with pytest.raises(Cancelled):
        copy_files([save_photo(tmp_path / "a.jpg")], out, stop_once_writing)
    assert os.listdir(out) == []


def test_both_lists_agree_and_text_stays_text(indexed, photos, out):
    odd = save_photo(photos / (f'{ODD_CAFE} "x",.jpg' if ANY_NAME else "café 'x',.jpg"))
    indexed.index()
    label(indexed, odd, "=1+1", "sky")
    ids = indexed.images.ids()[::-1]
    for name in ("list.csv", "list.json"):
        assert indexed.exports.table(out / name, ids, {"distance": dict.fromkeys(ids, 7)}) == 19
    records = json.loads((out / "list.json").read_text("ascii"))
    with open(out / "list.csv", encoding="utf-8-sig", errors="surrogateescape") as text:
        rows = list(csv.DictReader(text))

    paths = [str(image.path) for image in indexed.images.info(ids)]
    assert [row["path"] for row in rows] == [record["path"] for record in records] == paths
    assert list(rows[0]) == list(records[0])
    row, record = rows[paths.index(str(odd))], records[paths.index(str(odd))]
    assert (record["labels"], record["distance"], record["width"]) == (["=1+1", "sky"], 7, 64)
    assert (row["labels"], row["distance"], row["width"]) == ("'=1+1|sky", "7", "64")


def test_exported_codes_give_the_librarys_distances(indexed, photos, out):
    save_photo(photos / "a-copy" / "red-3.jpg", tint=(200, 60, 50))
    indexed.index()
    indexed.train("stph", bits=20)
    assert indexed.exports.write(out / "codes.npz") == 19
    with np.load(out / "codes.npz") as saved:
        assert (saved["bits"], saved["method"]) == (indexed.status().bits, "stph")
        paths, codes = saved["paths"].tolist(), saved["codes"]
    distances = dict(zip(paths, HammingIndex(codes).distances(codes[5]).tolist(), strict=True))
    assert distances == {str(hit.path): hit.distance for hit in indexed.search(paths[5])}


def test_a_refused_or_stopped_export_changes_nothing(indexed, out):
    save_photo(out / "photo.jpg")
    (out / "list.csv").write_text("former")
    before, ids = contents(out), indexed.images.ids()
    with pytest.raises(InvalidRequest, match="must end in"):
        indexed.exports.write(out / "photo.jpg")
    with pytest.raises(InvalidRequest, match="must end in"):
        indexed.exports.table(out / "photo.jpg", ids)
    with pytest.raises(Cancelled):
        indexed.exports.table(out / "list.csv", ids, progress=cancel_at("Exporting"))
    assert contents(out) == before
