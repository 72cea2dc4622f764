"""The headings of a listing: days, or folders."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from imagehash_app.gui.grid.sections import Heading, Sections
from imagehash_app.gui.wording import as_text, counted, display_name, file_name
from imagehash_app.records import Listing

_WORTH_COUNTING = 10
"""Fewer images than this are counted at a glance."""


def sections_of(listing: Listing, roots: Sequence[Path], noun: str) -> Sections | None:
    if listing.starts is None or not len(listing.ids):
        return None
    sizes = np.diff(listing.starts, append=len(listing.ids))
    if listing.days is not None:
        return Sections(listing.starts, _days(listing, listing.days, sizes, noun))

    def heading(number: int) -> Heading:
        folder = listing.folders[number]
        notes = counted(sizes[number], noun), _place(folder, roots)
        return Heading(file_name(folder), " ".join(filter(None, notes)))

    return Sections(listing.starts, heading)


def months_of(listing: Listing) -> tuple[np.ndarray, np.ndarray]:
    """The months that have images, in the listing's order, and the first row of each."""
    if listing.starts is None or listing.days is None or not len(listing.days):
        return np.empty(0, "datetime64[M]"), np.empty(0, np.int64)
    months = listing.days.astype("datetime64[M]")
    # Across time zones a day may stand out of turn. It then stays under the month around it.
    months = (np.minimum if months[0] >= months[-1] else np.maximum).accumulate(months)
    firsts = np.sort(np.unique(months, return_index=True)[1])
    return months[firsts], listing.starts[firsts]


def month_name(month: np.datetime64) -> str:
    return f"{month.item():%B %Y}"


def _days(
    listing: Listing, days: np.ndarray, sizes: np.ndarray, noun: str
) -> Callable[[int], Heading]:
    @cache
    def heading(number: int) -> Heading:
        day = days[number].item()
        event, place = listing.about(number) if listing.about else ("", "")
        notes = event, "" if place in event else place, _count(sizes[number], noun)
        note = " · ".join(filter(None, map(as_text, notes)))
        return Heading(f"{day:%a} {day.day} {day:%b %Y}", note, f"{day.day} {day:%b ’%y}")

    return heading


def _count(images: int, noun: str) -> str:
    return counted(images, noun) if images >= _WORTH_COUNTING else ""


def _place(folder: Path, roots: Sequence[Path]) -> str:
    """Where a sub-folder lies, from the name of the added folder down."""
    for root in roots:
        if root in folder.parents:
            return f"in {display_name(folder.parent.relative_to(root.parent))}"
    return ""
