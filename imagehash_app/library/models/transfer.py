"""Brings a model's files from the Hub into a folder, going on from what is already there."""

import os
from collections.abc import Iterator
from pathlib import Path

from imagehash_app.descriptors.neural.pretrained import (
    ModelUnavailable,
    Pretrained,
    PublishedFile,
    sha256_of,
)

_STALL_SECONDS = 60


def fetch(model: Pretrained, folder: Path) -> None:
    """Run it in a worker, since the Hub's client reads its settings once, at import."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    folder.mkdir(exist_ok=True)
    for file in model.files:
        path = folder / file.name
        path.touch()
        _complete(model, file, path)
        if sha256_of(path) != file.sha256:
            path.unlink()
            raise ModelUnavailable(
                f"The download of {model.title} was damaged on the way: {file.name} is not what "
                "its publisher released. That file was discarded. Try again, or use a copy in a "
                "folder."
            )


def _complete(model: Pretrained, file: PublishedFile, path: Path) -> None:
    """Connect again after a cut, for as long as each connection brings something."""
    while (start := path.stat().st_size) < file.size:
        cause = "The server sent too little."
        try:
            with path.open("ab") as output:
                output.writelines(_bytes_from(model, file, start))
        except ConnectionError as error:
            cause = str(error)
        if path.stat().st_size == start:
            raise ModelUnavailable(
                f"{model.title} could not be downloaded. Check the connection and try again: the "
                f"download goes on where it stopped. Or use a copy in a folder. The cause: {cause}"
            )


def _bytes_from(model: Pretrained, file: PublishedFile, start: int) -> Iterator[bytes]:
    """The Hub's client is used only to connect: its own download drops a part that was cut."""
    from huggingface_hub import constants, hf_hub_url
    from huggingface_hub.utils import http_stream_backoff

    url = hf_hub_url(model.repository, file.name, revision=model.revision)
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    timeout = max(_STALL_SECONDS, constants.HF_HUB_DOWNLOAD_TIMEOUT)
    try:
        with http_stream_backoff(  # It waits and asks again after a 429 or a 5xx.
            "GET",
            url,
            retry_on_exceptions=(),
            headers=headers,
            follow_redirects=True,
            timeout=timeout,
        ) as response:
            response.raise_for_status()
            if "html" in response.headers.get("Content-Type", ""):
                raise ValueError("A web page came instead. The network may want you to sign in.")
            position = start if response.status_code == 206 else 0  # A mirror may ignore ranges.
            for chunk in response.iter_bytes():
                yield chunk[max(start - position, 0) : file.size - position]
                position += len(chunk)
                if position >= file.size:
                    return
    except Exception as error:  # The client's own errors do not all survive pickling.
        raise ConnectionError(str(error).strip().partition("\n")[0] or repr(error)) from None
