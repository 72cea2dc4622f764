"""Named, ordered sets of images."""

from imagehash_app.library.collections.changes import CollectionChange
from imagehash_app.library.collections.collections import Collections
from imagehash_app.library.collections.names import TRAY

__all__ = ["TRAY", "CollectionChange", "Collections"]
