"""What ``search`` and ``copies`` share: several queries, of which a bad one stops no other."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from imagehash_app.cli import output
from imagehash_app.cli.wildcards import expand_images
from imagehash_app.errors import UnreadableImage
from imagehash_app.imaging.file_system import from_root
from imagehash_app.library.locations import with_home

EACH_A_QUERY = "Each is a query of its own. With -, paths are read from standard input."
Queries = Annotated[list[str], typer.Argument(metavar="IMAGE...", help=EACH_A_QUERY)]
Top = Annotated[int, typer.Option(min=1, metavar="K", help="Results for each query.")]

Results = list[dict[str, Any]]


def paths_of(images: list[str]) -> list[Path]:
    return [Path(from_root(with_home(image))) for image in expand_images(images)]


def as_result(**fields: Any) -> dict[str, Any]:
    """Only a result in a video has a ``time``, and only one found by its text a ``line``."""
    time = fields.pop("time")
    if fields.get("line") is None:
        fields.pop("line", None)
    return fields if time is None else {**fields, "time": round(time, 3)}


def place_of(result: dict[str, Any]) -> str:
    """The path, and in a video the time, as players take it."""
    if "time" not in result:
        return str(result["path"])
    minutes, tenths = divmod(round(10 * result["time"]), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{result['path']}  at {hours}:{tenths / 10:04.1f}"


def answer_each(
    queries: Sequence[Path | str],
    find: Callable[[Any], Results],
    print_results: Callable[[Results], None],
    as_json: bool,
    more_keys: Callable[[], dict[str, Any]] = dict,
) -> None:
    failed = False
    with threadpool_limits(1, "blas"):  # Threads only slow the small products of one query.
        for query in queries:
            try:
                results = find(query)
            except UnreadableImage as error:
                output.complain(error)
                failed = True
                continue
            if as_json:
                output.print_json({"query": query, "results": results, **more_keys()})
                continue
            if len(queries) > 1:
                output.print_line(f"{query}:")
            print_results(results)
    if failed:
        raise typer.Exit(1)
