"""The penalty and the bounds, over a flat vector in which the K coefficients of a column lie side by side."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from oracle.core.arithmetic import Array, Indices, Mask


@dataclass(slots=True)
class Lasso:
    """sum l1 |x| + l2 x^2 / 2 on lower <= x <= upper. `bounded` is False only if every bound is infinite."""

    l1: Array
    l2: Array
    lower: Array
    upper: Array
    bounded: bool
    width: int = 1  # How many coefficients share one norm.

    def take(self, which: Indices) -> Self:
        parts = self.l1[which], self.l2[which], self.lower[which], self.upper[which]
        return type(self)(*parts, self.bounded, self.width)

    def norms(self, x: Array) -> Array:
        """For each coefficient, the norm that the penalty takes of it."""
        return np.abs(x)

    def value(self, x: Array) -> float:
        return float(self.l1 @ np.abs(x) + (self.l2 * x) @ x / 2)

    def change(self, x: Array, y: Array) -> float:
        """value(y) - value(x), without cancellation."""
        return float(self.l1 @ (np.abs(y) - np.abs(x)) + (self.l2 * (y - x)) @ (y + x) / 2)

    def slope(self, x: Array, gradient: Array) -> Array:
        """The smallest subgradient of loss plus penalty, which is 0 at the optimum and only there."""
        pull = np.minimum(np.maximum(-gradient, -self.l1), self.l1)
        np.copysign(self.l1, x, out=pull, where=x != 0)
        return self._unblocked(x, gradient + pull + self.l2 * x)

    def smooth(self, x: Array) -> Mask:
        """The coefficients that are neither on a kink nor on a bound."""
        smooth = (self.norms(x) != 0) | (self.l1 == 0)
        return smooth & (x > self.lower) & (x < self.upper) if self.bounded else smooth

    def heading(self, x: Array, slope: Array) -> Array:
        """The side of the kink on which each coefficient lies, or to which it is about to move; 0 if there is none."""
        return np.sign(np.where(x, x, -slope) * self.l1)

    def along(self, heading: Array, x: Array) -> Array:
        return heading * x

    def project(self, heading: Array, x: Array) -> Array:
        """x, stopped at the kinks and bounds that it has crossed."""
        x = np.where(self.along(heading, x) < 0, 0.0, x)
        return np.minimum(np.maximum(x, self.lower), self.upper) if self.bounded else x

    def _unblocked(self, x: Array, slope: Array) -> Array:
        if self.bounded:
            slope[np.where(slope > 0, x <= self.lower, x >= self.upper)] = 0.0
        return slope


class GroupLasso(Lasso):
    """The same with the Euclidean norm of each run of `width` coefficients in place of |x|."""

    def along(self, heading: Array, x: Array) -> Array:
        return np.vecdot(heading.reshape(-1, self.width), x.reshape(-1, self.width)).repeat(self.width)

    def norms(self, x: Array) -> Array:
        return np.sqrt(self.along(x, x))

    def value(self, x: Array) -> float:
        return float(self.l1 @ self.norms(x) / self.width + (self.l2 * x) @ x / 2)

    def change(self, x: Array, y: Array) -> float:
        both = self.norms(x) + self.norms(y)
        return float(((self.l1 / np.where(both, both, 1.0) + self.l2 / 2) * (y - x)) @ (y + x))

    def slope(self, x: Array, gradient: Array) -> Array:
        norms = self.norms(x)
        slope = self._unblocked(x, gradient + (self.l1 / np.where(norms, norms, 1.0) + self.l2) * x)
        size = self.norms(slope)
        return np.where(norms, slope, slope * (np.maximum(size - self.l1, 0.0) / np.where(size, size, 1.0)))

    def heading(self, x: Array, slope: Array) -> Array:
        direction = np.where(self.norms(x), x, -slope) * (self.l1 > 0)
        norms = self.norms(direction)
        return direction / np.where(norms, norms, 1.0)
