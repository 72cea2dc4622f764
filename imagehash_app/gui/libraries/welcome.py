"""The first page, shown while the library has no folders."""

from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame

from imagehash_app.gui.resources import resource
from imagehash_app.gui.widgets.basics import Text, button, column, row


class Welcome(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.choose_button = button("Choose a folder…", "folder", primary=True)
        self.pictures_button = button("Index Pictures", "image")
        self.sample_button = button("Try the sample library", "grid")
        art = QSvgWidget(str(resource("welcome.svg")))
        art.setFixedSize(440, 170)
        title = Text("Find any photo by example", "hero")
        pitch = Text(
            "Add a folder, then drop in a picture to see the photos most like it.", "muted"
        )
        promise = Text("Everything stays on this computer. Your photos are never changed.", "muted")
        for text in (title, pitch, promise):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = (self.choose_button, self.pictures_button, self.sample_button)
        choices = row(None, *buttons, None, spacing=10)
        parts = (None, row(None, art, None), 28, title, 10, pitch, 30, choices, None, promise)
        column(*parts, on=self, margins=(24, 24, 24, 24))
        self.setFocusProxy(self.choose_button)
