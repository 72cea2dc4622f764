"""The files of ``--out``: results and curves as CSV, and the curves drawn."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from imagehash_app.benchmark.results import Result
from imagehash_app.library.spreadsheet import guarded


def write(folder: Path, protocol: str, results: Sequence[Result]) -> list[Path]:
    from imagehash_app.benchmark import plots  # Loading matplotlib is slow.

    table, curves = folder / f"{protocol}.csv", folder / f"{protocol}-curves.csv"
    _write_csv(table, [result.record() for result in results])
    if not (points := [point for result in results for point in _points(result)]):
        return [table]
    _write_csv(curves, points)
    written = [table, curves]
    for name in dict.fromkeys(result.dataset for result in results if result.curve):
        written.append(folder / f"{protocol}-{name}.png")
        figure = plots.precision_recall([each for each in results if each.dataset == name])
        figure.savefig(written[-1], format="png")
    return written


def _points(result: Result) -> list[dict[str, object]]:
    if result.curve is None:
        return []
    # A curve starts at the first radius that finds anything, and spans the codes' whole bytes.
    first_radius = 8 * -(-result.bits // 8) + 1 - len(result.curve.recall)
    pairs = zip(result.curve.recall.tolist(), result.curve.precision.tolist(), strict=True)
    return [
        result.identity()
        | {"radius": radius, "recall": round(100 * recall, 4), "precision": round(100 * share, 4)}
        for radius, (recall, share) in enumerate(pairs, first_radius)
        if radius <= result.bits
    ]


def _write_csv(file: Path, records: Sequence[Mapping[str, object]]) -> None:
    fullest_first = sorted(records, key=len, reverse=True)
    columns = list(dict.fromkeys(key for record in fullest_first for key in record))
    with file.open("w", newline="", encoding="utf-8", errors="replace") as stream:
        writer = csv.DictWriter(stream, columns)
        writer.writeheader()
        writer.writerows({key: guarded(value) for key, value in r.items()} for r in records)
