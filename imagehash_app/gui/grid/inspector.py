"""The right panel: the grid's current image, large, with its facts and its code."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QFormLayout, QFrame, QScrollArea, QWidget

from imagehash_app.errors import UnreadableImage
from imagehash_app.gui.background.thumbnails import Moment, infos_at, to_qimage
from imagehash_app.gui.grid.code_view import CodeView
from imagehash_app.gui.grid.facts import FACTS, facts_of
from imagehash_app.gui.grid.lists import ActiveList
from imagehash_app.gui.state import AppState
from imagehash_app.gui.widgets.basics import (
    ElidedText,
    Link,
    Text,
    button,
    column,
    icon_button,
    row,
)
from imagehash_app.gui.widgets.picture import RoundedPicture
from imagehash_app.gui.wording import file_name, folder_name, plain_tooltip, video_note
from imagehash_app.library.app_library import AppLibrary
from imagehash_app.records import ImageInfo

_WRAPPED = ("Video", "People", "Labels", "Place", "Camera", "Lens", "Exposure")
_MOST_LETTERS = 300
_LONG_WORD = re.compile(r"\S{24,}")
_PREVIEW_PIXELS = 1200
_Details = tuple[ImageInfo, np.ndarray | None, QImage]


class _Preview(RoundedPicture):
    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return width * 3 // 4


class _Paragraph(Text):
    """Wraps at any width. Of a very long text, the rest is in a tooltip."""

    def __init__(self) -> None:
        super().__init__(wrap=True)
        self.setMinimumWidth(1)

    def setText(self, text: str) -> None:
        is_long = len(text) > _MOST_LETTERS
        start = f"{text[:_MOST_LETTERS].rstrip()}…" if is_long else text
        # A label breaks lines only between words, and would cut off a web address.
        super().setText(_LONG_WORD.sub(lambda word: "\N{ZERO WIDTH SPACE}".join(word[0]), start))
        self.setToolTip(plain_tooltip(text) if is_long else "")


class Inspector(QScrollArea):
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.preview = _Preview("Preview")
        self.name = ElidedText(kind="title")
        self.folder = ElidedText(kind="muted")
        self.similar_button = button("Find similar", "search", primary=True)
        self.open_button = icon_button("Open in the default program", "open")
        self.reveal_button = icon_button("Show in file manager", "folder")
        self.label_button = icon_button("Edit labels", "tag")
        self.locate_button = button("Locate…")
        self.offline_root: Path | None = None
        self.offline_note = self._build_offline_note()
        self.facts = {title: _Paragraph() if title in _WRAPPED else ElidedText() for title in FACTS}
        self.facts["Date"] = self.date_link = Link("Show this day in the timeline (Ctrl+J)")
        self.caption = _Paragraph()
        self.code = CodeView()
        self.changes = Text(wrap=True)
        self._changes_note = self._build_changes_note()
        self._form = self._build_form()
        self._details = self._build_details()
        self._hint = Text("Select an image\nto see its details", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        content = QWidget()
        column(self._details, self._hint, on=content)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Inspector")
        self.show_nothing()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.opened.emit()

    def minimumSizeHint(self) -> QSize:
        """It scrolls only downwards, so the buttons must fit beside the scroll bar."""
        needed = self._details.minimumSizeHint() + self.verticalScrollBar().sizeHint()
        return QSize(max(260, needed.width()), super().minimumSizeHint().height())

    def _build_offline_note(self) -> QFrame:
        note = QFrame()
        note.setObjectName("offlineNote")
        advice = Text("Its folder cannot be reached. Connect its drive to open it.", wrap=True)
        heading = row(Text("Offline", "strong"), None, self.locate_button)
        column(heading, advice, on=note, margins=(12, 8, 8, 10), spacing=4)
        return note

    def _build_changes_note(self) -> QFrame:
        note = QFrame()
        note.setObjectName("changesNote")
        heading = Text("Your picture against this one", "muted")
        column(heading, self.changes, on=note, margins=(12, 8, 8, 10), spacing=2)
        return note

    def _build_form(self) -> QFormLayout:
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=7)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for title, value in self.facts.items():
            heading = Text(title, "muted")
            heading.setAlignment(Qt.AlignmentFlag.AlignTop)
            form.addRow(heading, value)
        return form

    def _build_details(self) -> QWidget:
        details = QWidget()
        tools = (self.open_button, self.reveal_button, self.label_button)
        for tool in tools:
            tool.setProperty("framed", True)
        commands = row(self.similar_button, *tools, spacing=6, stretch=self.similar_button)
        names = column(self.name, self.folder, spacing=2)
        notes = (self._changes_note, self.offline_note)
        parts = (self.preview, names, *notes, commands, self.caption, self._form, self.code, None)
        column(*parts, on=details, margins=(16, 16, 16, 12), spacing=12)
        return details

    def show_image(self, info: ImageInfo, offline_root: Path | None, is_found: bool) -> None:
        """``offline_root`` is the added folder that holds it, if that is offline as a whole."""
        self.offline_root = offline_root
        self.offline_note.setVisible(not info.online)
        self.locate_button.setVisible(offline_root is not None)
        self.open_button.setEnabled(info.online)
        self.reveal_button.setEnabled(info.online)
        self.preview.setAccessibleDescription(video_note(info, is_found))
        self.name.setText(file_name(info.path))
        self.folder.setText(folder_name(info.path.parent))
        self.caption.setText(info.caption)
        self.caption.setVisible(bool(info.caption))
        for title, value in facts_of(info, is_found).items():
            self.facts[title].setText(value)
            self._form.setRowVisible(self.facts[title], bool(value))
        self._hint.hide()
        self._details.show()

    def show_changes(self, changes: str) -> None:
        self.changes.setText(changes.capitalize())
        self._changes_note.setVisible(bool(changes))

    def show_nothing(self) -> None:
        self._details.hide()
        self._hint.show()


class InspectorController(QObject):
    """Shows the facts and the thumbnail at once, and a sharp preview when it has been decoded."""

    def __init__(self, state: AppState, images: ActiveList, inspector: Inspector) -> None:
        super().__init__(state)
        self._state, self._list, self._inspector = state, images, inspector
        self._previewed: bytes | None = None
        images.current_changed.connect(self._fetch)
        state.results_changed.connect(self._fetch)
        inspector.opened.connect(self._fetch)

    def _fetch(self) -> None:
        library, image_id = self._state.library, self._list.current_id()
        if library and image_id is not None:
            moment = image_id, self._list.widget.time_of(image_id)
            work = partial(_details, library, moment, self._state.index)
            self._state.reader.ask("details", work, self._show)
        else:
            self._state.reader.drop("details")
            self._show(None)

    def _show(self, details: _Details | None) -> None:
        state = self._state
        if details is None or state.library is None:
            self._previewed = None
            self._list.widget.setAccessibleDescription("")
            self._inspector.show_nothing()
            return
        info, code, thumbnail = details
        ranking = None if state.search.words else state.results.ranking
        bits = ranking.bits if ranking else state.model.bits if state.model else 0
        is_found = self._list.widget.time_of(info.id) is not None
        self._inspector.show_image(info, _offline_root(state, info), is_found)
        # The grid paints its tiles itself, so a screen reader knows only what it is told.
        said = (file_name(info.path), video_note(info, is_found))
        self._list.widget.setAccessibleDescription(". ".join(filter(None, said)))
        self._inspector.show_changes(state.results.changes.get(info.id, ""))
        code = None if state.is_finding_copies else code
        against = ranking.measured_from(code) if ranking and code is not None else None
        self._inspector.code.show_code(code, against, bits)
        if info.picture_digest != self._previewed and not self._inspector.isHidden():
            self._previewed = info.picture_digest
            self._inspector.preview.set_image(thumbnail)
            state.reader.ask("preview", partial(_preview, state.library, info), self._sharpen)

    def _sharpen(self, preview: QImage | None) -> None:
        if preview is not None:
            self._inspector.preview.set_image(preview)


def _offline_root(state: AppState, info: ImageInfo) -> Path | None:
    if info.online or state.overview is None:
        return None
    status = state.overview.status
    return max(set(status.offline) & set(status.folders) & set(info.path.parents), default=None)


def _details(library: AppLibrary, moment: Moment, index: str) -> _Details | None:
    found = infos_at(library, [moment])
    if not found:
        return None
    thumbnail = QImage()
    with suppress(UnreadableImage):
        thumbnail.loadFromData(library.images.thumbnail(*moment))
    info = found[0]
    # A video's code is its poster's, which says nothing of another frame.
    return info, None if info.frame_digest else library.searcher.code(info.id, index), thumbnail


def _preview(library: AppLibrary, info: ImageInfo) -> QImage | None:
    try:
        return to_qimage(library.images.preview(info.id, _PREVIEW_PIXELS, info.time))
    except UnreadableImage:
        return None
