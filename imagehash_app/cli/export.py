"""``imagehash-app export``"""

from contextlib import ExitStack
from typing import Annotated, Any

import typer

from imagehash_app.cli import output
from imagehash_app.cli.filters import keywords_from, with_conditions
from imagehash_app.cli.options import LOOK_INDEX, AsJson, By, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.library.export.tables import SUFFIXES
from imagehash_app.library.locations import absolute
from imagehash_app.records import SUBJECT

_NAMES = "end in .npz, .csv, .json or .jsonl, or be - for JSON Lines on standard output"


@with_conditions
def run(
    file: Annotated[str, typer.Argument(metavar="FILE", help=f"Its name must {_NAMES}.")],
    where: Annotated[
        str | None, typer.Option(metavar="SENTENCE", help="Only the images that match.")
    ] = None,
    by: By = LOOK_INDEX,
    vectors: Annotated[bool, typer.Option("--vectors", help="Add that index's vectors.")] = False,
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Add the text that was read in each picture.")
    ] = False,
    duplicates: Annotated[
        bool | None,
        typer.Option(help="Add each image's group of duplicates. JSON Lines have it unasked."),
    ] = None,
    similar: Annotated[
        bool, typer.Option("--similar", help="Similar shots share a group too.")
    ] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Write images' codes and vectors (.npz), or a list of their paths, details and labels."""
    path = None if file == "-" else absolute(file)
    if path and path.suffix.lower() not in (".npz", *SUFFIXES):
        raise typer.BadParameter(f"The name must {_NAMES}.", param_hint="FILE")
    filters = keywords_from(options)
    asked: dict[str, Any] = {
        **filters,
        "where": where,
        "by": by.value,
        "vectors": vectors,
        "with_text": with_text,
        "duplicates": duplicates,
        "similar": similar,
    }
    with open_library(library_file) as library, ExitStack() as waiting:
        asked["progress"] = waiting.enter_context(progress_bar())
        if where or filters:
            library.searcher.progress = asked["progress"]
        if path:
            images = library.exports.write(path, **asked)
        else:
            for row in library.exports.rows(**asked):
                waiting.close()  # A live bar would garble the lines.
                output.print_json(row)
        waiting.close()
        subjects = library.status().passes["subjects"] if by == SUBJECT else None
    if subjects and subjects.on and subjects.done < subjects.total:
        output.tell(f"The subject index covers {subjects.done:,} of {subjects.total:,} images.")
    if path and as_json:
        output.print_json({"path": path, "images": images})
    elif path:
        output.print_line(f"Exported {output.counted(images, 'image')} to {path}.")
