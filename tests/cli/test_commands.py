import os

import pytest

from imagehash_app.library.passes.table import PASSES, SWITCHES
from tests.cli.conftest import save_photo
from tests.imaging.pictures import encoded, noise
from tests.systems import needs_any_name


@pytest.mark.real_workers
def test_index_adds_to_the_default_library_and_rescans_with_no_folder(run, tmp_path, monkeypatch):
    save_photo(tmp_path / "photos" / "a.png", 1)
    monkeypatch.chdir(tmp_path)
    first = run("index", "photos")
    assert (first.status, first.stdout) == (0, b"1 image added, 0 changed, 0 removed, 0 skipped.\n")
    assert first.stderr

    save_photo(tmp_path / "photos" / "b.png", 2)
    (tmp_path / "photos" / "text.jpg").write_text("no image")
    second = run("index", "--json")
    assert second.status == 0
    assert second.records == [{"added": 1, "changed": 0, "removed": 0, "skipped": 1}]

    (answer,) = run("search", "photos/b.png", "--json").records
    assert answer["query"] == answer["results"][0]["path"] == str(tmp_path / "photos" / "b.png")

    (tmp_path / "photos").rename(tmp_path / "unplugged")
    assert "offline" in run("index").stderr
    assert run("status", "--json").records[0]["offline"] == [str(tmp_path / "photos")]


@pytest.mark.parametrize(("folder", "cause"), [("nowhere", "nowhere"), ("", "empty")])
def test_index_names_a_folder_that_cannot_work(run, library, folder, cause):
    outcome = run("index", folder, *library)
    assert (outcome.status, outcome.stdout) == (1, b"")
    assert cause in outcome.stderr


OFF = {"on": False, "done": 0, "total": 12, "failed": 0}


def test_status_reports_the_model_and_the_skipped_files(run, library, photos):
    assert run("status", "--json", *library).records == [
        {
            "images": 12,
            "method": "lph",
            "bits": 256,
            "descriptor": "gist-colour",
            "skipped": [{"path": str(photos / "empty.jpg"), "reason": "The file is empty."}],
            "folders": [str(photos)],
            "offline": [],
            "excluded": [],
            "requested_bits": 256,
            "indexes": {
                "look": {"descriptor": "gist-colour", "method": "lph", "bits": 256, "images": 12}
            },
            "subjects_paused": False,
            "protected": [],
            "damaged": [],
            "passed_over": {},
            "videos": False,
            "unread_parts": [],
            "paused": False,
            "passes": {
                **dict.fromkeys(PASSES, OFF | {"on": True, "done": 12}),
                **dict.fromkeys(["copies", "flaws", *SWITCHES], OFF),
                "videos": OFF | {"total": 0},
            },
        }
    ]
    text = run("status", *library).stdout.decode()
    assert "LPH, 256 bits" in text
    assert f"{photos / 'empty.jpg'}: The file is empty." in text


def test_status_names_what_was_read_in_part_or_not_at_all(run, tmp_path):
    (folder := tmp_path / "odd").mkdir()
    (folder / "cut.jpg").write_bytes(encoded(noise(), "JPEG")[:-500])
    (folder / "layout.indd").touch()
    library = "--library", tmp_path / "odd.db"
    run("index", folder, *library)
    text = run("status", *library).stdout.decode()
    assert f"indexed in part\n  {folder / 'cut.jpg'}" in text.replace("\r", "")
    assert ".indd: 1" in text


def test_train_switches_the_model(run, library):
    options = ["--method", "stph", "--bits", 12, "--descriptor", "gist-384", "--seed", 3, "--yes"]
    model = {"method": "stph", "bits": 12, "descriptor": "gist-384"}
    assert run("train", *options, "--json", *library).records == [model]
    assert run("status", "--json", *library).records[0].items() >= model.items()


def test_train_reuses_a_stored_model_unless_told_to_retrain(run, library):
    assert "Making images searchable" not in run("train", "--method", "lph", *library).stderr
    assert (
        "Making images searchable" in run("train", "--method", "lph", "--retrain", *library).stderr
    )


