"""``imagehash-app label``"""

import re
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.cli.wildcards import expand_one
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.locations import absolute
from imagehash_app.records import SUBJECT

if TYPE_CHECKING:
    from imagehash_app.library.app_library import AppLibrary
    from imagehash_app.library.labels import Labels


def _import_option(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning, rich_help_panel="If --csv is ambiguous")


def run(
    csv: Annotated[
        str | None, typer.Option(metavar="FILE", help="Import labels: a table, a list or JSON.")
    ] = None,
    path_column: Annotated[
        str | None, _import_option("NAME", "The column of the images: its heading or number.")
    ] = None,
    label_column: Annotated[
        str | None, _import_option("NAME", "The column of the labels: its heading or number.")
    ] = None,
    relative_to: Annotated[
        str | None, _import_option("FOLDER", "The folder that holds the images named.")
    ] = None,
    suffix: Annotated[str | None, _import_option(".EXT", "The suffix that the names lack.")] = None,
    separator: Annotated[
        str | None, _import_option("TEXT", "What stands between several labels in one cell.")
    ] = None,
    export: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write all labels to a CSV file.")
    ] = None,
    folder_depth: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=-1, help="Which sub-folder is a label: 1, 2…; -1 innermost; 0 none."
        ),
    ] = None,
    keywords: Annotated[
        bool | None,
        typer.Option("--keywords/--no-keywords", help="Whether XMP and IPTC keywords are labels."),
    ] = None,
    propose: Annotated[
        str | None,
        typer.Option(
            metavar="NAME,NAME...", help="Show each image's nearest name. Changes nothing."
        ),
    ] = None,
    doubts: Annotated[
        bool, typer.Option("--doubts", help="Show labels that look wrong. Changes nothing.")
    ] = False,
    rename: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OLD NEW", help="Rename a label, or merge it into one that exists."),
    ] = None,
    delete: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Take a label off every image.")
    ] = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List, import, export, rename, propose or check labels, and choose where they come from."""
    others = (csv, export, folder_depth, keywords, rename, delete, propose, doubts or None)
    if (doubts or propose is not None) and sum(each is not None for each in others) > 1:
        name = "--doubts" if doubts else "--propose"
        raise typer.BadParameter("It changes nothing, so give it alone.", param_hint=name)
    options = {
        "path_column": path_column,
        "label_column": label_column,
        "relative_to": relative_to and expand_one(relative_to),
        "suffix": suffix,
        "separator": separator,
    }
    csv = csv and expand_one(csv)
    if csv is None and set(options.values()) != {None}:
        raise typer.BadParameter("Name the file that these options are for.", param_hint="--csv")
    with open_library(library_file) as library:
        if propose is not None:
            _propose(library, re.split("[,\uff0c\u3001]", propose), as_json)  # East Asian too.
            return
        labels = library.labels
        if doubts:
            _doubt(library, as_json)
            return
        former = labels.sources()
        _choose_sources(labels, folder_depth, keywords)
        if csv is not None:
            try:
                _import(labels, csv, options, as_json)
            except InvalidRequest:
                labels.set_sources(former)  # A refused file leaves every label as it was.
                raise
        _rename(labels, rename, delete)
        if export is not None:
            _export(labels, export, as_json)
        if csv is None and export is None:
            _list(labels, as_json)


def _propose(library: "AppLibrary", names: list[str], as_json: bool) -> None:
    covered = 0
    with ExitStack() as waiting:
        progress = waiting.enter_context(progress_bar())
        for path, label, score in library.suggestions.nearest_names(names, progress):
            waiting.close()  # A live bar would garble the lines.
            covered += 1
            if as_json:
                output.print_json({"path": path, "label": label, "score": round(score, 4)})
            else:
                output.print_line(f"{score:6.3f}  {label}  {path}")
    if covered < (total := library.status().images):
        output.tell(
            f"The subject index covers {covered:,} of {output.counted(total, 'image')}. "
            "“imagehash-app index --subjects” describes the rest."
        )


def _choose_sources(labels: "Labels", folder_depth: int | None, keywords: bool | None) -> None:
    if folder_depth is not None:
        labels.set_sources(replace(labels.sources(), folder_depth=folder_depth))
    if keywords is not None:
        labels.set_sources(replace(labels.sources(), keywords=keywords))


def _doubt(library: "AppLibrary", as_json: bool) -> None:
    with progress_bar() as progress:
        doubts = library.labels.doubts(progress=progress)
    for each in doubts:
        if as_json:
            output.print_json(vars(each))
        else:
            output.print_line(f"{each.score:5.3f}  {each.label} → {each.suggested}  {each.path}")
    if not doubts:
        output.tell("No label looks wrong.")
    elif SUBJECT not in library.status().indexes:
        output.tell(
            "These were judged by look alone, which doubts many right labels. "
            "After “imagehash-app index --subjects” they are far surer."
        )


def _rename(labels: "Labels", rename: tuple[str, str] | None, delete: str | None) -> None:
    if rename is not None:
        labels.rename(*rename)
    if delete is not None:
        labels.delete(delete)


def _import(labels: "Labels", file: str, options: dict[str, str | None], as_json: bool) -> None:
    report = labels.import_csv(file, **options)
    if as_json:
        unmatched = [asdict(row) for row in report.unmatched]
        output.print_json({"images": report.images, "unmatched": unmatched})
        return
    output.print_line(f"Set the labels of {output.counted(report.images, 'image')}.")
    if report.unmatched:
        output.print_line(f"{output.counted(len(report.unmatched), 'row')} matched no image:")
    for row in report.unmatched:
        output.print_line(f"  line {row.line}: {row.path}: {row.reason}")


def _export(labels: "Labels", file: str, as_json: bool) -> None:
    rows = labels.export_csv(file)
    if as_json:
        output.print_json({"path": absolute(file), "rows": rows})
    else:
        output.print_line(f"Wrote {output.counted(rows, 'row')} to {absolute(file)}.")


def _list(labels: "Labels", as_json: bool) -> None:
    counts = labels.counts()
    for label, images in counts.items():
        if as_json:
            output.print_json({"label": label, "images": images})
        else:
            output.print_line(f"{images:>9,}  {label}")
    if not counts:
        output.tell("No image has a label.")
