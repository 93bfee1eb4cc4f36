"""The arithmetic of each departure from the textbook problem, on plain arrays. It needs only numpy."""

import numpy as np
from numpy.typing import ArrayLike

from oracle.core.arithmetic import Array


def from_strengths(l1: float, l2: float) -> tuple[float, float]:
    """(lam, alpha) of the penalty l1 |b| + l2 b^2 / 2."""
    lam = l1 + l2
    return lam, (l1 / lam if lam else 1.0)


def scale_ridge(lam: float, alpha: float, factor: float) -> tuple[float, float]:
    """(lam, alpha) after the ridge term alone is multiplied by `factor`."""
    gain, alpha = from_strengths(alpha, (1 - alpha) * factor)
    return lam * gain, alpha


def response_spread(y: ArrayLike, weights: ArrayLike, offset: ArrayLike = 0.0, centred: bool = True) -> Array:
    """What glmnet divides y - offset by: its weighted standard deviation or, uncentred, its root mean square."""
    w = np.asarray(weights, dtype=float)
    z = (np.asarray(y, dtype=float) - np.asarray(offset, dtype=float))[w > 0]
    w = w[w > 0] / w.sum()
    if centred:
        z = z - z[0]  # So that a constant response has a spread of exactly 0.
        z = z - w @ z
    return np.asarray(np.sqrt(w @ z**2))


def glmnet_penalty(lam: float, alpha: float, penalty_factor: ArrayLike, spread: float = 1.0) -> tuple[float, float]:
    """The lambda and alpha that make glmnet solve the textbook problem. That alpha does not depend on lam.

    glmnet divides the factors by their mean and, in its Gaussian family only, the ridge term by `response_spread`.
    """
    return scale_ridge(lam * float(np.mean(np.asarray(penalty_factor))), alpha, spread)


def inverse_strength(strength: float, total_weight: float) -> float:
    """C from lam, and equally lam from C, for a library that minimises C * (summed loss) + penalty."""
    return 1 / (strength * total_weight) if strength else float("inf")


def per_row_strength(lam: float, weights: ArrayLike) -> float:
    """The strength to give a library that divides its weighted loss by n, not by the sum of the weights."""
    return lam * float(np.mean(np.asarray(weights)))
