"""Does the problem have a minimiser?

It has none exactly when the loss falls for ever along some direction that neither the penalty nor a bound stops.
A linear programme looks for one, and exact arithmetic confirms it, so that nearly separable data is never refused.
"""

from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Mask, Matrix
from oracle.core.errors import NoMinimiser
from oracle.core.problem import Problem

ROUNDING = 1e-9  # Of its terms: a margin below this is one that the linear programme meant to be zero.


def require_minimiser(problem: Problem) -> None:
    """Raise NoMinimiser, naming the coefficients that run away, if that can be proved."""
    cache, key = problem.sample.cache, ("minimiser", problem.lam == 0)
    if not problem.sample.family.quadratic and key not in cache:
        _search(problem)
        cache[key] = True


def _search(problem: Problem) -> None:
    margins = problem.sample.loss.margins()
    K = margins.shape[1] // len(problem.sample.weights)
    if problem.intercept:
        for moves in (margins @ np.repeat(np.eye(K), margins.shape[1] // K, axis=0)).T:
            if (moves > 0).any() != (moves < 0).any():
                reason = "a class never occurs in y" if K > 1 else f"every y is {problem.sample.y[0]:g}"
                raise NoMinimiser(f"the problem has no minimiser: {reason}, so the intercept runs off to infinity")
    lower, upper = problem.box
    unpenalised = (problem.penalty_factor == 0) | (problem.lam == 0)
    columns = np.flatnonzero(unpenalised & (np.isinf(lower) | np.isinf(upper)))
    if len(columns) and margins.nnz and (runaway := _runaway_columns(problem, columns, margins, K)):
        names = ", ".join(map(str, runaway[:10])) + (", ..." if len(runaway) > 10 else "")
        raise NoMinimiser(
            f"the problem has no minimiser: y is separable along the unpenalised column{'s' * (len(runaway) > 1)} "
            f"{names} of X (counting predictors from 0), so the loss keeps falling. Penalise or bound the coefficients"
        )


def _runaway_columns(problem: Problem, columns: Any, margins: Matrix, K: int) -> list[int]:
    from scipy import sparse

    from oracle.core import exact

    block = problem.sample.design.columns(columns)
    n = block.shape[0]
    # The first variable is the intercept. Where it is free, columns may be centred, which the programme needs.
    centre = np.zeros(len(columns) + 1)
    if problem.intercept and not sparse.issparse(block):
        centre[1:] = np.median(block, axis=0)
    block = sparse.hstack([sparse.csc_array(np.ones((n, 1))), sparse.csc_array(block)], format="csc")
    centred = sparse.csc_array(block.toarray() - centre) if centre.any() else block
    lower, upper = problem.box
    may_fall, may_rise = (np.tile(np.append(problem.intercept, np.isinf(b[columns])), K) for b in (lower, upper))
    direction, strict = _falling_direction(margins @ sparse.block_diag([centred] * K), may_fall, may_rise)
    if not strict.any():
        return []
    intercepts = problem.intercept & (np.arange(len(direction)) % len(centre) == 0)  # They take up a centre's rounding.
    moving = np.flatnonzero((direction != 0) | intercepts)
    responses, variables = np.divmod(moving, len(centre))
    vectors = exact.rationals(block[:, variables].toarray().T) - exact.rationals(centre[variables, None])
    moves = exact.margins_of(margins, vectors, responses)
    # Adjust the direction so that the margins which the programme left at about zero are exactly zero.
    step = exact.rationals(direction[moving])
    basis, combinations = exact.relations(moves[:, ~strict])
    step[basis] -= combinations @ step
    gains = step @ moves
    allowed = ((step >= 0) | may_fall[moving]) & ((step <= 0) | may_rise[moving])
    if not (allowed.all() and (gains >= 0).all() and (gains > 0).any()):
        return []
    return sorted({int(columns[j - 1]) for j in variables[step != 0] if j})


def _falling_direction(moves: Matrix, may_fall: Mask, may_rise: Mask) -> tuple[Array, Mask]:
    """A direction d with moves @ d >= 0 and, if there is one, with some rows positive. Also those rows."""
    from scipy import optimize, sparse

    size = abs(moves).max(axis=0).toarray().ravel()
    unit = np.divide(1.0, size, out=np.zeros(len(size)), where=size > 0)
    scaled = moves @ sparse.diags_array(unit)
    total = scaled.sum(axis=0)
    # As d scales freely, the rows' total ends at 0 or at its cap. With no unknowns but d, there are few pivots.
    result = optimize.milp(
        -total,
        constraints=[(scaled, 0, np.inf), (total, 0, moves.shape[0])],
        bounds=(np.where(may_fall, -np.inf, 0), np.where(may_rise, np.inf, 0)),
        options={"presolve": False},
    )
    direction = np.zeros(len(size)) if result.x is None else result.x
    return direction * unit, scaled @ direction > ROUNDING * (abs(scaled) @ abs(direction)).max()
