"""Full screen in the viewer: the picture and nothing else, by itself or as a slideshow."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

from imagehash_app.gui.viewer.page import ViewerPage
from imagehash_app.gui.widgets.basics import restyle
from imagehash_app.gui.widgets.zoom_picture import Framing

_SLIDE_MS = 4000


class FullScreen(QObject):
    """It follows the window's state, whoever changes that. ``bars`` are the window's own."""

    def __init__(self, page: ViewerPage, bars: Sequence[QWidget]) -> None:
        super().__init__(page)
        self._page, self._bars, self._window = page, bars, page.window()
        self._is_open = self._was_full = False
        self._window.installEventFilter(self)
        page.screen_button.clicked.connect(lambda: self.turn(not page.is_bare))

    def follow_viewer(self, is_open: bool) -> None:
        """On closing, the window goes back to how it was."""
        if is_open and not self._is_open:
            self._was_full = self._window.isFullScreen()
        elif not is_open and self.began_here():
            self.turn(False)
        if is_open != self._is_open:
            self._darken_bars(is_open)
        self._is_open = is_open
        self._follow()

    def _darken_bars(self, is_dark: bool) -> None:
        for bar in self._bars:
            for part in (bar, *bar.findChildren(QLabel), *bar.findChildren(QPushButton)):
                restyle(part, "night", is_dark)

    def began_here(self) -> bool:
        return self._page.is_bare and not self._was_full

    def turn(self, is_on: bool) -> None:
        if is_on != self._window.isFullScreen():
            state = self._window.windowState()
            self._window.setWindowState(state ^ Qt.WindowState.WindowFullScreen)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowStateChange:
            self._was_full &= self._window.isFullScreen()
            self._follow()
        return False

    def _follow(self) -> None:
        page, is_bare = self._page, self._is_open and self._window.isFullScreen()
        if is_bare == page.is_bare:
            return
        page.set_bare(is_bare)
        for bar in self._bars:
            bar.setVisible(not is_bare)
            # The shortcuts of a hidden menu bar work only if the window has its menus too.
            for menu in bar.actions():
                (self._window.addAction if is_bare else self._window.removeAction)(menu)
        if not is_bare:
            page.slideshow_button.setChecked(False)


class Slideshow(QObject):
    """It plays in full screen, and stops at the last picture."""

    def __init__(self, page: ViewerPage, screen: FullScreen) -> None:
        super().__init__(page)
        self._page, self._screen, self._pointer = page, screen, QCursor.pos()
        self.timer = QTimer(self, interval=_SLIDE_MS)
        self.timer.timeout.connect(self._advance)
        page.slideshow_button.toggled.connect(self._turn)
        page.stepped.connect(self._give_full_time)

    def _turn(self, is_on: bool) -> None:
        page = self._page
        page.picture.dissolves = is_on
        page.slideshow_button.present(
            *(("Pause the slideshow", "pause") if is_on else ("Slideshow", "slideshow")), "S"
        )
        if not is_on:
            self.timer.stop()
            page.fader.wake()
            return
        self._screen.turn(True)
        page.picture.set_framing(Framing())
        page.details_button.setChecked(False)
        if not page.picture.next_button.isEnabled():
            page.stepped.emit(-page.neighbours.place)
        page.setFocus()
        page.fader.rest()
        self.timer.start()

    def _give_full_time(self) -> None:
        if self.timer.isActive():
            self.timer.start()

    def _advance(self) -> None:
        page = self._page
        if QApplication.activeModalWidget() or QApplication.activePopupWidget():
            return  # A question or a menu is about the picture on show.
        former, self._pointer = self._pointer, QCursor.pos()
        if former == self._pointer and page.hasFocus():
            page.fader.rest()  # The pointer may have been left on the button that began it.
        if page.picture.next_button.isEnabled():
            page.stepped.emit(1)
        else:
            page.slideshow_button.setChecked(False)
