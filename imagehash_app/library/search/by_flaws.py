"""The images that have a flaw. They are checked when a search first asks."""

import numpy as np

from imagehash_app.errors import InvalidRequest
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.store import flaws, images


class NotChecked(InvalidRequest):
    """The answer would come from part of the library. ``Searcher.check_flaws`` mends that."""


def having(flaw: str, catalogue: Catalogue, _: bool) -> np.ndarray:
    from imagehash_app.library.passes.flaws import Flaws  # Other searches need no workers.

    if len(Flaws.rows().untried_images(catalogue.db)):
        raise NotChecked(
            "Some pictures have not been checked for sharpness and light yet. "
            "A search for “blurry” does that."
        )
    return catalogue.mask(flaws.images_with(catalogue.db, flaw))


def warning(catalogue: Catalogue) -> str:
    """Empty, unless some images had neither a thumbnail nor a file to be checked by."""
    from imagehash_app.library.passes.flaws import Flaws

    if not (count := Flaws.rows().count(catalogue.db, "again", "failed")):
        return ""
    return (
        f"{count:,} of {images.count(catalogue.db):,} images could not be read to check their "
        "sharpness and light. Connect their drive, and rescan."
    )
