from PySide6.QtWidgets import QLabel

from tests.gui.driver import drop, settle, urls


def test_an_unreadable_query_is_named_once(qtbot, window, tmp_path):
    (broken := tmp_path / "broken.jpg").write_text("not a picture")
    with qtbot.waitSignal(window.state.warned, timeout=60_000) as warning:
        drop(window, urls(broken))
    assert warning.args[0].startswith("“broken.jpg” cannot be read.")
    assert warning.args[0].count("broken.jpg") == 1


def test_the_summary_says_which_file_was_skipped_and_why(qtbot, window, tmp_path):
    (folder := tmp_path / "more").mkdir()
    (folder / "a&b.jpg").touch()
    drop(window, urls(folder))
    settle(qtbot, window)
    [summary] = [each for each in window.findChildren(QLabel) if "skipped" in each.text()]
    assert "a&amp;b.jpg: The file is empty." in summary.toolTip()
