"""The pass that decodes again the pictures that a migration has queued as wrongly drawn."""

from PIL import Image

from imagehash_app.imaging.ground import may_show_ground
from imagehash_app.imaging.palette import palette_of
from imagehash_app.library.passes.base import QueuedPass
from imagehash_app.library.workers.pictures import as_thumbnail, from_thumbnail, have_same_pixels
from imagehash_app.library.workers.steps import Step
from imagehash_app.library.workspace import Workspace
from imagehash_app.store import ledger, palettes
from imagehash_app.store.connections import Connection
from imagehash_app.store.contents import ContentFile


def _drawn(pixels: Image.Image) -> tuple[bytes, bytes]:
    return as_thumbnail(pixels), palette_of(pixels)


class Redraw(QueuedPass):
    """Where a picture changes, the other passes make their results again."""

    name = "redraw"
    stage = "Checking images after the upgrade"
    step = Step(_drawn, takes_thumbnail=False)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._thumbnails: dict[bytes, bytes] = {}

    def needs(self, source: ContentFile) -> bool:
        """Only light art and HEIF were drawn wrongly, so a thumbnail clears most."""
        thumbnail = self.workspace.thumbnail(source.digest)
        if thumbnail is None or source.format == "HEIF" or may_show_ground(thumbnail):
            return True
        with self.workspace.store.write() as db:
            self.ledger.remove(db, ledger.item_of(source.content_id))
        return False

    def store(self, db: Connection, source: ContentFile, result: tuple[bytes, bytes]) -> None:
        jpeg, palette = result
        if have_same_pixels(self.workspace.thumbnail(source.digest), from_thumbnail(jpeg)):
            return
        self._thumbnails[source.digest] = jpeg
        self.workspace.thumbnails.remove([source.digest])
        ledger.forget_picture(db, [source.content_id])
        palettes.put(db, {source.content_id: palette})

    def announce(self, db: Connection) -> None:
        """The new thumbnails wait until now. Before the commit, a kill would have left them to
        vouch for the old results."""
        self.workspace.thumbnails.put(self._thumbnails)
        self._thumbnails.clear()
        super().announce(db)
