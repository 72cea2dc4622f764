"""The files of one group side by side, at one zoom, and the buttons that settle the group."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QStackedWidget, QWidget

from imagehash_app.gui.duplicates.card import DuplicateCard, quiet_button
from imagehash_app.gui.duplicates.marked_text import differing_parts
from imagehash_app.gui.duplicates.review import Case, DuplicatesReview, Fate, Tier
from imagehash_app.gui.widgets.basics import (
    ElidedText,
    Text,
    column,
    icon_button,
    key_button,
    restyle,
    row,
)
from imagehash_app.gui.widgets.keys import DELETE_CAP
from imagehash_app.gui.widgets.yielding_row import KeyHints
from imagehash_app.gui.widgets.zoom_picture import Framing, ZoomPicture
from imagehash_app.gui.wording import counted, file_name, folder_name, size_text
from imagehash_app.records import ImageInfo

_OTHERS_AT_ONCE = 2
_MOVES = {"↑ ↓": "Group", "← →": "File"}
_HINTS = {
    Tier.DUPLICATES: _MOVES | {"K": "Keeper", "S": "Mark, unmark", "P": "Protect", "Z": "Zoom"},
    Tier.SIMILAR: _MOVES | {"X": "Mark", "O": "Mark the others", "Z": "Zoom"},
}
_KINDS = {"exact": "identical duplicates", "near": "duplicates", "similar": "similar shots"}


class Comparison(QWidget):
    """The keeper is always in view. A larger group turns past it, two files at a time."""

    view_changed = Signal()
    """Other pictures may be needed: of other files, sharper, or as differences."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[ImageInfo] = []
        self.case: Case | None = None
        self._review: DuplicatesReview | None = None
        self._cursor = self._turn = 0
        self.cards = [DuplicateCard() for _ in range(1 + _OTHERS_AT_ONCE)]
        for number, card in enumerate(self.cards):
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            card.picked.connect(partial(self._pick, number))
            card.picture.reframed.connect(self._reframe)
        heading, cards = self._build_heading(), row(*self.cards, spacing=10)
        column(heading, cards, on=self, margins=(14, 10, 14, 12), spacing=10, stretch=cards)
        self.foot = self._build_foot()
        """The page places it, across its whole width."""

    def _build_heading(self) -> QWidget:
        self.title, self.position = ElidedText(kind="strong"), Text(kind="muted")
        self._turners = [
            icon_button("Previous file", "previous"),
            icon_button("Next file", "right"),
        ]
        for turner, step in zip(self._turners, (-1, 1), strict=True):
            turner.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            turner.clicked.connect(lambda _=False, step=step: self.step(step))
        self.zoom_button = quiet_button("Zoom: fit", "Switch between the whole and 100% (Z)")
        self.zoom_button.clicked.connect(lambda: self.picture().toggle_actual_size())
        self.difference_button = quiet_button("Difference", "Show what differs from the keeper (D)")
        self.difference_button.setCheckable(True)
        self.difference_button.toggled.connect(self.view_changed)
        heading = QWidget()
        heading.setObjectName("viewTools")
        turning = row(self._turners[0], self.position, self._turners[1], spacing=2)
        tools = (turning, 6, self.zoom_button, self.difference_button)
        row(self.title, *tools, on=heading, stretch=self.title)
        return heading

    def _build_foot(self) -> QWidget:
        self.distinct_button = _verdict_button("Not duplicates", "N", primary=False)
        self.trash_button = _verdict_button("Move to trash", DELETE_CAP, primary=True)
        self.trash_button.setToolTip("Sidecars go too. Edit > Undo brings everything back")
        self._hints = hints = QStackedWidget()
        foot = QFrame()
        for keys in _HINTS.values():
            hints.addWidget(KeyHints(keys))
        foot.setObjectName("verdict")
        parts = (hints, self.distinct_button, self.trash_button)
        row(*parts, on=foot, margins=(16, 10, 16, 10), stretch=hints)
        return foot

    def show_case(self, review: DuplicatesReview, case: Case) -> None:
        if case is not self.case:
            self._cursor, self._turn = 1, 0
            self._frame(Framing())
        self._review, self.case = review, case
        self.step(0)

    def clear(self) -> None:
        self._review, self.case, self.shown = None, None, []
        self.view_changed.emit()

    def current(self) -> ImageInfo | None:
        return self.case.present()[self._cursor] if self.case else None

    def picture(self) -> ZoomPicture:
        """That of the current file."""
        current = self.current()
        return self.cards[self.shown.index(current) if current else 0].picture

    def point_at(self, image: ImageInfo) -> None:
        if self.case:
            self.step(self.case.present().index(image) - self._cursor)

    def step(self, files: int) -> None:
        if not (case := self.case) or not self._review:
            return
        present = case.present()
        self._cursor = max(0, min(self._cursor + files, len(present) - 1))
        keeper = next(place for place, image in enumerate(present) if image is case.keeper)
        others = [place for place in range(len(present)) if place != keeper]
        if self._cursor != keeper:
            at = others.index(self._cursor)
            self._turn = max(at - _OTHERS_AT_ONCE + 1, min(self._turn, at))
        self._turn = max(0, min(self._turn, len(others) - _OTHERS_AT_ONCE))
        places = sorted([keeper, *others[self._turn : self._turn + _OTHERS_AT_ONCE]])
        self.shown = [present[place] for place in places]
        case.seen.update(image.path for image in self.shown)
        self._fill_cards(self._review, case, present[self._cursor])
        self._fill_frame(case, len(present))
        self.view_changed.emit()

    def _fill_cards(self, review: DuplicatesReview, case: Case, current: ImageInfo) -> None:
        names = differing_parts([file_name(image.path) for image in self.shown])
        folders = differing_parts([folder_name(image.path.parent) for image in self.shown])
        has_cautions = any(case.caution(image) for image in case.present())
        for number, card in enumerate(self.cards):
            card.setVisible(number < len(self.shown))
        for card, image, name, folder in zip(self.cards, self.shown, names, folders, strict=False):
            card.name.show_parts(name)
            card.folder.show_parts(folder)
            fate = review.fate(case, image)
            reason = case.reason() if fate is Fate.KEEPER else ""
            reason = "An identical file stays" if case.twin_of(image) else reason
            card.show_file(image, fate, reason, case.refusals.get(image.path, ""))
            card.show_caution(case.caution(image), has_cautions)
            card.show_labels(image.labels, case.group.has_differing_labels)
            card.show_protection(review.is_in_protected_folder(image))
            restyle(card, "current", image is current)

    def _fill_frame(self, case: Case, files: int) -> None:
        kind = _KINDS[case.group.kind] + (", the sharpest first" if case.is_similar else "")
        gain = f"{size_text(case.gain)} to gain" if case.doomed else "none marked"
        labels = " · their labels differ" if case.group.has_differing_labels else ""
        self.title.setText(f"{files:,} {kind} · {gain}{labels}")
        self.position.setText(f"File {self._cursor + 1:,} of {files:,}")
        for part in (self.position, *self._turners):
            part.setVisible(files > len(self.shown))
        self._hints.setCurrentIndex(case.tier)
        verdict = "Dismiss group" if case.is_similar else "Not duplicates"
        self.distinct_button.setText(verdict)
        self.distinct_button.setAccessibleName(verdict)
        self.distinct_button.setToolTip("These pictures are never grouped again")
        doomed = counted(len(case.doomed), "file")
        self.trash_button.setText(f"Move {doomed} to trash" if case.doomed else "None marked")
        self.trash_button.setEnabled(bool(case.doomed))

    def _pick(self, number: int) -> None:
        self.point_at(self.shown[number])

    def _frame(self, framing: Framing) -> None:
        for card in self.cards:
            card.picture.set_framing(framing)
        zoom = "fit" if framing.zoom == 1 else f"{self.picture().magnification():.0%}"
        self.zoom_button.setText(f"Zoom: {zoom}")

    def _reframe(self, framing: Framing) -> None:
        self._frame(framing)
        self.view_changed.emit()


def _verdict_button(text: str, key: str, primary: bool) -> QPushButton:
    pushed = key_button(text, key, primary)
    pushed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    # A button with a layout takes its size from that, and not from its text.
    longest = "Move 999 files to trash" if primary else text
    pushed.setMinimumWidth(pushed.fontMetrics().horizontalAdvance(longest) + 56)
    return pushed
