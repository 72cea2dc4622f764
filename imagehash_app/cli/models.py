"""What ``index`` and ``train`` share: getting a pretrained model, with the user's consent."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.descriptors.neural.pretrained import ModelUnavailable, Pretrained
from imagehash_app.library import locations
from imagehash_app.library.models.download import provide

Agreed = Annotated[bool, typer.Option("--yes", help="Agree to download the model, if need be.")]
ModelFolder = Annotated[
    str | None, typer.Option(metavar="DIR", help="Take the model from here, with no download.")
]


def obtain(models: Sequence[Pretrained], folder: str | None, agreed: bool) -> None:
    for model in (each for each in models if folder is None and not each.find()):
        output.tell(model.offer)
        if not agreed:
            _ask_to_download(model)
    with progress_bar() as progress:
        provide(models, None if folder is None else locations.absolute(folder), progress)


def _ask_to_download(model: Pretrained) -> None:
    if sys.stdin and sys.stdin.isatty():
        output.tell("Download it now? [y/N]")
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise ModelUnavailable(
        f"{model.title} was not downloaded. Agree with --yes, or name a copy with --model-folder."
    )
