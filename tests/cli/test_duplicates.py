import shutil

from PIL import Image, ImageEnhance
from rich.filesize import decimal

from tests.cli.conftest import save_photo


def test_it_rescans_reports_and_deletes_nothing(run, library, photos, tmp_path):
    assert run("duplicates", *library, "--json").records == []
    original, card = photos / "cats" / "0.png", tmp_path / "card"
    save_photo(card / "new.png", 99)
    copy = shutil.copy(original, card / "コピー.png")
    assert run("duplicates", *library, "--against", card, "--json").records == [
        {
            "kind": "exact",
            "paths": [str(original), str(copy)],
            "keep": str(original),
            "reason": "outside the compared folder",
            "trash": [str(copy)],
            "stays": {},
            "labels": {str(original): ["cats"], str(copy): []},
            "labels_differ": True,
        }
    ]
    run("index", card, *library)
    late = shutil.copy(original, card / "0 (1).png")
    text = run("duplicates", *library).stdout.decode()
    assert f"keep  {original}" in text
    assert str(late) in text
    assert len(list(card.iterdir())) == 3


def test_against_says_why_a_file_stays_and_fails_on_what_it_could_not_read(
    run, library, photos, tmp_path
):
    (card := tmp_path / "card").mkdir()
    shutil.copy(photos / "cats" / "0.png", card)
    for name in ("0.xmp", "1.jpg", "2.mov"):
        (card / name).write_text("text")
    outcome = run("duplicates", *library, "--against", card)
    assert outcome.status == 1
    assert "It has a sidecar, which the keeper lacks." in outcome.stdout.decode()
    assert f"{card / '1.jpg'} was not compared. The file is not an image" in outcome.stderr
    assert f"{card / '2.mov'} was not compared. It is a video." in outcome.stderr


def test_similar_shots_are_listed_on_request_and_none_is_proposed(run, library, photos, tmp_path):
    original, edit = photos / "cats" / "0.png", tmp_path / "edits" / "0.png"
    edit.parent.mkdir()
    with Image.open(original) as picture:
        ImageEnhance.Brightness(picture).enhance(0.85).save(edit)
    run("index", edit.parent, *library)
    assert run("duplicates", *library, "--json").records == []
    outcome = run("duplicates", *library, "--similar", "--json")
    (group,) = outcome.records
    assert (group["kind"], group["trash"]) == ("similar", [])
    assert set(group["paths"]) == {str(original), str(edit)}
    assert "No duplicates. 1 group of similar shots." in outcome.stderr


def test_a_missing_folder_fails(run, library, tmp_path):
    outcome = run("duplicates", *library, "--against", tmp_path / "typo")
    assert outcome.status == 1
    assert "no folder" in outcome.stderr


def test_against_keeps_every_file_outside_the_folder(run, library, photos, tmp_path):
    original, card = photos / "cats" / "0.png", tmp_path / "card"
    card.mkdir()
    shutil.copy(original, card)
    backup = shutil.copytree(card, tmp_path / "backup") / original.name
    run("index", backup.parent, *library)
    outcome = run("duplicates", *library, "--against", card)
    assert all(f"keep  {path}" in outcome.stdout.decode() for path in (original, backup))
    assert f"; {decimal(original.stat().st_size)} to gain" in outcome.stderr
