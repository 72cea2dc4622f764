"""What the papers leave open, chosen on images that are never reported as queries."""

from typing import Any

from imagehash_app.descriptors.gist import Gist

CIFAR_GIST: dict[str, Gist] = {
    "stph": Gist(scales=4, size=32, normalise=False),
    "lph": Gist(scales=3, size=32, normalise=False),
}
"""The descriptor of CIFAR-10 in each protocol: raw filter energies, as in the papers."""

PARAMETERS: dict[tuple[str, str, str], dict[str, Any]] = {}
"""(protocol, data set, method) to arguments of ``set_params``. Any other run uses the defaults."""
