"""The real model for tests. It is downloaded only where ``CI=true``."""

import os
from functools import cache
from pathlib import Path

import pytest

from imagehash_app.descriptors.pretrained import FILES, ModelUnavailable


@cache
def real_folder(model):
    in_ci = os.environ.get("CI") == "true"
    give_up = pytest.fail if in_ci else pytest.skip
    try:
        model.require_extra()
    except ModelUnavailable:
        give_up("needs the extra “neural”")
    from huggingface_hub import hf_hub_download

    try:
        paths = [
            hf_hub_download(
                model.repository, name, revision=model.revision, local_files_only=not in_ci
            )
            for name in FILES
        ]
    except FileNotFoundError:
        give_up(f"needs {model.repository} in the Hub's cache; CI=true lets the tests download it")
    return Path(paths[0]).parent
