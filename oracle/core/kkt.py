"""Which optimality conditions an answer breaks. These explain a verdict and never decide one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from oracle.core.arithmetic import Array
from oracle.core.problem import Problem
from oracle.core.stacking import stacked, stacked_box


@dataclass(frozen=True)
class Violation:
    """`size` has no units: the broken slope over the spread of its column and of the residuals."""

    name: str
    size: float
    text: str


def violations(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, most: int = 5) -> list[Violation]:
    """The worst `most` conditions that the answer breaks, by however little, worst first."""
    x, (lower, upper) = stacked(*problem.answer(coef, intercept)), stacked_box(problem)
    if len(outside := np.argwhere(~(np.isfinite(x) & (x >= lower) & (x <= upper)))):
        return [_outside(at, x[at], lower[at[-1]], upper[at[-1]]) for at in map(tuple, outside[:most])]
    with np.errstate(all="ignore"):
        gradient, unit = _gradient_and_unit(problem, x)
        low, high = _allowed_gradient(problem, x, gradient)
        low, high = np.where(x == upper, -np.inf, low), np.where(x == lower, np.inf, high)
        size = np.nan_to_num(np.maximum(low - gradient, gradient - high) / unit, posinf=np.inf)
    worst = zip(*np.unravel_index(np.argsort(-size, axis=None)[:most], size.shape), strict=True)
    return [_sloping(at, x[at], gradient[at], low[at] + 0, high[at] + 0, size[at]) for at in worst if size[at] > 0]


def _outside(at: tuple[int, ...], value: float, lower: float, upper: float) -> Violation:
    return Violation(_name(at), np.inf, f"{_name(at)} = {value:.6g} is not a number in [{lower:g}, {upper:g}]")


def _sloping(at: tuple[int, ...], value: float, gradient: float, low: float, high: float, size: float) -> Violation:
    needed = f"{low:.6g}" if low == high else f"between {low:.6g} and {high:.6g}"
    text = f"at {_name(at)} = {value:.6g} the loss has gradient {gradient:.6g}, but KKT needs it to be {needed}"
    return Violation(_name(at), float(size), text)


def _name(at: tuple[int, ...]) -> str:
    *response, j = map(int, at)
    return f"coef{[j - 1, *response]}" if j else f"intercept{response or ''}"


def _gradient_and_unit(problem: Problem, x: Array) -> tuple[Array, Array]:
    sample = problem.sample
    fit = x[..., :1] + sample.design.dot(x[..., 1:])
    w = sample.weights / sample.weights.sum()
    residual = sample.loss.expand(sample.offset + fit).gradient
    flat = sample.loss.expand(sample.offset + (fit @ w)[..., None]).gradient  # Keeps a unit when the fit is perfect.
    mean, variance = sample.moments.mean, sample.moments.variance
    spread = np.sqrt(np.where(problem.intercept & (variance > 0), variance, variance + mean**2))
    gradient = np.concatenate([residual.sum(axis=-1, keepdims=True), sample.design.tdot(residual)], axis=-1)
    return gradient, np.append(1.0, spread) * np.sqrt(np.sum((residual**2 + flat**2) / w))


def _allowed_gradient(problem: Problem, x: Array, gradient: Array) -> tuple[Array, Array]:
    """Minus the subdifferential of the penalty. For a zero group, its extent along the gradient."""
    t = 1.0 if problem.response_scale is None else problem.response_scale[:, None]
    l1, l2, scaled = np.append(0.0, problem.l1), np.append(0.0, problem.l2), x / t
    size = np.linalg.norm(scaled, axis=0) if problem.grouped else np.abs(scaled)
    share = np.nan_to_num(np.abs(gradient * t) / np.linalg.norm(gradient * t, axis=0)) if problem.grouped else 1.0
    centre = -(l2 * scaled + l1 * np.nan_to_num(scaled / size))
    slack = l1 * share * (size == 0)
    return (centre - slack) / t, (centre + slack) / t
