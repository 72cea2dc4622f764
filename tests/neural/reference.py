"""What the publishers' code gives, in float32 with transformers 5.27.1 and torch 2.13.0.

``pictures`` and ``dinov2`` are the unit ``pooler_output`` for ``blobs(0)`` and ``blobs(1)``: the
first through ``SiglipImageProcessor``, the second squeezed to 112 pixels. ``tokens`` and ``words``
are for ``phrases`` in lower case, padded or cut to 64 tokens.
"""

from pathlib import Path

import numpy as np

REFERENCE = dict(np.load(Path(__file__).with_suffix(".npz")))
