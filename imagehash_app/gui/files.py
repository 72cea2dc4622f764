"""Handing a path to its program, the file manager or the clipboard, by its exact bytes."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from imagehash_app.errors import InvalidRequest
from imagehash_app.gui import desktop
from imagehash_app.gui.background.thumbnails import display_name
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import IS_GONE, counted, file_name


def open_path(state: AppState, path: Path) -> None:
    if not desktop.open_with_system(path):
        state.warned.emit(f"No program is set up to open “{file_name(path)}”.")


def reveal_path(state: AppState, path: Path) -> None:
    def fall_back_on_folder(selected: bool) -> None:
        if not selected:
            open_path(state, path.parent)

    state.reader.ask("reveal", partial(_select, path), fall_back_on_folder)


def copy_paths(state: AppState, paths: list[Path]) -> None:
    QGuiApplication.clipboard().setText("\n".join(map(_path_as_text, paths)))
    state.informed.emit(f"Copied {counted(len(paths), 'path')}.")


def _select(path: Path) -> bool:
    if not os.path.lexists(path):
        raise InvalidRequest(f"“{file_name(path)}” {IS_GONE}.")
    return desktop.select_in_file_manager(path)


def _path_as_text(path: Path) -> str:
    """A path that text cannot spell exactly is given as a URL, which still names the same file."""
    return str(path) if display_name(path) == str(path) else path.as_uri()
