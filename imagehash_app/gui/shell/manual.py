"""The manual in a window of its own, read from the pages that ship with the app."""

import re
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.widgets.basics import heading_font, row
from imagehash_app.gui.widgets.dialogs import fit_over_window
from imagehash_app.user_folders import resource

FOLDER = resource("").parent / "docs"
"""Beside ``resources``, in a wheel as in a checkout."""
_PARTS = {"GUIDE": "guide", "REFERENCE": "reference"}
_FIRST = ("add-photos", "browse", "view", "search-in-words", "search-by-picture")
_PAGE = Qt.ItemDataRole.UserRole
_PICTURE_WIDTH = 600


class ManualDialog(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Manual")
        self.contents, self.text = QListWidget(), _Pages()
        self.contents.setAccessibleName("Contents")
        self.contents.setFixedWidth(250)
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._entries: dict[Path, QListWidgetItem] = {}
        for title, folder in _PARTS.items():
            self._list(title, FOLDER / folder)
        self.contents.currentItemChanged.connect(self._turn_to)
        self.text.anchorClicked.connect(self.follow)
        row(self.contents, self.text, on=self, spacing=0, stretch=self.text)
        fit_over_window(self, QSize(960, 760))
        self.contents.setCurrentRow(1)

    def follow(self, link: QUrl) -> None:
        page = (self.text.page.parent / (link.path() or self.text.page.name)).resolve()
        if not link.isRelative() or page.suffix != ".md":
            QDesktopServices.openUrl(QUrl.fromLocalFile(page) if link.isRelative() else link)
            return
        if entry := self._entries.get(page):
            self.contents.setCurrentItem(entry)
        else:
            self.contents.setCurrentRow(-1)
        self.text.show_page(page, link.fragment())

    def _list(self, title: str, folder: Path) -> None:
        heading = QListWidgetItem(title, self.contents)
        heading.setFlags(Qt.ItemFlag.NoItemFlags)
        heading.setFont(heading_font(self.font(), "section"))
        for page in sorted(folder.glob("*.md"), key=_precedence):
            name = page.read_text("utf-8").partition("\n")[0].lstrip("# ")
            self._entries[page] = entry = QListWidgetItem(name, self.contents)
            entry.setData(_PAGE, str(page))

    def _turn_to(self, entry: QListWidgetItem | None) -> None:
        if entry is not None and entry.data(_PAGE):
            self.text.show_page(Path(entry.data(_PAGE)))


def _precedence(page: Path) -> tuple[int, str]:
    return (_FIRST.index(page.stem) if page.stem in _FIRST else len(_FIRST)), page.stem


class _Pages(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.page = FOLDER
        self.setAccessibleName("Page of the manual")
        self.document().setDocumentMargin(28)

    def show_page(self, page: Path, anchor: str = "") -> None:
        self.page = page
        self.setMarkdown(page.read_text("utf-8"))
        for block in self._blocks():
            _space_out(block)
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                self._rule(table)
        for block in self._blocks():
            if anchor and block.blockFormat().headingLevel() and _anchor_of(block) == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Qt would show a picture at its full width, and may lack a reader of WebP."""
        path = self.page.parent / QUrl(name).path()
        if kind != QTextDocument.ResourceType.ImageResource.value or not path.is_file():
            return None
        with Image.open(path) as picture:
            picture.thumbnail((round(_PICTURE_WIDTH * self.devicePixelRatioF()), picture.height))
            image = to_qimage(picture)
        image.setDevicePixelRatio(max(1, image.width() / _PICTURE_WIDTH))
        return image

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))

    def _rule(self, table: QTextTable) -> None:
        style = table.format()
        style.setBorderCollapse(True)
        style.setBorderBrush(self.palette().mid())
        style.setCellPadding(6)
        style.setTopMargin(10)
        table.setFormat(style)


def _space_out(block: QTextBlock) -> None:
    style, cursor = block.blockFormat(), QTextCursor(block)
    if cursor.currentTable() or style.nonBreakableLines():
        return
    style.setTopMargin(20 if style.headingLevel() > 1 else 0)
    style.setBottomMargin(7 if block.textList() else 14)
    style.setLineHeight(3, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    cursor.setBlockFormat(style)


def _anchor_of(heading: QTextBlock) -> str:
    return re.sub(r"[^\w -]", "", heading.text()).lower().replace(" ", "-")
