"""``imagehash-app folders``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library, telling_of_damaged_copies
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.cli.wildcards import expand_all
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.locations import absolute
from imagehash_app.progress import ProgressCallback
from imagehash_app.user_folders import damaged_copies

if TYPE_CHECKING:
    from imagehash_app.library.app_library import AppLibrary


def _folders_option(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="FOLDER", help=help)


def run(
    remove: Annotated[list[str] | None, _folders_option("Forget an added folder.")] = None,
    exclude: Annotated[list[str] | None, _folders_option("Keep a sub-folder out.")] = None,
    include: Annotated[list[str] | None, _folders_option("Lift an exclusion.")] = None,
    protect: Annotated[list[str] | None, _folders_option("Never trash a file in it.")] = None,
    unprotect: Annotated[list[str] | None, _folders_option("Lift a protection.")] = None,
    relocate: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OLD NEW", help="Say where an added folder has moved to."),
    ] = None,
    forget: Annotated[
        bool,
        typer.Option(
            "--forget",
            help="Also forget your work on what is removed or excluded. Alone: on all that is no "
            "longer in the library. A damaged library that was set aside is deleted.",
        ),
    ] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the library's folders, after any changes. No file is touched."""
    with open_library(library_file) as library:
        with progress_bar() as progress, telling_of_damaged_copies(library.path):
            if relocate:
                library.roots.relocate(absolute(relocate[0]), absolute(relocate[1]), progress)
            _take_out(library, expand_all(remove), progress, forget, are_roots=True)
            _take_out(library, expand_all(exclude), progress, forget, are_roots=False)
            if forget and not (remove or exclude):
                count = output.counted(library.roots.forget_work(progress), "image")
                output.tell(f"Your work on {count} was forgotten.")
            for folder in expand_all(include):
                library.roots.include(absolute(folder), progress)
        for folder in expand_all(unprotect):
            _unprotect(library, absolute(folder))
        for folder in expand_all(protect):
            library.protections.add(absolute(folder))
        _print_folders(library, as_json)


def _unprotect(library: "AppLibrary", path: Path) -> None:
    protected = library.protections.paths()
    if path in protected:
        library.protections.remove(path)
    if above := next((each for each in protected if each in path.parents), None):
        raise InvalidRequest(f"{path} stays protected, because {above} is. Unprotect that.")
    if path not in protected:
        raise InvalidRequest(f"{path} is not protected.")


def _take_out(
    library: "AppLibrary",
    folders: list[str],
    progress: ProgressCallback,
    forget: bool,
    are_roots: bool,
) -> None:
    for path in map(absolute, folders):
        if (path in library.status().folders) != are_roots:
            raise InvalidRequest(
                f"{path} is not an added folder. For a sub-folder of one, use --exclude."
                if are_roots
                else f"{path} is an added folder. To forget it, use --remove."
            )
        count = output.counted(library.roots.remove(path, progress, forget), "image")
        output.tell(f"{count} left the library. The files are still in {path}.")
        for copy in damaged_copies(library.path)[:1]:
            output.tell(f"{copy} still names them. Delete it, or run “folders --forget”.")


def _print_folders(library: "AppLibrary", as_json: bool) -> None:
    status = library.status()
    for root in (each for each in library.folders.tree() if each.path == each.root):
        excluded = [path for path in status.excluded if path.is_relative_to(root.path)]
        if as_json:
            facts = {"images": root.images, "online": root.online, "excluded": excluded}
            output.print_json({"path": root.path, **facts})
            continue
        state = "" if root.online else ", offline"
        output.print_line(f"{root.path} ({output.counted(root.images, 'image')}{state})")
        for path in excluded:
            output.print_line(f"  excluded: {path}")
        for path in status.protected:
            if path.is_relative_to(root.path):
                output.print_line(f"  protected: {path}")
