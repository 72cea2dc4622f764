def test_import_list_and_export(run, library, tmp_path):
    (file := tmp_path / "labels.csv").write_text("path,label\ncats/0.png,mine\ngone.png,x\n")
    outcome = run("label", *library, "--csv", file, "--json")
    (report,) = outcome.records
    assert (outcome.status, report["images"], report["unmatched"][0]["line"]) == (0, 1, 3)
    listed = run("label", *library, "--folder-depth", "0", "--no-keywords", "--json")
    assert listed.records == [{"label": "mine", "images": 1}]
    assert run("label", *library, "--export", file, "--json").records[0]["rows"] == 1


def test_a_refused_file_leaves_the_settings_alone(run, library, tmp_path):
    (file := tmp_path / "labels.csv").write_text("no header\n")
    assert run("label", *library, "--folder-depth", "0", "--csv", file).status == 1
    assert [row["label"] for row in run("label", *library, "--json").records] == ["cats", "dogs"]


def test_options_settle_an_ambiguous_file(run, library, tmp_path):
    (file := tmp_path / "labels.csv").write_text("id,file,label,class\ncats/0,x,a,b c\n")
    assert run("label", *library, "--csv", file).status == 1
    options = "--path-column", "1", "--label-column", "class", "--separator", " ", "--suffix", "png"
    assert run("label", *library, *options).status == 2
    outcome = run("label", *library, "--csv", file, *options, "--folder-depth", "0", "--json")
    assert outcome.records == [{"images": 1, "unmatched": []}]
    assert [row["label"] for row in run("label", *library, "--json").records] == ["b", "c"]
