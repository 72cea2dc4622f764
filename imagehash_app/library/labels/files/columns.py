"""Chooses a table's columns for the image and the labels, and reads labels from a cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from imagehash_app.library.labels.files.finder import ImageFinder, has_picture_suffix
from imagehash_app.library.labels.files.rows import AmbiguousLabelFile, LabelRow, Options, quoted
from imagehash_app.library.output import split_labels

NATIVE = ("path", "label")
SAMPLE_ROWS = 1000
"""How many rows are looked at to tell what a column holds."""


def _ranks(*tiers: str) -> dict[str, int]:
    return {name: rank for rank, tier in enumerate(tiers) for name in tier.split()}


# Headings as ``key`` spells them. One of a later tier counts only if there is none of an earlier.
_PATHS = _ranks(
    "path paths file files filename filenames fname filepath filepaths relativepath image images "
    "imagename imagepath imagefile imagefilename img imgname imgpath imgfile photo picture",
    "id imageid imgid fileid photoid name",
)
_LABELS = _ranks(
    "label labels labelname class classes classname category categories categoryname",
    "species breed target",
    "labelid classid categoryid",
)
_PLURALS = ("labels", "classes", "categories")
_EXPORTED = {"path", "bytes", "labels"}
FLAGS = {"1": True, "1.0": True, "0": False, "0.0": False, "-1": False}
FLAGS |= {text: text.lower() == "true" for text in "True False true false TRUE FALSE".split()}
_LISTED = re.compile(r"""'([^'\\]*)'|"([^"\\]*)"|(\d+(?:\.\d+)?|nan)""")
_LIST = re.compile(
    rf"\[(?:(?:{_LISTED.pattern})(?:, ?|(?=\])))*\]|\((?:(?:{_LISTED.pattern})(?:, ?|(?=\))))*\)"
)


def key(heading: str) -> str:
    return re.sub(r"[\s_#-]", "", heading).casefold()


def is_native(header: Sequence[str]) -> bool:
    return set(NATIVE) <= {cell.strip().casefold() for cell in header}


def is_export(header: Sequence[str]) -> bool:
    return set(header) >= _EXPORTED and not is_native(header)


def is_header(cells: Sequence[str], options: Options) -> bool:
    """Whether it has a heading for each of the two columns that is not given by its number."""
    if any(map(has_picture_suffix, cells)):  # A row, whose label may be "photo".
        return False
    keys = set(map(key, cells))
    wanted = [
        known.keys() if choice is None else {key(str(choice))}
        for choice, known in ((options.path_column, _PATHS), (options.label_column, _LABELS))
        if not _is_number(choice)
    ]
    if not wanted:
        return bool(keys & _PATHS.keys() and keys & _LABELS.keys())
    return len(cells) > 1 and all(keys & names for names in wanted)


@dataclass(frozen=True)
class Columns:
    path: int
    label: int
    header: Sequence[str]
    separator: str | None
    is_native: bool
    is_export: bool
    is_plural: bool

    def row(self, line: int, path: str, cell: str) -> LabelRow:
        if self.separator:
            return LabelRow(line, path, cell.split(self.separator))
        if not self.is_native and _LIST.fullmatch(cell):  # From pandas.
            names = ["".join(groups) for groups in _LISTED.findall(cell)]
            return LabelRow(line, path, names, cell)
        if not self.is_plural:
            return LabelRow(line, path, [cell])
        # The column date_source came with the quoting.
        return LabelRow(
            line, path, split_labels(cell), "" if "date_source" in self.header else cell
        )


