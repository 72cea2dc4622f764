"""``imagehash-app index``"""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from imagehash_app.cli import output
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.errors import InvalidRequest
from imagehash_app.library import locations
from imagehash_app.library.preferences import MAX_WORKERS
from imagehash_app.library.workers.pool import WorkerPool
from imagehash_app.progress import Progress, ProgressCallback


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
    library_file: LibraryFile = None,
    as_json: AsJson = False,
) -> None:
    """Add folders to the library, or rescan them.

    Only new and changed files are read. LPH is trained if there is no model yet.
    """
    if workers and cluster is not None:
        raise typer.BadParameter("--workers and --cluster cannot be used together.")
    paths = [locations.absolute(folder) for folder in folders or ()]
    with (
        progress_bar() as progress,
        _executor(workers, cluster, progress) as executor,
        open_library(library_file, create=bool(folders)) as library,
    ):
        if cluster is not None:
            _refuse_pretrained(library.status().descriptor)
        report = library.roots.index(paths, progress, executor)
        offline = library.status().offline
    if as_json:
        output.print_json(asdict(report))
    else:
        output.print_line(
            f"{output.counted(report.added, 'image')} added, {report.changed:,} changed, "
            f"{report.removed:,} removed, {report.skipped:,} skipped."
        )
    if report.skipped:
        output.tell("“imagehash-app status” lists the skipped files, with reasons.")
    for folder in offline:
        output.tell(f"{folder} is offline. Its images stay in the library.")


def _executor(
    workers: int | None, cluster: str | None, progress: ProgressCallback
) -> AbstractContextManager[Callable[[], Executor] | None]:
    if cluster is None:
        return nullcontext(partial(WorkerPool, workers) if workers else None)

    from imagehash_app.library.workers.cluster.executor import (
        cluster_at,  # Too slow to load for --help.
    )

    progress(Progress("Waiting for the cluster"))
    return cluster_at(cluster)


def _refuse_pretrained(descriptor: str | None) -> None:
    from imagehash_app.descriptors import descriptor_named

    if descriptor and descriptor_named(descriptor).pretrained:
        raise InvalidRequest(
            f"This library uses {descriptor}, which runs only on this machine. "
            "Index it without --cluster."
        )
