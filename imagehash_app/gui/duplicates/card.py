"""One file of a group: its picture, its facts, and what will become of it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from imagehash_app.gui.duplicates.marked_text import MarkedText
from imagehash_app.gui.duplicates.review import Fate
from imagehash_app.gui.widgets.basics import ElidedText, Text, button, column, restyle, row
from imagehash_app.gui.widgets.zoom_picture import ZoomPicture
from imagehash_app.gui.wording import plain_tooltip, size_text, video_note
from imagehash_app.records import ImageInfo

_CAUTION_LINES = 4


def quiet_button(text: str, hint: str) -> QPushButton:
    """It has a key of its own and takes no focus, so that a held Return cannot press it."""
    pushed = button(text)
    pushed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    pushed.setToolTip(hint)
    pushed.setAccessibleDescription(hint)
    return pushed


class DuplicateCard(QFrame):
    picked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture = ZoomPicture()
        self.picture.pressed.connect(self.picked)
        self.fate, self.reason = Text(kind="section"), Text(kind="muted", wrap=True)
        self.reason.setFixedHeight(2 * self.fontMetrics().height() + 2)  # Alike on every card.
        self.fate.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.fate.setObjectName("fate")
        self.name, self.folder = MarkedText(kind="strong"), MarkedText(kind="muted")
        self.facts, self.date = ElidedText(), ElidedText(kind="muted")
        self.labels = ElidedText(kind="muted")
        self.refusal = Text(wrap=True)
        self.refusal.setObjectName("refusal")
        self.caution = Text(wrap=True)
        self.caution.setObjectName("caution")
        self.caution.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.keep_button = quiet_button("Keeper", "Make this file the keeper (K)")
        self.spare_button = quiet_button("Unmark", "Mark it for the trash, or unmark it (S)")
        self.protect_button = quiet_button("Protect", "Never trash from its folder (P)")
        buttons = (self.keep_button, self.spare_button, self.protect_button)
        for pushed in buttons:
            pushed.pressed.connect(self.picked)
        # Over the picture, which must stay the same size as its neighbours.
        column(None, self.refusal, on=self.picture, margins=(8, 8, 8, 8))
        column(
            *(row(self.fate, self.reason, stretch=self.reason), 0, self.picture, 6),
            *(self.name, self.folder, 4, self.facts, self.date, self.labels, self.caution, 6),
            row(*buttons, None, spacing=6),
            on=self,
            margins=(10, 4, 10, 10),
            spacing=2,
            stretch=self.picture,
        )

    def show_file(self, image: ImageInfo, fate: Fate, reason: str, refusal: str) -> None:
        self.fate.setText(fate.value)
        restyle(self.fate, "fate", fate.name.lower())
        self.reason.setText(reason[:1].upper() + reason[1:])
        size = size_text(image.size)
        self.facts.setText(f"{image.width:,} × {image.height:,} · {image.format} · {size}")
        date = f"{image.date.day} {image.date:%b %Y, %H:%M:%S}"
        notes = [video_note(image), date, "" if image.online else "Offline"]
        self.date.setText(" · ".join(filter(None, notes)))
        self.refusal.setText(refusal)
        self.refusal.setVisible(bool(refusal))
        self.keep_button.setEnabled(fate is not Fate.KEEPER)
        self.spare_button.setEnabled(fate not in (Fate.KEEPER, Fate.PROTECTED))
        _rename(self.spare_button, "Unmark" if fate is Fate.TRASH else "Mark")
        self.setAccessibleName(f"{fate.value}: {self.name.text()}")
        self.picture.setAccessibleName(f"Picture of {self.name.text()}")

    def show_caution(self, text: str, has_room: bool) -> None:
        """If one card of a group has a caution, all leave room, so the pictures stay alike."""
        self.caution.setText(text)
        self.caution.setToolTip(plain_tooltip(text) if text else "")
        self.caution.setMinimumHeight(_CAUTION_LINES * self.fontMetrics().lineSpacing() + 16)
        self.caution.setVisible(has_room)
        restyle(self.caution, "filled", bool(text))

    def show_labels(self, labels: tuple[str, ...], is_shown: bool) -> None:
        self.labels.setText(f"Labels: {', '.join(labels)}" if labels else "No labels")
        self.labels.setVisible(is_shown)

    def show_protection(self, is_protected: bool) -> None:
        _rename(self.protect_button, "Unprotect" if is_protected else "Protect")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.picked.emit()


def _rename(pushed: QPushButton, text: str) -> None:
    pushed.setText(text)
    pushed.setAccessibleName(text)
