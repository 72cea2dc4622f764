"""What a script needs to audit a data set."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from imagehash_app import HammingIndex, Library
from tests.library.photos import save_photo, tinted_folder


@pytest.fixture
def data_set(run, tmp_path):
    """It has a red picture among the blue, and one picture as a copy and an edit too."""
    root = tinted_folder(tmp_path / "set", each=8)
    (root / "red/red-0.jpg").rename(root / "blue/stray.jpg")
    original = save_photo(root / "green/a.jpg", 99, (60, 200, 60), size=(320, 240))
    shutil.copy(root / "green/a.jpg", root / "green/b.jpg")
    ImageEnhance.Color(Image.open(original)).enhance(0).save(root / "green/edit.jpg")
    assert run("index", root).status == 0
    return root


def names_by_group(rows):
    groups = {}
    for row in rows:
        groups.setdefault(row["duplicate_group"], set()).add(Path(row["path"]).name)
    del groups[None]
    return groups


def test_a_manifest_has_the_matches_with_their_digests_and_groups(run, data_set, tmp_path):
    rows = run("export", "-", "--where", "green", "--min-side", 100).records
    assert len(rows) == 3
    assert rows[0]["digest"] == rows[1]["digest"] != rows[2]["digest"]
    run("export", file := tmp_path / "all.jsonl")
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert rows == run("export", "-").records
    assert names_by_group(rows) == {1: {"a.jpg", "b.jpg"}}
    twins = names_by_group(run("export", "-", "--similar").records)
    assert {"a.jpg", "b.jpg", "edit.jpg"} in twins.values()
    run("export", table := tmp_path / "all.csv", "--duplicates")
    assert table.read_text().splitlines()[0].endswith(",duplicate_group")
    assert "duplicate_group" not in run("export", "-", "--no-duplicates").records[0]


def test_arrays_hold_the_vectors_and_codes_that_searches_use(run, data_set, tmp_path):
    run("export", file := tmp_path / "red.npz", "--vectors", "--label", "red")
    with np.load(file) as saved, Library() as library:
        assert set(saved["labels"]) == {"red"}
        assert np.array_equal(saved["vectors"], library.exports.arrays("red")["vectors"])
        rows = run("export", "-", "--vectors", "--label", "red").records
        assert np.array_equal(saved["vectors"], [row["vector"] for row in rows])
        hits = library.search(saved["paths"][0], label="red")
        distances = HammingIndex(saved["codes"]).distances(saved["codes"][0])
        assert {str(h.path): h.distance for h in hits} == dict(
            zip(saved["paths"], distances, strict=True)
        )
        nothing = library.exports.arrays(label="none")["vectors"]
        assert nothing.shape == (0, saved["vectors"].shape[1])
    assert "subject is off" in run("export", file, "--by", "subject").stderr
    assert "Vectors go only" in run("export", tmp_path / "a.csv", "--vectors").stderr


def test_the_worst_doubt_is_the_misplaced_picture(run, data_set):
    before = run("label", "--json").records
    first = run("label", "--doubts", "--json").records[0]
    assert first.pop("score") > 0.5
    assert first == {"path": str(data_set / "blue/stray.jpg"), "label": "blue", "suggested": "red"}
    assert run("label", "--json").records == before
    assert run("label", "--doubts", "--delete", "red").status == 2


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\0"])
def test_images_come_from_standard_input(run, library, photos, monkeypatch, end):
    def piped(paths, *arguments):
        data = b"".join(bytes(path) + end for path in paths)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run(*arguments, *library, "--json")

    paths = sorted(photos.glob("cats/*"))[:2]
    names = list(map(str, paths))
    for command in ("search", "copies"):
        assert [each["results"][0]["path"] for each in piped(paths, command, "-").records] == names
    assert [each["path"] for each in piped(paths, "collection", "C", "--add", "-").records] == names
    nothing = piped([], "search", "-", "--text", "cats")
    assert (nothing.status, nothing.stdout) == (0, b"")
    assert piped([], "collection", "Empty", "--add", "-").status == 0
    assert piped(paths, "search", "-", "--like", "-").status == 2


def test_a_leak_check_names_every_copy_of_a_near_twin(run, data_set, tmp_path):
    (test := tmp_path / "test").mkdir()
    Image.open(data_set / "green/a.jpg").crop((2, 2, 320, 240)).save(test / "one.png")
    shutil.copy(test / "one.png", test / "two.png")
    groups = run("duplicates", "--against", test, "--similar", "--json").records
    assert {"one.png", "two.png"} <= {Path(path).name for each in groups for path in each["paths"]}


def test_a_manifest_comes_back_through_a_data_frames_csv(run, data_set, tmp_path):
    before, rows = run("label", "--json").records, run("export", "-").records
    with (table := tmp_path / "frame.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])  # Like pandas, it writes a list's repr.
        writer.writeheader()
        writer.writerows(rows)
    assert run("label", "--csv", table).status == 0
    assert run("label", "--json").records == before
    assert "no folder of" in run("export", table, "--folder", tmp_path / "tset").stderr
