"""Sections of the sidebar's tree whose rows another feature supplies."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from imagehash_app.library.search.conditions import Condition


@dataclass(frozen=True)
class NamedRow:
    """``name`` and ``tip`` are plain text. A row with a ``scope`` narrows the grid to it, as a
    folder does. ``symbol`` is an icon to use in place of the section's."""

    key: Hashable
    name: str
    count: int | None = None
    tip: str = ""
    scope: Condition | None = None
    symbol: str = ""


class TreeSection(QObject):
    """A heading with named rows, between "All images" and the folders::

        section = tree.add_section("SAVED SEARCHES", "search")
        section.show_rows([NamedRow(key=7, name="Red buses")])
        section.chosen.connect(run)  # run(key)
        section.menu_requested.connect(offer_menu)  # offer_menu(key, point on the screen)
        section.show_current(7)  # And None, once the grid shows something else.

    Sections stand in the order of their titles. One with no rows is hidden, unless it has an
    ``add_tip``, which gives its heading a plus button. One with no title has no heading.
    """

    chosen = Signal(object)
    """A row without a scope was clicked, or reached with the arrow keys."""
    menu_requested = Signal(object, object)
    rename_requested = Signal(object)
    """F2 was pressed on a row."""
    delete_requested = Signal(object)
    add_requested = Signal()
    rows_changed = Signal()
    current_changed = Signal()

    def __init__(self, parent: QObject, title: str, symbol: str, add_tip: str) -> None:
        super().__init__(parent)
        self.title, self.symbol, self.add_tip = title, symbol, add_tip
        self.rows: tuple[NamedRow, ...] = ()
        self.current: Hashable | None = None

    def show_rows(self, rows: Iterable[NamedRow]) -> None:
        if (shown := tuple(rows)) != self.rows:
            self.rows = shown
            self.rows_changed.emit()

    def show_current(self, key: Hashable | None) -> None:
        """Highlight this row, in place of the folder or label that the grid is narrowed to."""
        if key != self.current:
            self.current = key
            self.current_changed.emit()
