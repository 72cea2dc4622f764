import json
import shutil
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image

from imagehash_app.__main__ import main
from imagehash_app.library.app_library import AppLibrary


@dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: str

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.decode("ascii").splitlines()]


@pytest.fixture
def run(monkeypatch, capfdbinary, threads_for_workers):
    """Call the real entry point in this process, which saves starting Python for each command."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["imagehash-app", *map(str, arguments)])
        try:
            status = main()
        except SystemExit as request:
            status = request.code
        stdout, stderr = capfdbinary.readouterr()
        return Outcome(status, stdout, stderr.decode())

    return run


def save_photo(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    patches = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    Image.fromarray(patches).resize((64, 48)).save(path, "PNG")
    return path


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Twelve images under two labels, and one broken file. Tests must not change it."""
    folder = tmp_path_factory.mktemp("photos")
    for number in range(12):
        save_photo(folder / ("cats", "dogs")[number % 2] / f"{number}.png", number)
    (folder / "empty.jpg").touch()
    return folder


@pytest.fixture(scope="session")
def indexed_once(photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMAGEHASH_APP_HOME", str(tmp_path_factory.mktemp("home")))
        with AppLibrary(folder / "photos.db") as library:
            library.index(photos)
    return folder


@pytest.fixture
def library(indexed_once, tmp_path):
    """The arguments that name a private copy of the library of ``photos``."""
    return "--library", shutil.copytree(indexed_once, tmp_path / "library") / "photos.db"
