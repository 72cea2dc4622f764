import shutil

import pytest

from imagehash_app.library.passes.colours import Colours
from imagehash_app.library.search.conditions import where
from imagehash_app.store import palettes
from tests.imaging.test_palette import striped
from tests.library.photos import listing_of, stages_of


@pytest.fixture
def streets(library, tmp_path, decoded):
    (folder := tmp_path / "streets").mkdir()
    for name, red in {"bus": 8, "empty": 0, "wall": 36, "lorry": 14}.items():
        striped(cornflowerblue=40 - red, firebrick=red).save(folder / f"{name}.png")
    library.index(folder)
    decoded.clear()
    return library


def names(library, ids):
    return [info.path.stem for info in library.images.info(ids)]


def having(library, colour):
    return names(library, library.images.ids(where(colour=colour)))


def test_a_colour_narrows_a_search_and_can_order_a_listing(streets, monkeypatch):
    monkeypatch.setattr(palettes, "_CONTENTS_PER_BLOCK", 2)
    for colour in ("red", "B22222"):
        hits = streets.search(striped(blue=40), colour=colour)
        assert {hit.path.stem for hit in hits} == {"bus", "lorry", "wall"}

    def most_first(**filters):
        return names(streets, listing_of(streets, where(**filters), "colour").ids)

    assert most_first(colour="red") == ["wall", "lorry", "bus"]
    assert most_first(colour="#6495ed", name="y") == ["empty", "lorry"]
    assert len(most_first()) == 4


def test_an_older_library_answers_by_name_until_its_thumbnails_are_read(
    streets, decoded, tmp_path, monkeypatch
):
    (wall,) = streets.images.info(streets.images.ids(where(name="wall")))
    thumbnails = streets._workspace.thumbnails
    lost = {wall.digest: thumbnails.get(wall.digest)}
    thumbnails.remove(lost)
    with streets._store.write() as db:
        db.execute("DELETE FROM palettes")
        db.execute("INSERT INTO ledger SELECT id, 0, 'colours', '1', 'again', NULL FROM contents")
        db.execute("UPDATE contents SET colour = iif(digest = ?, 'red', 'blue')", (wall.digest,))
    assert having(streets, "red") == having(streets, "#ff0000") == ["wall"]

    shutil.rmtree(tmp_path / "streets")  # The drive is unplugged.
    assert Colours.stage in stages_of(streets.index)
    assert having(streets, "red") == ["bus", "lorry", "wall"]
    assert "wall" not in having(streets, "#6495ed")

    thumbnails.put(lost)
    streets.index()
    assert "wall" in having(streets, "#6495ed")
    assert Colours.stage not in stages_of(streets.index)
    assert not decoded
