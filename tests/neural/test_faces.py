import json
from dataclasses import replace

import pytest
from PIL import Image

from imagehash_app.descriptors.faces import SFACE, YUNET, find_faces
from imagehash_app.descriptors.neural.pretrained import PublishedFile, sha256_of
from imagehash_app.descriptors.neural.published import published_model
from imagehash_app.errors import AppError
from imagehash_app.library.models.download import provide
from imagehash_app.library.people.answers import unit
from imagehash_app.progress import ignore_progress
from tests.faces import save_portrait, stand_in_for_the_models
from tests.neural.model import install_real


def test_a_published_file_is_downloaded_as_it_is_and_checked_by_its_digest(hub, tmp_path):
    hub.folder = tmp_path
    (path := tmp_path / "net.onnx").write_bytes(b"weights")
    file = PublishedFile(path.name, 7, sha256_of(path))
    model = published_model("Net", "makers/net", "main", "--people", file)
    provide([model], None, ignore_progress)
    assert (model.require() / path.name).read_bytes() == b"weights"
    path.write_bytes(b"altered")
    with pytest.raises(AppError, match="does not hold Net"):
        provide([replace(model, repository="makers/other")], tmp_path, ignore_progress)


def test_a_folder_may_lack_the_models_that_are_installed(tmp_path):
    models = []
    for name in ("old", "new", "absent"):
        (path := tmp_path / name / name / "net.onnx").parent.mkdir(parents=True)
        path.write_text(name)
        file = PublishedFile(path.name, len(name), sha256_of(path))
        models.append(published_model(name, f"makers/{name}", "main", "--people", file))
    old, new, absent = models
    provide([old], tmp_path / "old", ignore_progress)
    provide([old, new], tmp_path / "new", ignore_progress)
    assert old.find() and new.find()
    with pytest.raises(AppError, match="does not hold absent"):
        provide([new, absent], tmp_path / "new", ignore_progress)
    with pytest.raises(AppError, match="does not exist"):
        provide([old, new], tmp_path / "mistyped", ignore_progress)


def test_the_command_lists_names_and_forgets(run, tmp_path, monkeypatch, threads_for_workers):
    stand_in_for_the_models(monkeypatch)
    paths = [str(save_portrait(tmp_path / "photos" / f"{seed}.png", seed, 1)) for seed in range(2)]
    run("index", tmp_path / "photos", "--people")
    found = json.loads(run("people", "--json").stdout)
    assert (found["name"], found["paths"]) == (None, paths)
    run("people", "--name", found["id"], "Ann")
    assert sorted(run("list", "Ann").stdout.decode().split()) == paths
    run("people", "--forget")
    assert run("people").stdout == b""


@pytest.mark.slow
def test_the_real_models_tell_people_apart_and_see_nobody_in_a_rose(shared_data):
    for model in (YUNET, SFACE):
        install_real(model)
    folders = [each for each in sorted(shared_data.glob("people/*")) if len([*each.iterdir()]) > 1]
    paths = [*sorted(folders[0].iterdir())[:2], min(folders[1].iterdir())]
    one, same, other = (unit(find_faces(Image.open(path))[0].vector) for path in paths)
    assert one @ same > 0.4 > one @ other
    assert find_faces(Image.open(min(shared_data.glob("photos/corel1000/flowers/*")))) == []
    assert find_faces(Image.new("RGB", (1, 900))) == []
