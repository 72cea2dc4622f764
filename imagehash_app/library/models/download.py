"""Fetches a pretrained model. Call it only once the user has agreed."""

import os
import shutil
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from imagehash_app.descriptors.neural.pretrained import FILES, ModelUnavailable, Pretrained
from imagehash_app.library.workers.pool import WorkerPool
from imagehash_app.progress import Progress, ProgressCallback

_TIMEOUT_SECONDS = 6 * 3600
_POLL_SECONDS = 0.1


def download(model: Pretrained, progress: ProgressCallback) -> None:
    """The model appears whole and checked, or not at all."""
    model.require_extra()
    target = model.download_folder
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="partial-", dir=target.parent) as scratch:
        folder = Path(scratch, "model")
        _watch_transfer(model, folder, progress)
        if fault := model.fault_in(folder):
            raise ModelUnavailable(f"The download of {model.title} is not usable. {fault}")
        shutil.rmtree(target, ignore_errors=True)
        folder.rename(target)


def _watch_transfer(model: Pretrained, folder: Path, progress: ProgressCallback) -> None:
    """A worker does the transfer, because it can be stopped even while the connection stalls."""
    worker = WorkerPool(1, _TIMEOUT_SECONDS)
    try:
        transfer = worker.submit(_transfer, model, folder)
        while not transfer.done():
            done = min(_size_of(folder) // 10**6, model.megabytes)
            progress(Progress(f"Downloading {model.title} (MB)", done, model.megabytes))
            wait([transfer], _POLL_SECONDS)
        if error := transfer.exception():
            raise ModelUnavailable(
                f"{model.title} could not be downloaded. Check the connection and try again, "
                f"or use a copy in a folder. The cause: {error}"
            ) from error
    finally:
        worker.shutdown(cancel_futures=True)


def _transfer(model: Pretrained, folder: Path) -> None:
    # Plain HTTP makes the file grow as the bytes arrive, which is how progress is read.
    os.environ.update(HF_HUB_DISABLE_XET="1", HF_HUB_DISABLE_TELEMETRY="1")
    from huggingface_hub import hf_hub_download

    try:
        for name in FILES:
            hf_hub_download(model.repository, name, revision=model.revision, local_dir=folder)
    except Exception as error:  # The client's own errors do not all survive pickling.
        raise RuntimeError(str(error.__cause__ or error).strip().partition("\n")[0]) from None


def _size_of(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # Renamed, now that it is complete.
                size += os.path.getsize(os.path.join(parent, name))
    return size
