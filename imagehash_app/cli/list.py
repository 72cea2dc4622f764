"""``imagehash-app list``"""

from typing import Annotated, Any

import typer

from imagehash_app.cli import output
from imagehash_app.cli.filters import keywords_from, with_conditions
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.library.export.tables import record_of


@with_conditions
def run(
    sentence: Annotated[str, typer.Argument(metavar="[SENTENCE]", show_default=False)] = "",
    null: Annotated[
        bool, typer.Option("--null", help="End each path with NUL, for xargs -0.")
    ] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Print every image that matches, newest first. Filters may be repeated, and all must hold."""
    if null and as_json:
        raise typer.BadParameter("--null and --json cannot be used together.")
    filters = keywords_from(options)
    with open_library(library_file) as library:
        with progress_bar() as library.searcher.progress:
            images = library.list(sentence, **filters)
        for image in images:
            if as_json:
                output.print_json(record_of(image))
            else:
                output.print_line(str(image.path), end="\0" if null else "\n")
