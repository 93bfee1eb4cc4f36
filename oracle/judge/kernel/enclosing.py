"""What the proofs need from an arithmetic whose every result contains the exact one."""

from abc import ABC, abstractmethod
from typing import Any, Protocol

from oracle.core.arithmetic import Arithmetic, Array, Indices, Mask, Numbers
from oracle.core.sample import Sample


class Columns(Protocol):
    """Z = some columns of X, minus `shift`. Vectors lie along the last axis."""

    @property
    def shift(self) -> Array: ...

    def dot(self, coef: Numbers) -> Numbers: ...

    def tdot(self, residual: Numbers) -> Numbers: ...

    def take(self, positions: Indices) -> "Columns": ...


class Enclosing(Arithmetic, ABC):
    @abstractmethod
    def bounds(self, x: Numbers) -> tuple[Any, Any]:
        """Floats below and above x. They are infinite, never NaN, where nothing is known."""

    def largest(self, x: Numbers) -> float:
        """A float above max |x|."""
        return float(self.bounds(abs(x))[1].max())

    @abstractmethod
    def sqrt(self, x: Numbers) -> Numbers:
        """The root of an x whose exact value is known not to be negative."""

    @abstractmethod
    def where(self, mask: Mask, x: Numbers, otherwise: Numbers) -> Numbers: ...

    @abstractmethod
    def join(self, parts: list[Numbers], axis: int = -1) -> Numbers: ...

    @abstractmethod
    def solve(self, matrix: Numbers, vector: Numbers) -> Numbers | None:
        """The solution, if every matrix in the enclosure is proved regular."""

    @abstractmethod
    def columns(self, sample: Sample, which: Indices, *, may_shift: bool) -> Columns: ...

    @abstractmethod
    def variances(self, sample: Sample, which: Indices) -> Numbers: ...
