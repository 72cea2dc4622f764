"""Named, ordered sets of images."""

from imagehash_app.library.collections.changes import CollectionChange
from imagehash_app.library.collections.collections import Collections

__all__ = ["CollectionChange", "Collections"]
