"""How a faulty solver is listed, and the parts that several are made of."""

from dataclasses import dataclass

import numpy as np
from faulty.honest import EVERYTHING, best, on_problems, soft_threshold

from oracle import Solver
from oracle.core.design import dense
from oracle.properties.trials.entries import KINDS
from oracle.solvers.signatures import OPTIONS


@dataclass(frozen=True)
class Fault:
    """`cause` is what the suite should blame. It is None where the fault has no name that could be expected."""

    name: str
    solver: Solver
    cause: str | None
    convention: bool  # Whether it is a right answer to another problem.
    kind: str | None  # The only kind of check that can see it, if its fit is right.


FAULTS = {}


def fault(cause=None, *, entry="fit", family="gaussian", raw=False, convention=False):
    """Register a function of a Problem, or of the `raw` arguments, as the one faulty entry point of a solver."""

    def register(function, name=None):
        name = name or function.__name__.replace("_", "-")
        entries = {"fit": EVERYTHING.fit, entry: function if raw else on_problems(function)}
        solver = Solver(
            **entries, name=name, families=(family,), options=(*OPTIONS, "start"), sparse=True, float32=True
        )
        FAULTS[name] = Fault(name, solver, cause, convention, KINDS.get(entry))
        return function

    return register


def convention(name, cause, changes, family="gaussian"):
    """Register a solver that solves the problem with `changes(problem)` made to it."""
    fault(cause, family=family, convention=True)(lambda problem, *_: best(problem, **changes(problem)), name)


def strengths(l1, l2):
    return {"lam": l1 + l2, "alpha": l1 / (l1 + l2)} if l1 + l2 else {}


def best_without(problem, dropped):
    return best(problem, lower=np.where(dropped, 0, problem.lower), upper=np.where(dropped, 0, problem.upper))


def scaled_by(problem, scale):
    """The changes that make `standardize` use this scale, where penalty factors can."""
    if not problem.standardize or not problem.scale.all() or 0 < problem.alpha < 1:
        return {}
    ratio = scale / problem.scale
    return {"penalty_factor": problem.penalty_factor * ratio ** (2 - round(problem.alpha))}


def sweeps(problem, count, update):
    """Gaussian coordinate descent on centred data, with update(z, curvature, l1, l2) for each coefficient."""
    X, w = dense(problem.X), problem.weights / problem.weights.sum()
    x_mean, target = w @ X * problem.intercept, problem.y - problem.offset
    X, coef = X - x_mean, np.zeros(problem.p)
    curvature, (lower, upper) = w @ X**2, problem.box
    for _ in range(count):
        for j in np.flatnonzero(curvature > 1e-20):
            z = (w * X[:, j]) @ (target - X @ coef) + curvature[j] * coef[j]
            coef[j] = np.clip(update(z, curvature[j], problem.l1[j], problem.l2[j]), lower[j], upper[j])
    return coef, (w @ target - x_mean @ coef) * problem.intercept


def exact_update(z, curvature, l1, l2):
    return soft_threshold(z, l1) / (curvature + l2)
