"""Works out which images the rows of a label file name, and what they ask for each."""

import os
import re
from collections import defaultdict
from dataclasses import astuple, dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.labels.files.data_frames import GAPS, corrections
from imagehash_app.library.labels.files.finder import Found, ImageFinder
from imagehash_app.library.labels.files.reading import opened
from imagehash_app.library.labels.files.rows import (
    NOT_UTF8,
    AmbiguousLabelFile,
    LabelRow,
    Options,
    fault,
    how_to_settle,
    quoted,
    refusal,
)
from imagehash_app.library.labels.names import MAX_LABEL_LENGTH, Spelling
from imagehash_app.library.labels.sources import INNERMOST, folder_label
from imagehash_app.store import images, labels
from imagehash_app.store.connections import Connection

_NOT_TEXT = re.compile(r"[\x00\udc80-\udcff]")


@dataclass(frozen=True)
class UnmatchedRow:
    line: int
    path: str
    reason: str


@dataclass
class Matches:
    is_export: bool
    wanted: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    unmatched: list[UnmatchedRow] = field(default_factory=list)


def match_file(db: Connection, file: Path, options: Options) -> Matches:
    finder = ImageFinder(db, file, options)
    names = _Names(db, finder, file)
    with opened(file, options, finder) as contents:
        matches = Matches(contents.is_export)
        for row in contents.rows:
            found = finder.find(row.path)
            if len(found) == 1:
                (image_id,) = found
                matches.wanted[image_id] |= names.for_image(image_id, row)
                continue
            names.of(row)  # A faulty label refuses the file, whichever images the library has.
            if found and not contents.is_native:
                cause = f"In line {row.line}, {quoted(row.path)} could be {_choices(found)}."
                raise AmbiguousLabelFile(file, cause, [_settling_option(found)])
            reason = _why_not(row.path, found, finder)
            matches.unmatched.append(UnmatchedRow(row.line, row.path, reason))
    if not matches.wanted:
        raise refusal(file, _why_none(matches.unmatched))
    _correct(db, matches.wanted)
    return matches


def _why_none(unmatched: list[UnmatchedRow]) -> str:
    if not unmatched:
        return "It names no image."
    line, path, reason = astuple(unmatched[0])
    return f"No row matches an image of the library. Line {line} has {quoted(path)}. {reason}"


def _correct(db: Connection, wanted: dict[int, set[str]]) -> None:
    """An image keeps such a label if it has it already, so that an export comes back whole."""
    meant = corrections(set().union(*wanted.values()))
    ids = [id_ for id_, names in wanted.items() if not names.isdisjoint(meant)]
    present = labels.by_image(db, ids)
    for id_ in ids:
        names = (name if name in present[id_] else meant.get(name, name) for name in wanted[id_])
        wanted[id_] = set(filter(None, names))


class _Names:
    """Spells the labels of a file as the library does."""

    def __init__(self, db: Connection, finder: ImageFinder, file: Path) -> None:
        self._db, self._file = db, file
        self._spelled = cache(Spelling(db).of)
        # A folder may give a label that nobody could type. It must come back as it was exported.
        of_folders = (folder_label(each.relative, INNERMOST) for each in finder.folders)
        self._verbatim = {name for name in of_folders if name and not _is_tidy(name)}
        self._verbatim |= set(labels.stored_names(db, ["folders"]))
        self._verbatim |= {name for name in labels.stored_names(db) if "\n" in name}

    def for_image(self, image_id: int, row: LabelRow) -> set[str]:
        if any(sign in row.joined for sign in '|"[('):
            present = labels.by_image(self._db, [image_id])[image_id]
            if row.joined == "|".join(sorted(present)):
                return present
        return self.of(row)

    def of(self, row: LabelRow) -> set[str]:
        try:
            return {self._spell(name) for name in row.labels if name.strip()}
        except InvalidRequest as error:
            raise fault(self._file, row.line, str(error)) from error

    def _spell(self, name: str) -> str:
        if name in self._verbatim:
            return name
        if name.strip() in GAPS:  # It must not take the spelling of somebody's Nan.
            return name.strip()
        if _NOT_TEXT.search(name):
            raise InvalidRequest(NOT_UTF8)
        if "\n" in name.strip():
            raise InvalidRequest("The label spans lines. Use one row for each label.")
        return self._spelled(name)


def _is_tidy(name: str) -> bool:
    return len(name) <= MAX_LABEL_LENGTH and name == " ".join(name.split())


def _choices(found: Found) -> str:
    others = f", or {len(found) - 3:,} more" if len(found) > 3 else ""
    return " or ".join(sorted(found.values())[:3]) + others


def _settling_option(found: Found) -> str:
    return "suffix" if len(set(map(os.path.dirname, found.values()))) == 1 else "relative_to"


def _why_not(written: str, found: Found, finder: ImageFinder) -> str:
    if found:
        settle = how_to_settle([_settling_option(found)])
        return f"It could be {_choices(found)}. {settle} Or give the full path, spelled exactly."
    if not written.strip():
        return "The path is empty."
    if any("\udc80" <= character <= "\udcff" for character in written):
        return "The path is not UTF-8 text. Save the file as “CSV UTF-8”."
    if not finder.is_confined and finder.is_from_elsewhere(written.strip()):
        settle = how_to_settle(["relative_to"])
        return f"No indexed image has this path. It may be another computer's. {settle}"
    if not os.path.isabs(written.strip()) and not written.strip().startswith("~"):
        return "No indexed image has this path. A relative path starts inside an added folder."
    return "No indexed image has this path."


def left_as_they_are(
    db: Connection, matches: Matches, pooled: dict[int, set[str]], content_of: dict[int, int]
) -> set[int]:
    """Copies in different folders have different derived labels, which one shared set of own
    labels cannot express. Where the file only repeats them, as an export does, they stay. So does
    any content whose labels a list of images repeats, since a list may leave its copies out."""
    wanted = matches.wanted
    if matches.is_export:
        staying = set(pooled)
    else:
        staying = {each for image, each in content_of.items() if wanted[image] != pooled[each]}
        staying |= _with_unlabelled_copy(db, content_of)
    copies = [image for image, content in content_of.items() if content in staying]
    present = labels.by_image(db, copies)
    return staying - {content_of[image] for image in copies if wanted[image] != present[image]}


def _with_unlabelled_copy(db: Connection, content_of: dict[int, int]) -> set[int]:
    """An exported label file has no row for such a copy."""
    table = images.table(db)
    is_copy = np.isin(table[:, 0], list(content_of.values()))
    unnamed = table[is_copy & ~np.isin(table[:, 1], list(content_of))].tolist()
    labelled = labels.by_image(db, [image for _, image in unnamed])
    return {content for content, image in unnamed if image not in labelled}
