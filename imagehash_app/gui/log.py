"""The log file, which holds the details that the window's messages leave out."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from imagehash_app.library import locations


def log_file() -> Path:
    return locations.log_folder() / "imagehash-app.log"


def start_logging() -> None:
    try:
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            log_file(), maxBytes=2**20, backupCount=1, encoding="utf-8", errors="backslashreplace"
        )
    except OSError:
        return  # A full or read-only disk must not stop the window; errors go to stderr instead.
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.captureWarnings(True)
