"""``imagehash-app search``"""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from imagehash_app.cli import output
from imagehash_app.cli.filters import flag, keywords_from, with_filters
from imagehash_app.cli.options import AsJson, LibraryFile, open_library
from imagehash_app.cli.progress_bar import progress_bar
from imagehash_app.cli.queries import (
    EACH_A_QUERY,
    Results,
    Top,
    answer_each,
    as_result,
    paths_of,
    place_of,
)
from imagehash_app.cli.wildcards import expand_images
from imagehash_app.records import FACE, LOOK, SUBJECT, Coverage

if TYPE_CHECKING:
    from imagehash_app.library.app_library import AppLibrary


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


Likeness = StrEnum("Likeness", [LOOK, SUBJECT, FACE])  # type: ignore[misc]
_BY_LOOK = Likeness(LOOK)


@with_filters
def run(
    images: Annotated[
        list[str] | None, typer.Argument(metavar="[IMAGE]...", help=EACH_A_QUERY)
    ] = None,
    text: Annotated[
        list[str] | None,
        _text("WORDS", "A sentence: who, what, where, when. Without an IMAGE, each is a query."),
    ] = None,
    by: Annotated[
        Likeness, typer.Option(help="What is compared: look, subject or face.")
    ] = _BY_LOOK,
    top: Top = 20,
    like: Annotated[list[str] | None, _text("IMAGE", "A good example. May be repeated.")] = None,
    unlike: Annotated[list[str] | None, _text("IMAGE", "A bad example. May be repeated.")] = None,
    library_file: LibraryFile = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """List the images most like each IMAGE, or that show some words; best first.

    A result's distance is the number of bits in which its code differs from the query's.
    With words, its score is shown, and weaker matches follow the good ones.
    Filters may be repeated, and apply before the top results are cut.
    """
    if not (images or text):
        raise typer.BadParameter("Give an IMAGE, or words with --text.")
    filters = keywords_from(options)
    with open_library(library_file) as library:
        liked, unliked = (
            library.examples.read_all(expand_images(marks)) for marks in (like, unlike)
        )
        coverage, keys = Coverage(), dict[str, Any]()

        paths = paths_of(images or [])
        pictures = library.batches.prepared(paths, by.value)

        def find(query: Path | str) -> Results:
            nonlocal coverage
            picture = next(pictures) if paths else None
            words = ", ".join(text or ()) if picture else str(query)
            if not (picture or words.strip()):
                keys["understood"] = []
                return []
            with progress_bar() as library.searcher.progress:
                hits = library.search(
                    picture, top, text=words, by=by.value, like=liked, unlike=unliked, **filters
                )
            if not hits:
                output.tell(f"No results for {query}. {_why_none(library, filters)}".rstrip())
            elif words and not getattr(hits[0], "good", True):
                output.tell(f"No good match for “{shorten(words, 60)}”. These are the nearest.")
            coverage = hits.coverage if hits.coverage.is_partial else coverage
            if words:
                keys["understood"] = [asdict(each) for each in hits.understood]
            return [as_result(**vars(hit)) for hit in hits]

        answer_each(paths if images else text or [], find, _print_results, as_json, keys.copy)
        if coverage.is_partial:
            output.tell(_how_far(coverage))


def _how_far(coverage: Coverage) -> str:
    if not coverage.images:
        return (
            "Only names, folders, labels and captions were searched, and any text that was read. "
            "To search what the pictures show, run “imagehash-app index --subjects”."
        )
    return (
        f"The search covered {coverage.images:,} of {coverage.total:,} images. "
        "“imagehash-app index” describes the rest."
    )


def _why_none(library: "AppLibrary", filters: dict[str, Any]) -> str:
    """Names a filter that lets nothing through, such as a mistyped folder or label."""
    if not any(library.list()):
        return "The library has no images."
    for name, values in filters.items():
        for value in values:
            if not any(library.list(**{name: value})):
                return f"No image in the library meets {flag(name)} “{value}”."
    if not any(library.list(**filters)):
        return "No image meets all the filters."
    return "Try a larger --max-distance." if "max_distance" in filters else ""


def _print_results(results: Results) -> None:
    for result in results:
        if "score" in result:
            grade = "good" if result["good"] else "weak"
            line = f"  “{result['line']}”" if "line" in result else ""
            output.print_line(f"{result['score']:6.3f}  {grade}  {place_of(result)}{line}")
        else:
            output.print_line(f"{result['distance']:4}  {place_of(result)}")
