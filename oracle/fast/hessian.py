"""The Hessian of the loss in some of the coefficients, and Newton systems solved through its products alone."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from oracle.core.arithmetic import Array, Indices, Mask
from oracle.core.families.base import Expansion
from oracle.fast.columns import Columns
from oracle.fast.penalties import Bend


class Hessian(ABC):
    """Z' H Z on `variables`, where H is the Hessian in eta at one expansion. Subclasses solve systems in it."""

    delicate = False  # Whether a system of the present model has proved too ill-conditioned to trust its matrix.
    exact = True  # Whether `solve` is as accurate as rounding allows. If not:
    tolerance = 1.0  # By how much it must shrink the residual.
    struggling = False  # Whether it has ever failed to.

    def __init__(self, held: Columns, at: Expansion, variables: Indices) -> None:
        self.held, self.at, self.variables = held, at, variables

    @cached_property
    def _own(self) -> tuple[Columns, Indices | slice]:
        """The columns that the variables belong to, and the variables' positions among those columns' coefficients."""
        width = self.held.width
        if width == 1:
            return self.held.take(self.variables), slice(None)
        rows, position = np.unique(self.variables // width, return_inverse=True)
        return self.held.take(rows), position * width + self.variables % width

    @cached_property
    def diagonal(self) -> Array:
        """The diagonal before any coupling is subtracted, which sets the size of rounding errors."""
        columns, places = self._own
        return columns.squares(self.at.diagonal)[places]

    def times(self, d: Array) -> Array:
        columns, places = self._own
        spread = d
        if columns.width > 1:
            spread = np.zeros(columns.matrix.shape[0] * columns.width)
            spread[places] = d
        return columns.gradient(self.at.hessian_times(columns.predict(spread)))[places]

    def between(self, directions: Array) -> Array:
        """D Hessian D', from the changes in eta that the rows of D cause."""
        (columns, places), count = self._own, len(directions)
        spread = np.zeros((count, columns.matrix.shape[0], columns.width))
        spread.reshape(count, -1)[:, places] = directions
        changes = spread.transpose(0, 2, 1).reshape(count * columns.width, -1) @ columns.matrix
        responses = self.at.hessian_times(changes.reshape(count, *columns.shape))
        return np.asarray(responses.reshape(count, -1) @ changes.reshape(count, -1).T)

    @abstractmethod
    def solve(self, free: Mask, rhs: Array, bend: Bend | None, noise: Array, guess: Array | None) -> Array:
        """The d that is 0 outside `free`, and there solves (Hessian + bend) d = rhs, where rhs is off by `noise`."""

    def cost(self) -> float:
        """Roughly how many Newton iterations could be run in the time that building this anew takes."""
        return 0.0
