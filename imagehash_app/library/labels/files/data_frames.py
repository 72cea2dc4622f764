"""Undoes what a data frame does to labels: a gap becomes "NaN", and the class 3 becomes "3.0"."""

import re
from collections.abc import Set

GAPS = {"NaN", "nan", "<NA>"}
_GAPS_AMONG_NUMBERS = {"NA", "N/A", "#N/A", "None", "null", "NULL"}
"""Among words, each of these may be a class."""
_WHOLE = re.compile(r"(-?\d+)\.0+")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def corrections(names: Set[str]) -> dict[str, str | None]:
    """For those of a file's labels that stand for another, or for none."""
    others = names - GAPS - _GAPS_AMONG_NUMBERS
    is_numeric = bool(others) and all(map(_NUMBER.fullmatch, others))
    gaps = GAPS | _GAPS_AMONG_NUMBERS if is_numeric else GAPS
    whole = {name: match[1] for name in others if (match := _WHOLE.fullmatch(name))}
    if any("." in name and _NUMBER.fullmatch(name) for name in others - whole.keys()):
        # Beside "2.5", "3.0" is meant as it stands.
        whole = {name: plain for name, plain in whole.items() if plain in names}
    return {**whole, **dict.fromkeys(names & gaps)}
