"""L = log(1 + e^eta) - y eta, for y in [0, 1]."""

import numpy as np

from oracle.core.arithmetic import Array, Mask, Numbers
from oracle.core.families.base import SingleLoss
from oracle.core.inputs import require


class Binomial(SingleLoss):
    name = "binomial"

    @classmethod
    def validate(cls, y: Array) -> None:
        require((y >= 0) & (y <= 1), "y", y, f"a {cls.name} response must be between 0 and 1")

    def pointwise(self, y: Numbers, eta: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        # L(y, eta) = L(1 - y, -eta), so work on the side where nothing overflows or cancels.
        side = np.copysign(1.0, self.ar.mid(eta))
        size, wrong = eta * side, (1 + side) / 2 - y * side
        odds = self.ar.exp(-size)
        tail = odds / (1 + odds)
        return self.ar.log1p(odds) + wrong * size, (wrong - tail) * side, tail * (1 - tail)

    def least(self, y: Numbers) -> Numbers:
        return -(y * self.ar.log_or_zero(y) + (1 - y) * self.ar.log_or_zero(1 - y))

    def escapes(self) -> tuple[Mask, Mask]:
        return self.y == 0, self.y == 1

    @staticmethod
    def mean(eta: Array) -> Array:
        return np.exp(-np.logaddexp(0.0, -eta))

    @staticmethod
    def link(mean: Array) -> Array:
        return np.log(mean) - np.log1p(-mean)
