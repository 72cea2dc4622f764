"""Errors that a user can act on. Each message is a plain sentence that names the cause."""

from pathlib import Path


class AppError(Exception):
    """Shown to the user as it is, with no traceback."""


class InvalidRequest(AppError, ValueError):
    """An argument that cannot work: an unknown method, a missing folder, too many bits."""


class NotEnoughLabels(InvalidRequest):
    """A supervised method was asked to learn from fewer than two labels."""


class UnreadableImage(AppError):
    """A file could not be turned into pixels."""


class LibraryError(AppError):
    """The library file cannot be opened, read or written."""


class LibraryBusy(LibraryError):
    """Another window or command is indexing or training this library."""


class LibraryDamaged(LibraryError):
    """The file is not a sound SQLite database."""

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path


class TrashRefused(AppError):
    """A file was left where it is, because moving it might have lost something."""
