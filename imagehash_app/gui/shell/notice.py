"""A banner that explains a problem without stopping the user."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from imagehash_app.gui.widgets.basics import Text, icon_button, row


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.message = Text(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        dismiss = icon_button("Dismiss", "close")
        dismiss.clicked.connect(self.hide)
        row(self.message, dismiss, on=self, margins=(14, 6, 8, 6), stretch=self.message)
        self.setAccessibleName("Problem")
        self.hide()

    def show_message(self, message: str) -> None:
        self.message.setText(message)
        self.show()
