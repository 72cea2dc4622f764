"""The panel beside the picture, with what is known of it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from imagehash_app.gui.grid.facts import FACTS, facts_of
from imagehash_app.gui.widgets.basics import ElidedText, Text, button, column, row
from imagehash_app.gui.wording import breakable, file_name
from imagehash_app.records import ImageInfo

_WIDTH = 280
_LONGEST_WORD = 18


class Details(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.name, self.folder = ElidedText(kind="title"), ElidedText(kind="muted")
        self.facts = {title: Text(wrap=True) for title in ("Caption", *FACTS, "Text")}
        self.facts["Text"].setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._rows = {title: QWidget() for title in self.facts}
        for title, fact in self.facts.items():
            column(Text(title, "muted"), fact, on=self._rows[title], spacing=1)
        self.facts["Text"].setAccessibleName("Text in the picture")
        self.facts["Text"].setMinimumWidth(1)  # Or a long word would widen the sheet.
        self.show_text("")
        column(*self._rows.values(), None, on=(sheet := QWidget()), spacing=12)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName("Details")
        scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        scroller.setWidget(sheet)
        self.reveal_button = button("Show in file manager")
        self.reveal_button.setToolTip("Show in file manager (F)")
        parts = (self.name, 2, self.folder, 16, scroller, 12, row(self.reveal_button))
        column(*parts, on=self, margins=(20, 16, 16, 16), stretch=scroller)
        self.setObjectName("viewerDetails")
        self.setFixedWidth(_WIDTH)
        self.hide()

    def show_image(self, info: ImageInfo) -> None:
        self.name.setText(file_name(info.path))
        self.folder.setText(file_name(info.path.parent))
        known = {"Caption": info.caption, **facts_of(info)}
        for title in ("Caption", *FACTS):
            self.facts[title].setText(breakable(known[title], _LONGEST_WORD))
            self._rows[title].setVisible(bool(known[title]))
        self.reveal_button.setEnabled(info.online)

    def show_text(self, text: str) -> None:
        """What was read in the picture. It is to be copied, so no breaks are put into it."""
        self.facts["Text"].setText(text)
        self._rows["Text"].setVisible(bool(text))
