from PySide6.QtWidgets import QFileDialog

from imagehash_app.gui.libraries.menu import MOST_RECENT
from tests.gui.driver import PER_KIND, command, settle


def choose(qtbot, window, monkeypatch, text, path):
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: (str(path), ""))
    command(window.menus.file, text).trigger()
    settle(qtbot, window)


def recent(window):
    menu = window.libraries.menu.recent
    menu.aboutToShow.emit()
    return menu.actions()[:-2]


def test_no_file_is_overwritten_or_made_by_mistake(qtbot, window, tmp_path, monkeypatch):
    library = window.state.library
    (notes := tmp_path / "notes.db").write_text("Not a library.")
    for text, path, complaint in [
        ("New Library", notes, "exists"),
        ("New Library", tmp_path / "notes", "exists"),
        ("Open Library", notes, "notes.db"),
        ("Open Library", tmp_path / "absent.db", "moved or deleted"),
    ]:
        window.notice.message.setText("")
        choose(qtbot, window, monkeypatch, text, path)
        assert complaint in window.notice.message.text()
        assert window.state.library is library
    assert notes.read_text() == "Not a library."
    assert not (tmp_path / "absent.db").exists()
    assert len(recent(window)) == 1


def test_recent_libraries_outlast_the_window(qtbot, window, launch, tmp_path, monkeypatch):
    choose(qtbot, window, monkeypatch, "New Library", tmp_path / "R&D <b>")
    assert window.welcome.isVisible()
    assert window.windowTitle() == "R&D <b>.db"
    new, old = recent(window)
    assert new.text().startswith("R&&D <b>.db")
    assert (new.isChecked(), old.isChecked()) == (True, False)
    old.trigger()
    settle(qtbot, window)
    assert window.workspace.grid.count() == 2 * PER_KIND
    window.close()

    (tmp_path / "R&D <b>.db").unlink()
    window = launch()
    present, missing = recent(window)
    assert (present.isEnabled(), missing.isEnabled()) == (True, False)
    assert "not found" in missing.text()
    for number in range(MOST_RECENT):
        window.libraries.menu.show_current(tmp_path / f"{number}.db")
    assert len(recent(window)) == MOST_RECENT
    command(window.libraries.menu.recent, "Clear").trigger()
    assert recent(window) == []
