"""``imagehash-app search``"""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.errors import UnreadableImage
from imagehash_app.records import Hit


def run(
    images: Annotated[
        list[str], typer.Argument(metavar="IMAGE...", help="Each is a query of its own.")
    ],
    top: Annotated[int, typer.Option(min=1, metavar="K", help="Results for each query.")] = 20,
    like: Annotated[
        list[str] | None, typer.Option(metavar="IMAGE", help="A good example. May be repeated.")
    ] = None,
    unlike: Annotated[
        list[str] | None, typer.Option(metavar="IMAGE", help="A bad example. May be repeated.")
    ] = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the images most like each IMAGE, best first.

    A result's distance is the number of bits in which its code differs from the query's.
    """
    failed = False
    with open_library(library_file) as library:
        liked, unliked = (library.examples.read_all(marks or ()) for marks in (like, unlike))
        for image in images:
            query = Path(os.path.abspath(os.path.expanduser(image)))
            try:
                example = library.examples.read(query)
            except UnreadableImage as error:
                output.complain(error)
                failed = True
                continue
            hits = library.hits(library.rank(example, top, liked=liked, unliked=unliked))
            if as_json:
                output.print_json({"query": query, "results": [asdict(hit) for hit in hits]})
            else:
                _print_hits(hits, heading=query if len(images) > 1 else None)
    if failed:
        raise typer.Exit(1)


def _print_hits(hits: list[Hit], heading: Path | None) -> None:
    if heading:
        output.print_line(f"{heading}:")
    for hit in hits:
        output.print_line(f"{hit.distance:4}  {hit.path}")
