"""``imagehash-app search``"""

import os
from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.dominant import COLOURS
from imagehash_app.library.locations import absolute
from imagehash_app.records import ORIENTATIONS, Filters, Hit

Colour = StrEnum("Colour", list(COLOURS))  # type: ignore[misc]
Orientation = StrEnum("Orientation", list(ORIENTATIONS))  # type: ignore[misc]


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def _day(help: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)


def _number(help: str) -> Any:
    return typer.Option(min=0, metavar="N", help=help)


def run(
    images: Annotated[
        list[str], typer.Argument(metavar="IMAGE...", help="Each is a query of its own.")
    ],
    top: Annotated[int, typer.Option(min=1, metavar="K", help="Results for each query.")] = 20,
    like: Annotated[list[str] | None, _text("IMAGE", "A good example. May be repeated.")] = None,
    unlike: Annotated[list[str] | None, _text("IMAGE", "A bad example. May be repeated.")] = None,
    folder: Annotated[str | None, _text("DIR", "Only in this folder or below it.")] = None,
    label: Annotated[str | None, _text("NAME", "Only with this label.")] = None,
    name: Annotated[str | None, _text("TEXT", "Only with this in the file's name.")] = None,
    camera: Annotated[str | None, _text("TEXT", "Only with this in the camera's name.")] = None,
    since: Annotated[datetime | None, _day("Only from this day on.")] = None,
    until: Annotated[datetime | None, _day("Only up to this day.")] = None,
    min_side: Annotated[int | None, _number("Least pixels on the longer side.")] = None,
    max_side: Annotated[int | None, _number("Most pixels on the longer side.")] = None,
    orientation: Annotated[Orientation | None, typer.Option(help="Only of this shape.")] = None,
    colour: Annotated[Colour | None, typer.Option(help="Only with this main colour.")] = None,
    max_distance: Annotated[int | None, _number("Only within this distance.")] = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the images most like each IMAGE, best first.

    A result's distance is the number of bits in which its code differs from the query's.
    Filters apply before the top results are cut.
    """
    filters = Filters(
        folder=None if folder is None else absolute(folder),
        label=label,
        name=name,
        camera=camera,
        since=since.date() if since else None,
        until=until.date() if until else None,
        min_side=min_side,
        max_side=max_side,
        orientation=orientation,
        colour=colour,
        max_distance=max_distance,
    )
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
            hits = library.hits(library.rank(example, top, filters, liked=liked, unliked=unliked))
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
