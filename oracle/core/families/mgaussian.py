"""L = sum_k ((y_k - eta_k) / t_k)^2 / 2, for K responses with scales t."""

from typing import Any

import numpy as np

from oracle.core import inputs
from oracle.core.arithmetic import FLOAT, Arithmetic, Array, Matrix, Numbers
from oracle.core.errors import InputError
from oracle.core.families.base import Expansion, Loss


class MultiGaussian(Loss):
    name = "mgaussian"
    options = ("grouped", "response_scale")
    quadratic = True

    def __init__(self, y: Array, weights: Array, ar: Arithmetic = FLOAT, *, response_scale: Array) -> None:
        super().__init__(y, weights, ar)
        self.scale = response_scale[:, None]
        self.curvature = self.w / self.scale / self.scale

    @classmethod
    def response(cls, y: Any, n: int) -> Array:
        values = inputs.floats("y", y)
        if values.ndim != 2 or len(values) != n or values.size == 0:
            raise InputError(f"y has shape {values.shape}, but must have shape ({n}, K): K responses for each row of X")
        inputs.require_finite("y", values)
        return values

    def expand(self, eta: Numbers) -> Expansion:
        error = eta - self.y.T
        gradient = self.curvature * error
        return Expansion(self.ar.sum(gradient * error) * 0.5, gradient, self.curvature)

    def saturated(self) -> Numbers:
        return self.ar.lift(0.0)

    def margins(self) -> Matrix:
        from scipy import sparse

        identity = sparse.eye_array(self.y.size, format="csr")
        return sparse.vstack([identity, -identity], format="csr")

    def unit(self) -> float:
        return self._mean_size(np.sum((self.y.T / self.scale) ** 2, axis=0) / 2)

    @staticmethod
    def mean(eta: Array) -> Array:
        return eta
