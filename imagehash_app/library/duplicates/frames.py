"""Tells a still picture from an animation or a document, of which only one frame is compared."""

from importlib import import_module
from pathlib import Path

from imagehash_app.library.workers.pictures import open_local

_PLUGINS = {"GIF": "Gif", "TIFF": "Tiff", "PNG": "Png", "WEBP": "WebP", "AVIF": "Avif"}
FORMATS_WITH_FRAMES = frozenset(_PLUGINS)


def may_have_more_frames(path: Path, kind: str) -> bool:
    """A worker's task. It is also true of a file whose frames cannot be counted."""
    plugin = _PLUGINS[kind]
    opener = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    try:
        with open_local(path) as file:
            return bool(opener(file).is_animated)
    except Exception:  # Decoders raise nearly every type on damaged input.
        return True
