"""Handing files to the rest of the desktop."""

import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QFile, QUrl
from PySide6.QtGui import QDesktopServices

from imagehash_app.errors import AppError


def open_with_system(path: Path) -> bool:
    # An encoded URL keeps the bytes of a name that is not UTF-8.
    return QDesktopServices.openUrl(QUrl.fromEncoded(path.as_uri().encode()))


def move_to_trash(path: Path) -> Path:
    """Returns the file's path in the trash. It is never deleted instead."""
    if not _survives_qt(path) or not _survives_qt(Path(os.path.realpath(path))):
        raise AppError(
            "Its name or folder has characters that the trash cannot take, so it was left alone. "
            "Rename it, or remove it with your file manager."
        )
    file = QFile(str(path))
    if not file.moveToTrash():
        cause = file.errorString().rstrip(".")
        raise AppError(
            f"There is no trash for this drive, or it refused the file ({cause}). "
            "The file was left where it is."
        )
    return Path(file.fileName())


def _survives_qt(path: Path) -> bool:
    """Qt drops the bytes that it cannot decode, and the rest may name another file."""
    return Path(QFile(str(path)).fileName()) == path


def select_in_file_manager(path: Path) -> bool:
    """False if no file manager took the request. It waits for one, so call it in the background."""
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
