from pathlib import Path

import pytest
from PIL import Image, ImageOps

from imagehash_app import Library
from imagehash_app.progress import Cancelled, ignore_progress
from imagehash_app.store import job_lock
from tests.cli.conftest import save_photo
from tests.library.photos import cancel_at


def test_copies_prepares_and_answers_each_query(run, library, photos, tmp_path):
    original, copy = photos / "cats" / "0.png", tmp_path / "copy.png"
    ImageOps.mirror(Image.open(original)).save(copy)
    stranger = save_photo(tmp_path / "stranger.png", 99)
    outcome = run("copies", copy, tmp_path / "missing.png", stranger, *library, "--json")
    assert outcome.status == 1
    assert "missing.png" in outcome.stderr
    result = {"path": str(original), "distance": 0, "changes": ["mirrored"]}
    assert outcome.records == [
        {"query": str(copy), "results": [result]},
        {"query": str(stranger), "results": []},
    ]
    text = run("copies", copy, stranger, *library).stdout.decode()
    assert f"{original}  (mirrored)" in text
    assert "No copy" in text


def test_copies_finishes_interrupted_indexing(run, photos, tmp_path):
    with Library(tmp_path / "cut.db") as library, pytest.raises(Cancelled):
        library.index(photos, progress=cancel_at("Indexing images"))
    query = photos / "dogs" / "1.png"
    outcome = run("copies", query, "--library", tmp_path / "cut.db", "--json")
    assert outcome.records[0]["results"] == [{"path": str(query), "distance": 0, "changes": []}]


def test_copies_rescans_first(run, library, tmp_path):
    original = save_photo(tmp_path / "more" / "new.png", 99)
    run("index", original.parent, *library)
    moved = original.rename(original.with_name("moved.png"))
    (record,) = run("copies", moved, *library, "--json").records
    assert [result["path"] for result in record["results"]] == [str(moved)]


def test_copies_searches_a_busy_library_as_it_stands(run, library, photos, monkeypatch):
    query = photos / "cats" / "0.png"
    expected = run("copies", query, *library, "--json").records
    monkeypatch.setattr(job_lock, "PATIENCE_SECONDS", 0)
    with job_lock.job_lock(Path(library[1]), ignore_progress):
        outcome = run("copies", query, *library, "--json")
    assert (outcome.status, outcome.records) == (0, expected)
    assert "not rescanned" in outcome.stderr
