from unittest.mock import Mock

from imagehash_app.hashing.propagation import BareLPH
from tests.sixty_photos import sixty_photos


def test_compare_reports_and_only_use_best_changes_the_model(run, tmp_path_factory, tmp_path):
    library = "--library", sixty_photos(tmp_path_factory, tmp_path)
    table = run("compare", "--methods", "LSH, cca-itq", *library)
    assert table.stdout.decode().splitlines()[-1].startswith("Exact search")
    assert "12 images that were set aside" in table.stderr
    assert run("status", "--json", *library).records[0]["method"] == "lph"

    best, other, exact = run(
        "compare", "--methods=lsh,sh", "--json", "--use-best", *library
    ).records
    assert best["precision_at_10"] >= other["precision_at_10"]
    assert (best["best"], other["best"], best["relevance"]) == (True, False, "labels")
    assert (exact["method"], exact["bits"], exact["best"]) == ("exact", None, False)
    assert run("status", "--json", *library).records[0]["method"] == best["method"]


def test_compare_explains_what_it_cannot_do(run, library):
    unknown, small = run("compare", "--methods", "lph,nope", *library), run("compare", *library)
    assert (unknown.status, small.status) == (2, 1)
    assert "“nope”" in unknown.stderr
    assert "at least 50 different images" in small.stderr


def test_use_best_keeps_a_taught_model_that_it_cannot_judge(run, tmp_path_factory, tmp_path):
    library = "--library", sixty_photos(tmp_path_factory, tmp_path)
    run("train", "--method", "cca-itq", *library)
    run("label", "--folder-depth", "0", *library)
    assert "could not be judged" in run("compare", "--methods=lsh", "--use-best", *library).stderr
    assert run("status", "--json", *library).records[0]["method"] == "cca-itq"


def test_a_method_that_fails_is_named_and_the_others_are_shown(
    run, tmp_path_factory, tmp_path, monkeypatch
):
    library = "--library", sixty_photos(tmp_path_factory, tmp_path)
    monkeypatch.setattr(BareLPH, "_learn", Mock(side_effect=MemoryError))
    card = run("compare", "--methods=lph,lsh", "--json", "--use-best", *library)
    assert (card.status, [each["method"] for each in card.records]) == (1, ["lsh", "exact"])
    assert "LPH failed and is left out: MemoryError." in card.stderr
    assert "still use LPH" in card.stderr
    alone = run("compare", "--methods=lph", *library)
    assert (alone.status, "No method could be tried. LPH failed" in alone.stderr) == (1, True)
