import shutil


def test_folders_are_excluded_included_relocated_and_removed(run, photos, tmp_path):
    old, new = shutil.copytree(photos, tmp_path / "old"), tmp_path / "new"
    run("index", old)
    assert run("folders", "--exclude", old / "cats", "--json").records == [
        {"path": str(old), "images": 6, "online": True, "excluded": [str(old / "cats")]}
    ]
    old.rename(new)
    outcome = run("folders", "--relocate", old, new, "--include", new / "cats", "--json")
    assert outcome.records == [{"path": str(new), "images": 12, "online": True, "excluded": []}]
    refused = run("folders", "--remove", new / "cats")
    assert refused.status == 1 and "--exclude" in refused.stderr
    assert run("folders", "--remove", new, "--json").records == []
    assert len(list(new.rglob("*.png"))) == 12
