import json
import os


def test_it_lists_every_match_newest_first(run, library, photos):
    listed = run("list", *library).stdout.decode().splitlines()
    assert len(listed) == 12
    seconds = [int(os.stat(path).st_mtime) for path in listed]
    assert seconds == sorted(seconds, reverse=True)
    cats = run("list", "--label", "cats", "--name", "10", "--null", *library).stdout
    assert cats == bytes(photos / "cats" / "10.png") + b"\0"


def test_json_gives_the_rows_of_an_export(run, library, tmp_path):
    run("export", tmp_path / "all.json", *library)
    exported = json.loads((tmp_path / "all.json").read_text())
    listed = run("list", "--json", *library).records
    assert sorted(listed, key=lambda row: row["path"]) == exported


def test_no_match_is_no_failure_and_a_wrong_filter_is(run, library):
    outcome = run("list", "unheard-of", *library)
    assert (outcome.status, outcome.stdout) == (0, b"")
    assert run("list", "--since", "last week", *library).status == 2
