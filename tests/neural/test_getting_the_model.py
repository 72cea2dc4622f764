"""Downloads and folders, on a tiny checkpoint and a local stand-in for the Hub."""

import io
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from safetensors.numpy import load_file, save_file

from imagehash_app.descriptors.neural.checkpoint import WEIGHTS
from imagehash_app.descriptors.neural.pretrained import MANIFEST, ModelUnavailable, sha256_of
from imagehash_app.descriptors.neural.vocabulary import TOKENIZER
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.models import download as getting
from imagehash_app.library.models.download import download, take_from_folder
from imagehash_app.progress import Cancelled, ignore_progress
from tests.neural.tiny import published_folder

TRAIN = ("train", "--method", "lph", "--descriptor", "dinov2")


@pytest.fixture
def in_process(monkeypatch):
    """Spares starting a worker for each attempt."""
    monkeypatch.setattr(getting, "WorkerPool", lambda *_, **__: ThreadPoolExecutor(1))


@pytest.fixture
def quick_hub(hub, in_process, monkeypatch):
    """This process read the Hub's settings at import, so the address is given to it directly."""
    address = os.environ["HF_ENDPOINT"]
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_url", lambda _, name, revision: f"{address}/resolve/{name}"
    )
    return hub


def folders_beside(model):
    return [path.name for path in model.folder.parent.iterdir() if path.is_dir()]


def contents(folder):
    return {path: sha256_of(path) for path in folder.rglob("*") if path.is_file()}


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[-1] ^= 1
    path.write_bytes(content)


def refusal(model, folder):
    with pytest.raises(InvalidRequest, match="does not hold SigLIP 2") as caught:
        take_from_folder(model, folder, ignore_progress)
    return str(caught.value)


def test_nothing_is_downloaded_unasked(run, library, hub):
    outcome = run(*TRAIN, *library)
    assert outcome.status == 1
    assert all(words in outcome.stderr for words in ("88 MB", "43 MB", "Hugging Face", "--yes"))
    with AppLibrary(library[1]) as opened:
        with pytest.raises(ModelUnavailable, match="not on this computer"):
            opened.train(descriptor="dinov2")
        assert opened.status().descriptor == "gist-colour"
    assert hub.requests == []


def test_a_terminal_is_asked(run, library, quick_hub, monkeypatch, tmp_path):
    quick_hub.folder = tmp_path
    monkeypatch.setattr(sys, "stdin", io.StringIO("\ny\n"))
    sys.stdin.isatty = lambda: True
    assert "was not downloaded" in run(*TRAIN, *library).stderr
    assert "could not be downloaded" in run(*TRAIN, *library).stderr


def test_the_command_checks_its_folder(run, library, tmp_path):
    assert "does not hold DINOv2" in run(*TRAIN, "--model-folder", tmp_path, *library).stderr
    assert "reads no model" in run(*TRAIN[:3], "--model-folder", tmp_path, *library).stderr


def test_a_stalled_download_is_cancelled_and_then_finished_by_one_of_two(model, hub):
    def cancel_once_under_way(progress):
        if progress.done >= 2:
            raise Cancelled

    hub.limit, hub.stalls = 3_000_000, True
    with pytest.raises(Cancelled):
        download(model, cancel_once_under_way)
    assert model.find() is None

    hub.limit, hub.stalls, hub.requests, stages = None, False, [], set()
    with ThreadPoolExecutor(2) as both:
        list(both.map(lambda _: download(model, lambda step: stages.add(step.stage)), range(2)))
    [(name, start)] = hub.requests
    assert name == WEIGHTS
    assert start > 1_000_000
    assert {stage.split()[0] for stage in stages} == {"Downloading", "Preparing", "Waiting"}
    assert model.fault_in(model.folder, thorough=True) is None
    assert folders_beside(model) == [model.folder.name]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again(model, quick_hub, status):
    quick_hub.refusals = [status]
    download(model, ignore_progress)
    assert model.find() == model.folder and not quick_hub.refusals


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cut_connection_is_explained_and_loses_nothing(model, quick_hub, ranges):
    quick_hub.limit, quick_hub.ranges = 1_000_000, ranges
    with pytest.raises(ModelUnavailable, match="Check the connection"):
        download(model, ignore_progress)
    assert model.find() is None
    quick_hub.limit, quick_hub.requests = None, []
    download(model, ignore_progress)
    assert quick_hub.requests == [(WEIGHTS, 1_000_000 if ranges else 0)]
    assert model.find() == model.folder


