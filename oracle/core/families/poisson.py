"""L = e^eta - y eta, for y >= 0."""

import numpy as np

from oracle.core.arithmetic import Array, Mask, Numbers
from oracle.core.families.base import SingleLoss
from oracle.core.inputs import require


class Poisson(SingleLoss):
    name = "poisson"

    @classmethod
    def validate(cls, y: Array) -> None:
        require(y >= 0, "y", y, f"a {cls.name} response must not be negative")

    def pointwise(self, y: Numbers, eta: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        mu = self.ar.exp(eta)
        return mu - y * eta, mu - y, mu

    def least(self, y: Numbers) -> Numbers:
        return y - y * self.ar.log_or_zero(y)

    def escapes(self) -> tuple[Mask, Mask]:
        return self.y == 0, np.zeros(len(self.y), bool)

    def unit(self) -> float:
        return self._mean_size(self.y)

    @staticmethod
    def mean(eta: Array) -> Array:
        return np.exp(eta)

    @staticmethod
    def link(mean: Array) -> Array:
        return np.log(mean)
