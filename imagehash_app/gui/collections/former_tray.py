"""Releases before format 9 kept a tray in the window's settings. It becomes a collection."""

import hashlib
import os
import re
from functools import partial

from PySide6.QtCore import QSettings

from imagehash_app.gui.overview import is_read_only
from imagehash_app.gui.state import AppState


def adopt_former_tray(state: AppState, settings: QSettings) -> None:
    """The setting is left in place, for whoever goes back to such a release and its backup."""
    if not (library := state.library):
        return
    key = f"trays/{hashlib.sha256(os.fsencode(library.path)).hexdigest()[:16]}"
    pairs = re.findall(r"(\d{1,18}):([0-9a-f]{64})", str(settings.value(key, "")))
    if pairs and not is_read_only(library):
        digests = {int(image_id): bytes.fromhex(digest) for image_id, digest in pairs}
        state.edits.submit(partial(library.collections.adopt_tray, digests), lambda _: None)
