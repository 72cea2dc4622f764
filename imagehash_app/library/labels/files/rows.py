"""What every kind of label file comes down to, and the ways in which one is refused."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from imagehash_app.errors import InvalidRequest

NOT_UTF8 = "It is not UTF-8 text. Save the file as “CSV UTF-8”, or as UTF-8 in an editor."
LONGEST_ENTRY = 1 << 22
"""The characters in a line or a JSON object. A mask can take far more than a name."""


@dataclass(frozen=True)
class Options:
    """The user's answers to what a file leaves open. ``Labels.import_csv`` describes them."""

    path_column: str | int | None = None
    label_column: str | int | None = None
    relative_to: Path | None = None
    suffix: str | None = None
    separator: str | None = None


class LabelRow(NamedTuple):
    line: int
    path: str
    labels: Sequence[str]
    joined: str = ""
    """The cell, if it may also be the image's own labels as they stand, joined by bars."""


class Contents(NamedTuple):
    rows: Iterable[LabelRow]
    is_native: bool = False
    """It has the columns path and label. Programs count on a doubtful row being passed over."""
    is_export: bool = False
    """It is a list of images with their details, as this app exports them."""


class AmbiguousLabelFile(InvalidRequest):
    """``options`` are the arguments of ``Labels.import_csv`` that settle ``cause``, and
    ``columns`` the file's headings, or its first row if it has none."""

    def __init__(
        self, file: Path, cause: str, options: Sequence[str], columns: Sequence[str] = ()
    ) -> None:
        super().__init__(f"{file}: {cause} {how_to_settle(options)} No label was changed.")
        self.cause, self.options, self.columns = cause, tuple(options), tuple(columns)


def how_to_settle(options: Sequence[str]) -> str:
    joint = " or " if "separator" in options else " and "
    flags = joint.join("--" + option.replace("_", "-") for option in options)
    return f"Settle it with {flags} (in Python, {joint.join(options)})."


def fault(file: Path, line: int, cause: str) -> InvalidRequest:
    return InvalidRequest(f"{file}, line {line}: {cause} No label was changed.")


def refusal(file: Path, cause: str) -> InvalidRequest:
    return InvalidRequest(f"{file} cannot be imported. {cause}")


def quoted(*texts: object) -> str:
    """For a message, which a long cell or a wide table must not swamp."""
    shown = [f"“{text[:60]}{'…' * (len(text) > 60)}”" for text in map(str, texts[:12])]
    return ", ".join(shown) + ", …" * (len(texts) > 12)
