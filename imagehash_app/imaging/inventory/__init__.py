"""What a file holds besides the look of its picture, and so what its duplicate might lack.

Whatever is not understood counts. Others use the names below; reading belongs in a worker.
"""

from imagehash_app.imaging.inventory.attributes import attributes_of
from imagehash_app.imaging.inventory.fields import OF_EVERY_SHOT
from imagehash_app.imaging.inventory.inventory import (
    DITHERED_INDICES,
    FULL_COLOUR,
    Inventory,
    Item,
    exactly,
)
from imagehash_app.imaging.inventory.reading import VERSION, read_inventory

__all__ = [
    "DITHERED_INDICES",
    "FULL_COLOUR",
    "OF_EVERY_SHOT",
    "VERSION",
    "Inventory",
    "Item",
    "attributes_of",
    "exactly",
    "read_inventory",
]
