"""The real model for tests. It is downloaded only in CI, or on request."""

import os
from functools import cache
from pathlib import Path

import pytest

from imagehash_app.descriptors.pretrained import FILES, ModelUnavailable


@cache
def real_folder(model):
    in_ci = os.environ.get("CI") == "true"
    may_download = in_ci or os.environ.get("IMAGEHASH_APP_TEST_DOWNLOAD") == "1"
    give_up = pytest.fail if in_ci else pytest.skip
    try:
        model.require_extra()
    except ModelUnavailable:
        give_up("needs the extra “neural”")
    from huggingface_hub import hf_hub_download

    try:
        paths = [
            hf_hub_download(
                model.repository, name, revision=model.revision, local_files_only=not may_download
            )
            for name in FILES
        ]
    except FileNotFoundError:
        give_up(f"needs {model.repository}; IMAGEHASH_APP_TEST_DOWNLOAD=1 downloads it")
    return Path(paths[0]).parent
