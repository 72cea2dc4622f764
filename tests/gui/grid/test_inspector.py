import pytest

from imagehash_app.gui.grid.facts import exposure_text
from imagehash_app.records import Shot
from tests.gui.driver import settle, shown_names
from tests.imaging.test_shots import EXPOSURE, packet, saved


@pytest.mark.parametrize(
    ("shot", "text"),
    [
        (Shot(), ""),
        (Shot("", 0.0303, 2.65, 40, 3.97), "1/33 s · f/2.6\nISO 40 · 4 mm"),
        (Shot(shutter=0.25, aperture=0.95), "1/4 s · f/0.95"),
        (Shot(shutter=0.8, focal_length=600.0), "0.8 s · 600 mm"),
        (Shot(shutter=30.0), "30 s"),
    ],
)
def test_an_exposure_reads_as_on_a_camera(shot, text):
    assert exposure_text(shot) == text


def test_stars_lens_and_caption_show_and_the_code_stays_as_it_was_left(qtbot, launch, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    caption = f"<b>Dawn</b> {'x' * 400}"
    tags = {"liked": (4, {270: caption}), "rejected": (-1, {})}
    for name, (stars, first) in tags.items():
        file = saved(EXPOSURE, first, xmp=packet(f'xmp:Rating="{stars}"'))
        (folder / f"{name}.jpg").write_bytes(file.getvalue())
    window = launch(folder)
    assert window.workspace.inspector.isHidden()
    window.workspace.header.info_button.click()
    inspector, rating = window.workspace.inspector, window.filtering.bar.fields["min_rating"]
    rating.show_value(0)
    rating.chosen.emit()
    settle(qtbot, window)
    assert shown_names(window) == ["liked.jpg"]
    assert window.workspace.header.filter_button.text().strip() == "1 filter on"

    window.workspace.grid.select_id(int(window.state.results.ids[0]))
    settle(qtbot, window)
    facts = [inspector.facts[title].text() for title in ("Rating", "Lens", "Exposure")]
    assert facts == ["★★★★☆", "XF23mmF1.4 R", "1/250 s · f/2.8\nISO 400 · 23 mm"]
    assert inspector.caption.text().startswith("<b>Dawn</b> x")
    assert inspector.widget().width() <= inspector.viewport().width()

    assert not inspector.code.squares.isVisible()
    inspector.code.toggle.click()
    assert inspector.code.squares.isVisible()
    window.close()
    assert launch().workspace.inspector.code.toggle.isChecked()