def test_a_cancelled_conversion_keeps_the_download(model, quick_hub):
    def cancel_conversion(progress):
        if progress.stage.startswith("Preparing"):
            raise Cancelled

    with pytest.raises(Cancelled):
        download(model, cancel_conversion)
    assert folders_beside(model) == [f"{model.folder.name}.download"]
    quick_hub.requests.clear()
    download(model, ignore_progress)
    assert (model.find(), quick_hub.requests) == (model.folder, [])


def test_wrong_bytes_are_discarded(model, quick_hub, tmp_path):
    quick_hub.content_type = "text/html"
    with pytest.raises(ModelUnavailable, match="sign in"):
        download(model, ignore_progress)
    quick_hub.content_type = "application/octet-stream"
    quick_hub.folder = shutil.copytree(published_folder(), tmp_path / "mirror")
    flip_a_byte(quick_hub.folder / WEIGHTS)
    with pytest.raises(ModelUnavailable, match="damaged on the way"):
        download(model, ignore_progress)
    quick_hub.folder, quick_hub.requests = published_folder(), []
    download(model, ignore_progress)
    assert quick_hub.requests == [(WEIGHTS, 0)]


def test_space_is_checked_first(model, quick_hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=20_000_000))
    with pytest.raises(ModelUnavailable, match=r"not enough space .* 20 MB are free"):
        download(model, ignore_progress)
    with pytest.raises(ModelUnavailable, match="not enough space"):
        take_from_folder(model, published_folder(), ignore_progress)
    assert quick_hub.requests == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("name", [WEIGHTS, "pieces.npy", "words.safetensors", "tokens.bin"])
def test_a_disk_that_fills_is_named(model, quick_hub, monkeypatch, name):
    def full(path, mode="r", *arguments, **options):
        writing = path.name == name and mode in ("wb", "ab")
        return open("/dev/full" if writing else path, mode, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", full)
        with pytest.raises(ModelUnavailable, match="The disk is full"):
            download(model, ignore_progress)
    assert folders_beside(model) == [f"{model.folder.name}.download"]
    download(model, ignore_progress)
    assert model.find()


@pytest.mark.parametrize("depth", [0, 2, 3])
def test_the_publishers_folder_or_the_hubs_cache_is_only_read(model, in_process, tmp_path, depth):
    snapshot = tmp_path / f"models--{model.hub_name}" / "snapshots" / model.revision
    shutil.copytree(published_folder(), snapshot)
    save_file(load_file(published_folder() / WEIGHTS), snapshot / WEIGHTS, {"saved": "again"})
    before = contents(tmp_path)
    take_from_folder(model, [snapshot, *snapshot.parents][depth], ignore_progress)
    assert model.find() == model.folder
    assert contents(tmp_path) == before


def test_a_wrong_folder_is_explained_and_the_model_is_kept(model, in_process, tmp_path):
    take_from_folder(model, published_folder(), ignore_progress)
    before = contents(model.folder)
    assert "does not exist" in refusal(model, tmp_path / "absent")
    assert "not a folder" in refusal(model, published_folder() / WEIGHTS)
    assert f"no {TOKENIZER} and no {WEIGHTS}" in refusal(model, tmp_path)
    for name in (WEIGHTS, TOKENIZER):
        shutil.copytree(published_folder(), tmp_path, dirs_exist_ok=True)
        flip_a_byte(tmp_path / name)
        assert "damaged, or belongs to another model" in refusal(model, tmp_path)
        (tmp_path / name).write_text("[]")
        assert "damaged, or belongs to another model" in refusal(model, tmp_path)
    assert contents(model.folder) == before
    assert folders_beside(model) == [model.folder.name]


def test_a_converted_copy_is_checked_and_mends_a_damaged_model(model, in_process, tmp_path):
    take_from_folder(model, published_folder(), ignore_progress)
    copy = shutil.copytree(model.folder, tmp_path / model.folder.name)
    flip_a_byte(model.folder / "tokens.bin")
    take_from_folder(model, tmp_path, ignore_progress)
    assert model.fault_in(model.folder, thorough=True) is None
    flip_a_byte(copy / "tokens.bin")
    assert "tokens.bin is damaged" in refusal(model, copy)
    (copy / MANIFEST).write_text('{"fingerprint": "0"}')
    assert "another model" in refusal(model, copy)
