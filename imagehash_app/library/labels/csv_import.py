"""Works out which images the rows of a label file name, and what they ask for each."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.csv_file import Row, fault
from imagehash_app.library.labels.csv_match import ImageFinder, NoMatch
from imagehash_app.library.labels.names import Spelling
from imagehash_app.store import labels
from imagehash_app.store.connections import Connection


@dataclass(frozen=True)
class UnmatchedRow:
    line: int
    path: str
    reason: str


def match_rows(
    db: Connection, rows: list[Row], file: Path
) -> tuple[dict[int, set[str]], list[UnmatchedRow]]:
    finder, spelling = ImageFinder(db), Spelling(db)
    wanted: dict[int, set[str]] = defaultdict(set)
    unmatched = []
    for line, path, label in rows:
        try:
            names = {spelling.of(label)} if label.strip() else set()
            wanted[finder.find(path)] |= names
        except NoMatch as reason:
            unmatched.append(UnmatchedRow(line, path, str(reason)))
        except InvalidRequest as error:
            raise fault(file, line, str(error)) from error
    return wanted, unmatched


def unchanged_unlike_copies(
    db: Connection,
    wanted: dict[int, set[str]],
    pooled: dict[int, set[str]],
    content_of: dict[int, int],
) -> set[int]:
    """Copies in different folders have different derived labels, which one shared set of own
    labels cannot express. Where the file only repeats them, as an export does, they stay."""
    unlike = {content for image, content in content_of.items() if wanted[image] != pooled[content]}
    copies = [image for image, content in content_of.items() if content in unlike]
    present = labels.by_image(db, copies)
    return unlike - {content_of[image] for image in copies if wanted[image] != present[image]}
