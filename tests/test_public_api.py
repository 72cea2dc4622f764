import subprocess
import sys

import imagehash_app


def modules_loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(run.stdout.split())


def test_every_public_name_is_a_class():
    assert imagehash_app.__all__ == ["LPH", "STPH", "Gist", "HammingIndex", "Library"]
    assert all(getattr(imagehash_app, name).__name__ == name for name in imagehash_app.__all__)


def test_opening_a_library_loads_neither_qt_nor_scikit_learn():
    loaded = modules_loaded_by("from imagehash_app import Library; Library().status()")
    assert "sqlite3" in loaded
    assert not loaded & {"PySide6", "sklearn", "scipy.sparse", "scipy.ndimage", "torch"}
