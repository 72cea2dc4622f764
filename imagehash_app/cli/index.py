"""``imagehash-app index``"""

from contextlib import ExitStack
from dataclasses import asdict
from typing import Annotated, Any

import typer

from imagehash_app.cli import output
from imagehash_app.cli.models import Agreed, ModelFolder, obtain
from imagehash_app.cli.options import AsJson, LibraryFile, open_library, with_options
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.cli.wildcards import expand_all
from imagehash_app.library.passes.base import Switch
from imagehash_app.library.passes.table import SWITCHES, models_of
from imagehash_app.library.preferences import MAX_WORKERS
from imagehash_app.library.workers.pools import chosen_workers
from imagehash_app.records import IndexReport, Status

_PAUSED = "It is paused. Resume it with its option, such as --subjects."
_LEFT = "The rest are out of reach, or another window or command is working on them."


def _switch(switch: Switch) -> Any:
    flag = switch.option.replace("_", "-")
    option = typer.Option(f"--{flag}/--no-{flag}", help=f"{switch.purpose}, from now on.")
    return Annotated[bool | None, option]


@with_options({switch.option: _switch(switch) for switch in SWITCHES.values()})
def run(
    folders: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FOLDER]...", help="With none, every known folder is rescanned."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=MAX_WORKERS, help="How many processes read images."),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Read images on the workers of this Dask scheduler."),
    ] = None,
    yes: Agreed = False,
    model_folder: ModelFolder = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
    **switches: bool | None,
) -> None:
    """Add folders to the library, or rescan them.

    Only new and changed files are read. LPH is trained if there is no model yet.
    Then whatever else is turned on is brought up to date.
    """
    if workers and cluster is not None:
        raise typer.BadParameter("--workers and --cluster cannot be used together.")
    asked = [name for name, switch in SWITCHES.items() if switches[switch.option]]
    models = [model for name in asked for model in models_of(name)]
    if model_folder is not None and not models:
        raise typer.BadParameter("--model-folder goes with an option such as --subjects.")
    if switches["people"]:
        output.tell(f"{SWITCHES['people'].purpose}.")
    obtain(models, model_folder, yes)
    paths = expand_all(folders)
    with ExitStack() as stack:
        with progress_bar() as progress:
            # The cluster comes first, so that a wrong address leaves no library behind.
            chosen = stack.enter_context(chosen_workers(workers, cluster, progress))
            library = stack.enter_context(open_library(library_file, create=bool(paths or asked)))
            with library.using_workers(chosen):
                report = library.index(
                    *paths, workers=None, cluster=None, progress=progress, **switches
                )
        _print_report(report, library.status(), as_json)
    if switches["videos"] is False:
        output.tell("Videos are off. Their labels and their places in collections are kept.")
    for folder in report.vanished:
        output.complain(f"{folder} vanished while it was being indexed. Connect it, and try again.")
    if report.vanished:
        raise typer.Exit(1)


def _print_report(report: IndexReport, status: Status, as_json: bool) -> None:
    if as_json:
        output.print_json({key: n for key, n in asdict(report).items() if key != "vanished"})
    else:
        output.print_line(
            f"{output.counted(report.added, 'image')} added, {report.changed:,} changed, "
            f"{report.removed:,} removed, {report.skipped:,} skipped."
        )
    if report.skipped:
        output.tell("“imagehash-app status” lists the skipped files, with reasons.")
    if status.unread_parts:
        output.tell("“imagehash-app status” lists the videos that were read only in part.")
    for folder in status.offline:
        output.tell(f"{folder} is offline. Its images stay in the library.")
    if (subjects := status.passes["subjects"]).on:
        output.tell(f"The subject index covers {subjects.done:,} of {subjects.total:,} images.")
    if any(status.passes[name].waiting for name in SWITCHES if models_of(name)):
        output.tell(_PAUSED if status.paused else _LEFT)
