"""``imagehash-app collection``"""

from typing import TYPE_CHECKING, Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.wildcards import expand_images

if TYPE_CHECKING:
    from imagehash_app.library.collections import Collections


def run(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Without one, all are listed.")
    ] = None,
    more: Annotated[
        list[str] | None,
        typer.Argument(metavar="[IMAGE]...", help="More images for --add, or for --remove."),
    ] = None,
    add: Annotated[
        list[str] | None,
        typer.Option(metavar="IMAGE", help="Append an image of the library. May be repeated."),
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="IMAGE", help="Take one out. May be repeated.")
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="NEW", help="Give it a new name.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete it. Its files stay.")] = False,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List the collections or the images of one, in order, or change one.

    --add makes the collection if there is none of that name.
    """
    if more:  # As a shell expands "--add *.jpg".
        if bool(add) == bool(remove):
            raise typer.BadParameter(
                "Further images go with either --add or --remove. Quote a name that has spaces."
            )
        (add or remove or []).extend(more)
    changes = sum([bool(add or remove), rename is not None, delete])
    if changes and name is None:
        raise typer.BadParameter("Name the collection that is to change.", param_hint="NAME")
    if changes > 1:
        raise typer.BadParameter("Give --rename or --delete alone.")
    with open_library(library_file) as library:
        collections = library.collections
        if name is None:
            _list_all(collections, as_json)
        elif delete:
            output.tell(f"Deleted “{collections.delete(name).former_name}”. No file was touched.")
        elif rename is not None:
            change = collections.rename(name, rename)
            output.tell(f"Renamed “{change.former_name}” to “{change.name}”.")
            _list_images(collections, rename, as_json)
        else:
            add, remove = expand_images(add), expand_images(remove)
            if changes and not (add or remove):
                output.tell("No image was given, so nothing has changed.")
                return
            if changes:
                _edit(collections, name, add, remove)
            _list_images(collections, name, as_json)


def _edit(collections: "Collections", name: str, add: list[str], remove: list[str]) -> None:
    change = collections.edit_paths(name, add, remove)
    if remove:
        absent = " The rest were not in it." if change.removed < len(set(remove)) else ""
        removed = output.counted(change.removed, "image")
        output.tell(f"Removed {removed} from “{change.name}”.{absent}")
    if add:
        present = " The rest were in it already." if change.added < len(set(add)) else ""
        target = f"“{change.name}”" if change.former_name else f"the new collection “{change.name}”"
        output.tell(f"Added {output.counted(change.added, 'image')} to {target}.{present}")


def _list_all(collections: "Collections", as_json: bool) -> None:
    counts = collections.counts()
    for name, images in counts.items():
        if as_json:
            output.print_json({"name": name, "images": images})
        else:
            output.print_line(f"{images:>9,}  {' '.join(name.split())}")
    if not counts:
        output.tell("There is no collection. Make one with “collection NAME --add IMAGE”.")


def _list_images(collections: "Collections", name: str, as_json: bool) -> None:
    for path in collections.paths(name):
        if as_json:
            output.print_json({"path": path})
        else:
            output.print_line(str(path))
