import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect

from imagehash_app.gui.grid.layout import MARGIN, GridLayout


@pytest.mark.parametrize("width", [130, 517, 1200])
@pytest.mark.parametrize("tile_size", [96, 384])
def test_hit_testing_equals_a_search_of_every_tile(width, tile_size):
    layout = GridLayout(23, width, tile_size, caption_height=28)
    rects = [layout.rect(row) for row in range(layout.count)]
    random = np.random.default_rng(0)
    corners = [QPoint(*xy) for xy in random.integers(-40, 1300, (100, 2)).tolist()]
    for rect in rects[:7]:
        for nudge in (QPoint(0, 0), QPoint(1, 0), QPoint(0, 1)):
            corners += [rect.topLeft() - nudge, rect.bottomRight() + nudge]
    for first, second in zip(corners, corners[1:] + corners[:1], strict=True):
        area = QRect.span(first, second)
        touched = [row for row, rect in enumerate(rects) if rect.intersects(area)]
        assert layout.rows_touching(area).tolist() == touched
        under = next((row for row, rect in enumerate(rects) if rect.contains(first)), None)
        assert layout.row_at(first) == under


def test_columns_fill_the_width():
    for width in range(200, 2000, 37):
        layout = GridLayout(100, width, 176, caption_height=28)
        spare = width - MARGIN - 1 - layout.rect(layout.columns - 1).right()
        assert 0 <= spare < layout.columns
