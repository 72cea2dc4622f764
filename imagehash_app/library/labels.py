"""The labels of a library's images."""

import unicodedata

from imagehash_app.library.workspace import Workspace
from imagehash_app.store import labels


class Labels:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def counts(self) -> dict[str, int]:
        """Images by label, in alphabetical order."""
        with self._store.read() as db:
            return dict(sorted(labels.counts(db).items(), key=lambda item: item[0].casefold()))


def folder_label(relative: bytes) -> str | None:
    """The name of the root's sub-folder that holds this folder."""
    name = relative.split(b"/")[0].decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name) or None
