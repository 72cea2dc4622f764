"""What the papers leave open, chosen on images that are never reported as queries."""

from imagehash_app.descriptors.gist import Gist

CIFAR_GIST: dict[str, Gist] = {
    "stph": Gist(scales=4, size=32, normalise=False),
    "lph": Gist(scales=3, size=32, normalise=False),
}
"""The descriptor of CIFAR-10 in each protocol: raw filter energies, as in the papers."""
