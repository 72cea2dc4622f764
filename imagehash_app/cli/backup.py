"""``imagehash-app backup``"""

from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.library.locations import absolute


def run(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Such as work.backup.")],
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Write your labels, stars, collections, saved searches and decisions to a small file."""
    with open_library(library_file) as library:
        counts = library.backup(path := absolute(file))
    if as_json:
        output.print_json({"path": path, "rows": counts})
    else:
        output.print_line(f"Your work is backed up in {path}.")
