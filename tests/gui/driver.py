"""Working the window as a user would."""

import os
import threading

import numpy as np
from PIL import Image, ImageDraw
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from imagehash_app.gui.background.jobs import Job
from imagehash_app.progress import Progress

KINDS = {"bars": (200, 60, 40), "discs": (40, 90, 200)}
PER_KIND = 6
A_MOMENT = 1_700_000_000


def paint(kind, seed):
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (120, 90), tuple(random.integers(170, 255, 3)))
    pen = ImageDraw.Draw(image)
    for x, y in random.integers(0, 90, (6, 2)):
        if kind == "bars":
            pen.rectangle((x, 0, x + 5, 90), KINDS[kind])
        else:
            pen.ellipse((x, y, x + 25, y + 25), KINDS[kind])
    return image


def paint_photos(folder):
    """All of one day, and each older than the last, so that the timeline has them by name."""
    for number, kind in enumerate(KINDS):
        (folder / kind).mkdir(parents=True)
        for seed in range(PER_KIND):
            paint(kind, seed).save(path := folder / kind / f"{kind}-{seed}.png")
            os.utime(path, (A_MOMENT - number * PER_KIND - seed,) * 2)
    return folder


def urls(*addresses):
    mime = QMimeData()
    texts = [address if isinstance(address, str) else address.as_uri() for address in addresses]
    mime.setUrls([QUrl.fromEncoded(text.encode()) for text in texts])
    return mime


def drop(widget, mime, place=None):
    """Send a drag's events to the native window, which must find who takes them."""
    window = widget.window()
    point = widget.mapTo(window, place or widget.rect().center())
    offered = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    rest = (offered, mime, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier)
    dropped = QDropEvent(QPointF(point), *rest)
    for event in (QDragEnterEvent(point, *rest), QDragMoveEvent(point, *rest), dropped):
        QApplication.sendEvent(window.windowHandle(), event)
    return dropped


def command(menu, text):
    """The action whose text starts so, in a menu or its sub-menus."""
    for action in menu.actions():
        if action.text().replace("&", "").startswith(text):
            return action
        if action.menu() and (found := command(action.menu(), text)):
            return found
    return None


def choose_in_row_menu(window, text):
    """From the menu that the Menu key opens on the sidebar's current row."""
    tree = window.workspace.sidebar.tree
    point = tree.rect().center()
    asked = QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, point, tree.mapToGlobal(point))
    QApplication.sendEvent(tree, asked)
    menu = QApplication.activePopupWidget()
    menu.hide()
    command(menu, text).trigger()


def settle(qtbot, window):
    def is_passing():
        return state.pass_jobs.pending and not window.passes._is_starting()

    state = window.state
    qtbot.waitUntil(
        lambda: not (state.jobs.pending or is_passing() or state.reader.is_busy()),
        timeout=60_000,
    )


def search_words(qtbot, window, words):
    box = window.workspace.header.box
    box.setFocus()
    box.selectAll()
    qtbot.keyClicks(box, words)
    qtbot.keyClick(box, Qt.Key.Key_Return)
    settle(qtbot, window)


def shown_names(window):
    infos = window.state.library.images.info(window.workspace.grid.ids().tolist())
    return [info.path.name for info in infos]


def hold_the_job_lane(window):
    """Start a job that runs until it is cancelled. The event is set once it is running."""
    running = threading.Event()

    def work(progress):
        while True:
            progress(Progress("Waiting", 3, 10))
            running.set()
            threading.Event().wait(0.005)

    window.state.jobs.start(Job("Waiting", work, print))
    assert running.wait(10)
