"""Handing files to the rest of the desktop."""

import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices


def open_with_system(path: Path) -> bool:
    # An encoded URL keeps the bytes of a name that is not UTF-8.
    return QDesktopServices.openUrl(QUrl.fromEncoded(path.as_uri().encode()))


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
