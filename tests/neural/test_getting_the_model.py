import io
import os
import shutil
import subprocess
import sys

import pytest

from imagehash_app import Library
from imagehash_app.cli.train import _ask_to_download
from imagehash_app.descriptors.neural.pretrained import CONFIG, WEIGHTS, ModelUnavailable
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.models.download import download
from imagehash_app.progress import Cancelled, ignore_progress

TRAIN = ("train", "--method", "lph", "--descriptor", "dinov2")


def test_the_table_and_the_command_do_not_import_the_extra():
    code = (
        "import sys, imagehash_app.descriptors, imagehash_app.cli.train;"
        "sys.exit(bool({'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_without_the_extra_it_says_how_to_install_it(run, library, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    outcome = run(*TRAIN, "--yes", *library)
    assert outcome.status == 1
    assert "--with neural" in outcome.stderr


def test_nothing_is_downloaded_unasked(run, library, hub):
    outcome = run(*TRAIN, *library)
    assert outcome.status == 1
    assert all(words in outcome.stderr for words in ("88 MB", "Hugging Face", "--yes"))
    with Library(library[1]) as opened:
        with pytest.raises(ModelUnavailable, match="not on this computer"):
            opened.train(descriptor="dinov2")
        assert opened.status().descriptor == "gist-colour"
    assert hub.requests == []


def test_a_terminal_is_asked(model, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n\n"))
    sys.stdin.isatty = lambda: True
    _ask_to_download(model)
    with pytest.raises(ModelUnavailable, match="was not downloaded"):
        _ask_to_download(model)


def test_a_stalled_download_can_be_cancelled_and_leaves_nothing(model, hub):
    def cancel_once_under_way(progress):
        if progress.done:
            raise Cancelled

    hub.stalls = True
    with pytest.raises(Cancelled):
        download(model, cancel_once_under_way)
    assert os.listdir(model.download_folder.parent) == []


def test_a_failed_download_says_so(model, hub, tmp_path):
    hub.folder = tmp_path
    with pytest.raises(ModelUnavailable, match="could not be downloaded"):
        download(model, ignore_progress)
    assert model.find() is None


def test_a_wrong_folder_is_explained_and_the_right_one_is_kept(model, folder, tmp_path):
    from safetensors.numpy import load_file, save_file

    def refusal(path):
        with pytest.raises(InvalidRequest) as caught:
            model.use_folder(path)
        return str(caught.value)

    model.use_folder(folder.parents[1])
    assert "does not exist" in refusal(tmp_path / "absent")
    assert "not a folder" in refusal(folder / CONFIG)
    assert f"no {CONFIG} and no {WEIGHTS}" in refusal(tmp_path)
    shutil.copy(folder / CONFIG, tmp_path)
    (tmp_path / WEIGHTS).write_text("cut short")
    assert "damaged" in refusal(tmp_path)
    tensors = load_file(folder / WEIGHTS)
    save_file(tensors | {"layernorm.bias": tensors["layernorm.bias"] + 1}, tmp_path / WEIGHTS)
    assert "another model" in refusal(tmp_path)
    assert model.find() == folder
    save_file(tensors, tmp_path / WEIGHTS, {"saved": "again"})
    model.use_folder(tmp_path)
    assert model.find() == tmp_path


def test_the_command_checks_its_folder(run, library, folder, tmp_path):
    assert "does not hold DINOv2" in run(*TRAIN, "--model-folder", tmp_path, *library).stderr
    assert "reads no model" in run(*TRAIN[:3], "--model-folder", folder, *library).stderr
