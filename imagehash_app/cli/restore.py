"""``imagehash-app restore``"""

from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, library_path
from imagehash_app.library.locations import absolute


def run(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A backup.")],
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Add the work in a backup to the library, which is made if need be. Nothing is removed.

    A damaged library is set aside under another name, and a new one takes its place.
    """
    from imagehash_app.library.app_library import restore_into

    counts, aside = restore_into(library_path(library_file), path := absolute(file))
    if aside:
        output.tell(f"The damaged library is now {aside}. Run “index” to read your photos again.")
    if as_json:
        output.print_json({"path": path, "rows": counts})
    else:
        output.print_line(f"Restored {output.counted(sum(counts.values()), 'new item')} of work.")
