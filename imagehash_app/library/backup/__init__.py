"""Backups of the user's work, made by the app itself and on request, and restoring from them."""

from imagehash_app.library.backup.backups import Backups, set_aside

__all__ = ["Backups", "set_aside"]
