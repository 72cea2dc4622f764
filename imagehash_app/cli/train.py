"""``imagehash-app train``"""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.descriptors import DESCRIPTORS
from imagehash_app.hashing import MAX_BITS, METHODS, MIN_BITS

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
    yes: Annotated[
        bool, typer.Option("--yes", help="Agree to any download that the descriptor needs.")
    ] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Train a model, and search with it from now on."""
    with open_library(library_file) as library, progress_bar() as progress:
        model = library.train(
            method=method.value,
            bits=bits,
            descriptor=descriptor.value if descriptor else None,
            seed=seed,
            progress=progress,
            retrain=retrain,
        )
    if as_json:
        output.print_json(asdict(model))
    else:
        output.print_line(
            f"Searches now use {model.method.upper()}, {model.bits} bits, on {model.descriptor}."
        )
