"""The options that commands share, and the library that ``--library`` names."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from imagehash_app.errors import LibraryError
from imagehash_app.library import locations
from imagehash_app.records import LOOK, SUBJECT

if TYPE_CHECKING:
    from imagehash_app.library.library import Library

LibraryFile = Annotated[
    str | None,
    typer.Option("--library", metavar="FILE", help="The library to use, if not the usual one."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
IndexName = StrEnum("IndexName", [LOOK, SUBJECT])  # type: ignore[misc]
LOOK_INDEX = IndexName(LOOK)
By = Annotated[IndexName, typer.Option(help="The index: how pictures look, or what they show.")]


class NoLibrary(LibraryError):
    def __init__(self, path: Path, named: bool) -> None:
        command = "imagehash-app index FOLDER" + (" --library FILE" if named else "")
        super().__init__(f"There is no library at {path}. Make one with “{command}”.")


def library_path(file: str | None) -> Path:
    return locations.default_library() if file is None else locations.absolute(file)


def open_library(file: str | None, create: bool = False) -> "Library":
    """Only ``create`` makes a file, so that a mistyped name is not taken for an empty library."""
    path = library_path(file)
    if not create and not path.exists():
        raise NoLibrary(path, named=file is not None)

    from imagehash_app.library.library import Library  # Too slow to load for --help.
    from imagehash_app.store.faults import damaged
    from imagehash_app.store.migrations import is_cut_to_nothing

    if not create and is_cut_to_nothing(path):
        raise damaged(path)
    return Library(path)
