"""The options that commands share, and the library that ``--library`` names."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from imagehash_app.cli import output
from imagehash_app.errors import LibraryError
from imagehash_app.library import locations
from imagehash_app.records import LOOK, SUBJECT
from imagehash_app.user_folders import damaged_copies

if TYPE_CHECKING:
    from imagehash_app.library.app_library import AppLibrary

_Command = TypeVar("_Command", bound=Callable[..., None])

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


def open_library(file: str | None, create: bool = False) -> "AppLibrary":
    """Only ``create`` makes a file, so that a mistyped name is not taken for an empty library."""
    path = library_path(file)
    if not create and not path.exists():
        raise NoLibrary(path, named=file is not None)

    from imagehash_app.library.app_library import AppLibrary  # Too slow to load for --help.
    from imagehash_app.store.faults import damaged
    from imagehash_app.store.migrations import is_cut_to_nothing

    if not create and is_cut_to_nothing(path):
        raise damaged(path)
    return AppLibrary(path)


@contextmanager
def telling_of_damaged_copies(library: Path) -> Iterator[None]:
    """Names those that the block deletes."""
    before = damaged_copies(library)
    yield
    for copy in sorted(set(before) - set(damaged_copies(library))):
        output.tell(f"{copy} was deleted, since it held what you wanted forgotten.")


def with_options(options: Mapping[str, Any]) -> Callable[[_Command], _Command]:
    """Gives a command further options, by name and annotation, in place of its ``**`` argument."""

    def extend(command: _Command) -> _Command:
        *own, _ = signature(command).parameters.values()
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in options.items()
        ]
        command.__signature__ = Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= options
        return command

    return extend
