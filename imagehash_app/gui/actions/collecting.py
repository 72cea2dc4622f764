from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

if TYPE_CHECKING:
    from imagehash_app.gui.main_window import MainWindow


class Collecting(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window.state)
