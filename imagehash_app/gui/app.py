"""Starting the window."""

import argparse
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from imagehash_app.gui.main_window import MainWindow
from imagehash_app.gui.marks import OfferedPicture
from imagehash_app.gui.resources import app_icon
from imagehash_app.gui.runtime import start_logging, tune_runtime
from imagehash_app.gui.theme import prepare_style
from imagehash_app.imaging.file_system import from_root
from imagehash_app.library import locations
from imagehash_app.library.locations import with_home


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    start_logging()
    app = start_application()
    window = open_window(options.target, options.library)
    sys.excepthook = lambda _kind, error, _trace: window.state.report(error)
    for request_to_stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request_to_stop, lambda *_: app.exit())
    status = app.exec()
    window.close()
    return status


def start_application() -> QApplication:
    tune_runtime()
    app = QApplication(["imagehash-app"])
    app.setApplicationDisplayName("ImageHash")
    app.setDesktopFileName("imagehash-app")
    app.setWindowIcon(app_icon())
    prepare_style(app)
    return app


def open_window(target: Path | None = None, library: Path | None = None) -> MainWindow:
    """Show the window on a library, then index ``target`` if it is a folder, or search for it."""
    settings = QSettings(str(locations.config_folder() / "window.ini"), QSettings.Format.IniFormat)
    window = MainWindow(settings)
    window.show()

    def use_target() -> None:
        if target:
            window.resuming.give_way()
        if target and os.path.isdir(target):
            window.libraries.add_folders([target])
        elif target:
            window.querying.search_for(OfferedPicture(target, target.name))

    window.libraries.open(library or window.libraries.last_used(), use_target)
    return window


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("imagehash-app", description="Open the window.")
    parser.add_argument(
        "target",
        nargs="?",
        type=_absolute,
        metavar="FOLDER|IMAGE",
        help="a folder to index, or an image to search for",
    )
    parser.add_argument("--library", type=_absolute, metavar="FILE", help="the library to open")
    return parser


def _absolute(argument: str) -> Path:
    return Path(from_root(with_home(argument)))
