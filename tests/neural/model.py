"""The real models for tests. They are downloaded only when the extras are required, and are kept
between runs in IMAGEHASH_APP_TEST_MODELS, or else in the user's cache."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from imagehash_app.descriptors.neural.pretrained import ModelUnavailable
from imagehash_app.library.models.download import download
from imagehash_app.library.models.transfer import fetch
from imagehash_app.library.workers.pool import WorkerPool
from imagehash_app.progress import ignore_progress
from tests.extras import ARE_REQUIRED

KEPT = Path(os.environ.get("IMAGEHASH_APP_TEST_MODELS") or user_cache_path("imagehash-app-tests"))
_NOT_ASKED = "IMAGEHASH_APP_TEST_EXTRAS=1 downloads it"


def install_real(model):
    """Put the converted model in this test's home."""
    kept = _or_skip(model, _converted(model))
    if not model.folder.exists():
        shutil.copytree(kept, model.folder, copy_function=_link)


def real_published_folder(model):
    return _or_skip(model, _published(model))


def _or_skip(model, outcome):
    if isinstance(outcome, str):
        pytest.skip(f"needs {model.repository}: {outcome}")
    return outcome


@cache
def _converted(model):
    """The folder, or why there is none."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(KEPT))
        if ARE_REQUIRED:
            try:
                download(model, ignore_progress)
            except ModelUnavailable as error:
                if "unusable" in str(error):  # The right files came, so the fault is ours.
                    raise
                return str(error)
        return model.find() or _NOT_ASKED


@cache
def _published(model):
    from filelock import FileLock

    folder = KEPT / "published" / model.hub_name
    if ARE_REQUIRED:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), WorkerPool(1, 600) as worker:
            if error := worker.submit(fetch, model, folder).exception():
                return str(error)
    paths = {folder / file.name: file.size for file in model.files}
    whole = all(path.is_file() and path.stat().st_size == size for path, size in paths.items())
    return folder if whole else _NOT_ASKED


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:  # Another file system.
        shutil.copy(source, target)
