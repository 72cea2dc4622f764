"""``imagehash-app label``"""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.errors import InvalidRequest
from imagehash_app.library.locations import absolute

if TYPE_CHECKING:
    from imagehash_app.library.labels import Labels


def run(
    csv: Annotated[
        str | None, typer.Option(metavar="FILE", help="Import labels. Columns: path, label.")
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
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """List, import or export labels, and choose where they come from."""
    with open_library(library_file) as library:
        labels = library.labels
        former = labels.sources()
        if folder_depth is not None:
            labels.set_sources(replace(labels.sources(), folder_depth=folder_depth))
        if keywords is not None:
            labels.set_sources(replace(labels.sources(), keywords=keywords))
        if csv is not None:
            try:
                _import(labels, csv, as_json)
            except InvalidRequest:
                labels.set_sources(former)  # A refused file leaves every label as it was.
                raise
        if export is not None:
            _export(labels, export, as_json)
        if csv is None and export is None:
            _list(labels, as_json)


def _import(labels: "Labels", file: str, as_json: bool) -> None:
    report = labels.import_csv(file)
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
