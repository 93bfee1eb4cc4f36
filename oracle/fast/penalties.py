"""The penalty and the bounds, over a flat vector in which the K coefficients of a column lie side by side."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from oracle.core.arithmetic import Array, Indices, Mask, Numbers

STIFFNESS = 1e8  # How firmly a group that leaves zero is held to the direction of steepest descent.


@dataclass(slots=True)
class Bend:
    """The penalty's Hessian: `diagonal`, less r r' for each row r of `radial` (one row for each group)."""

    diagonal: Array
    radial: Array | None = None

    def times(self, d: Array) -> Array:
        if self.radial is None:
            return self.diagonal * d
        shares = np.vecdot(self.radial, d.reshape(*d.shape[:-1], *self.radial.shape))
        return self.diagonal * d - np.reshape(shares[..., None] * self.radial, d.shape)

    def add_to(self, matrix: Array, variables: Indices) -> None:
        """Add the block on these variables, which increase, to a contiguous matrix."""
        matrix.ravel()[:: len(variables) + 1] += self.diagonal[variables]
        if self.radial is not None:
            width = self.radial.shape[1]
            radial, group = self.radial.ravel()[variables], variables // width
            near = np.arange(len(group))[:, None] + np.arange(1 - width, width)  # A group's members are neighbours.
            rows, shift = (np.append(group, np.full(width, -1))[near] == group[:, None]).nonzero()
            matrix[rows, near[rows, shift]] -= radial[rows] * radial[near[rows, shift]]


@dataclass(slots=True)
class Lasso:
    """sum l1 |x| + l2 x^2 / 2 within `bounds`. None stands for no ridge term, and for no bounds."""

    l1: Array
    l2: Array | None
    bounds: tuple[Array, Array] | None
    width: int = 1  # How many coefficients share one norm.

    def take(self, which: Indices) -> Self:
        bounds = self.bounds and (self.bounds[0][which], self.bounds[1][which])
        return type(self)(self.l1[which], None if self.l2 is None else self.l2[which], bounds, self.width)

    def scaled(self, lam: float | Array) -> Self:
        return type(self)(lam * self.l1, None if self.l2 is None else lam * self.l2, self.bounds, self.width)

    def pinning(self, which: Indices, x: Array) -> Self:
        """The same with these coefficients held at their values in x."""
        lower, upper = np.array(self.bounds) if self.bounds else np.full((2, len(x)), [[-np.inf], [np.inf]])
        lower[which] = upper[which] = x[which]
        return type(self)(self.l1, self.l2, (lower, upper), self.width)

    def norms(self, x: Array) -> Array:
        """For each coefficient, the norm that the penalty takes of it."""
        return np.abs(x)

    def along(self, heading: Array, x: Array) -> Array:
        """For each coefficient, how far x lies along the heading."""
        return heading * x

    def value(self, x: Array) -> Numbers:
        value = self.norms(x).dot(self.l1) / self.width
        return value if self.l2 is None else value + (x * x).dot(self.l2) / 2

    def change(self, x: Array, y: Array) -> float:
        """value(y) - value(x), without cancellation."""
        change = float(self.l1.dot(self._growth(x, y)))
        return change if self.l2 is None else change + float((self.l2 * (y - x)).dot(y + x)) / 2

    def slope(self, x: Array, gradient: Array) -> Array:
        """The smallest subgradient of loss plus penalty, which is 0 at the optimum and only there."""
        pull = np.copysign(np.minimum(np.abs(gradient), self.l1), -gradient)
        np.copysign(self.l1, x, out=pull, where=x.astype(bool))
        return self._plus_ridge_within_bounds(x, gradient + pull)

    def smooth(self, x: Array) -> Mask:
        """The coefficients that are neither at zero nor on a bound."""
        smooth = (x if self.width == 1 else self.norms(x)).astype(bool)
        return smooth & (x > self.bounds[0]) & (x < self.bounds[1]) if self.bounds else smooth

    def exceeds(self, slope: Array, threshold: Array) -> Mask:
        return np.abs(slope) > threshold

    def heading(self, x: Array, slope: Array) -> Array:
        """The side of its kink on which each coefficient lies, or to which it is about to move; 0 if it has none."""
        return np.copysign(self.l1, np.where(x, x, -slope))

    def bend(self, x: Array, slope: Array, curvature: Array) -> Bend | None:
        """The Hessian on the side of the heading. `curvature` is the diagonal of the loss's Hessian."""
        return None if self.l2 is None else Bend(self.l2)

    def is_quadratic_over(self, x: Array, step: Array) -> bool:
        """Whether `bend` describes the penalty all along a step that crosses nothing."""
        return True

    def clip(self, x: Array) -> Array:
        return np.minimum(np.maximum(x, self.bounds[0]), self.bounds[1]) if self.bounds else x

    def crossed(self, heading: Array, x: Array) -> Mask:
        """The coefficients that have passed their kink or a bound."""
        crossed = self.along(heading, x) < 0.0
        return crossed | (x < self.bounds[0]) | (x > self.bounds[1]) if self.bounds else crossed

    def project(self, heading: Array, x: Array) -> Array:
        """x, stopped at the kinks and bounds that it has crossed."""
        return self.clip(np.where(self.along(heading, x) < 0.0, 0.0, x))

    def _growth(self, x: Array, y: Array) -> Array:
        return np.abs(y) - np.abs(x)

    def _plus_ridge_within_bounds(self, x: Array, slope: Array) -> Array:
        if self.l2 is not None:
            slope += self.l2 * x
        if self.bounds:
            slope[np.where(slope > 0, x <= self.bounds[0], x >= self.bounds[1])] = 0.0
        return slope


