"""A guess at the problem that was really solved: cheap to vary and to screen, and a Problem only if it survives."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from oracle.core.arithmetic import Array, Mask
from oracle.core.problem import Problem
from oracle.diagnosis.point import Point

Scaling: TypeAlias = Literal["none", "weighted", "unweighted", "uncentred"]

OVERSTEP = 1e-6  # Screening lets a coefficient pass a bound by this share of its size. `check` has the last word.


@dataclass(frozen=True)
class Departure:
    """One difference from the stated problem. Without a `remedy`, other values of lam and alpha make up for it."""

    name: str
    what: str
    remedy: str | None = None


@dataclass(frozen=True, eq=False)
class Guess:
    point: Point
    l1: float
    l2: float
    factor: Array
    lower: Array
    upper: Array
    intercept: Literal["free", "absent", "penalised", "held"]
    scaling: Scaling
    spread: Array  # What the scaling divides each column by, before `correction`.
    correction: float = 1.0
    shift: Array | None = None  # For an answer given on the standardised scale: what was taken from each column.
    gain: tuple[float, float] = (1.0, 1.0)  # What the solver multiplies any l1 and l2 by.
    departures: tuple[Departure, ...] = ()
    fitted: int = 0  # How many numbers were chosen to suit the answer.
    solves: bool = True  # Whether the answer, as given, is the optimum of some problem.

    @staticmethod
    def stated(problem: Problem, coef: Array, intercept: Array) -> "Guess":
        return Guess(
            Point(problem, coef, intercept),
            problem.lam * problem.alpha,
            problem.lam * (1 - problem.alpha),
            problem.penalty_factor,
            problem.lower,
            problem.upper,
            "free" if problem.intercept else "absent",
            "weighted" if problem.standardize else "none",
            problem.scale,
        )

    @property
    def data(self) -> Problem:
        return self.point.data

    @property
    def name(self) -> str:
        return " + ".join(departure.name for departure in self.departures)

    @property
    def is_weighted(self) -> bool:
        return bool((self.data.weights != self.data.weights[0]).any())

    @property
    def scale(self) -> Array:
        return self.spread * self.correction

    @property
    def box(self) -> tuple[Array, Array]:
        varies = self.spread > 0
        return np.where(varies, self.lower, 0.0), np.where(varies, self.upper, 0.0)

    @property
    def strengths(self) -> tuple[Array, Array]:
        """Each column's l1 and l2."""
        weight = self.factor * self.scale
        return self.l1 * weight, self.l2 * weight * self.scale

    def but(self, **changes: Any) -> "Guess":
        return replace(self, **changes)

    def on(self, **changes: Any) -> "Guess":
        """The same guess under a loss with other data or options."""
        return self.but(point=Point(self.data.replace(**changes), self.point.coef, self.point.intercept))

    def with_scaling(self, scaling: Scaling) -> "Guess":
        data = self.data.replace(weights=None) if scaling == "unweighted" else self.data
        moments = data.sample.moments
        square = moments.variance + moments.mean**2 if scaling == "uncentred" else moments.variance
        return self.but(scaling=scaling, spread=np.ones(data.p) if scaling == "none" else np.sqrt(square))

    def noting(self, departure: Departure) -> "Guess":
        return self.but(departures=(*self.departures, departure))

    def times(self, l1: float, l2: float) -> "Guess":
        return self.but(l1=self.l1 * l1, l2=self.l2 * l2, gain=(self.gain[0] * l1, self.gain[1] * l2))

    def size(self, coef: Array) -> Array:
        """What the penalty measures: each entry, or each column's norm over the responses."""
        return np.linalg.norm(coef, axis=0, keepdims=True) if self.data.grouped else np.abs(coef)

    @cached_property
    def model(self) -> tuple[Array, Array]:
        """The loss's gradient and rough curvature along each coefficient, with a free intercept moving to suit."""
        slope, moments = self.point.slope, self.data.sample.moments
        if self.intercept == "free" or self.data.family == "cox":
            return slope.gradient - slope.intercept_gradient * moments.mean, slope.curvature * moments.variance
        return slope.gradient, slope.curvature * (moments.variance + moments.mean**2)

    @cached_property
    def gains(self) -> Array:
        """About how far the objective would fall if each column's coefficients alone moved to their best values."""
        coef, (lower, upper) = self.point.slope.coef, (side / self.point.unit for side in self.box)
        outside = np.maximum(lower - coef, coef - upper) > OVERSTEP * np.abs(coef)
        return np.where(outside.any(axis=0), np.inf, self._fall(coef, *self.model, *self.strengths, lower, upper))

    @cached_property
    def shortfall(self) -> float:
        """The most that one coordinate could gain: in floats, and roughly, a lower bound on P(answer) - P*."""
        slope = self.point.slope
        if self.intercept == "absent" and slope.intercept.any() and self.data.family != "cox":
            return np.inf
        gain = 0.0
        if self.intercept in ("free", "penalised"):
            l1, l2 = (self.l1, self.l2) if self.intercept == "penalised" else (0.0, 0.0)
            gain = self._fall(slope.intercept, slope.intercept_gradient, slope.curvature, l1, l2, -np.inf, np.inf)[0]
        total = float(self.gains.max() + gain)
        return np.inf if np.isnan(total) else total

    @property
    def effects(self) -> Array:
        """About how far the objective would rise if each coefficient, optimal as it is, were set to 0."""
        return (self.model[1] + self.strengths[1]) * self.point.slope.coef**2 / 2

    def free(self, negligible: float) -> Mask:
        """The penalised coefficients that must satisfy an equation: those clear of 0 and of the bounds."""
        coef, (lower, upper) = np.atleast_2d(self.point.coef.T), self.box
        room = np.minimum(coef - lower, upper - coef)
        return np.asarray((self.effects > negligible) & (self.factor > 0) & (room > OVERSTEP * np.abs(coef)))

    def _fall(self, coef: Array, gradient: Array, curvature: Any, l1: Any, l2: Any, lower: Any, upper: Any) -> Array:
        association = curvature * coef - gradient
        pull = self.size(association)
        moves = (pull > l1) & (curvature + l2 > 0)
        best = np.clip(np.where(moves, association * (1 - l1 / pull) / (curvature + l2), 0.0), lower, upper)
        step = best - coef
        smooth = step * (gradient + curvature * step / 2 + l2 * (coef + step / 2))
        return np.asarray(-smooth.sum(axis=0) - (l1 * (self.size(best) - self.size(coef))).sum(axis=0))
