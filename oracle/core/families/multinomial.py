"""L = -sum_k y_k log softmax(eta)_k, where y marks the row's class or holds its class proportions."""

from typing import Any

import numpy as np

from oracle.core import inputs
from oracle.core.arithmetic import FLOAT, Arithmetic, Array, Matrix, Numbers
from oracle.core.errors import InputError
from oracle.core.families.base import Expansion, Loss, differences

MOST_CLASSES = 1000  # More than this is a continuous response passed by mistake.


def holds_labels(y: Any) -> bool:
    """Whether y gives each row's class, and not a row of class proportions."""
    shape = y.shape if hasattr(y, "shape") else np.asarray(y, dtype=object).shape
    return len(shape) != 2 or shape[1] <= 1


class Multinomial(Loss):
    name = "multinomial"
    options = ("grouped",)

    def __init__(self, y: Array, weights: Array, ar: Arithmetic = FLOAT) -> None:
        super().__init__(y, weights, ar)
        self.shares = ar.lift(np.ascontiguousarray(y.T))
        self.totals = ar.sum(self.shares, axis=0)  # 1, up to the rounding of proportions.

    @classmethod
    def response(cls, y: Any, n: int) -> Array:
        """An n x K matrix of proportions, from labels or as given."""
        if not holds_labels(y):
            shares = inputs.floats("y", y)
            shares = inputs.shaped("y", shares, (n, shares.shape[1]), "one row for each row of X")
            inputs.require((shares >= 0) & (shares <= 1), "y", shares, "class proportions must be between 0 and 1")
            totals = shares.sum(axis=1)
            inputs.require(abs(totals - 1) <= 1e-6, "the sum of y", totals, "class proportions must add up to 1")
            return shares
        classes, codes = inputs.labels("y", y, n)
        if not 2 <= len(classes) <= MOST_CLASSES:
            raise InputError(f"y has {len(classes)} distinct labels, but multinomial needs 2 to {MOST_CLASSES}")
        indicators: Array = inputs.frozen(np.eye(len(classes))[codes])
        return indicators

    def expand(self, eta: Numbers) -> Expansion:
        ar = self.ar
        eta = eta - ar.mid(eta).max(axis=0)
        odds = ar.exp(eta)
        total = ar.sum(odds, axis=0)
        probability = odds / total
        diagonal = self.w * self.totals * probability
        return Expansion(
            ar.sum(self.w * self.shares * (ar.log(total) - eta)),
            diagonal - self.w * self.shares,
            diagonal,
            lambda u: diagonal * ar.sum(probability * u, axis=-2)[..., None, :],
        )

    def saturated(self) -> Numbers:
        ar = self.ar
        return ar.sum(self.w * self.shares * (ar.log(self.totals) - ar.log_or_zero(self.shares)))

    def margins(self) -> Matrix:
        n, K = self.y.shape
        row, seen = np.nonzero(self.y)
        return differences(np.repeat(seen * n + row, K), (row[:, None] + n * np.arange(K)).ravel(), n * K)

    @staticmethod
    def mean(eta: Array) -> Array:
        return np.asarray(np.exp(eta - np.logaddexp.reduce(eta, axis=0)))
