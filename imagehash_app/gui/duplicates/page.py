"""The page on which duplicates and similar shots are reviewed, and its keys."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton, QStackedWidget, QWidget

from imagehash_app.gui.background.thumbnails import TileLoader
from imagehash_app.gui.duplicates.comparison import Comparison
from imagehash_app.gui.duplicates.group_list import DuplicateList
from imagehash_app.gui.duplicates.review import DuplicatesReview, Tier
from imagehash_app.gui.widgets.basics import ElidedText, Text, button, column, row, segmented
from imagehash_app.gui.widgets.keys import PANS, STEPS, ZOOMS, KeyedFrame, is_plain
from imagehash_app.gui.widgets.pages import Interlude, back_button
from imagehash_app.gui.wording import counted

_Key = Qt.Key
_SIDE_WIDTH = 240
_TIERS = {Tier.DUPLICATES: "Duplicates", Tier.SIMILAR: "Similar shots"}
_TIER_KEYS: dict[int, Tier] = {_Key.Key_1: Tier.DUPLICATES, _Key.Key_2: Tier.SIMILAR}


class DuplicatesPage(KeyedFrame):
    group_stepped = Signal(int)
    keep_asked = Signal()
    spare_asked = Signal()
    mark_asked = Signal()
    only_asked = Signal()
    protect_asked = Signal()
    reveal_asked = Signal()

    def __init__(self, loader: TileLoader) -> None:
        super().__init__()
        self.groups, self.comparison = DuplicateList(loader), Comparison()
        self.other_tier_button = button("Review similar shots", primary=True)
        self.interlude = Interlude("Looking for duplicates", self.other_tier_button)
        self._review, self._body = QWidget(), QStackedWidget()
        beside = row(self._build_side(), self.comparison, spacing=0, stretch=self.comparison)
        column(beside, self.comparison.foot, on=self._review, stretch=beside)
        for part in (self.interlude, self._review):
            self._body.addWidget(part)
        column(self._build_bar(), self._build_unread(), self._body, on=self, stretch=self._body)
        self.interlude.leave_button.clicked.connect(self.back_button.click)
        self.interlude.more_button.clicked.connect(self.again_button.click)
        for card in self.comparison.cards:
            card.keep_button.clicked.connect(self.keep_asked)
            card.spare_button.clicked.connect(self.spare_asked)
            card.protect_button.clicked.connect(self.protect_asked)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Review of duplicates")

    def _build_side(self) -> QWidget:
        self.title, self.summary = ElidedText(kind="strong"), Text(kind="muted", wrap=True)
        side = QFrame()
        side.setObjectName("groups")
        side.setFixedWidth(_SIDE_WIDTH)
        heading = column(self.title, self.summary, margins=(14, 14, 10, 8), spacing=2)
        column(heading, self.groups, on=side, stretch=self.groups)
        return side

    def _build_bar(self) -> QWidget:
        self.back_button = back_button()
        self.tiers = QButtonGroup(self)
        self._switch = segmented(self.tiers, _TIERS.values(), "modes")
        for tier, choice in enumerate(self.tiers.buttons()):
            choice.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            choice.setToolTip(f"{_TIERS[Tier(tier)]} ({tier + 1})")
        self.undo_button, self.again_button = button("Undo"), button("Look again")
        self.export_button = button("Export…")
        self.export_button.setToolTip("Save the groups as CSV or JSON (Ctrl+E)")
        self.stop_button = button("Stop")
        self.stop_button.hide()
        self.all_button = button("Move all marked to trash…", "trash")
        self.all_button.setToolTip("Move every marked file of every group to the trash (A)")
        bar = QFrame()
        bar.setObjectName("duplicatesBar")
        commands = (self.stop_button, self.undo_button, self.again_button, self.export_button)
        parts = (self.back_button, 8, self._switch, None, *commands, self.all_button)
        row(*parts, on=bar, margins=(16, 10, 16, 10))
        return bar

    def _build_unread(self) -> QWidget:
        self.unread, self.unread_button = ElidedText(), button("Show the files…")
        self._unread_bar = bar = QFrame()
        bar.setObjectName("unread")
        row(self.unread, self.unread_button, on=bar, margins=(16, 6, 16, 6), stretch=self.unread)
        return bar

    def show_totals(self, review: DuplicatesReview | None) -> None:
        """What holds for the whole search: each tier's open groups, and the unread files."""
        self._switch.setVisible(review is not None)
        self._unread_bar.setVisible(bool(review and review.unread))
        if review:
            for tier, name in _TIERS.items():
                count = f" · {review.count(tier):,}" if review.has_sought(tier) else ""
                self.tiers.button(tier).setText(name + count)
            self.tiers.button(review.tier).setChecked(True)
            files = counted(len(review.unread), "file")
            self.unread.setText(f"{files} in this folder could not be read or compared.")

    def clear(self) -> None:
        self.comparison.clear()
        self.groups.show_cases([], 0)
        self.summary.setText("")

    def show_review(self, tier: Tier) -> None:
        if self._turn_to(self._review):
            self.groups.setFocus()
        self.all_button.setVisible(tier is Tier.DUPLICATES)

    def show_interlude(
        self, symbol: str, title: str, advice: str, offers: Sequence[QPushButton]
    ) -> None:
        self.clear()
        self.interlude.show_state(symbol, title, advice, offers)
        self._turn_to(self.interlude)
        if self.isVisible():
            self.setFocus()

    def _turn_to(self, part: QWidget) -> bool:
        is_turn = self._body.currentWidget() is not part
        self._body.setCurrentWidget(part)
        for pushed in (self.again_button, self.export_button, self.all_button):
            pushed.setVisible(part is self._review)
        return is_turn and self.isVisible()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_shifted = event.key(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if not is_plain(event):
            event.ignore()
        elif key == _Key.Key_Escape:
            self.back_button.click()
        elif key in _TIER_KEYS:
            self.tiers.button(_TIER_KEYS[key]).click()
        elif self.comparison.case is None:
            event.ignore()
        elif key in ZOOMS:
            self.comparison.picture().zoom_by(ZOOMS[key])
        elif is_shifted and key in PANS:
            self.comparison.picture().pan_by(*PANS[key])
        elif key in (_Key.Key_Left, _Key.Key_Right):
            self.comparison.step(-1 if key == _Key.Key_Left else 1)
        # A key that is held down must not pass or settle groups that nobody has seen.
        elif not event.isAutoRepeat() and (command := self._commands().get(key)):
            command()

    def _commands(self) -> dict[int, Callable[[], object]]:
        view = self.comparison
        return {
            **{key: partial(self.group_stepped.emit, step) for key, step in STEPS.items()},
            _Key.Key_K: self.keep_asked.emit,
            _Key.Key_S: self.spare_asked.emit,
            _Key.Key_X: self.mark_asked.emit,
            _Key.Key_O: self.only_asked.emit,
            _Key.Key_P: self.protect_asked.emit,
            _Key.Key_F: self.reveal_asked.emit,
            _Key.Key_Z: view.zoom_button.click,
            _Key.Key_D: view.difference_button.click,
            _Key.Key_N: view.distinct_button.click,
            _Key.Key_Delete: view.trash_button.click,
            _Key.Key_Backspace: view.trash_button.click,
            _Key.Key_A: self.all_button.click,
        }
