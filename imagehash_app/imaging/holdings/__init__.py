"""What a file holds besides the look of its picture, and so what its duplicate might lack.

Others use the names below. Reading belongs in a worker, like any decoding.
"""

from imagehash_app.imaging.holdings.holdings import FULL_COLOUR, Holdings, key_of
from imagehash_app.imaging.holdings.reading import VERSION, read_holdings

__all__ = ["FULL_COLOUR", "VERSION", "Holdings", "key_of", "read_holdings"]
