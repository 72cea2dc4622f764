"""``imagehash-app duplicates``"""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.filesize import decimal

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.library import locations

if TYPE_CHECKING:
    from imagehash_app.library.duplicates import Group


def run(
    against: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER",
            help="Only what this folder shares with the rest of the library. It is not added.",
        ),
    ] = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the groups of files that hold the same picture, most space to gain first.

    The library's folders are rescanned first. Nothing is deleted.
    """
    folder = None if against is None else locations.absolute(against)
    with open_library(library_file) as library, progress_bar() as progress:
        library.roots.index([], progress)
        groups = library.duplicates.find(folder, progress)
    for group in groups:
        (_print_json if as_json else _print_text)(group)
    savings = decimal(sum(group.savings for group in groups))
    summary = f"{output.counted(len(groups), 'group')} of duplicates; {savings} to gain."
    output.tell(summary if groups else "No duplicates.")


def _print_json(group: "Group") -> None:
    output.print_json(
        {"kind": group.kind, "paths": group.paths, "keep": group.keep, "reason": group.reason}
    )


def _print_text(group: "Group") -> None:
    output.print_line(
        f"{group.kind.capitalize()} duplicates, {decimal(group.savings)} to gain "
        f"(keeper: {group.reason})"
    )
    surplus = {image.id for image in group.surplus}
    for image in group.images:
        output.print_line(f"  {'' if image.id in surplus else 'keep':4}  {image.path}")
    output.print_line()
