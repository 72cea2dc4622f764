"""``imagehash-app copies``"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.errors import LibraryError, UnreadableImage
from imagehash_app.progress import ProgressCallback

if TYPE_CHECKING:
    from imagehash_app.library.library import Library


def run(
    images: Annotated[
        list[str], typer.Argument(metavar="IMAGE...", help="Each is a query of its own.")
    ],
    top: Annotated[int, typer.Option(min=1, metavar="K", help="Results for each query.")] = 20,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the images of which each IMAGE is an edited copy, the likeliest original first.

    The library's folders are rescanned first. Every result has been checked against the pixels,
    and says what was changed.
    """
    failed = False
    with open_library(library_file) as library:
        with progress_bar() as progress:
            _rescan(library, progress)
            library.copies.prepare(progress)
        for image in images:
            query = Path(os.path.abspath(os.path.expanduser(image)))
            try:
                results = _results(library, query, top)
            except UnreadableImage as error:
                output.complain(error)
                failed = True
                continue
            if as_json:
                output.print_json({"query": query, "results": results})
            else:
                _print_results(results, heading=query if len(images) > 1 else None)
    if failed:
        raise typer.Exit(1)


def _rescan(library: "Library", progress: ProgressCallback) -> None:
    """A busy or read-only library is searched as it stands, unless it is half indexed."""
    try:
        library.index(progress=progress)
    except LibraryError as error:
        if library.copies.awaits_indexing():
            raise
        output.tell(f"The folders were not rescanned. {error}")


def _results(library: "Library", query: Path, top: int) -> list[dict[str, Any]]:
    found = {each.image_id: each for each in library.copies.find(library.examples.read(query), top)}
    return [
        {"path": info.path, "distance": found[info.id].distance, "changes": found[info.id].changes}
        for info in library.images.info(found)
    ]


def _print_results(results: list[dict[str, Any]], heading: Path | None) -> None:
    if heading:
        output.print_line(f"{heading}:")
    for result in results:
        changes = f"  ({', '.join(result['changes'])})" if result["changes"] else ""
        output.print_line(f"{result['distance']:4}  {result['path']}{changes}")
    if not results:
        output.print_line("No copy in the library.")
