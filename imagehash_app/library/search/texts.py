"""The text that was read in a picture."""

from collections.abc import Iterable

from imagehash_app.library.search.by_text import TextMatches
from imagehash_app.library.workspace import Workspace
from imagehash_app.records import Line
from imagehash_app.store import contents, writings


class Texts:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store

    def lines_in(self, digest: bytes) -> list[Line]:
        with self._store.read() as db:
            return writings.lines_of(db, contents.id_of(db, digest))

    def matched(self, matches: TextMatches, image_ids: Iterable[int]) -> dict[int, str]:
        """For tiles."""
        with self._store.read() as db:
            lines = matches.lines(db, image_ids)
        return {id_: matches.excerpt(line) for id_, line in lines.items()}
