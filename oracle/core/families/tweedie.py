"""L = y e^(-a eta) / a + e^(b eta) / b with a = power - 1 and b = 2 - power, for y >= 0 (log link)."""

from oracle.core.arithmetic import FLOAT, Arithmetic, Array, Numbers
from oracle.core.families.poisson import Poisson


class Tweedie(Poisson):
    name = "tweedie"
    options = ("power",)

    def __init__(self, y: Array, weights: Array, ar: Arithmetic = FLOAT, *, power: float) -> None:
        super().__init__(y, weights, ar)
        self.power = power
        self.a, self.b = ar.lift(power) - 1, 2 - ar.lift(power)

    def pointwise(self, y: Numbers, eta: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        a, b = self.a, self.b
        falling, rising = y * self.ar.exp(-a * eta), self.ar.exp(b * eta)
        return falling / a + rising / b, rising - falling, a * falling + b * rising

    def least(self, y: Numbers) -> Numbers:
        return self.ar.exp(self.b * self.ar.log_or_zero(y)) * (1.0 * (self.y > 0)) / (self.a * self.b)

    def unit(self) -> float:
        return float(super().unit() ** (2 - self.power))
