"""The dialog that chooses where derived labels come from."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFrame, QWidget

from imagehash_app.gui.widgets.basics import Text, button, column, row
from imagehash_app.gui.widgets.controls import restyle
from imagehash_app.library.labels.labels import LabelSources

_DEPTHS = {
    1: "First sub-folder",
    2: "Second sub-folder",
    3: "Third sub-folder",
    4: "Fourth sub-folder",
    -1: "The folder that holds the image",
    0: "No labels from folders",
}
_EXAMPLE = ("Trips", "Italy", "Rome", "Markets")


class SourcesDialog(QDialog):
    def __init__(self, window: QWidget, current: LabelSources) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Label Sources")
        self.depth_choice = self._build_depths(current.folder_depth)
        self.keywords = QCheckBox("Use keywords as labels")
        self.keywords.setChecked(current.keywords)
        self._example = [Text(name, "folder") for name in _EXAMPLE]
        self.apply_button, cancel = button("Apply", primary=True), button("Cancel")
        self.apply_button.setDefault(True)
        self.apply_button.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        origin = "From Lightroom, digiKam and the like: XMP, IPTC and sidecars."
        promise = "Labels that you set yourself always win over these."
        column(
            *(Text("Folder names", "strong"), self.depth_choice, self._build_example(), 12),
            *(Text("Keywords", "strong"), self.keywords, Text(origin, "muted"), 16),
            row(Text(promise, "muted"), 16, None, cancel, self.apply_button),
            on=self,
            margins=(20, 18, 20, 16),
            spacing=8,
        )
        self.depth_choice.currentIndexChanged.connect(self._mark_example)
        self._mark_example()

    def sources(self) -> LabelSources:
        return LabelSources(self.depth_choice.currentData(), self.keywords.isChecked())

    def _build_depths(self, current: int) -> QComboBox:
        choice = QComboBox()
        choice.setAccessibleName("Folder that names the label")
        for depth, title in (_DEPTHS | {current: _DEPTHS.get(current, f"Level {current}")}).items():
            choice.addItem(title, depth)
        choice.setCurrentIndex(choice.findData(current))
        return choice

    def _build_example(self) -> QFrame:
        example = QFrame()
        example.setObjectName("examplePath")
        folders = [part for folder in self._example for part in (folder, Text("/", "muted"))]
        root, file = Text("Photos", "folder"), Text("001.jpg", "folder")
        parts = (root, Text("/", "muted"), *folders, file, None)
        row(*parts, on=example, margins=(12, 8, 12, 8), spacing=3)
        return example

    def _mark_example(self) -> None:
        depth = self.depth_choice.currentData()
        chosen = len(_EXAMPLE) if depth < 0 else depth
        for level, folder in enumerate(self._example, 1):
            restyle(folder, "chosen", level == chosen)
