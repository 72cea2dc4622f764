"""``imagehash-app duplicates``"""

import os
from typing import TYPE_CHECKING, Annotated

import typer
from rich.filesize import decimal

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.cli.wildcards import expand_one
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
    similar: Annotated[
        bool, typer.Option("--similar", help="Also list similar shots: bursts, edits and variants.")
    ] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the groups of files that hold the same picture, most space to gain first.

    The library's folders are rescanned first. Nothing is deleted. With --against, the status is 1
    if anything in the folder could not be compared.
    """
    folder = None if against is None else locations.absolute(expand_one(against))
    with open_library(library_file) as library, progress_bar() as progress:
        library.roots.index([], progress)
        groups = library.duplicates.find(folder, progress, similar=similar)
    for group in groups:
        (_print_json if as_json else _print_text)(group)
    output.tell(_summary(groups, similar))
    if folder and not similar:
        output.tell("Near twins were not sought. To check a data set for leaks, add --similar.")
    for path, cause in sorted(groups.unread.items()):
        output.complain(f"{path} was not compared. {cause}")
    if groups.unread:
        raise typer.Exit(1)


def _summary(groups: list["Group"], with_similar: bool) -> str:
    similar = sum(group.kind == "similar" for group in groups)
    savings = decimal(sum(group.savings for group in groups))
    found = f"{output.counted(len(groups) - similar, 'group')} of duplicates; {savings} to gain."
    summary = found if len(groups) > similar else "No duplicates."
    shots = f" {output.counted(similar, 'group')} of similar shots."
    return summary + shots if with_similar else summary


def _print_json(group: "Group") -> None:
    output.print_json(
        {
            "kind": group.kind,
            "paths": group.paths,
            "keep": group.keep,
            "reason": group.reason,
            "trash": [image.path for image in group.surplus],
            "stays": {os.fspath(path): why for path, why in group.stays.items()},
            "labels": {os.fspath(path): names for path, names in group.labels.items()},
            "labels_differ": group.has_differing_labels,
        }
    )


def _print_text(group: "Group") -> None:
    if group.kind == "similar":
        output.print_line("Similar shots, the sharpest first")
    else:
        output.print_line(
            f"{group.kind.capitalize()} duplicates, {decimal(group.savings)} to gain "
            f"(keeper: {group.reason})"
        )
    surplus, stays = {image.id for image in group.surplus}, group.stays
    for image in group.images:
        output.print_line(f"  {'' if image.id in surplus else 'keep':4}  {image.path}")
        if group.kind != "similar" and image.path in stays:
            output.print_line(f"{'':8}{stays[image.path]}")
        if group.has_differing_labels:
            output.print_line(f"{'':8}Labels: {', '.join(image.labels) or 'none'}")
    output.print_line()
