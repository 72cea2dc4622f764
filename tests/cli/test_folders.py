import shutil

from imagehash_app.library.workers.reader import Reader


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


def test_folders_are_protected_and_unprotected(run, photos, library):
    def protected():
        return run("status", "--json", *library).records[0]["protected"]

    assert b"protected: " in run("folders", "--protect", photos / "cats", *library).stdout
    for flag, folder, cause in [
        ("--protect", "mice", "no folder"),
        ("--unprotect", "dogs", "not protected"),
        ("--unprotect", "cats/young", "stays protected"),
    ]:
        refused = run("folders", flag, photos / folder, *library)
        assert refused.status == 1 and cause in refused.stderr
    assert protected() == [str(photos / "cats")]
    run("folders", "--unprotect", photos / "cats", *library)
    assert protected() == []


def test_an_index_whose_folder_vanishes_fails(run, photos, tmp_path, monkeypatch):
    card, submit = shutil.copytree(photos, tmp_path / "card"), Reader.submit

    def unplugging(*arguments):
        shutil.rmtree(card, ignore_errors=True)
        submit(*arguments)

    monkeypatch.setattr(Reader, "submit", unplugging)
    outcome = run("index", card, "--json")
    assert (outcome.status, outcome.records[0]["added"]) == (1, 0)
    assert f"{card} vanished" in outcome.stderr
