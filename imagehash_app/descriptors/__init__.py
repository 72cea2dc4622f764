"""Pixels to vectors. ``DESCRIPTORS`` lists the choices; ``fingerprint`` serves the copy search.

Worker processes import this package, so it loads no heavy library.
"""

from imagehash_app.descriptors.base import Descriptor
from imagehash_app.descriptors.gist import Gist
from imagehash_app.descriptors.gist_colour import GistColour
from imagehash_app.descriptors.neural.dinov2 import Dinov2
from imagehash_app.descriptors.neural.siglip2 import Siglip2
from imagehash_app.errors import InvalidRequest

SIGLIP2 = Siglip2()
DESCRIPTORS: dict[str, Descriptor] = {
    "gist-colour": GistColour(),
    "gist-512": Gist(scales=4),
    "gist-384": Gist(scales=3),
    "dinov2": Dinov2(),
    "siglip2": SIGLIP2,
}
DEFAULT_DESCRIPTOR = "gist-colour"


def descriptor_named(name: str) -> Descriptor:
    if name not in DESCRIPTORS:
        raise InvalidRequest(
            f"There is no descriptor named “{name}”. Choose from {', '.join(DESCRIPTORS)}."
        )
    return DESCRIPTORS[name]
