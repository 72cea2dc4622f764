import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

import imagehash_app
from imagehash_app import LPH, STPH, Gist, HammingIndex, Library
from tests.library.photos import tinted_folder

API_PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"


def modules_loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(run.stdout.split())


def test_every_public_name_is_a_class():
    assert imagehash_app.__all__ == ["LPH", "STPH", "AppError", "Gist", "HammingIndex", "Library"]
    assert all(getattr(imagehash_app, name).__name__ == name for name in imagehash_app.__all__)


def test_opening_a_library_loads_neither_qt_nor_scikit_learn():
    loaded = modules_loaded_by("from imagehash_app import Library; Library().status()")
    assert "sqlite3" in loaded
    assert not loaded & {"PySide6", "sklearn", "scipy.sparse", "scipy.ndimage", "onnxruntime"}
    unneeded = ("library.copies", "library.duplicates", "library.search")
    assert not loaded & {f"imagehash_app.{name}" for name in unneeded}


def test_indexing_needs_no_scikit_learn(tmp_path):
    photos = tinted_folder(tmp_path / "photos", each=2)
    loaded = modules_loaded_by(
        f"from imagehash_app import Library; Library().index({str(photos)!r})"
    )
    assert "imagehash_app.hashing.propagation" in loaded
    assert "sklearn" not in loaded


def test_the_manual_calls_every_member_public_or_internal():
    table = API_PAGE.read_text("utf-8").partition("## What is public")[2]
    rows = [set(re.findall(r"`(\w+)`", line)) for line in table.splitlines() if line[:1] == "|"]
    inherited = {*dir(BaseEstimator), *dir(TransformerMixin), "set_fit_request"}
    with Library() as library:
        for each in (library, HammingIndex(np.zeros((1, 1), np.uint8)), Gist(), LPH(), STPH()):
            members = {name for name in dir(each) if not name.startswith("_")}
            if isinstance(each, BaseEstimator):
                members -= {*inherited, *each.get_params()}
            [listed] = [row for row in rows if type(each).__name__ in row]
            assert members == listed - set(imagehash_app.__all__)
