"""``imagehash-app copies``"""

from pathlib import Path
from typing import TYPE_CHECKING

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.cli.queries import (
    Queries,
    Results,
    Top,
    answer_each,
    as_result,
    paths_of,
    place_of,
)
from imagehash_app.errors import LibraryError
from imagehash_app.progress import ProgressCallback

if TYPE_CHECKING:
    from imagehash_app.library.app_library import AppLibrary


def run(
    images: Queries,
    top: Top = 20,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the images of which each IMAGE is an edited copy, the likeliest original first.

    The library's folders are rescanned first. Every result has been checked against the pixels,
    and says what was changed.
    """
    with open_library(library_file) as library:
        with progress_bar() as progress:
            _rescan(library, progress)
            library.copies.prepare(progress)
        answer_each(
            paths_of(images), lambda query: _results(library, query, top), _print_results, as_json
        )


def _rescan(library: "AppLibrary", progress: ProgressCallback) -> None:
    """A busy or read-only library is searched as it stands, unless it is half indexed."""
    try:
        library.roots.index([], progress)
        library.passes.run(progress, only="videos")
    except LibraryError as error:
        if library.copies.awaits_indexing():
            raise
        output.tell(f"The folders were not rescanned. {error}")


def _results(library: "AppLibrary", query: Path, top: int) -> Results:
    found = library.copies.search(query, top)
    return [
        as_result(path=c.path, distance=c.distance, changes=c.changes, time=c.time) for c in found
    ]


def _print_results(results: Results) -> None:
    for result in results:
        changes = f"  ({', '.join(result['changes'])})" if result["changes"] else ""
        output.print_line(f"{result['distance']:4}  {place_of(result)}{changes}")
    if not results:
        output.print_line("No copy in the library.")
