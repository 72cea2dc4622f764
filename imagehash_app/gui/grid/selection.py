"""Which tiles are selected, as a file manager has it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Selection:
    """A flag for each row, the row with the keyboard's focus, and the row where a range starts."""

    mask: np.ndarray
    current: int | None = None
    anchor: int | None = None

    @classmethod
    def empty(cls, count: int) -> Selection:
        return cls(np.zeros(count, bool))

    def only(self, row: int) -> Selection:
        return Selection.empty(len(self.mask)).toggled(row)

    def toggled(self, row: int) -> Selection:
        return replace(self.inverted(np.array([row])), current=row, anchor=row)

    def inverted(self, rows: np.ndarray) -> Selection:
        mask = self.mask.copy()
        mask[rows] ^= True
        return replace(self, mask=mask)

    def extended_to(self, row: int, keep_others: bool) -> Selection:
        anchor = row if self.anchor is None else self.anchor
        mask = self.mask.copy() if keep_others else np.zeros_like(self.mask)
        mask[min(anchor, row) : max(anchor, row) + 1] = True
        return Selection(mask, row, anchor)

    def focused_on(self, row: int) -> Selection:
        return replace(self, current=row)

    def first(self, count: int) -> Selection:
        return replace(self, mask=np.arange(len(self.mask)) < count).with_a_current()

    def with_a_current(self) -> Selection:
        """The same rows, with the focus on one of them if there are any."""
        if not self.mask.any() or (self.current is not None and self.mask[self.current]):
            return self
        first = int(self.mask.argmax())
        return Selection(self.mask, first, first)

    def carried_over(self, old_ids: np.ndarray, new_ids: np.ndarray) -> Selection:
        """The same images, wherever they now stand."""
        current, anchor = (
            None if row is None else row_of(old_ids[row], new_ids)
            for row in (self.current, self.anchor)
        )
        return Selection(np.isin(new_ids, old_ids[self.mask]), current, anchor)


def row_of(image_id: int, ids: np.ndarray) -> int | None:
    rows = np.flatnonzero(ids == image_id)
    return int(rows[0]) if len(rows) else None
