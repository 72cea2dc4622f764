"""The real model for tests. It is downloaded only when the extras are required."""

from functools import cache
from pathlib import Path

from imagehash_app.descriptors.neural.pretrained import FILES, ModelUnavailable
from tests.extras import ARE_REQUIRED, give_up


@cache
def real_folder(model):
    try:
        model.require_extra()
    except ModelUnavailable:
        give_up("needs the extra “neural”")
    from huggingface_hub import hf_hub_download

    try:
        paths = [
            hf_hub_download(
                model.repository, name, revision=model.revision, local_files_only=not ARE_REQUIRED
            )
            for name in FILES
        ]
    except FileNotFoundError:
        give_up(f"needs {model.repository}; IMAGEHASH_APP_TEST_EXTRAS=1 downloads it")
    return Path(paths[0]).parent
