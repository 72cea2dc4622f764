"""``imagehash-app people``"""

from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library, telling_of_damaged_copies


def run(
    name: Annotated[
        tuple[int, str] | None,
        typer.Option(metavar="ID NAME", help="Name a group. A name that is in use joins the two."),
    ] = None,
    forget: Annotated[
        bool,
        typer.Option(
            "--forget",
            help="Erase every face and name, and stop finding people. A damaged library that was "
            "set aside is deleted.",
        ),
    ] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the people whom "index --people" has found, the most photographed first."""
    if name and forget:
        raise typer.BadParameter("--name and --forget cannot be used together.")
    with open_library(library_file) as library:
        if forget:
            with telling_of_damaged_copies(library.path):
                library.people.forget()
            output.tell("Every face is forgotten, and no more are looked for.")
            return
        if name:
            library.people.name(*name)
        people = library.people.all()
        if not (people or library.status().passes["people"].on):
            output.tell("“imagehash-app index --people” looks for faces.")
    for person in people:
        if as_json:
            output.print_json(
                {"id": person.id, "name": person.name, "paths": [*map(str, person.paths)]}
            )
        else:
            count = output.counted(len(person.paths), "image")
            output.print_line(
                f"{person.id}\t{person.name or '(no name)'}\t{count}\t{person.paths[0]}"
            )
