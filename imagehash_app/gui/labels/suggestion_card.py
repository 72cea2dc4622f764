"""One suggestion: the picture, the question, examples of the label, and the answers."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFrame, QGridLayout, QSizePolicy, QWidget

from imagehash_app.gui.widgets.basics import (
    ElidedText,
    Text,
    column,
    heading_font,
    key_button,
    row,
)
from imagehash_app.gui.widgets.picture import RoundedPicture
from imagehash_app.gui.wording import breakable, file_name, folder_name
from imagehash_app.library.labels.suggestions import Suggestion

EXAMPLES = 4
_LETTERS_IN_A_LINE = {"hero": 16, "title": 26}
_MOST_LETTERS = 100


class SuggestionCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture = RoundedPicture("Image under review")
        self.examples = [RoundedPicture(f"Example {n + 1}", fills=True) for n in range(EXAMPLES)]
        for each in (self.picture, *self.examples):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.name, self._folder = ElidedText(kind="strong"), ElidedText(kind="muted")
        self.label, self.context = Text(kind="hero", wrap=True), ElidedText(kind="muted")
        self._others = Text("OTHERS WITH THIS LABEL", "section")
        self.accept_button = key_button("Accept", "Y", primary=True)
        self.reject_button = key_button("Reject", "N")
        self.skip_button = key_button("Skip", "S")
        caption = row(None, self.name, self._folder, None, spacing=10)
        stage = column(
            self.picture, caption, margins=(28, 24, 28, 16), spacing=14, stretch=self.picture
        )
        row(stage, self._build_panel(), on=self, spacing=0, stretch=stage)

    def _build_panel(self) -> QFrame:
        panel = QFrame()
        panel.setObjectName("question")
        panel.setFixedWidth(372)
        sheet = QWidget()
        sheet.setMaximumHeight(264)
        grid = QGridLayout(sheet)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        for number, example in enumerate(self.examples):
            grid.addWidget(example, *divmod(number, 2))
        parts = column(
            *(self.context, 2, self.label, 26),
            *(self._others, 10, sheet, 16, None),
            *(self.accept_button, 8, row(self.reject_button, self.skip_button)),
            on=panel,
            margins=(24, 24, 24, 20),
        )
        parts.setStretchFactor(sheet, 100)
        return panel

    def _show_label(self, label: str) -> None:
        """It is what the user judges, so a long one is set smaller rather than cut."""
        kind = "hero" if len(label) <= _LETTERS_IN_A_LINE["hero"] else "title"
        shown = f"{label[:_MOST_LETTERS]}…" if len(label) > _MOST_LETTERS else label
        self.label.setFont(heading_font(self.font(), kind))
        self.label.setText(breakable(shown, _LETTERS_IN_A_LINE[kind]))

    def show_suggestion(
        self, suggestion: Suggestion, path: Path, picture: QImage, examples: Sequence[QImage]
    ) -> None:
        self.picture.set_image(picture)
        self.name.setText(file_name(path))
        self._folder.setText(folder_name(path.parent))
        former = suggestion.replaces
        self.context.setText(f"Labelled “{former}”, but looks like" if former else "Looks like")
        self._show_label(suggestion.label)
        self.accept_button.setText("Change the label" if former else "Add the label")
        self.reject_button.setText("Keep as it is" if former else "Reject")
        for pushed in (self.accept_button, self.reject_button):
            pushed.setAccessibleName(pushed.text())
        self._others.setVisible(bool(examples))
        for number, example in enumerate(self.examples):
            example.set_image(examples[number] if number < len(examples) else QImage())
            example.setVisible(bool(examples))
