import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

# Tests run side by side, and maths libraries that spin for idle cores slow each other tenfold.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# Resolved, as a library's paths are, since the folder may be a link.
SHARED_DATA = (Path(__file__).resolve().parents[2] / "shared" / "data").resolve()


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the real user's library, cache and settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("IMAGEHASH_APP_HOME", str(home))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "xdg-data"))
    return home


@pytest.fixture
def threads_for_workers(request, monkeypatch):
    """A worker process takes a second to start, so only tests marked ``real_workers`` get one."""
    if not request.node.get_closest_marker("real_workers"):
        for maker in ("WorkerPool", "local_workers", "query_worker"):
            monkeypatch.setattr(
                f"imagehash_app.library.workspace.{maker}", lambda *_, **__: ThreadPoolExecutor(2)
            )


@pytest.fixture
def tiny_siglip(private_user_folders):
    """A quick stand-in for SigLIP 2, where this test's processes look for the real one."""
    from tests.neural.tiny import install_tiny_siglip

    return install_tiny_siglip(private_user_folders)


@pytest.fixture(scope="session")
def shared_data():
    """Real photos that are not ours to distribute."""
    if not SHARED_DATA.is_dir():
        outcome = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        outcome("needs the test photos in ../shared/data")
    return SHARED_DATA
