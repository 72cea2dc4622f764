from concurrent.futures import ThreadPoolExecutor

import pytest

from imagehash_app.library.app_library import AppLibrary
from imagehash_app.library.workers import tasks
from imagehash_app.library.workspace import Workspace
from tests.library.photos import tinted_folder


@pytest.fixture
def decoded(monkeypatch):
    """The paths that indexing decodes. Workers become threads, which start at once and can be
    watched; tests without this fixture run the real processes."""
    paths = []
    decode = tasks.decode_file

    def watched(file, task, *side):
        paths.append(task.path)
        return decode(file, task, *side)

    monkeypatch.setattr(tasks, "decode_file", watched)
    monkeypatch.setattr(Workspace, "executor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(Workspace, "decode", lambda self, task, *arguments: task(*arguments))
    return paths


@pytest.fixture
def photos(tmp_path):
    return tinted_folder(tmp_path / "photos")


@pytest.fixture
def library(tmp_path, decoded):
    with AppLibrary(tmp_path / "library.db") as library:
        yield library


@pytest.fixture
def indexed(library, photos, decoded):
    library.index(photos)
    decoded.clear()
    return library
