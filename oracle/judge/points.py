"""Where the judge looks: near-optimal points and the columns worth enclosing.

No choice made here is trusted. The proof relies only on `feasible`, `restricted`, `extended` and `support`.
"""

import numpy as np

from oracle.core.arithmetic import Array, Indices, Mask
from oracle.core.design import Design, dense
from oracle.core.errors import NoMinimiser
from oracle.core.existence import require_minimiser
from oracle.core.families.base import SingleLoss
from oracle.core.problem import Problem
from oracle.core.stacking import stacked, stacked_box
from oracle.fast import descend
from oracle.judge.kernel.block import Block

PRECISE_LIMIT = 2 * 10**9  # Multiplications in one high-precision Hessian: about a minute.
PRECISE_ENTRIES = 3 * 10**6


def restricted(point: Array, which: Indices) -> Array:
    return point[..., np.concatenate([[0], which + 1])]


def extended(problem: Problem, values: Array, which: Indices) -> Array:
    point = np.zeros((*values.shape[:-1], problem.p + 1))
    point[..., np.concatenate([[0], which + 1])] = values
    return point


def feasible(problem: Problem, point: Array) -> Array:
    """The nearest point within the bounds."""
    return np.clip(point, *stacked_box(problem))


def best_point(problem: Problem, start: Array | None = None) -> Array:
    """The fast solver's optimum, made finite and feasible here because the proof relies on both."""
    # From a dense answer to a wide problem, as interior-point methods give, it is quicker to start afresh.
    warm = None if start is None or len(support(start)) > problem.n else (start.T[1:], start.T[0])
    solution = descend(problem, warm)
    return feasible(problem, np.nan_to_num(stacked(solution.coef, solution.intercept), posinf=0, neginf=0))


def best_within(problem: Problem, which: Indices, start: Array) -> Array:
    """The best point that uses only these columns."""
    per_column = {name: getattr(problem, name)[which] for name in ("penalty_factor", "lower", "upper")}
    try:
        values = best_point(problem.replace(X=Design(problem.X).columns(which), **per_column), start)
    except NoMinimiser:
        require_minimiser(problem)  # Says the same, with the right numbers for the columns.
        raise
    return restricted(feasible(problem, extended(problem, values, which)), which)


def null_point(problem: Problem) -> Array:
    """The best intercept when every coefficient is 0, as a point of the block with no columns."""
    sample = problem.sample
    if not problem.intercept:
        return np.zeros((*problem.coef_shape[1:], 1))
    if isinstance(sample.loss, SingleLoss) and problem.given["offset"] is None:
        mean = sample.y[0] + sample.loss.w @ (sample.y - sample.y[0])
        if np.isfinite(intercept := sample.loss.link(np.array([mean]))).all():
            return intercept
    bare = problem.replace(X=np.zeros((problem.n, 1)), lam=1.0, alpha=1.0, penalty_factor=None, standardize=False,
                           lower=None, upper=None)  # fmt: skip
    return best_point(bare)[..., :1]


def support(point: Array) -> Indices:
    return np.flatnonzero(np.atleast_2d(point)[:, 1:].any(axis=0))


def watched(problem: Problem, point: Array) -> Indices:
    """The columns to enclose closely. One pass in floats is expected to dismiss the rest."""
    lower, upper = problem.box
    chosen = ((problem.penalty_factor == 0) | (problem.lam * problem.alpha == 0)) & (lower < upper)
    chosen[support(point)] = True
    return np.arange(problem.p) if 2 * chosen.sum() > problem.p else np.flatnonzero(chosen)


def unpenalised(problem: Problem) -> Mask:
    """The columns that are free to move at no cost."""
    lower, upper = problem.box
    mask: Mask = ((problem.penalty_factor == 0) | (problem.lam == 0)) & (lower < upper)
    return mask


def within_precise_limit(problem: Problem, columns: int, solved: int) -> bool:
    """Whether Arb can afford this many columns, and a linear system in `solved` of them."""
    rows, variables = problem.sample.offset.size, (solved + 1) * int(np.prod(problem.coef_shape[1:]))
    return rows * columns <= PRECISE_ENTRIES and (rows + variables) * variables**2 <= PRECISE_LIMIT


def independent_active(block: Block, values: Array) -> Mask:
    """Penalised entries off zero and off their bounds, in columns that are far from dependent on one another."""
    from scipy.linalg import lapack

    lower, upper = block.box
    inside = (lower < values) & (values < upper)
    active = inside & (values != 0) & block.penalised
    chosen = np.atleast_2d(active | (inside & ~block.penalised))[:, 1:].any(axis=0)
    if not 0 < chosen.sum() <= min(2000, 10**8 // block.problem.n):
        return np.zeros(values.shape, bool)
    Z = dense(block.problem.sample.design.columns(block.which[chosen]))
    Z -= Z.mean(axis=0) * block.problem.intercept
    gram = Z.T @ Z
    # Pivoted Cholesky takes the largest diagonal first, and the unpenalised columns must be among those taken.
    unit = np.where(block.penalised[1:][chosen], 1.0, 10.0) / np.sqrt(np.maximum(np.diag(gram), 1e-300))
    _, pivots, rank, _ = lapack.dpstrf(gram * unit * unit[:, None], tol=1e-7)
    kept = np.zeros(len(lower), bool)
    kept[1 + np.flatnonzero(chosen)[pivots[:rank] - 1]] = True
    mask: Mask = active & kept
    if block.problem.family == "multinomial":
        mask[-1] &= ~mask.all(axis=0)
    return mask
