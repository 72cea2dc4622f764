"""The window's pages, and the parts that several of them share."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from imagehash_app.gui.resources import icon
from imagehash_app.gui.widgets.basics import Text, button, column, progress_bar, row


class Pages(QStackedWidget):
    """A feature adds its own page. Leaving it returns to ``home``, which holds the grid."""

    def __init__(self, welcome: QWidget, home: QWidget) -> None:
        super().__init__()
        self.home = home
        # The first page is blank: which of the others is right is known a moment after launch.
        for page in (QWidget(), welcome, home):
            self.addWidget(page)

    def shows(self, page: QWidget) -> bool:
        return self.currentWidget() is page

    def enter(self, page: QWidget) -> None:
        self.setCurrentWidget(page)
        page.setFocus()

    def leave(self, page: QWidget) -> None:
        if self.shows(page):
            self.enter(self.home)


def back_button() -> QPushButton:
    back = button("Library", "left")
    back.setToolTip("Back to the library (Esc)")
    return back


class Interlude(QWidget):
    """What a review page shows while it searches, or when nothing is left to review."""

    def __init__(self, activity: str, *own_buttons: QPushButton) -> None:
        super().__init__()
        self._symbol = Text()
        self._symbol.setObjectName("symbol")
        self._symbol.setFixedSize(72, 72)
        self.title, self.advice = Text(kind="hero"), Text(kind="muted", wrap=True)
        self.advice.setFixedWidth(460)
        for text in (self._symbol, self.title, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = progress_bar(activity, 220)
        self._bar.setMaximum(0)
        self.learn_button = button("Learn from the labels", primary=True)
        self.more_button = button("Look again")
        self.leave_button = button("Back to the library")
        self._buttons = (*own_buttons, self.learn_button, self.more_button, self.leave_button)
        column(
            *(None, row(None, self._symbol, None), 20, self.title, 10),
            *(row(None, self.advice, None), 26, row(None, self._bar, *self._buttons, None), None),
            on=self,
            margins=(24, 24, 24, 64),
        )

    def show_state(
        self, symbol: str, title: str, advice: str, offers: Sequence[QPushButton]
    ) -> None:
        """``offers`` are the buttons to show. Without any, a busy bar is shown instead."""
        self._symbol.setPixmap(icon(symbol, QPalette.ColorRole.Accent).pixmap(32, 32))
        self.title.setText(title)
        self.advice.setText(advice)
        self.advice.setFixedHeight(self.advice.heightForWidth(self.advice.width()))
        self._bar.setVisible(not offers)
        for pushed in self._buttons:
            pushed.setVisible(pushed in offers)
