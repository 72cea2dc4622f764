import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect

from imagehash_app.gui.grid.layout import GAP, MARGIN, GridLayout, Shapes

SHAPES = np.random.default_rng(0).choice([2 / 3, 1, 4 / 3, 1.5, 16 / 9, 3], 60)
SECTIONS = np.array([0, 1, 2, 9, 30, 59])


def laid_out(width, tile_size, has_sections=True):
    """With each tile's rectangle, and each line's rows."""
    headings = (SECTIONS, 28) if has_sections else ()
    layout = GridLayout(Shapes(SHAPES), width, tile_size, *headings)
    rects = [layout.rect(row) for row in range(layout.count)]
    tops = np.array([rect.top() for rect in rects])
    return layout, rects, [np.flatnonzero(tops == top).tolist() for top in np.unique(tops)]


@pytest.mark.parametrize("width", [130, 517, 1200])
@pytest.mark.parametrize("tile_size", [64, 320])
@pytest.mark.parametrize("has_sections", [False, True])
def test_hit_testing_equals_a_search_of_every_tile(width, tile_size, has_sections):
    layout, rects, _ = laid_out(width, tile_size, has_sections)
    random = np.random.default_rng(0)
    corners = [QPoint(*xy) for xy in random.integers(-40, 1300, (60, 2)).tolist()]
    for rect in rects[:7]:
        for nudge in (QPoint(0, 0), QPoint(1, 0), QPoint(0, 1)):
            corners += [rect.topLeft() - nudge, rect.bottomRight() + nudge]
    for first, second in zip(corners, corners[1:] + corners[:1], strict=True):
        area = QRect.span(first, second)
        touched = [row for row, rect in enumerate(rects) if rect.intersects(area)]
        assert layout.rows_touching(area).tolist() == touched
        under = next((row for row, rect in enumerate(rects) if rect.contains(first)), None)
        assert layout.row_at(first) == under


def test_pictures_keep_their_shapes_and_lines_fill_the_width():
    for width in range(500, 2000, 137):
        _, rects, lines = laid_out(width, 116, has_sections=False)
        for rect, shape in zip(rects, SHAPES, strict=True):
            assert rect.width() == pytest.approx(rect.height() * shape, abs=3)
        for line in lines:
            assert (rects[line[0]].left(), rects[line[-1]].right()) == (MARGIN, width - MARGIN - 1)
            assert all(rects[row + 1].left() - rects[row].right() == GAP + 1 for row in line[:-1])


def test_each_band_starts_a_line_under_its_heading_and_small_sections_share_one():
    layout, rects, _ = laid_out(900, 116)
    assert layout.starts.tolist() == [0, 2, 9, 30, 59]
    assert rects[-1].height() == 116  # One picture is not blown up to fill its line.
    for band, start in enumerate(layout.starts):
        heading = layout.heading_rect(band)
        assert not any(heading.intersects(rect) for rect in rects)
        assert rects[start].topLeft() == heading.bottomLeft() + QPoint(0, 1)
        assert list(layout.bands_between(heading.top(), heading.bottom())) == [band]
        assert layout.top_with_heading(start) == heading.top()
    assert layout.height == rects[-1].bottom() + 1 + MARGIN


def test_arrows_cross_headings_line_by_line_to_the_nearest_tile():
    layout, rects, lines = laid_out(517, 96)
    middles = np.array([rect.center().x() for rect in rects])
    for number, line in enumerate(lines):
        for row in line:
            for step in (-9, -1, 0, 1, 3, 99):
                target = lines[min(max(number + step, 0), len(lines) - 1)]
                assert (
                    layout.moved(row, step) == target[abs(middles[target] - middles[row]).argmin()]
                )
