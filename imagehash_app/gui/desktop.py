"""Handing files to the desktop: their programs, the file manager, the clipboard, the trash."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFile, QMimeData, QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage

from imagehash_app.errors import AppError, InvalidRequest
from imagehash_app.gui.finder import Finder
from imagehash_app.gui.state import AppState
from imagehash_app.gui.wording import IS_GONE, counted, display_name, file_name
from imagehash_app.imaging.file_system import is_beyond_explorer, native

_finder = Finder() if sys.platform == "darwin" else None


def standard_folder(kind: QStandardPaths.StandardLocation) -> Path:
    return Path(QStandardPaths.writableLocation(kind))


def open_path(state: AppState, path: Path) -> None:
    if not open_with_system(path):
        state.warned.emit(f"No program is set up to open “{file_name(path)}”.")


def reveal_path(state: AppState, path: Path) -> None:
    def fall_back_on_folder(selected: bool) -> None:
        if not selected:
            open_path(state, path.parent)

    state.reader.ask("reveal", partial(_select, path), fall_back_on_folder)


def copy_paths(state: AppState, paths: list[Path]) -> None:
    QGuiApplication.clipboard().setText("\n".join(map(_path_as_text, paths)))
    state.informed.emit(f"Copied {counted(len(paths), 'path')}.")


def copy_picture(state: AppState, picture: QImage) -> None:
    QGuiApplication.clipboard().setImage(picture)
    state.informed.emit(f"Copied the image, {picture.width():,} × {picture.height():,} pixels.")


def copy_files(state: AppState, paths: list[Path]) -> None:
    files = QMimeData()
    files.setUrls(list(map(url_of, paths)))
    QGuiApplication.clipboard().setMimeData(files)
    state.informed.emit(f"Copied {counted(len(paths), state.noun)} as files.")


def url_of(path: Path) -> QUrl:
    """Percent-encoding keeps the bytes of a name that is not UTF-8; ``fromLocalFile`` would not."""
    return QUrl.fromEncoded(path.as_uri().encode())


def _select(path: Path) -> bool:
    if not os.path.lexists(native(path)):
        raise InvalidRequest(f"“{file_name(path)}” {IS_GONE}.")
    return select_in_file_manager(path)


def _path_as_text(path: Path) -> str:
    """A path that text cannot spell exactly is given as a URL, which still names the same file."""
    return str(path) if display_name(path) == str(path) else path.as_uri()


def open_with_system(path: Path) -> bool:
    return QDesktopServices.openUrl(url_of(path))


def move_to_trash(path: Path) -> Path:
    """Returns the file's path in the trash. It is never deleted instead."""
    if is_beyond_explorer(path):
        raise AppError(
            "Its path is too long for the Recycle Bin, or has a name that Windows reserves or "
            "that ends in a dot or a space, so it was left alone. Rename it or its folder."
        )
    if not _survives_qt(path) or not _survives_qt(Path(os.path.realpath(path))):
        raise AppError(
            "Its name or folder has characters that the trash cannot take, so it was left alone. "
            "Rename it, or remove it with your file manager."
        )
    if _finder and (in_trash := _finder.trash(path)):
        return in_trash
    file = QFile(str(path))
    if not file.moveToTrash():
        cause = file.errorString().rstrip(".")
        held = ", or another program has it open" if sys.platform == "win32" else ""
        raise AppError(
            f"There is no trash for this drive, or it refused the file{held} ({cause}). "
            "The file was left where it is."
        )
    return Path(file.fileName())


def _survives_qt(path: Path) -> bool:
    """Qt drops the bytes that it cannot decode, and the rest may name another file."""
    return Path(QFile(str(path)).fileName()) == path


def select_in_file_manager(path: Path) -> bool:
    """False if no file manager took the search. It waits for one, so call it in the background."""
    try:
        finished = subprocess.run(_select_command(path), capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return finished.returncode == 0 or sys.platform == "win32"  # Explorer exits 1 on success.


def _select_command(path: Path) -> list[str]:
    if sys.platform == "win32":
        return ["explorer", "/select,", str(path)]
    if sys.platform == "darwin":
        return ["open", "-R", str(path)]
    service = "org.freedesktop.FileManager1"
    call = ["/org/freedesktop/FileManager1", f"{service}.ShowItems"]
    arguments = [f"array:string:{path.as_uri()}", "string:"]
    return ["dbus-send", "--session", "--print-reply", f"--dest={service}", *call, *arguments]
