"""``imagehash-app export``"""

from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.library.locations import absolute


def run(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Its name ends in .npz, .csv or .json.")
    ],
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Add the text that was read in each picture.")
    ] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Write every image's code (.npz), or its path, details and labels (.csv or .json)."""
    path = absolute(file)
    if path.suffix.lower() not in (".npz", ".csv", ".json"):
        raise typer.BadParameter("The name must end in .npz, .csv or .json.", param_hint="FILE")
    with open_library(library_file) as library, progress_bar() as progress:
        images = library.exports.write(path, with_text=with_text, progress=progress)
    if as_json:
        output.print_json({"path": path, "images": images})
    else:
        output.print_line(f"Exported {output.counted(images, 'image')} to {path}.")
