"""The zoomable picture, the difference, and the highlighting of paths."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, QRect

from imagehash_app.gui.background.thumbnails import to_qimage
from imagehash_app.gui.duplicates.marked_text import differing_parts
from imagehash_app.gui.duplicates.pictures import chequered, difference
from imagehash_app.gui.widgets.zoom_picture import ZoomPicture
from imagehash_app.imaging.decode import decode_with_alpha
from tests.imaging.pictures import encoded


def test_actual_size_shows_the_very_pixels_and_stops_at_the_edge(qtbot):
    noise = np.random.default_rng(0).integers(0, 256, (601, 903, 3), np.uint8)
    image, picture = to_qimage(Image.fromarray(noise)), ZoomPicture()
    qtbot.addWidget(picture)
    picture.resize(301, 200)
    picture.show_picture(image, image.size())
    picture.toggle_actual_size(QPointF(100, 100))
    picture.pan_by(5000, -5000)
    assert picture.grab().toImage() == image.copy(QRect(602, 0, 301, 200))


def test_the_difference_glows_only_where_the_pictures_differ():
    keeper, edited = Image.new("RGB", (80, 60), "grey"), Image.new("RGB", (40, 30), "grey")
    edited.paste("blue", (0, 0, 10, 10))
    red = np.asarray(difference((edited, None), (keeper, None)))[..., 0]
    assert (red[:10, :10] == 255).all()
    assert (red > 40).sum() == 100


def test_transparency_shows_as_squares_and_as_a_difference():
    flat = Image.new("RGBA", (80, 60), "white")
    flat.paste("navy", (40, 0, 80, 60))
    cut_out = flat.copy()
    cut_out.paste((0, 0, 0, 0), (0, 0, 40, 60))
    opaque, clear = (decode_with_alpha(BytesIO(encoded(e, "PNG")), 100) for e in (flat, cut_out))
    assert chequered(*opaque) == opaque[0] == clear[0]
    shown = chequered(*clear)
    assert [len(shown.crop((left, 0, left + 40, 60)).getcolors()) for left in (0, 40)] == [2, 1]
    glows = np.asarray(difference(clear, opaque))[..., 0] == 255
    assert glows[:, :40].all()
    assert not glows[:, 40:].any()


@pytest.mark.parametrize(
    ("texts", "marked"),
    [
        (["/a/2019/trip", "/a/2018/trip"], ["2019", "2018"]),
        (["IMG_1.jpg", "IMG_1 (1).jpg"], ["", " (1)"]),
        (["a/a", "a/a/a"], ["", "/a"]),
        (["same.png", "same.png"], ["", ""]),
    ],
)
def test_the_differing_part_of_a_path_is_whole_words(texts, marked):
    parts = differing_parts(texts)
    assert [middle for _, middle, _ in parts] == marked
    assert ["".join(each) for each in parts] == texts
