"""L = (y - eta)^2 / 2."""

from oracle.core.arithmetic import Array, Numbers
from oracle.core.families.base import SingleLoss


class Gaussian(SingleLoss):
    name = "gaussian"
    quadratic = True

    def pointwise(self, y: Numbers, eta: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        error = eta - y
        return error * error * 0.5, error, 1.0

    def least(self, y: Numbers) -> Numbers:
        return 0.0

    def unit(self) -> float:
        return self._mean_size(self.y**2 / 2)

    @staticmethod
    def mean(eta: Array) -> Array:
        return eta

    @staticmethod
    def link(mean: Array) -> Array:
        return mean