class GroupLasso(Lasso):
    """The same, with the Euclidean norm of each run of `width` coefficients in place of |x|."""

    def norms(self, x: Array) -> Array:
        return np.sqrt(self.along(x, x))

    def along(self, heading: Array, x: Array) -> Array:
        products: Array = np.vecdot(heading.reshape(-1, self.width), x.reshape(-1, self.width))
        return products.repeat(self.width)

    def slope(self, x: Array, gradient: Array) -> Array:
        norms = self.norms(x)
        slope = self._plus_ridge_within_bounds(x, gradient + _ratio(self.l1, norms) * x)
        size = self.norms(slope)
        return np.where(norms, slope, slope * _ratio(np.maximum(size - self.l1, 0.0), size))

    def exceeds(self, slope: Array, threshold: Array) -> Mask:
        return (self.norms(slope) > threshold) & (np.abs(slope) > 0)

    def heading(self, x: Array, slope: Array) -> Array:
        direction = np.where(self.norms(x), x, -slope) * (self.l1 > 0)
        return _ratio(direction, self.norms(direction))

    def bend(self, x: Array, slope: Array, curvature: Array) -> Bend:
        ridge, norms = 0.0 if self.l2 is None else self.l2, self.norms(x)
        curvature = self.norms(curvature + ridge)
        turning = np.where(norms, np.minimum(_ratio(self.l1, norms), 1e13 * curvature), STIFFNESS * curvature)
        turning *= self.l1 > 0
        return Bend(turning + ridge, (np.sqrt(turning) * self.heading(x, slope)).reshape(-1, self.width))

    def is_quadratic_over(self, x: Array, step: Array) -> bool:
        return not np.count_nonzero(self.l1 * (self.norms(step) > 1e-4 * self.norms(x)))

    def _growth(self, x: Array, y: Array) -> Array:
        return _ratio((y - x) * (y + x), self.norms(x) + self.norms(y))


def _ratio(numerator: Array, denominator: Array) -> Array:
    """The quotient, where a denominator of 0 counts as 1."""
    return numerator / np.where(denominator, denominator, 1.0)
