"""Lines of "path label", in which both may hold spaces. The library's names tell where to cut."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from imagehash_app.library.labels.files.finder import ImageFinder, has_picture_suffix
from imagehash_app.library.labels.files.rows import (
    AmbiguousLabelFile,
    LabelRow,
    Options,
    fault,
    quoted,
)

_MOST_WORDS_IN_A_PATH = 32
_GAP = re.compile(r"\s+|\Z")
_QUOTED_PATH = re.compile(r'"([^"]+)"(?:\s+|\Z)')
_NUMBERS = re.compile(r"-?[\d.]+(?:[\s,]+-?[\d.]+)+")


def is_entry(line: str, finder: ImageFinder) -> bool:
    return any(label for _, label in _cuts(line.strip(), finder))


def rows(
    lines: Iterable[tuple[int, str]], file: Path, options: Options, finder: ImageFinder
) -> Iterator[LabelRow]:
    for number, line in lines:
        if not (line := line.strip()):
            continue
        cuts = _cuts(line, finder) or [(line, "")]
        if len(cuts) > 1:
            names = quoted(*(path for path, _ in cuts))
            cause = f"It could name any of {names}. Put a tab between each name and its label."
            raise fault(file, number, cause)
        path, label = cuts[0]
        if options.separator:
            yield LabelRow(number, path, label.split(options.separator))
        elif _NUMBERS.fullmatch(label):
            cause = (
                f"Line {number} has several numbers, {quoted(label)}. One of them may be the "
                "label, or each, with a separator between them."
            )
            raise AmbiguousLabelFile(file, cause, ["label_column", "separator"], line.split())
        else:
            is_quoted = len(label) > 1 and label[0] == label[-1] == '"' and label.count('"') == 2
            yield LabelRow(number, path, [label[1:-1] if is_quoted else label])


def _cuts(line: str, finder: ImageFinder) -> list[tuple[str, str]]:
    """The likeliest ways to part it into a path and a label."""
    if match := _QUOTED_PATH.match(line):
        return [(match[1], line[match.end() :])] if finder.seems_image(match[1]) else []
    gaps = islice(_GAP.finditer(line), _MOST_WORDS_IN_A_PATH)
    cuts = [(line[: gap.start()], line[gap.end() :]) for gap in gaps]
    with_suffix = [cut for cut in cuts if has_picture_suffix(cut[0])]
    return [cut for cut in with_suffix or cuts if finder.find(cut[0])] or with_suffix[:1]
