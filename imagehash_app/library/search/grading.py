"""Decides which pictures show what words say. docs/accuracy.md has the method and its figures.

A raw cosine is a poor judge: broad words score low on the right pictures, and names high on any.
So a score compares how the words and the picture each differ from the everyday.
"""

import numpy as np

from imagehash_app.descriptors import SIGLIP2

GOOD_SHARE, SURE_SCORE = 0.6, 0.2
"""A match is good from this share of the best score, or from the sure score."""
SURE_FOR_A_NAME = 0.26
"""The model knows the names of some famous things, but not of anybody's family."""
_UNWANTED_SHARE, _UNWANTED_RANGE = 0.3, (0.035, 0.09)
_JUDGED_SIZES = (200, 5000)


def names_a_thing(vector: np.ndarray) -> bool:
    """Rather than a person or a place."""
    return bool(SIGLIP2.everyday().are_things(vector))


def direction_of(vector: np.ndarray, besides: np.ndarray | None = None) -> np.ndarray:
    """What sets words apart, perhaps also from other words: "sunflowers" among "flowers"."""
    direction = vector - SIGLIP2.everyday().words
    if besides is not None:
        shared = direction_of(besides)
        direction = direction - shared * max(direction @ shared, 0)
    return direction / max(np.linalg.norm(direction), 1e-6)


def scores_of(pictures: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return pictures @ direction - SIGLIP2.everyday().pictures @ direction


def good_from(vector: np.ndarray, nearest: np.ndarray, library_size: int) -> float:
    """The least score of a good match, judged by the library's ``nearest`` pictures. It is
    infinite if the thing is probably not there."""
    if not names_a_thing(vector):
        return SURE_FOR_A_NAME
    scores = np.sort(scores_of(nearest, direction_of(vector)))
    if not len(scores) or _presence(vector, nearest, scores[-10:][0], library_size) < 0:
        return np.inf
    return min(GOOD_SHARE * scores[-1], SURE_SCORE)


def _presence(vector: np.ndarray, nearest: np.ndarray, tenth_score: float, size: int) -> float:
    """Fitted log odds that the thing is there. One sure picture speaks for it, and so do ten fair
    ones. Less is asked of a broad word, and more of a large library, which has look-alikes."""
    evidence = 115 * (nearest @ vector).max() + 17.4 * max(tenth_score, 0.06)
    doubt = 8 + 1.08 * np.log(np.clip(size, *_JUDGED_SIZES))
    return evidence + 3 * SIGLIP2.everyday().breadth(vector) - doubt


def unwanted_from(best_score: float) -> float:
    """Lower than for a good match: people far off on a beach spoil "without people" too."""
    return float(np.clip(_UNWANTED_SHARE * best_score, *_UNWANTED_RANGE))
