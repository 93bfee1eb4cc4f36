"""Proximal Newton iterations on a working set that grows until no column outside it wants to move."""

import math
from dataclasses import replace

import numpy as np
from numpy import count_nonzero

from oracle.core.arithmetic import Array, Indices, Mask
from oracle.core.families.base import Expansion, Loss
from oracle.fast.active_set import TIE, Move, Point
from oracle.fast.model import Model
from oracle.fast.penalties import Lasso
from oracle.fast.working_set import EPS, WorkingSet

LINEAR = 1e-8  # Over a change in eta this small, the gradient is linear to full precision.
ROUGH = 0.2  # After a step this small it is worth looking for more columns.
TRUST = 10.0  # A quadratic model of an exponential says nothing about changes in eta much larger than this.
MOST_PATIENCE = 1e3  # How far above its estimate the noise may turn out to be, when steps stop shrinking.


class Newton:
    """A point x on a working set, with all that is worth keeping from one step, or one lam, to the next."""

    x: Array
    eta: Array
    at: Expansion  # Of the loss at eta.

    def __init__(self, working: WorkingSet, loss: Loss, offset: Array, x: Array, lasting: bool) -> None:
        self.working, self.loss, self.offset = working, loss, offset
        self.inverse_w = 1 / loss.w
        self.model = Model(loss.quadratic, lasting)
        self.pulls: Array | None = None  # Those of the other columns, when they were last computed.
        self.has_minimiser: set[bool] = set()  # The values of lam > 0 for which that has been checked.
        self._gradient: tuple[Array, Array] | None = None
        self._place(x, *self._evaluate(x))
        # The sizes that curvatures and residuals have before any fitting.
        self.curvature = float(self.at.diagonal.sum())
        self.residual = math.sqrt(2 * self.at.value) if loss.quadratic else 1.0
        # An exact fit has a residual that shrinks for ever. Far below the rounding of y, it counts as zero.
        self.floor = 1e-8 * (self.residual if loss.quadratic else loss.unit())

    def hold(self, which: Indices) -> None:
        self.working.add(which)
        self.x, self._gradient = np.concatenate([self.x, np.zeros(len(which) * self.working.K)]), None

    def objective(self, lam: float) -> float:
        return float(self.at.value + lam * self.working.penalty.value(self.x))

    def gradient(self) -> tuple[Array, Array]:
        """The gradient of the loss in x, and the rounding error of each entry."""
        if self._gradient is None:
            residual, working = self.at.gradient, self.working
            # A coupled loss subtracts two terms of the diagonal's size to get its gradient.
            terms = residual if self.at.coupling is None else np.abs(residual) + self.at.diagonal
            size = math.sqrt(np.vdot(terms * self.inverse_w, terms))
            if size == np.inf:  # The squares have overflowed.
                size = np.abs(terms * self.inverse_w).max()
            self._gradient = working.columns.gradient(residual), working.rounding * (size + self.floor) * working.norms
        return self._gradient

    def jump(self, x: Array, penalty: Lasso) -> bool:
        """Move to x if the objective is lower there."""
        eta, at = self._evaluate(x)
        value = at.value + penalty.value(x)
        if not math.isfinite(value) or value >= self.at.value + penalty.value(self.x):
            return False
        self.model.moved(_rms(eta - self.eta))
        self._place(x, eta, at)
        return True

    def run(self, lam: float, iterations: int) -> bool:
        """Move towards the optimum at lam, and say whether it was reached."""
        working, searching = self.working, lam < np.inf
        rough = searching and not (self.model.lasting and self.pulls is not None)  # A path knows its next columns.
        if searching and not working.complete:
            self._grow(lam, self.pulls)
        while True:
            outside = searching and not working.complete
            penalty = working.penalty_at(lam, self.x)
            reached = self._iterate(penalty, iterations, ROUGH if rough and outside else 0.0)
            if reached is False:
                return False
            if not (outside and not self._fits_exactly(lam) and self._grow(lam)):
                if reached:
                    return True
                rough = False

    def is_slight(self, x: Array) -> Mask:
        """The coefficients that have left their place in the null fit, but by too little to show in eta."""
        penalty = self.working.penalty
        departure = x - penalty.clip(0.0 * x) if penalty.bounds else x
        return (penalty.norms(departure) * self.working.norms < LINEAR * self.residual) & (np.abs(departure) > 0)

    def tidy(self, penalty: Lasso) -> None:
        """Put back the coefficients that only rounding has moved from there, as can happen at a tie."""
        if count_nonzero(slight := self.is_slight(self.x)):
            rest, ridge = penalty.clip(0.0 * self.x), 0.0 if penalty.l2 is None else penalty.l2
            force = penalty.norms((self.x - rest) * (self.working.columns.squares(self.at.diagonal) + ridge))
            if count_nonzero(tied := slight & (force < TIE * (penalty.l1 + ridge * np.abs(rest)))):
                x = np.where(tied, rest, self.x)
                self._place(x, *self._evaluate(x))

    def _evaluate(self, x: Array) -> tuple[Array, Expansion]:
        eta = self.offset + self.working.columns.predict(x)
        at = self.loss.expand(eta)
        if at.coupling is not None and not math.isfinite(at.diagonal.sum()):  # Risks can overflow before the loss does.
            return eta, replace(at, value=np.inf)
        return eta, at

    def _place(self, x: Array, eta: Array, at: Expansion) -> None:
        self.x, self.eta, self.at, self._gradient = x, eta, at, None

    def _fits_exactly(self, lam: float) -> bool:
        """Whether the residual is so small that no column's gradient could be more than noise."""
        return lam == 0 and np.abs(self.at.gradient * self.inverse_w).max() <= LINEAR * self.floor

    def _grow(self, lam: float, pulls: Array | None = None) -> bool:
        self.pulls = self.working.pulls(self.at.gradient) if pulls is None else pulls
        entrants = self.working.entrants(self.pulls, lam, int(count_nonzero(self.x)) // self.working.K)
        if len(entrants):
            self.hold(entrants)
        return len(entrants) > 0

    def _iterate(self, penalty: Lasso, iterations: int, rough: float) -> bool | None:
        """True once the slope is only noise, False on failure, and None after a step smaller than `rough`."""
        unit, quadratic = self.residual, self.loss.quadratic
        previous, patience, cautious, tolerance = np.inf, 1.0, False, 1.0
        for iteration in range(iterations):
            gradient, noise = self.gradient()
            slope = penalty.slope(self.x, gradient)
            if count_nonzero(np.abs(slope) <= patience * noise) == len(slope):
                return math.isfinite(self.at.value)
            at = _stiffened(self.at) if cautious else self.at
            move = self.model.minimise(
                self.working.columns, at, Point(penalty, self.x, gradient, slope, noise), tolerance
            )
            if move is None or not math.isfinite(curvature := move.curvature):
                if patience >= MOST_PATIENCE:
                    return False
                patience, cautious, self.model.hessian = 10 * patience, not quadratic, None
                continue
            distance = math.sqrt(abs(curvature)) if quadratic else _rms(self.working.columns.predict(move.step))
            if distance <= LINEAR * unit:
                self._nudge(move)
                if cautious:  # Caution has done its work, and the true curvature must finish.
                    cautious, self.model.hessian = False, None
                if move.settled and distance <= EPS**1.5 * unit and self._is_rounding(penalty, move):
                    return math.isfinite(self.at.value)
            elif quadratic:
                self._place(move.point, *self._evaluate(move.point))
            else:
                length = self._search(penalty, gradient, move, extend=iteration > 5 and distance > previous / 2)
                if length < 1e-6 and cautious:
                    return False
                cautious, distance = length < 0.1, distance * length
                self.model.moved(distance if length == 1 else np.inf)
            if distance > previous / 2:  # Progress has stalled: on rounding if the step is tiny, or on an old Hessian.
                if distance <= 1e-10 * (unit + _rms(self.eta)):
                    patience = min(4 * patience, MOST_PATIENCE)
                    if not move.settled:  # A group that has shrunk to almost nothing can block every step.
                        self.tidy(penalty)
                if self.model.drift:
                    self.model.hessian = None
            if distance < rough * unit and not (quadratic and self.model.exact):
                return None
            previous, tolerance = distance, (distance / unit) ** 0.5
        return False

    def _is_rounding(self, penalty: Lasso, move: Move) -> bool:
        """Whether a step that eta does not notice is also lost on the penalty. Only the lasso's is linear."""
        if penalty.l2 is None and penalty.width == 1:
            return True
        return bool(np.abs(move.step).dot(self.working.norms) <= 1e-13 * np.abs(self.x).dot(self.working.norms))

    def _nudge(self, move: Move) -> None:
        """Take a tiny step on the gradient itself. Rounding eta again would add more noise than the step removes."""
        change = self.working.columns.predict(move.step)
        at, response = self.at, self.at.hessian_times(change)
        value = at.value + np.vdot(at.gradient + response / 2, change)
        value = max(value, 0.0) if self.loss.quadratic else value
        self._place(move.point, self.eta + change, Expansion(value, at.gradient + response, at.diagonal, at.coupling))

    def _search(self, penalty: Lasso, gradient: Array, move: Move, extend: bool) -> float:
        """Backtrack until the objective falls by enough, and return the share of the step taken."""
        x, value = self.x, self.at.value
        eta, at = self._evaluate(move.point)
        growth = penalty.change(x, move.point)
        promise = gradient.dot(move.step) + growth
        if at.value - value + growth <= 1e-4 * promise:
            self._place(move.point, eta, at)
            return self._extend(penalty, x) if extend else 1.0
        rounding = (
            8
            * EPS
            * (
                abs(value)
                + np.vdot(
                    self.at.diagonal + np.abs(self.at.gradient),
                    self.working.norms.dot(np.abs(x)) + np.abs(self.eta) + 1,
                )
            )
        )
        length, point = 1.0, move.point
        longest = (TRUST + np.abs(self.eta).max()) / np.abs(self.working.columns.predict(move.step)).max()
        for _ in range(40):
            if at.value - value + penalty.change(x, point) <= 1e-4 * length * promise + rounding:
                self._place(point, eta, at)
                return length
            length = min(length / 2, longest)
            point = penalty.clip(x + length * move.step)
            eta, at = self._evaluate(point)
        return 0.0

    def _extend(self, penalty: Lasso, origin: Array) -> float:
        """Double the step while that helps. Newton's method descends an exponential only one unit at a time."""
        length = 1.0
        while length < 100 and self.jump(penalty.project(self.x * (penalty.l1 > 0), 2 * self.x - origin), penalty):
            length *= 2
        return length


def is_flat(curvature: Array, usual: float) -> Mask:
    """Whether some row hardly counts any more, so that it could be running away without the slope showing it."""
    flat: Mask = np.logical_not(curvature.min(axis=-1) * curvature.shape[-1] > 1e-6 * usual)
    return flat


def _rms(values: Array) -> float:
    return math.sqrt(np.vdot(values, values) / values.size) if values.size else 0.0


def _stiffened(at: Expansion) -> Expansion:
    """More curvature for the rows that have a slope but hardly any, and so call for absurdly long steps."""
    return replace(at, diagonal=np.maximum(at.diagonal, np.abs(at.gradient) / TRUST))
