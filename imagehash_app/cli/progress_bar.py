"""Progress on standard error: a live bar on a terminal, and one line a stage in a log."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from imagehash_app.cli import output
from imagehash_app.progress import Progress, ProgressCallback

if TYPE_CHECKING:
    from rich import progress as bars


@contextmanager
def progress_bar() -> Iterator[ProgressCallback]:
    """It starts at the first report, so a command that has none does not wait for Rich."""
    with ExitStack() as stack:
        display = cache(lambda: stack.enter_context(_display()))
        yield lambda progress: display()(progress)


@contextmanager
def _display() -> Iterator[ProgressCallback]:
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_interactive:
        yield _stage_announcer()
        return
    from rich import progress as bars

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeRemainingColumn(compact=True),
        console=console,
        transient=True,
        redirect_stdout=False,
    ) as display:
        yield _bar_updater(display)


def _stage_announcer() -> ProgressCallback:
    announced = set()

    def announce(progress: Progress) -> None:
        if progress.stage not in announced:
            announced.add(progress.stage)
            output.tell(progress.stage)

    return announce


def _bar_updater(display: "bars.Progress") -> ProgressCallback:
    def update(progress: Progress) -> None:
        # Each stage gets a new bar, since its time left owes nothing to the last one's speed.
        if [task.description for task in display.tasks] != [progress.stage]:
            for finished in display.task_ids:
                display.remove_task(finished)
            display.add_task(progress.stage, total=None, count="")
        display.update(
            display.task_ids[0],
            completed=progress.done,
            total=progress.total or None,
            count=_count(progress),
        )

    return update


def _count(progress: Progress) -> str:
    if progress.total:
        return f"{progress.done:,} of {progress.total:,}"
    return f"{progress.done:,}" if progress.done else ""
