"""Algorithm 1 of the LPH paper, line by line: one bit at a time, one sample at a time."""

import numpy as np
from scipy.spatial.distance import cdist


def similarity(V, epsilon):
    """W, with ε given as a share of the mean distance to the 50th neighbour."""
    distances = cdist(V, V)
    reach = np.sort(distances, axis=1)[:, min(50, len(V) - 1)].mean()
    return np.exp(-(distances**2) / (epsilon * reach) ** 2)


def soft_labels(V, W, w, seed_share, tolerance=1e-7, max_sweeps=5000):
    """One bit's z, for the random vector w."""
    n = len(V)
    z = V @ w
    order, per_end = np.argsort(z), round(seed_share * n / 2)
    outside_A = np.sort(order[per_end : n - per_end])
    z[outside_A] = 0
    for _ in range(max_sweeps):
        before = z.copy()
        for i in outside_A:
            weights = W[i].copy()
            weights[i] = 0
            z[i] = weights @ z / weights.sum()
        if np.linalg.norm(z - before) <= tolerance * np.linalg.norm(z):
            break
    return z


def hash_functions(V, directions, seed_share, epsilon, ridge, **stopping):
    """a, of shape (d, bits), and b, of shape (bits,), for centred V and a w in each column."""
    n, d = V.shape
    W = similarity(V, epsilon)
    penalty = np.sqrt(ridge * np.square(V).sum() / d) * np.eye(d, d + 1)
    regression = np.linalg.pinv(np.vstack([np.column_stack([V, np.ones(n)]), penalty]))[:, :n]
    fits = np.column_stack(
        [regression @ soft_labels(V, W, w, seed_share, **stopping) for w in directions.T]
    )
    return fits[:-1], fits[-1]
