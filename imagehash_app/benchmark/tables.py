"""Results as plain tables, a figure to each, with the published values beside ours."""

from collections.abc import Iterator, Sequence

from imagehash_app.benchmark.official import SOURCES
from imagehash_app.benchmark.published import NUS_WIDE, PUBLISHED_ONLY
from imagehash_app.benchmark.results import PAPER, PUBLISHED, TRAIN_SECONDS, UNSEEN_GALLERY, Result

FIGURE_TITLES = {
    "pr_auc": "area under the precision-recall curve, %",
    "map": "mAP, %",
    "precision_at_500": "precision@500, %",
    "precision_at_radius_2": "precision within radius 2, %",
    TRAIN_SECONDS: "training time, seconds",
}
LEGEND = "Ours: mean ± standard deviation over the seeds. In brackets: the published figure."


def dataset_title(name: str) -> str:
    if name == NUS_WIDE:
        return name.upper()
    return SOURCES[name].title if name in SOURCES else name


def lines(results: Sequence[Result]) -> Iterator[str]:
    """The tables of one data set, each followed by an empty line."""
    for figure, title in FIGURE_TITLES.items():
        if having := [result for result in results if _is_shown(result, figure)]:
            yield f"{dataset_title(results[0].dataset)}: {title}"
            yield from _aligned(_rows(having, figure))
            yield ""


def _is_shown(result: Result, figure: str) -> bool:
    """An unseen gallery is searched with the paper's model, whose time would only be repeated."""
    return figure in result.figures and (figure, result.variant) != (TRAIN_SECONDS, UNSEEN_GALLERY)


def _rows(results: list[Result], figure: str) -> list[list[str]]:
    lengths = sorted({result.bits for result in results})
    cells = {(result.method, result.variant, result.bits): result for result in results}
    seeds = {(each.method, each.variant): each.seeds for each in results if each.curve}
    for result in results:
        seeds.setdefault((result.method, PAPER), 0)
    rows = [["Method", "Seeds", *(text for bits in lengths for text in (f"{bits} bits", ""))]]
    for (method, variant), count in seeds.items():
        row = [_row_title(method, variant, was_run=count > 0), str(count or "")]
        for bits in lengths:
            ours = cells.get((method, variant, bits))
            theirs = cells.get((method, PUBLISHED, bits)) if variant == PAPER else None
            row += [
                _mean_and_spread(ours, figure) if ours else "",
                f"[{theirs.mean(figure):.2f}]" if theirs else "",
            ]
        rows.append(row)
    return rows


def _row_title(method: str, variant: str, was_run: bool) -> str:
    title = PUBLISHED_ONLY.get(method, method.upper())
    if not was_run:
        return f"{title} (published only)"
    return title if variant == PAPER else f"{title}, {variant.replace('_', ' ')}"


def _mean_and_spread(result: Result, figure: str) -> str:
    spread = result.spread(figure)
    return f"{result.mean(figure):.2f}" + ("" if spread is None else f" ± {spread:.2f}")


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for title, seeds, *cells in rows:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths[2:], strict=True)]
        pairs = [f"{a} {b}" for a, b in zip(padded[::2], padded[1::2], strict=True)]
        yield "  ".join([title.ljust(widths[0]), seeds.rjust(widths[1]), *pairs]).rstrip()
