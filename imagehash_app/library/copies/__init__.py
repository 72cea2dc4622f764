"""Traces an edited copy to its original: fingerprints shortlist, and pixels verify.

Others use the names below.
"""

from imagehash_app.library.copies.copies import Copies, Copy

__all__ = ["Copies", "Copy"]
