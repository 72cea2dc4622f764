"""The left panel: the query above, the library below."""

from PySide6.QtWidgets import QFrame

from imagehash_app.gui.libraries.tree import LibraryTree
from imagehash_app.gui.search.query_card import QueryCard
from imagehash_app.gui.widgets.basics import Text, button, column, icon_button, row


class Sidebar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Sidebar")
        self.setMinimumWidth(220)
        self.query_card = QueryCard()
        self.add_button = icon_button("Add a folder", "plus")
        self.tree = LibraryTree()
        self.leave_sample_button = button("Back to my library", "left")
        self.leave_sample_button.hide()
        inset = (6, 0, 6, 0)
        column(
            row(self.query_card, margins=inset),
            8,
            row(Text("LIBRARY", "section"), None, self.add_button, margins=inset),
            self.tree,
            row(self.leave_sample_button, margins=inset),
            on=self,
            margins=(8, 10, 8, 12),
            spacing=4,
            stretch=self.tree,
        )
