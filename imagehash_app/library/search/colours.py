"""The images that have a colour, and how much of it."""

import numpy as np

from imagehash_app.imaging.palette import least_share, name_of, shares_of
from imagehash_app.library.search.catalogue import Catalogue
from imagehash_app.store import palettes
from imagehash_app.store.connections import Connection


def having(db: Connection, colour: str) -> tuple[np.ndarray, np.ndarray]:
    """Image ids in no order, and the colour's share of each picture."""
    least = least_share(colour)
    named = palettes.only_named(db, name_of(colour))
    ids, shares = [named], [np.full(len(named), least, np.float32)]
    for block_ids, joined in palettes.blocks(db):
        block_shares = shares_of(colour, joined)
        is_enough = block_shares >= least
        ids.append(block_ids[is_enough])
        shares.append(block_shares[is_enough])
    image_ids, places = palettes.images_of(db, np.concatenate(ids))
    return image_ids, np.concatenate(shares)[places]


def with_colour(catalogue: Catalogue, colour: str) -> np.ndarray:
    return catalogue.mask(having(catalogue.db, colour)[0])
