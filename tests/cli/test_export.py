import pytest


@pytest.mark.parametrize("name", ["codes.NPZ", "images.csv", "images.json"])
def test_it_writes_the_kind_that_the_name_asks_for(run, library, tmp_path, name):
    outcome = run("export", tmp_path / name, *library, "--json")
    assert outcome.records == [{"path": str(tmp_path / name), "images": 12}]
    assert (tmp_path / name).read_bytes().startswith(b"PK") == name.endswith("NPZ")


def test_another_name_is_wrong_usage(run, library, tmp_path):
    outcome = run("export", tmp_path / "photo.jpg", *library)
    assert (outcome.status, ".npz" in outcome.stderr) == (2, True)
