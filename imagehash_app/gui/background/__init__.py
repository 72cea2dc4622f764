"""The lanes that keep work off the GUI thread. ``AppState`` holds a ``JobQueue`` for long work, a
``Reader`` for short reads and ``Edits`` for the user's changes. A ``TileLoader`` feeds one view."""
