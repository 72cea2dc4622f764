"""Copies, duplicates, labels and exports, as docs/api.md offers them to scripts."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from imagehash_app import AppError, Library


def test_a_copy_leads_to_its_original(indexed, photos):
    original = photos / "red" / "red-1.jpg"
    [first, *_] = indexed.copies.search(ImageOps.mirror(Image.open(original)))
    assert (first.path, first.changes) == (original, ("mirrored",))


def test_a_card_is_compared_with_the_library(indexed, photos, tmp_path):
    (tmp_path / "card").mkdir()
    original = photos / "red" / "red-1.jpg"
    shutil.copy(original, tmp_path / "card" / "a.jpg")
    [group] = indexed.duplicates.find(against=str(tmp_path / "card"))
    assert (group.kind, group.keep) == ("exact", original)
    assert group.paths == [original, tmp_path / "card" / "a.jpg"]


def test_labels_go_by_path(indexed, photos):
    image = photos / "red" / "red-1.jpg"
    indexed.labels.put(str(image), ["sunset", "beach"])
    assert indexed.labels.of(image) == ["beach", "sunset"]
    indexed.labels.put(image, None)
    assert indexed.labels.of(image) == ["red"]
    with pytest.raises(AppError, match="not an image of this library"):
        indexed.labels.put(photos / "absent.jpg", ["sunset"])


def test_the_suffix_picks_the_export(indexed, tmp_path):
    assert indexed.exports.write(str(tmp_path / "all.json")) == 18
    assert indexed.exports.write(tmp_path / "all.npz") == 18
    listed = [row["path"] for row in json.loads((tmp_path / "all.json").read_text())]
    assert listed == np.load(tmp_path / "all.npz")["paths"].tolist()
    with pytest.raises(AppError, match="must end in"):
        indexed.exports.write(tmp_path / "all.txt")


def test_a_foreign_file_raises_the_base_class(tmp_path):
    (tmp_path / "notes.db").write_text("not a library")
    with pytest.raises(AppError):
        Library(tmp_path / "notes.db")
