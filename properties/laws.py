"""The laws: changes to a problem whose effect on the optimum is known.

A law takes a problem and an amount c > 0. It returns the changed problem, and what an optimum of the first becomes
in the second. Where its conditions do not hold it raises Inapplicable.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from oracle.conventions.rules import from_strengths
from oracle.core.arithmetic import Array, Indices
from oracle.core.design import dense
from oracle.core.families import FAMILIES
from oracle.core.problem import Problem

MOST_REPEATS = 100  # Of one row: heavier weights would make a huge problem.
QUADRATIC = tuple(name for name, loss in FAMILIES.items() if loss.quadratic)


class Inapplicable(Exception):
    """The check has nothing to say about this problem or this solver. The message gives the reason."""


@dataclass(frozen=True, eq=False)
class Twin:
    change: str  # What was done to the problem, and what that does to the optimum.
    problem: Problem
    carry: Callable[[Array, Array], tuple[Array, Array]] = lambda coef, intercept: (coef, intercept)


Law: TypeAlias = Callable[[Problem, float], Twin]


def scale_y(problem: Problem, c: float) -> Twin:
    if problem.family == "cox":
        times = np.append(np.full(problem.y.shape[1] - 1, c), 1.0)
        return Twin(f"multiplying the times by {c:g} changes nothing", problem.replace(y=problem.y * times))
    if problem.family in QUADRATIC:  # The loss and the ridge term grow by c^2, and the lasso term only by c.
        scaled = problem.replace(y=problem.y * c, offset=problem.offset * c, **_box(problem, c))
        change = f"multiplying y, the offset, the bounds and the L1 strength by {c:g} multiplies the answer by it"
        return Twin(change, _strengthened(scaled, c, 1.0), lambda b, b0: (b * c, b0 * c))
    power = {"poisson": 1.0, "gamma": 2.0, "tweedie": problem.power}.get(problem.family)
    if power is None or not problem.intercept:
        raise Inapplicable("scaling y needs a Gaussian or Cox model, or a log link with an intercept")
    gain = c ** (2 - power)
    scaled = problem.replace(y=problem.y * c, lam=problem.lam * gain)
    change = f"multiplying y by {c:g} and lambda by {gain:g} only adds log({c:g}) to the intercept"
    return Twin(change, scaled, lambda b, b0: (b, b0 + math.log(c)))


def scale_x(problem: Problem, c: float) -> Twin:
    scaled = problem.replace(X=dense(problem.X) * c, **_box(problem, 1 / c))
    scaled = scaled if problem.standardize else _strengthened(scaled, c, c * c)
    change = f"multiplying X by {c:g}, with the penalty and bounds to match, divides the coefficients by it"
    return Twin(change, scaled, lambda b, b0: (b / c, b0))


def scale_column(problem: Problem, c: float) -> Twin:
    units = np.append(c, np.ones(problem.p - 1))
    scaled = problem.replace(X=dense(problem.X) * units, **_box(problem, 1 / units))
    if not problem.standardize and problem.lam > 0:
        _require(problem.alpha in (0, 1), "without standardize, no one penalty factor rescales both L1 and L2")
        scaled = scaled.replace(penalty_factor=problem.penalty_factor * units ** (2 - problem.alpha))
    change = f"multiplying column 0 by {c:g}, with its penalty and bounds to match, divides its coefficient by it"
    return Twin(change, scaled, lambda b, b0: ((b.T / units).T, b0))


def scale_weights(problem: Problem, c: float) -> Twin:
    return Twin(f"multiplying the weights by {c:g} changes nothing", problem.replace(weights=problem.weights * c))


def scale_factors(problem: Problem, c: float) -> Twin:
    scaled = problem.replace(penalty_factor=problem.penalty_factor * c, lam=problem.lam / c)
    return Twin(f"multiplying the penalty factors by {c:g} and dividing lambda by it changes nothing", scaled)


def shift_x(problem: Problem, c: float) -> Twin:
    _require_level(problem)
    shift = np.resize([-c / 2, c / 4], problem.p)
    absorbed = shift * problem.intercept
    shifted = problem.replace(X=dense(problem.X) + shift)
    change = "adding constants to the columns moves only the intercept"
    return Twin(change, shifted, lambda b, b0: (b, b0 - absorbed @ b))


def shift_y(problem: Problem, c: float) -> Twin:
    _require(problem.family in QUADRATIC and problem.intercept, "shifting y needs a Gaussian model with an intercept")
    shifted = problem.replace(y=problem.y - 5 * c)
    return Twin(f"taking {5 * c:g} from y moves only the intercept", shifted, lambda b, b0: (b, b0 - 5 * c))


def shift_offset(problem: Problem, c: float) -> Twin:
    _require_level(problem)
    shifted = problem.replace(offset=problem.offset - c)
    change = f"taking {c:g} from the offset moves only the intercept"
    return Twin(change, shifted, lambda b, b0: (b, b0 + c * problem.intercept))


def offset_in_y(problem: Problem, _: float) -> Twin:
    _require(problem.family in QUADRATIC, "only a Gaussian offset can be moved into y")
    moved = problem.replace(y=problem.y - problem.offset, offset=None)
    return Twin("an offset is the same as taking it from y", moved)


def flip_columns(problem: Problem, _: float) -> Twin:
    signs = np.resize([-1.0, -1.0, 1.0], problem.p)
    flipped = problem.replace(X=dense(problem.X) * signs, **_box(problem, signs))
    change = "negating some columns and their bounds negates their coefficients"
    return Twin(change, flipped, lambda b, b0: ((b.T * signs).T, b0))


def flip_y(problem: Problem, _: float) -> Twin:
    if problem.family == "multinomial":
        y = problem.y[:, ::-1] if problem.classes is None else -problem.y
        flipped = problem.replace(y=y, offset=problem.offset[:, ::-1])
        return Twin("reversing the classes reverses their coefficients", flipped, lambda b, b0: (b[:, ::-1], b0[::-1]))
    _require(problem.family in (*QUADRATIC, "binomial", "probit"), f"a {problem.family} response cannot be flipped")
    y = -problem.y if problem.family in QUADRATIC else 1 - problem.y
    flipped = problem.replace(y=y, offset=-problem.offset, **_box(problem, -1.0))
    return Twin("flipping y, the offset and the bounds negates the answer", flipped, lambda b, b0: (-b, -b0))


def permute_rows(problem: Problem, _: float) -> Twin:
    order = _shuffled(problem.n)
    return Twin("the order of the rows changes nothing", problem.replace(**_rows(problem, order)))


def permute_columns(problem: Problem, _: float) -> Twin:
    order = _shuffled(problem.p)
    permuted = problem.replace(**_columns(problem, order))
    return Twin("reordering the columns reorders the coefficients", permuted, lambda b, b0: (b[order], b0))


def repeat_rows(problem: Problem, _: float) -> Twin:
    _require(problem.ties != "efron", "under Efron's rule a repeated row is a new tie")
    doubled = problem.replace(**_rows(problem, np.tile(np.arange(problem.n), 2)))
    return Twin("giving every row twice changes nothing", doubled)


def integer_weights(problem: Problem, _: float) -> Twin:
    _require(problem.ties != "efron", "under Efron's rule a repeated row is a new tie")
    counts = problem.weights
    whole = np.array_equal(counts, np.round(counts)) and 1 <= counts.min() <= counts.max() <= MOST_REPEATS
    _require(whole, f"the weights are not whole numbers from 1 to {MOST_REPEATS}")
    repeated = _rows(problem, np.repeat(np.arange(problem.n), counts.astype(int))) | {"weights": None}
    return Twin("whole-number weights are the same as repeated rows", problem.replace(**repeated))


def zero_weight(problem: Problem, c: float) -> Twin:
    rows = _rows(problem, np.append(problem.n - 1, np.arange(problem.n)))
    rows["X"][0] = c * (1 - rows["X"][0])
    rows["weights"][0] = 0.0
    return Twin("a new first row of weight 0 changes nothing", problem.replace(**rows))


def zero_column(problem: Problem, _: float) -> Twin:
    _require(problem.lower[0] <= 0 <= problem.upper[0], "the bounds of the column to be copied exclude 0")
    columns = _columns(problem, np.append(0, np.arange(problem.p)))
    columns["X"][:, 0] = 0.0
    change = "a new first column of zeros changes nothing"
    return Twin(change, problem.replace(**columns), lambda b, b0: (np.insert(b, 0, 0.0, axis=0), b0))


def duplicate_columns(problem: Problem, _: float) -> Twin:
    _require(problem.alpha < 1 and problem.lam > 0, "only a ridge term makes duplicates share a coefficient equally")
    order = np.tile(np.arange(problem.p), 2)
    doubled = problem.replace(**_columns(problem, order))
    doubled = _strengthened(doubled.replace(**_box(doubled, 0.5)), 1.0, 2.0)
    change = "with every column twice, the bounds halved and the L2 strength doubled, the copies share equally"
    return Twin(change, doubled, lambda b, b0: (b[order] / 2, b0))


def standardize_by_hand(problem: Problem, _: float) -> Twin:
    _require(problem.standardize and bool(problem.scale.all()), "it needs standardize, and no constant column")
    scale = problem.scale
    scaled = problem.replace(X=dense(problem.X) / scale, standardize=False, **_box(problem, scale))
    change = "standardize is the same as dividing each column by its standard deviation"
    return Twin(change, scaled, lambda b, b0: ((b.T * scale).T, b0))


def alpha_at_zero_lambda(problem: Problem, _: float) -> Twin:
    _require(problem.lam == 0, "lambda is not 0")
    return Twin("alpha has no effect at lambda = 0", problem.replace(alpha=0.25 if problem.alpha > 0.5 else 0.75))


_ALL: tuple[Law, ...] = (
    scale_y, scale_x, scale_column, scale_weights, scale_factors, shift_x, shift_y, shift_offset, offset_in_y,
    flip_columns, flip_y, permute_rows, permute_columns, repeat_rows, integer_weights, zero_weight, zero_column,
    duplicate_columns, standardize_by_hand, alpha_at_zero_lambda,
)  # fmt: skip
LAWS = {law.__name__.replace("_", "-"): law for law in _ALL}


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise Inapplicable(reason)


def _require_level(problem: Problem) -> None:
    _require(problem.intercept or problem.family == "cox", "there is no intercept to absorb a shift")


def _strengthened(problem: Problem, l1_gain: float, l2_gain: float) -> Problem:
    gain, alpha = from_strengths(problem.alpha * l1_gain, (1 - problem.alpha) * l2_gain)
    return problem.replace(lam=problem.lam * gain, alpha=alpha)


def _box(problem: Problem, gain: float | Array) -> dict[str, Any]:
    """The bounds on gain * b."""
    ends = problem.lower * gain + 0.0, problem.upper * gain + 0.0  # Adding 0.0 turns -0.0 into 0.0.
    return {"lower": np.minimum(*ends), "upper": np.maximum(*ends)}


def _shuffled(size: int) -> Indices:
    """The odd places, then the even ones backwards."""
    return np.concatenate([np.arange(1, size, 2), np.arange(0, size, 2)[::-1]])


def _rows(problem: Problem, order: Indices) -> dict[str, Any]:
    arrays = {"X": dense(problem.X), "y": problem.y, "weights": problem.weights, "offset": problem.offset}
    arrays |= {} if problem.strata is None else {"strata": problem.strata}
    return {name: values[order] for name, values in arrays.items()}


def _columns(problem: Problem, order: Indices) -> dict[str, Any]:
    arrays = {name: getattr(problem, name)[order] for name in ("penalty_factor", "lower", "upper")}
    return arrays | {"X": dense(problem.X)[:, order]}
