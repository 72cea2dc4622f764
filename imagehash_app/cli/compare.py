"""``imagehash-app compare``"""

from typing import TYPE_CHECKING, Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import LOOK_INDEX, AsJson, By, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.errors import InvalidRequest
from imagehash_app.hashing import METHODS, method_named

if TYPE_CHECKING:
    from imagehash_app.library.models.report_card import Report, Score


def run(
    methods: Annotated[
        str | None,
        typer.Option(
            metavar="A,B",
            help=f"From {', '.join(METHODS)}; or all. Default: all but the slow ones.",
        ),
    ] = None,
    use_best: Annotated[
        bool, typer.Option("--use-best", help="Train the winner, and search with it from now on.")
    ] = False,
    by: By = LOOK_INDEX,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Measure each method on images held out from the library."""
    from imagehash_app.library.models.report_card import (
        QUICK_METHODS,  # Too slow to load for --help.
    )

    names = QUICK_METHODS if methods is None else _names_in(methods)
    with open_library(library_file) as library:
        with progress_bar() as progress:
            report = library.report_card.compare(names, progress, by.value)
        output.tell(report.basis)
        if as_json:
            for score in (*report.methods, report.exact):
                output.print_json(_record(report, score))
        else:
            _print_table(report)
        for failure in report.failures.values():
            output.complain(failure)
        active = method_named(report.active.method)
        if use_best and report.is_active_unjudged:
            output.tell(f"Searches still use {active.acronym}, which could not be judged.")
        elif use_best and (best := report.best.model):
            with progress_bar() as progress:
                library.train(
                    best.method, best.bits, best.descriptor, by=by.value, progress=progress
                )
            output.tell(f"Searches now use {report.best.name}.")
    if report.failures:
        raise typer.Exit(1)


def _names_in(text: str) -> tuple[str, ...]:
    names = [name.strip() for name in text.lower().split(",")]
    try:
        return tuple(METHODS if names == ["all"] else (method_named(name).name for name in names))
    except InvalidRequest as error:
        raise typer.BadParameter(str(error), param_hint="--methods") from error


def _record(report: "Report", score: "Score") -> dict[str, object]:
    return {
        "method": score.model.method if score.model else "exact",
        "bits": score.bits,
        "descriptor": report.active.descriptor,
        "precision_at_10": round(score.precision, 2),
        "relevance": "labels" if report.by_labels else "exact_search",
        "queries": report.queries,
        "train_seconds": round(score.train_seconds, 2),
        "index_bytes": score.index_bytes,
        "best": score is report.best,
    }


def _print_table(report: "Report") -> None:
    from imagehash_app.library.models.report_card import COLUMNS, ESTIMATES, cells

    rows = [COLUMNS, *map(cells, (*report.methods, report.exact))]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *figures in rows:
        output.print_line("  ".join([name.ljust(first), *map(str.rjust, figures, widths)]))
    output.tell(ESTIMATES)
