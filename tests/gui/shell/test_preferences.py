from PySide6.QtCore import Qt

from imagehash_app.gui.shell.preferences import PreferencesDialog
from imagehash_app.library import locations
from imagehash_app.library.preferences import Preferences, load, save
from tests.gui.driver import command


def ask(window):
    command(window.menus.edit, "Preferences").trigger()
    return next(each for each in window.findChildren(PreferencesDialog) if each.isVisible())


def test_preferences_are_saved_only_when_asked(qtbot, launch):
    save(unusual := Preferences(200, 300))
    window = launch()
    dialog = ask(window)
    assert dialog.preferences() == unusual
    qtbot.keyClick(dialog.workers, Qt.Key.Key_Home)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert load() == unusual

    dialog = ask(window)
    qtbot.keyClick(dialog.workers, Qt.Key.Key_Home)
    qtbot.keyClick(dialog.cache, Qt.Key.Key_Right)
    assert (dialog.workers.reading.text(), dialog.cache.reading.text()) == ("Automatic", "512 MB")
    dialog.appearances.button(1).click()
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert load() == Preferences(None, 512)
    assert window.view.appearance() == "light"

    (file := locations.config_folder() / "preferences.json").unlink()
    file.mkdir()
    ask(window).save_button.click()
    assert "cannot be saved" in window.notice.message.text()
