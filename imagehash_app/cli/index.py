"""``imagehash-app index``"""

from dataclasses import asdict
from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar


def run(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FOLDER]...", help="With none, every known folder is rescanned."),
    ] = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Add folders to the library, or rescan them.

    Only new and changed files are read. LPH is trained if there is no model yet.
    """
    with open_library(library_file, create=bool(folders)) as library, progress_bar() as progress:
        report = library.index(*(folders or ()), progress=progress)
        offline = library.status().offline
    if as_json:
        output.print_json(asdict(report))
    else:
        output.print_line(
            f"{output.counted(report.added, 'image')} added, {report.changed:,} changed, "
            f"{report.removed:,} removed, {report.skipped:,} skipped."
        )
    if report.skipped:
        output.tell("“imagehash-app status” lists the skipped files, with reasons.")
    for folder in offline:
        output.tell(f"{folder} is offline. Its images stay in the library.")
