"""L = -y log Phi(eta) - (1 - y) log Phi(-eta), for y in [0, 1]."""

import numpy as np

from oracle.core.arithmetic import Array, Numbers
from oracle.core.families.binomial import Binomial


class Probit(Binomial):
    name = "probit"

    def pointwise(self, y: Numbers, eta: Numbers) -> tuple[Numbers, Numbers, Numbers]:
        ar = self.ar
        log_density = (eta * eta + ar.log(2 * ar.pi())) * -0.5
        log_yes, log_no = ar.log_ndtr(eta), ar.log_ndtr(-eta)
        yes, no = ar.exp(log_density - log_yes), ar.exp(log_density - log_no)  # Inverse Mills ratios.
        return (
            -(y * log_yes + (1 - y) * log_no),
            (1 - y) * no - y * yes,
            y * yes * (yes + eta) + (1 - y) * no * (no - eta),
        )

    def reach(self, eta_size: float) -> float:
        return 0.25 / (eta_size + 2)  # |L'''| <= (|eta| + 1) L''.

    @staticmethod
    def mean(eta: Array) -> Array:
        from scipy.special import ndtr

        return np.asarray(ndtr(eta))

    @staticmethod
    def link(mean: Array) -> Array:
        from scipy.special import ndtri

        return np.asarray(ndtri(mean))
