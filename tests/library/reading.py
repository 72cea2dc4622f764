"""Gives pictures a text without the models, by replacing the one function that reads one."""

from dataclasses import replace

import numpy as np
from PIL import Image

from imagehash_app.library.passes.text import ReadText
from imagehash_app.records import Line
from tests.library.photos import photo


class Scribe:
    """Workers must be threads. ``order`` holds the names of the pictures as they were read."""

    def __init__(self, monkeypatch):
        self._texts, self.order = {}, []
        monkeypatch.setattr(ReadText, "step", replace(ReadText.step, compute=self._read, models=()))

    def write(self, path, text):
        """The picture's width says which it is."""
        width = 100 + len(self._texts)
        self._texts[width] = path.name, text
        path.parent.mkdir(parents=True, exist_ok=True)
        photo(width, size=(width, 80)).save(path)
        return path

    def _read(self, small: Image.Image, enlarged):
        name, text = self._texts.get(enlarged(1000).width, ("", ""))
        self.order.append(name)
        rows = text.splitlines()
        edges = np.linspace(0.1, 0.9, len(rows) + 1).tolist()
        return [
            Line(row, ((0.2, top), (0.8, top), (0.8, bottom), (0.2, bottom)))
            for row, top, bottom in zip(rows, edges, edges[1:], strict=False)
        ]
