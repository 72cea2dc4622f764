from imagehash_app.library.passes.subjects import Subjects


def test_words_before_the_index_is_on(run, library):
    unmatched = run("search", "--text", "a heron", *library)
    assert (unmatched.status, unmatched.stdout) == (0, b"")
    assert "index --subjects" in unmatched.stderr
    labelled = run("search", "--text", "Dogs", "--json", *library)
    assert (len(labelled.records[0]["results"]), labelled.stderr) == (6, "")
    named = run("search", "--text", '"Dogs"', "--json", *library)
    assert len(named.records[0]["results"]) == 6
    assert "Only names" in named.stderr
    blank = run("search", "--text", " ", *library)
    assert (blank.status, blank.stdout) == (0, b"")
    assert run("search", *library).status == 2


def test_nothing_is_downloaded_without_consent(run, library):
    outcome = run("index", "--subjects", *library)
    assert outcome.status == 1
    assert "MB" in outcome.stderr
    assert "--yes" in outcome.stderr
    assert list(run("status", "--json", *library).records[0]["indexes"]) == ["look"]


def test_the_subject_index_from_on_to_off(tiny_siglip, run, library, photos):
    assert "12 of 12" in run("index", "--subjects", *library).stderr
    assert run("train", "--by", "subject", "--method", "stph", "--bits", 16, *library).status == 0
    indexes = run("status", "--json", *library).records[0]["indexes"]
    assert indexes == {
        "look": {"descriptor": "gist-colour", "method": "lph", "bits": 256, "images": 12},
        "subject": {"descriptor": "siglip2", "method": "stph", "bits": 16, "images": 12},
    }
    found = run("search", "--text", "a heron", "--text", "Möwe", "--top", 3, "--json", *library)
    assert [record["query"] for record in found.records] == ["a heron", "Möwe"]
    assert list(found.records[0]["results"][2]) == ["path", "distance", "score", "good"]
    query = photos / "cats" / "0.png"
    (alike,) = run("search", query, "--by", "subject", "--json", *library).records
    assert alike["results"][0] == {"path": str(query), "distance": 0}
    run("index", "--no-subjects", *library)
    assert run("search", query, "--by", "subject", *library).status == 1


def test_commands_that_rescan_do_not_wait_for_the_fill(run, library, photos, monkeypatch):
    fills = []
    monkeypatch.setattr(Subjects, "missing", lambda *arguments: fills.append(arguments))
    assert run("duplicates", *library).status == 0
    assert run("copies", photos / "cats" / "0.png", *library).status == 0
    assert not fills
