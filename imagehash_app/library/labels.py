"""The labels of a library's images: those derived from folders, and those that the user sets."""

import unicodedata
from collections.abc import Iterable, Mapping

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import files, folders, labels, settings
from imagehash_app.store.connections import Connection

MAX_LABEL_LENGTH = 200


class Labels:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def counts(self) -> dict[str, int]:
        """Images by label, in alphabetical order."""
        with self._store.read() as db:
            return dict(sorted(labels.counts(db).items(), key=lambda item: item[0].casefold()))

    def assign(self, by_image: Mapping[int, Iterable[str]]) -> None:
        """Give each image exactly these labels, in place of any derived ones. They belong to the
        file's content, so they follow it when it moves, and exact copies share them."""
        with self._store.write() as db:
            for image_id, names in by_image.items():
                if content_id := files.content_of(db, int(image_id)):
                    labels.set_own(db, content_id, {tidy_label(name) for name in names})
            settings.note_change(db, to_index=False)


def tidy_label(name: str) -> str:
    label = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(label) <= MAX_LABEL_LENGTH:
        raise InvalidRequest(f"A label has 1 to {MAX_LABEL_LENGTH} characters, not {len(label):,}.")
    return label


def folder_label(relative: bytes) -> str | None:
    """The name of the root's sub-folder that holds this folder."""
    name = relative.split(b"/")[0].decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name) or None


def relabel_folders(db: Connection, root: folders.Root) -> None:
    below = folders.under(db, root)
    folders.set_labels(db, {each.id: folder_label(each.relative) for each in below})
