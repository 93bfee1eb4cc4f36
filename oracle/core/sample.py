"""The rows that count, in the layout that the solvers and the judge compute in."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from oracle.core.arithmetic import FLOAT, Arithmetic, Array
from oracle.core.design import Design
from oracle.core.families.base import Loss
from oracle.core.moments import Moments, column_squares, moments


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows of positive weight. `offset` has shape (n,) or (K, n), like every linear predictor inside the library.

    Problems that differ only in lam or alpha share one Sample, and with it everything derived from the data.
    """

    design: Design
    squares: float  # The computed sum of the squares of all of X.
    y: Array
    weights: Array
    offset: Array
    family: type[Loss]
    options: dict[str, Any]
    cache: dict[Any, Any] = field(default_factory=dict)

    def loss_in(self, ar: Arithmetic) -> Loss:
        if ar not in self.cache:
            self.cache[ar] = self.family(self.y, self.weights, ar, **self.options)
        loss: Loss = self.cache[ar]
        return loss

    @property
    def loss(self) -> Loss:
        return self.loss_in(FLOAT)

    @cached_property
    def moments(self) -> Moments:
        return moments(self.design, self.weights)

    @cached_property
    def column_squares(self) -> Array:
        return column_squares(self.design)
