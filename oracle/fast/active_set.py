"""Minimise a quadratic model of the loss, plus the penalty, by an active-set method that moves in blocks.

A face fixes some coefficients at zero or on a bound, and the signs of the rest. The objective is smooth there, so
one linear system gives its minimum. Each round frees the coefficients that want to move and then lowers the objective.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy import count_nonzero

from oracle.core.arithmetic import Array, Indices, Mask
from oracle.fast.hessian import Hessian
from oracle.fast.penalties import Bend, Lasso

MANY = 16  # Coefficients dropped by one bold move.
TIE = 1e-11  # A pull within this share of l1 counts as a tie, and leaves the coefficient at zero.


@dataclass(slots=True)
class Move:
    """A new point, and the step to it. The step keeps digits that are lost in adding it to the old point."""

    point: Array
    step: Array
    product: Array  # The Hessian times the step.
    settled: bool  # Whether the point is the minimum on its face.

    @property
    def curvature(self) -> float:
        return float(self.step.dot(self.product))


@dataclass(slots=True)
class Point:
    """A point x, at which the loss has this gradient, and the objective this slope, give or take `noise`."""

    penalty: Lasso
    x: Array
    gradient: Array
    slope: Array
    noise: Array

    def take(self, which: Indices) -> "Point":
        return Point(
            self.penalty.take(which), self.x[which], self.gradient[which], self.slope[which], self.noise[which]
        )


def minimise(hessian: Hessian, point: Point, final: bool) -> Move | None:
    """The minimum of the model, or None if nothing lower than the point was found.

    Unless the model is `final`, a round that frees nothing is the last: the next model will look again.
    """
    penalty = point.penalty
    gambles = 2 if final and hessian.exact and penalty.width == 1 else 0  # Only then is the end sure to be lower.
    face = Face(penalty, point.x, point.gradient, point.slope, point.noise, hessian, gambles)
    threshold = face.noise + TIE * penalty.l1
    total: Move | None = None
    rounds = 20 + 4 * len(face.x) * (penalty.width == 1)  # Rounds with groups need not end by themselves.
    for _ in range(rounds if hessian.exact else 1):
        smooth = penalty.smooth(face.x)
        free = smooth if total and not total.settled else smooth | penalty.exceeds(face.slope, threshold)
        size = int(count_nonzero(smooth))
        entering = int(count_nonzero(free)) - size
        spanning = size >= hessian.at.gradient.size and penalty.l2 is None and not count_nonzero(penalty.l1)
        if total and total.settled and (spanning or not entering):
            break
        if entering > 1:
            free = _within_rank(face, free, smooth, size, entering)
        if not (move := face.descend(free, smooth)):
            break
        total = Move(move.point, total.step + move.step, total.product + move.product, move.settled) if total else move
        if move.settled and not (entering or final):
            break
        face.x, face.gradient = move.point, face.gradient + move.product
        face.slope = penalty.slope(face.x, face.gradient)
    return total


def _within_rank(face: "Face", free: Mask, smooth: Mask, size: int, entering: int) -> Mask:
    """`free`, less its least urgent entrants if there are enough of them to make the face singular."""
    penalty, rank = face.penalty, face.hessian.at.gradient.size
    room = max(1, (rank - size) // 2, 0 if penalty.l2 is None else max(size // 4, size - rank))
    if entering <= room or (penalty.l2 is not None and not count_nonzero(penalty.l1)):
        return free
    urgency = penalty.norms(face.slope * (free & ~smooth)) / np.sqrt(penalty.norms(face.hessian.diagonal) + 1e-300)
    return smooth | (free & (urgency >= float(np.partition(urgency, -room)[-room])))


@dataclass(slots=True)
class Face(Point):
    """The model around a point, on one side of each kink."""

    hessian: Hessian
    gambles: int  # How many more bold moves may be taken although they go uphill.
    heading: Array = field(init=False)
    bend: Bend | None = field(init=False)

    def descend(self, free: Mask, smooth: Mask) -> Move | None:
        """Try the bold move, which stops every coefficient that crosses a kink or bound, and then the safe one."""
        self.heading = self.penalty.heading(self.x, self.slope)
        self.bend = self.penalty.bend(self.x, self.slope, self.hessian.diagonal)
        newton = step = self.hessian.solve(free, -self.slope, self.bend, self.noise, None)
        point, remaining = self.x + step, free
        while count_nonzero(crossed := self.penalty.crossed(self.heading, point) & remaining):
            point, remaining = self.penalty.project(self.heading, point), remaining & ~crossed
            stopped = np.where(remaining, 0.0, point - self.x)
            rhs = -self.slope
            if count_nonzero(stopped):
                rhs -= self.hessian.times(stopped)
                if self.bend is not None:
                    rhs -= self.bend.times(stopped)
            step = stopped + self.hessian.solve(remaining, rhs, self.bend, self.noise, step)
            point = np.where(remaining, self.x + step, point)
        move = Move(point, step, self.hessian.times(step), settled=True)
        if step is newton and self.penalty.is_quadratic_over(self.x, step):
            return move
        if self._change(move) < (self.noise.dot(np.abs(step)) if step is newton else 0.0):
            return move
        if self.gambles and count_nonzero(smooth & ~remaining) > MANY and not self.hessian.delicate:
            self.gambles -= 1  # Safe moves would drop these one at a time. Starting again from fewer is quicker.
            return move
        return self._descend_safely(free, smooth, newton)

    def _descend_safely(self, free: Mask, smooth: Mask, step: Array) -> Move | None:
        """Search along the Newton step, stopped at kinks and bounds. It descends at least until the first of them."""
        while True:
            to_kink, to_bound, bound = self._reach(step)
            reach = np.minimum(to_kink, to_bound)
            if not count_nonzero(backwards := free & ~smooth & (reach <= 0)):
                break
            free = free & ~backwards
            step = self.hessian.solve(free, -self.slope, self.bend, self.noise, step)
        first = min(float(reach.min()), 1.0)
        lengths = [length for length in (1.0, 0.5, 0.25, 0.1, 0.03) if length > first]
        for length in lengths + [first * 0.5**halvings for halvings in range(30)]:
            arrived, point = reach <= length, np.where(to_bound <= length, bound, self.x + length * step)
            point = self.penalty.clip(np.where(to_kink <= length, 0.0, point))
            taken = np.where(arrived, point - self.x, length * step)
            move = Move(point, taken, self.hessian.times(taken), settled=length == first == 1.0)
            if self._change(move) < (self.noise.dot(np.abs(taken)) if length <= first else 0.0):
                return move
        return None

    def _reach(self, step: Array) -> tuple[Array, Array, Array]:
        """For each coefficient, the shares of the step that take it to its kink and to a bound, and that bound."""
        rate = self.penalty.along(self.heading, step)
        lower, upper = self.penalty.bounds or (-np.inf, np.inf)
        bound = np.where(step > 0, upper, lower)
        to_kink = np.where(rate < 0, self.penalty.along(self.heading, self.x) / -rate, np.inf)
        return to_kink, np.where(step, (bound - self.x) / step, np.inf), bound

    def _change(self, move: Move) -> float:
        linear = (move.point - self.x).dot(self.gradient) + self.penalty.change(self.x, move.point)
        return float(linear + move.curvature / 2)
