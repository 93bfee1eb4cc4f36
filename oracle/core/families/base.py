"""What the solvers and the judge need to know about a loss.

A linear predictor eta has shape (n,), or (K, n) when there are K responses. Every row has positive weight.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from oracle.core import inputs
from oracle.core.arithmetic import FLOAT, Arithmetic, Array, Mask, Matrix, Numbers


@dataclass(frozen=True)
class Expansion:
    """The mean loss at eta, its gradient in eta, and its Hessian H u = diagonal * u - coupling(u)."""

    value: Numbers
    gradient: Numbers
    diagonal: Numbers
    coupling: Callable[[Numbers], Numbers] | None = None

    def hessian_times(self, u: Numbers) -> Numbers:
        """H u, where u has eta's shape or one more axis in front."""
        return self.diagonal * u if self.coupling is None else self.diagonal * u - self.coupling(u)


class Loss(ABC):
    """A family's mean loss on given data, in a given arithmetic. `y` and `weights` are floats; `w` sums to 1."""

    name: ClassVar[str]
    options: ClassVar[tuple[str, ...]] = ()  # The arguments of Problem that only this family takes.
    quadratic: ClassVar[bool] = False

    def __init__(self, y: Array, weights: Array, ar: Arithmetic = FLOAT) -> None:
        self.y, self.weights, self.ar = y, weights, ar
        self.w = ar.lift(weights) / ar.sum(ar.lift(weights))

    @classmethod
    @abstractmethod
    def response(cls, y: Any, n: int) -> Array:
        """The caller's y as validated floats, or an InputError."""

    @abstractmethod
    def expand(self, eta: Numbers) -> Expansion: ...

    @abstractmethod
    def saturated(self) -> Numbers:
        """The infimum of the mean loss over all eta."""

    @abstractmethod
    def margins(self) -> Matrix:
        """A sparse A of 0 and +-1 such that, along u (flattened), the loss never rises if and only if A u >= 0.

        It then falls for ever unless A u = 0, in which case it is constant.
        """

    @staticmethod
    @abstractmethod
    def mean(eta: Array) -> Array:
        """The inverse link: what `predict` means for this family."""

    def reach(self, eta_size: float) -> float:
        """How large max |u| may be in the judge's inequality (docs/proof.md), at any eta with max |eta| <= eta_size:

        loss(eta + d) >= loss(eta) + (gradient + H u) . d - u . H u    for every d.
        """
        return np.inf if self.quadratic else 0.25

    def unit(self) -> float:
        """The natural size of the loss, which replaces S when the null model fits perfectly."""
        return 1.0

    def _mean_size(self, sizes: Array) -> float:
        """The weighted mean of the sizes of y, or 1 if y is all 0. One that merely underflows is not taken for that."""
        return float(self.weights / self.weights.sum() @ sizes) if self.y.any() else 1.0


class SingleLoss(Loss):
    """A loss that is a sum over rows, each with one response."""

    @classmethod
    def validate(cls, y: Array) -> None:
        """Raise an InputError if y is outside the family's range."""

    @abstractmethod
    def pointwise(self, y: Numbers, eta: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        """L(y, eta) and its first two derivatives in eta."""

    @abstractmethod
    def least(self, y: Numbers) -> Numbers:
        """The infimum of L(y, .)."""

    @staticmethod
    @abstractmethod
    def link(mean: Array) -> Array: ...

    def escapes(self) -> tuple[Mask, Mask]:
        """The rows whose loss keeps falling as eta goes to -inf, and to +inf."""
        never = np.zeros(len(self.y), bool)
        return never, never

    @classmethod
    def response(cls, y: Any, n: int) -> Array:
        values = inputs.shaped("y", inputs.floats("y", y), (n,), "one response for each row of X")
        inputs.require_finite("y", values)
        cls.validate(values)
        return values

    def expand(self, eta: Numbers) -> Expansion:
        loss, slope, curvature = self.pointwise(self.ar.lift(self.y), eta)
        return Expansion(self.ar.sum(self.w * loss), self.w * slope, self.w * curvature)

    def saturated(self) -> Numbers:
        return self.ar.sum(self.w * self.least(self.ar.lift(self.y)))

    def margins(self) -> Matrix:
        from scipy import sparse

        down, up = self.escapes()
        identity = sparse.eye_array(len(self.y), format="csr")
        return sparse.vstack([identity[~down], -identity[~up]], format="csr")


def differences(higher: Any, lower: Any, size: int) -> Matrix:
    """The sparse matrix whose rows are u[higher] - u[lower]."""
    from scipy import sparse

    identity = sparse.eye_array(size, format="csr")
    return identity[higher] - identity[lower]
