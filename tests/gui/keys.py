"""Working labels by keyboard, through the native window, so that shortcuts take part."""

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest


def press(window, *chords):
    for chord in chords:
        combination = QKeySequence(chord)[0]
        QTest.keyClick(window.windowHandle(), combination.key(), combination.keyboardModifiers())


def settle_edits(qtbot, window):
    state = window.state
    qtbot.waitUntil(
        lambda: not (window.state.edits.is_busy() or state.jobs.pending or state.reader.is_busy()),
        timeout=60_000,
    )


def labels_by_name(library):
    return {info.path.stem: set(info.labels) for info in library.images.info(library.images.ids())}
