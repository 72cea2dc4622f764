"""The library format. Each script makes one version from the one before; never edit a released one.

Paths are bytes. Ids are never reused, because callers hold them across transactions. A statement
ends at a semicolon that ends its line, so one inside a trigger is followed by more on that line.
"""

from imagehash_app.store.schema import (
    format_8,
    format_9,
    format_10,
    format_11,
    format_12,
    formats_1_to_7,
)

_LATER = (format_8, format_9, format_10, format_11, format_12)
VERSIONS = (*formats_1_to_7.SCRIPTS, *(each.SCRIPT for each in _LATER))
