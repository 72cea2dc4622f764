"""``imagehash-app train``"""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.models import Agreed, ModelFolder, obtain
from imagehash_app.cli.options import LOOK_INDEX, AsJson, By, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, descriptor_named
from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import MAX_BITS, METHODS, MIN_BITS
from imagehash_app.library.indexes import DESCRIPTORS_OF
from imagehash_app.records import LOOK

_MAX_SEED = 2**32 - 1
_DEFAULT_BITS = ", ".join(f"{method.default_bits} for {name}" for name, method in METHODS.items())

MethodName = StrEnum("MethodName", list(METHODS))  # type: ignore[misc]
DescriptorName = StrEnum("DescriptorName", list(DESCRIPTORS))  # type: ignore[misc]


def run(
    method: Annotated[MethodName, typer.Option(case_sensitive=False, help="The hashing method.")],
    bits: Annotated[
        int | None,
        typer.Option(
            min=MIN_BITS, max=MAX_BITS, metavar="N", help=f"Code length. Default: {_DEFAULT_BITS}."
        ),
    ] = None,
    descriptor: Annotated[
        DescriptorName | None, typer.Option(help="What is measured in each image.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=_MAX_SEED, metavar="N", help="Seed of the random choices.")
    ] = 0,
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train afresh, even if this model is stored.")
    ] = False,
    by: By = LOOK_INDEX,
    yes: Agreed = False,
    model_folder: ModelFolder = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Train a model, and search with it from now on."""
    with open_library(library_file) as library:
        name = descriptor.value if descriptor else None
        if by == LOOK and name in (None, *DESCRIPTORS_OF[LOOK]):
            name = name or library.status().descriptor or DEFAULT_DESCRIPTOR
            _provide_model(name, model_folder, yes)
        with progress_bar() as progress:
            model = library.train(
                method.value, bits, name, seed, by=by.value, progress=progress, retrain=retrain
            )
    if as_json:
        output.print_json(asdict(model))
    else:
        searches = "Searches" if by == LOOK else "Searches by subject"
        name = METHODS[model.method].acronym
        output.print_line(f"{searches} now use {name}, {model.bits} bits, on {model.descriptor}.")


def _provide_model(descriptor: str, folder: str | None, agreed: bool) -> None:
    if model := descriptor_named(descriptor).pretrained:
        obtain([model], folder, agreed)
    elif folder is not None:
        raise InvalidRequest(
            f"The descriptor {descriptor} reads no model. "
            "Name the one that --model-folder is for with --descriptor."
        )