@dataclass(frozen=True)
class Chooser:
    file: Path
    options: Options
    finder: ImageFinder
    sample: Sequence[Sequence[str]]

    def by_heading(self, header: Sequence[str]) -> Columns:
        keys = list(map(key, header))
        paths, labels = _best(keys, _PATHS), _best(keys, _LABELS)
        if native := is_native(header):
            plain = [cell.strip().casefold() for cell in header]
            paths, labels = ([at for at, each in enumerate(plain) if each == n] for n in NATIVE)
        elif self.options.path_column is None:
            paths = self._naming_images(keys) or paths
        path, label = self._settle(header, paths, labels, has_headings=True)
        native = native and self.options == Options()
        exported = is_export(keys) and keys[label] == "labels"
        separator = self.options.separator
        return Columns(path, label, header, separator, native, exported, keys[label] in _PLURALS)

    def flagged(self, header: Sequence[str]) -> tuple[int, list[int]] | None:
        """The column of images and the others, if each of those is a class and holds 1 or 0."""
        keys = list(map(key, header))
        if self.options.label_column is not None or _best(keys, _LABELS):
            return None
        is_given = self.options.path_column is not None
        paths = [self._given("path_column", header)] if is_given else _best(keys, _PATHS)
        classes = [at for at, name in enumerate(keys) if name and at not in paths]
        if len(paths) != 1 or len(classes) < 2:
            return None
        values = {cell.strip() for at in classes for cell in self._cells(at)} - {""}
        return (paths[0], classes) if values and values <= FLAGS.keys() else None

    def by_content(self, first: Sequence[str]) -> Columns:
        """For a table without headings."""
        used = [at for at in range(len(first)) if any(map(str.strip, self._cells(at)))]
        paths = [at for at in used if any(map(has_picture_suffix, self._cells(at)))]
        paths = paths or [at for at in used if any(map(self.finder.seems_image, self._cells(at)))]
        if self.options.path_column is not None:
            paths = [self._given("path_column", first)]
        labels = [at for at in used if at not in paths]
        path, label = self._settle(first, paths, labels, has_headings=False)
        return Columns(path, label, (), self.options.separator, False, False, False)

    def _cells(self, at: int) -> list[str]:
        return [cells[at] for cells in self.sample if at < len(cells)]

    def _naming_images(self, keys: list[str]) -> list[int]:
        """The best of the likely columns that name images. Those that agree count as one."""
        likely = [at for at, name in enumerate(keys) if name in _PATHS]
        if len(likely) < 2:
            return likely
        found = {at: list(map(self.finder.find, self._cells(at))) for at in likely}
        best = _best(
            [name if any(found.get(at, ())) else "" for at, name in enumerate(keys)], _PATHS
        )
        return best[:1] if all(found[at] == found[best[0]] for at in best) else best

    def _settle(
        self, header: Sequence[str], paths: list[int], labels: list[int], has_headings: bool
    ) -> tuple[int, int]:
        if self.options.path_column is not None:
            paths = [self._given("path_column", header)]
        if self.options.label_column is not None:
            labels = [self._given("label_column", header)]
        causes = {
            option: _doubt(header, found, what, has_headings)
            for option, found, what in (
                ("path_column", paths, "the images' names"),
                ("label_column", labels, "the labels"),
            )
            if len(found) != 1
        }
        if not causes and paths == labels:
            cause = "One column cannot hold both the images' names and the labels."
            raise AmbiguousLabelFile(self.file, cause, ["path_column", "label_column"], header)
        if causes:
            listed = "" if paths and labels else f" The columns are {quoted(*header)}."
            cause = " ".join(causes.values()) + listed
            if not paths and not labels:
                cause = f"No column is known to hold the images' names or the labels.{listed}"
            raise AmbiguousLabelFile(self.file, cause, list(causes), header)
        return paths[0], labels[0]

    def _given(self, option: str, header: Sequence[str]) -> int:
        choice = getattr(self.options, option)
        if _is_number(choice) and 0 < int(choice) <= len(header):
            return int(choice) - 1
        named = [at for at, cell in enumerate(header) if cell == choice]
        named = named or [at for at, cell in enumerate(header) if key(cell) == key(str(choice))]
        if len(named) == 1:
            return named[0]
        count = "several columns" if named else "no column"
        cause = f"It has {count} {quoted(choice)}. The columns, from 1, are {quoted(*header)}."
        raise AmbiguousLabelFile(self.file, cause, [option], header)


def _is_number(choice: str | int | None) -> bool:
    return bool(re.fullmatch(r"\d{1,9}", str(choice)))


def _best(keys: Sequence[str], ranks: dict[str, int]) -> list[int]:
    best = min((ranks[name] for name in keys if name in ranks), default=-1)
    return [at for at, name in enumerate(keys) if ranks.get(name) == best]


def _doubt(header: Sequence[str], found: list[int], what: str, has_headings: bool) -> str:
    if not found:
        return f"No column is known to hold {what}."
    numbers = ", ".join(str(at + 1) for at in found[:12])
    cells = quoted(*(header[at] for at in found))
    shown = cells if has_headings else f"which start with {cells}"
    return f"More than one column could hold {what}: numbers {numbers} ({shown})."
