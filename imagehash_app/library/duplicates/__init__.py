"""Finds files that hold the same picture, chooses a keeper, and moves the rest to the trash.

Others use the names below, ``trash`` and ``companions``.
"""

from imagehash_app.library.duplicates.duplicates import Duplicates
from imagehash_app.library.duplicates.groups import Group

__all__ = ["Duplicates", "Group"]
