"""How the grid is divided under headings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Heading:
    title: str
    note: str = ""
    short_title: str = ""
    """For when the title does not fit."""


@dataclass(frozen=True, eq=False)
class Sections:
    """Runs of tiles, each under a heading. None of them is empty."""

    starts: np.ndarray
    """The first row of each, rising from 0."""
    heading: Callable[[int], Heading]
    """By a section's number. It is asked only for those in view, so there may be very many."""

    def numbers_between(self, first_row: int, end_row: int) -> range:
        """Those that start among these rows."""
        return range(*self.starts.searchsorted([first_row, end_row]).tolist())
