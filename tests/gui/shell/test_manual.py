import re

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument

from imagehash_app.gui.shell.manual import FOLDER, ManualDialog
from tests.gui.driver import command


def test_help_opens_the_manual_with_its_pictures_and_links(launch):
    window = launch()
    for _ in range(2):
        command(window.menus.help, "Manual").trigger()
    (manual,) = window.findChildren(ManualDialog)
    assert manual.text.toPlainText().startswith("Add your photos")
    kind = QTextDocument.ResourceType.ImageResource.value
    assert manual.text.document().resource(kind, QUrl("images/welcome.webp")).width() == 600

    manual.follow(QUrl("../reference/duplicates.md#sidecars"))
    assert manual.contents.currentItem().text() == "Duplicates"
    assert manual.text.verticalScrollBar().value() > 0
    manual.follow(QUrl("../methods.md"))
    assert manual.text.page == FOLDER / "methods.md" and manual.contents.currentItem() is None


def test_no_link_leads_out_of_the_pages_that_are_shipped():
    for page in FOLDER.rglob("*.md"):
        for target in re.findall(r"(?<!!)\[[^]]*\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            linked = (page.parent / target).resolve()
            assert linked.is_relative_to(FOLDER), (page.name, target)
