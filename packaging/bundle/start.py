"""What the bundle's programs run."""

import os
import sys
from pathlib import Path

from imagehash_app.__main__ import main, main_without_console


def restore_environment() -> None:
    """A viewer or file manager that the app starts must not load the bundle's libraries."""
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)  # Qt also has these from the qt.conf that PyInstaller embeds.
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)  # This process's loader has read it already.
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    # Workers can no longer inherit those settings, so they must make their own.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


restore_environment()
sys.exit(main_without_console() if Path(sys.executable).stem.endswith("-gui") else main())
