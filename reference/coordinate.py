"""One coefficient: the update that minimises over it, and the penalty whose optimality conditions it solves.

The lasso weight is l1 = lambda alpha and the ridge weight is l2 = lambda (1 - alpha).
"""

import math
from dataclasses import dataclass

import numpy as np

from oracle.core.arithmetic import Array


def soft_threshold(c: float, t: float) -> float:
    """S(c, t): c moved towards zero by t, and no further.

    >>> soft_threshold(2.5, 1.0), soft_threshold(-2.5, 1.0), soft_threshold(-0.5, 1.0)
    (1.5, -1.5, 0.0)
    """
    if abs(c) <= t:
        return 0.0
    return c - math.copysign(t, c)


def coordinate_update(
    A: float, c: float, l1: float, l2: float, lower: float = -math.inf, upper: float = math.inf
) -> float:
    """Minimise (A + l2) b^2 / 2 - c b + l1 |b| over lower <= b <= upper, for curvature A and association c.

    >>> round(coordinate_update(A=4, c=2.4, l1=0.5 * 0.6, l2=0.5 * 0.4), 12)
    0.5
    >>> coordinate_update(A=4, c=2.4, l1=0.3, l2=0.2, upper=0.25)
    0.25

    A zero denominator means that the weighted column is zero, and so is c. Only l1 |b| is left. Zero is its one
    minimiser if l1 > 0, and as good as any other b if l1 = 0.

    >>> coordinate_update(A=0, c=0, l1=0.3, l2=0), coordinate_update(A=0, c=0, l1=0, l2=0)
    (0.0, 0.0)
    """
    D = A + l2
    b = soft_threshold(c, l1) / D if D > 0 else 0.0
    return min(max(b, lower), upper)  # A convex function of one variable is least at the allowed point nearest to b.


@dataclass(frozen=True)
class Penalty:
    """sum_j l1_j |beta_j| + l2_j beta_j^2 / 2, for lower <= beta <= upper."""

    l1: Array
    l2: Array
    lower: Array
    upper: Array

    def change(self, old: Array, new: Array) -> float:
        """The penalty at `new` less that at `old`, term by term so that a small change is not lost in rounding."""
        return float(self.l1 @ (abs(new) - abs(old)) + self.l2 @ ((new - old) * (new + old)) / 2)

    def violations(self, beta: Array, g: Array) -> Array:
        """The KKT conditions: how far each g_j = x_j . W r lies from the slopes that the penalty has at beta_j."""
        least = self.l2 * beta + np.where(beta > 0, self.l1, -self.l1)
        most = self.l2 * beta + np.where(beta < 0, -self.l1, self.l1)
        least[beta == self.lower] = -np.inf  # A bound holds against any push.
        most[beta == self.upper] = np.inf
        return np.abs(g - np.clip(g, least, most))
