"""The bar under a video in the viewer: its frames, the time, and the way to the system's player."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPalette
from PySide6.QtWidgets import QFrame

from imagehash_app.errors import AppError
from imagehash_app.gui.resources import icon
from imagehash_app.gui.state import AppState
from imagehash_app.gui.videos.filmstrip import Filmstrip, ScrubLine, filling, nearest
from imagehash_app.gui.widgets.basics import RIGHT, Text, button, column, icon_button, key_hint, row
from imagehash_app.gui.wording import clock
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.records import ImageInfo


class FrameBar(QFrame):
    picked = Signal(object, float)
    """A video's id, and the time of one of its frames."""

    def __init__(self) -> None:
        super().__init__()
        self.video: ImageInfo | None = None
        self.strip, self.line = Filmstrip(), ScrubLine()
        self.time, self.length = Text(kind="strong"), Text(kind="muted")
        self.time.setAlignment(RIGHT)
        self.previous_button = icon_button("Previous frame", "previous")
        self.next_button = icon_button("Next frame", "right")
        white = QPalette.ColorRole.HighlightedText  # The ground is dark in either theme.
        self.previous_button.setIcon(icon("previous", white))
        self.next_button.setIcon(icon("right", white))
        for turner, step in ((self.previous_button, -1), (self.next_button, 1)):
            turner.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # < and > serve the keyboard.
            turner.setAutoRepeat(True)
            turner.clicked.connect(lambda _=False, step=step: self.step(step))
        self.play_button = button("Open in player", "play", primary=True)
        self.play_button.setToolTip("It starts at the beginning: a player cannot be told the time")
        self.advice = Text(kind="muted")
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for picker in (self.strip, self.line):
            picker.picked.connect(self.pick)
        self._lay_out()
        self.hide()

    def _lay_out(self) -> None:
        film = (self.previous_button, self.strip, self.next_button)
        line = (self.time, self.line, self.length, 8, key_hint("< >", "Frame"))
        frames = column(row(*film, spacing=2, stretch=self.strip), row(*line, stretch=self.line))
        frames.setSpacing(4)
        player = column(None, self.play_button, 6, self.advice, None)
        row(frames, player, on=self, margins=(16, 4, 16, 0), spacing=20, stretch=frames)

    def show_video(self, video: ImageInfo, times: Sequence[float], found: float | None) -> None:
        """At ``video.time``. ``found`` is the moment that the search found."""
        is_another = self.video is None or self.video.digest != video.digest
        self.video, times = video, times or [video.time or 0]
        for picker in (self.strip, self.line):
            picker.times, picker.place = times, nearest(times, video.time or 0)
            picker.found = None if found is None else nearest(times, found)
        self.line.duration = video.duration or 1
        self.length.setText(clock(video.duration or 0, is_length=True))
        self.play_button.setEnabled(video.online)
        # As wide as the longest time, so that the line holds still under the pointer.
        widest = "0" * len(self.length.text())
        self.time.setMinimumWidth(self.time.fontMetrics().horizontalAdvance(widest))
        self.advice.setMinimumWidth(self.fontMetrics().horizontalAdvance(_advice(widest)))
        if is_another:
            self.strip.start(QSize(video.width, video.height))
        self.show()
        self._show_place(self.strip.place)

    def clear(self) -> None:
        self.video, self.strip.thumbnails = None, {}
        self.hide()

    def step(self, frames: int) -> None:
        self.pick(self.strip.place + frames)

    def pick(self, place: int) -> None:
        place = min(max(place, 0), len(self.strip.times) - 1)
        if self.video and place != self.strip.place:
            self._show_place(place)
            self.picked.emit(self.video.id, self.strip.times[place])

    def _show_place(self, place: int) -> None:
        times = self.strip.times
        self.strip.place = self.line.place = place
        self.strip.follow()
        self.line.update()
        self.time.setText(time := clock(times[place]))
        self.advice.setText(_advice(time))
        self.previous_button.setEnabled(place > 0)
        self.next_button.setEnabled(place + 1 < len(times))
        self.line.setAccessibleDescription(
            f"Frame {place + 1:,} of {len(times):,}, at {time} of {self.length.text()}"
        )


def _advice(time: str) -> str:
    return "from the start" if time == clock(0) else f"then skip to {time}"


class FilmstripLoader(QObject):
    """Only the thumbnails in view are held: a film may have thousands."""

    def __init__(self, state: AppState, bar: FrameBar) -> None:
        super().__init__(state)
        self._state, self._bar = state, bar
        bar.strip.moved.connect(self._load)

    def _load(self) -> None:
        library, video, strip = self._state.library, self._bar.video, self._bar.strip
        if library is None or video is None:
            return
        held, in_view = strip.thumbnails, [strip.times[place] for place in strip.places()]
        strip.thumbnails = {time: held[time] for time in in_view if time in held}
        if missing := [time for time in in_view if time not in held]:
            work = partial(_thumbnails, library, video.id, missing, strip.picture_pixels())
            self._state.reader.ask("filmstrip", work, partial(self._keep, video.digest))

    def _keep(self, digest: bytes, thumbnails: dict[float, QImage]) -> None:
        if self._bar.video and self._bar.video.digest == digest:
            self._bar.strip.thumbnails |= thumbnails
            self._bar.strip.update()


def _thumbnails(
    library: AppLibrary, image_id: int, times: list[float], size: QSize
) -> dict[float, QImage]:
    """Cropped to fill ``size``. One that cannot be had is null, and is not asked for again."""
    found = dict.fromkeys(times, QImage())
    for time in times:
        with suppress(AppError):
            found[time] = filling(library.images.thumbnail(image_id, time), size)
    return found
