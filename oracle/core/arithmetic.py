"""The operations that a loss is written in.

Each formula is written once and runs on plain floats in the solvers and on balls in the judge. To stay rigorous
there, a formula must `lift` every input before it combines it with another float.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = Any  # An array or a scalar of some arithmetic. It has + - * / and indexing.
Matrix: TypeAlias = Any  # A dense or scipy.sparse matrix of floats.


class Arithmetic:
    """Plain double precision. The judge overrides each operation with one that encloses the exact result."""

    def lift(self, x: Any) -> Numbers:
        """Floats, taken as exact numbers."""
        return x

    def mid(self, x: Numbers) -> Any:
        """Floats near x, for choices on which no bound depends."""
        return x

    def pi(self) -> Numbers:
        return np.pi

    def exp(self, x: Numbers) -> Numbers:
        return np.exp(x)

    def log(self, x: Numbers) -> Numbers:
        return np.log(x)

    def log1p(self, x: Numbers) -> Numbers:
        return np.log1p(x)

    def log_ndtr(self, x: Numbers) -> Numbers:
        """The logarithm of the standard normal distribution function."""
        from scipy.special import log_ndtr

        return log_ndtr(x)

    def sum(self, x: Numbers, axis: int | None = None) -> Numbers:
        return x.sum(axis=axis)

    def apply(self, sparse: Matrix, x: Numbers) -> Numbers:
        """An exact sparse matrix times each vector along the last axis of x."""
        return (sparse @ x.T).T

    def log_or_zero(self, x: Numbers) -> Numbers:
        """log x, with 0 where the data x is 0, so that x log x has its limit there."""
        return self.log(x + 1.0 * (self.mid(x) == 0))


FLOAT = Arithmetic()