def test_search_answers_each_query_on_its_own_line(run, library, photos):
    queries = [photos / "cats" / "0.png", photos / "dogs" / "1.png"]
    outcome = run("search", *queries, "--top", 3, "--json", *library)
    assert outcome.status == 0
    for query, answer in zip(queries, outcome.records, strict=True):
        distances = [result["distance"] for result in answer["results"]]
        assert answer["query"] == str(query)
        assert answer["results"][0] == {"path": str(query), "distance": 0}
        assert (len(distances), distances) == (3, sorted(distances))


@pytest.mark.parametrize("bad", ["empty.jpg", "[red]missing.jpg", "cats"])
def test_a_bad_query_does_not_stop_the_others(run, library, photos, bad):
    good = photos / "cats" / "0.png"
    outcome = run("search", photos / bad, good, "--json", *library)
    assert outcome.status == 1
    assert [answer["query"] for answer in outcome.records] == [str(good)]
    assert outcome.stderr.count(bad) == 1


@needs_any_name
def test_any_file_name_survives(run, tmp_path):
    name = os.fsdecode(b"[bold]:smile: caf\xe9 \xc3\xa9 " + b"long " * 30 + b".png")
    photo = save_photo(tmp_path / "photos" / name, 1)
    run("index", photo.parent)
    assert run("search", photo, "--json").records[0]["results"][0]["path"] == str(photo)
    assert run("search", photo).stdout == b"   0  " + os.fsencode(photo) + b"\n"


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("command", [["search", "a.jpg"], ["train", "--method", "lph"], ["index"]])
def test_a_missing_library_is_explained_and_not_created(
    run, command, named, tmp_path, private_user_folders
):
    outcome = run(*command, *(["--library", tmp_path / "typo.db"] if named else []))
    assert outcome.status == 1
    assert "no library" in outcome.stderr
    assert "imagehash-app index FOLDER" in outcome.stderr
    assert not [*tmp_path.iterdir(), *private_user_folders.iterdir()]


def test_status_takes_only_a_missing_default_library_for_an_empty_one(run, private_user_folders):
    outcome = run("status", "--json")
    assert (outcome.status, outcome.records[0]["images"]) == (0, 0)
    assert run("status", "--library", private_user_folders / "typo.db").status == 1
    assert not list(private_user_folders.iterdir())


def test_a_foreign_library_file_is_reported_and_left_alone(run, tmp_path):
    notes = tmp_path / "notes.db"
    notes.write_text("my notes " * 100)
    outcome = run("status", "--json", "--library", notes)
    assert (outcome.status, outcome.stdout) == (1, b"")
    assert outcome.stderr.startswith("Error: ")
    assert notes.read_text() == "my notes " * 100


def test_search_takes_good_and_bad_examples(run, library, photos):
    query, good, bad = (photos / "cats" / f"{number}.png" for number in (0, 2, 4))
    [record] = run("search", query, "--like", good, "--unlike", bad, "--json", *library).records
    paths = [result["path"] for result in record["results"]]
    assert paths[:2] == [str(query), str(good)] and str(bad) not in paths


def test_search_takes_filters(run, library, photos):
    def found(*filters):
        [record] = run("search", photos / "cats" / "0.png", *filters, "--json", *library).records
        return {result["path"] for result in record["results"]}

    dogs = {str(path) for path in (photos / "dogs").iterdir()}
    assert found("--folder", photos / "dogs", "--top", 6, "--orientation", "landscape") == dogs
    assert found("--max-distance", 0) == {str(photos / "cats" / "0.png")}
    assert found("--until", "1999-12-31") == set()


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        (["--label", "cats", "--folder", "typo"], "meets --folder"),
        (["--label", "cast"], "meets --label “cast”"),
        (["--min-side", 10**400], "meets --min-side"),
        (["--label", "cats", "--name", "3"], "all the filters"),
        (["--label", "dogs", "--max-distance", 0], "larger --max-distance"),
    ],
)
def test_a_search_with_no_results_says_why(run, library, photos, filters, cause):
    outcome = run("search", photos / "cats" / "0.png", *filters, *library)
    assert (outcome.status, outcome.stdout) == (0, b"")
    assert cause in outcome.stderr
