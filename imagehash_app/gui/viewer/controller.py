"""The ways into and out of the viewer. It shows the active list's current image, and moves it."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.menus import Menus, add_command
from imagehash_app.gui.state import AppState
from imagehash_app.gui.videos.frame_bar import FilmstripLoader
from imagehash_app.gui.viewer.full_screen import FullScreen, Slideshow
from imagehash_app.gui.viewer.neighbours import NeighbourLoader
from imagehash_app.gui.viewer.page import ViewerPage
from imagehash_app.gui.viewer.pictures import ViewerPictures
from imagehash_app.gui.widgets.pages import Pages


class ViewerController(QObject):
    def __init__(
        self,
        state: AppState,
        menus: Menus,
        images: ActiveList,
        pages: Pages,
        bars: Sequence[QWidget],
    ) -> None:
        """``bars`` are the parts of the window that darken with it, and that full screen hides."""
        super().__init__(state)
        self._state, self._list, self._pages = state, images, pages
        self._direction, self._row = 1, 0
        self._question: object = None
        self._set_aside: list[int] = []
        """The selection on opening, which returns unless the user steps on."""
        self.page = ViewerPage()
        self._pictures = ViewerPictures(self._state, self.page)
        self._filmstrip = FilmstripLoader(state, self.page.frames)
        self._neighbours = NeighbourLoader(state, images, self.page.neighbours)
        pages.addWidget(self.page)
        self._screen = FullScreen(self.page, bars)
        self.slideshow = Slideshow(self.page, self._screen)
        self._add_command(menus)
        self.page.back_button.clicked.connect(self.leave)
        self.page.escaped.connect(self._escape)
        self.page.stepped.connect(self.step)
        self.page.frames.picked.connect(self._show_frame)
        pages.currentChanged.connect(self._follow_page)
        self._list.current_changed.connect(self._follow_list)
        self._list.activated.connect(self.open)
        self._state.informed.connect(self._tell)
        self._state.edits.written.connect(self._follow_list)
        self._state.results_changed.connect(self._follow_list)
        self._state.search_changed.connect(self._follow_request)
        self._follow_page()

    def _add_command(self, menus: Menus) -> None:
        menu = menus.image
        self._command = add_command(menu, "&View Full Size", self.open, "Space")
        menu.insertAction(menu.actions()[0], self._command)
        # Elsewhere, Space presses the button that has the focus.
        self._command.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._command.setAutoRepeat(False)
        self._list.add_key(self._command)
        menus.of_grid.add(self._command)
        picture = self.page.picture
        picture.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        picture.customContextMenuRequested.connect(lambda at: menu.popup(picture.mapToGlobal(at)))

    def is_open(self) -> bool:
        return self._pages.shows(self.page)

    def open(self) -> None:
        self._set_aside = self._list.selected_ids()
        self._list.widget.step(0)  # Commands given in the viewer are for its one picture.
        self._question, self._direction = self._present_question(), 1
        self._pages.enter(self.page)
        self.page.fader.wake()

    def leave(self) -> None:
        if self.is_open():
            self._pages.leave(self.page)
            if self._list.current_id() in self._set_aside:
                self._list.widget.select_ids(self._set_aside)

    def step(self, pictures: int) -> None:
        self._direction, self._set_aside = 1 if pictures >= 0 else -1, []
        self._list.widget.step(pictures)

    def _escape(self) -> None:
        if self._screen.began_here():
            self._screen.turn(False)
        else:
            self.leave()

    def _tell(self, news: str) -> None:
        if self.page.is_bare:  # The status bar is hidden.
            self.page.picture.tell(news)

    def _show_frame(self, image_id: int, time: float) -> None:
        self._list.stepped_to = image_id, time
        self._follow_list()

    def _present_question(self) -> object:
        state = self._state
        return state.library, replace(state.search, marks=())

    def _follow_request(self) -> None:
        if self._present_question() != self._question:
            self.leave()

    def _follow_page(self) -> None:
        self._screen.follow_viewer(self.is_open())
        if not self.is_open():
            self._list.stepped_to = None
            self._pictures.clear()
        self._follow_list()

    def _follow_list(self) -> None:
        ids, row = self._list.ids(), self._list.current_row()
        self._command.setEnabled(len(ids) > 0)
        if not self.is_open():
            return
        if not len(ids):
            self.leave()
        elif row is None:  # The picture has left the list, and the next one has its row.
            vacated = self._row
            self._list.widget.step(0)
            self._list.widget.step(vacated - (self._list.current_row() or 0))
        else:
            self._row = row
            self.page.show_position(ids, row)
            rows = (row + ahead * self._direction for ahead in (0, 1, -1, 2))
            near = [int(ids[each]) for each in rows if 0 <= each < len(ids)]
            self._pictures.show([*map(self._list.moment, near)], self._list.widget.time_of(near[0]))
