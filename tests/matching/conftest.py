import pytest

from imagehash_app.matching import scan
from imagehash_app.matching.scan import kernel, plain, tiles


@pytest.fixture
def small_steps(monkeypatch):
    """A few hundred rows then take several blocks, threads, shares and calls."""
    for module in (plain, tiles):
        monkeypatch.setattr(module, "BLOCK_ROWS", 256)
    steps = {"MOST_THREADS": 3, "WORDS_PER_THREAD": 1, "WORDS_PER_SHARE": 128, "KEYS_PER_CALL": 40}
    for name, value in steps.items():
        monkeypatch.setattr(kernel, name, value)


@pytest.fixture(params=["numpy", "compiled"])
def either_scan(request, monkeypatch, small_steps):
    if request.param == "compiled":
        monkeypatch.setattr(scan, "LEAST_COMPILED_ROWS", 0)
        monkeypatch.delattr(plain, "nearest")
