"""State a guess as a Problem, so that the judge can confirm it."""

from typing import Any

import numpy as np

from oracle.conventions import rules
from oracle.conventions.intercept import answer_for, penalise_intercept
from oracle.core.arithmetic import Array
from oracle.core.design import is_sparse
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.diagnosis.guess import Guess


def pose(guess: Guess) -> tuple[Problem, Array, Array]:
    """The Problem, and the answer in its layout. Columns are rescaled only if no Problem on the given ones will do."""
    data, coef, intercept = guess.data, guess.point.coef, guess.point.intercept
    l1, l2, factor, (lower, upper) = guess.l1, guess.l2, guess.factor, guess.box
    changes: dict[str, Any] = {"standardize": False, "intercept": guess.intercept in ("free", "penalised")}
    in_given_units = guess.shift is None or not data.sample.design.in_memory
    if guess.scaling == "weighted" and in_given_units and guess.intercept != "penalised":
        l1, l2, lower, upper = l1 * guess.correction, l2 * guess.correction**2, guess.lower, guess.upper
        changes["standardize"] = True
    elif guess.scaling != "none" and in_given_units and not (l1 and l2):
        factor = factor * guess.scale ** (2 if l2 else 1)
    elif guess.scaling != "none":
        scale = np.where(guess.scale > 0, guess.scale, 1.0)
        changes |= _standardised(data, scale, guess.shift, coef)
        intercept = intercept if guess.shift is None else intercept + guess.shift @ coef
        coef, lower, upper = (coef.T * scale).T, lower * scale, upper * scale
    if guess.intercept == "held":
        changes["offset"], intercept = changes.get("offset", data.offset) + intercept, np.zeros_like(intercept)
    changes |= {"penalty_factor": factor, "lower": lower, "upper": upper}
    changes = {name: value for name, value in changes.items() if name == "X" or np.any(value != getattr(data, name))}
    lam, alpha = rules.from_strengths(l1, l2)
    problem = data.replace(lam=lam, alpha=alpha, **changes)
    if guess.intercept == "penalised":
        problem = penalise_intercept(problem)
    return problem, *answer_for(problem, coef, intercept)


def _standardised(data: Problem, scale: Array, shift: Array | None, coef: Array) -> dict[str, Any]:
    """The changes that put (X - shift) / scale in place of X."""
    if not data.sample.design.in_memory:
        raise InputError("rescaling the columns needs X in memory")
    shift = np.zeros(data.p) if shift is None else shift
    if is_sparse(data.X):  # Centring would fill it in. At this answer, an offset has the same effect.
        return {"X": data.X.multiply(1 / scale), "offset": data.offset - shift @ coef}
    X = data.X - shift
    X /= scale
    return {"X": X}
