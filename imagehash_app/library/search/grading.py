"""Decides which pictures show what words say."""

import numpy as np


def names_a_thing(vector: np.ndarray) -> bool:
    return True
