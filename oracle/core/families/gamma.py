"""L = y e^-eta + eta, for y > 0 (log link)."""

from oracle.core.arithmetic import Array, Numbers
from oracle.core.families.poisson import Poisson
from oracle.core.inputs import require


class Gamma(Poisson):
    name = "gamma"

    @classmethod
    def validate(cls, y: Array) -> None:
        require(y > 0, "y", y, "a gamma response must be positive")

    def pointwise(self, y: Numbers, eta: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        ratio = y * self.ar.exp(-eta)
        return ratio + eta, 1 - ratio, ratio

    def least(self, y: Numbers) -> Numbers:
        return 1 + self.ar.log(y)

    def unit(self) -> float:
        return 1.0
