"""A change of units that leaves a problem's numbers near 1, which an interior-point method needs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from oracle.core.arithmetic import Array, Matrix
from oracle.core.problem import Problem

POWERS = {"poisson": 1.0, "gamma": 2.0}  # As members of the Tweedie family.


class Rows(NamedTuple):
    """The rows of positive weight. y and offset are n x K, w sums to 1, and t is the responses' scale."""

    X: Matrix
    y: Array
    w: Array
    offset: Array
    t: Array


def rows(problem: Problem) -> Rows:
    sample = problem.sample
    n = len(sample.weights)
    X = sample.design.columns(np.arange(problem.p))
    t = np.ones(problem.coef_shape[1:] or 1) if problem.response_scale is None else problem.response_scale
    return Rows(X, sample.y.reshape(n, -1), sample.weights / sample.weights.sum(), sample.offset.T.reshape(n, -1), t)


@dataclass(frozen=True)
class Units:
    """New data whose mean loss at (b0, b), times `objective`, is the problem's mean loss, up to a constant, at

    coefficients = coef * b,    intercept = shift + spread * b0 - centre . coefficients.
    """

    X: Matrix
    y: Array
    offset: Array
    centre: Array
    shift: Array
    spread: Array
    coef: Array
    column: Array  # `coef` as the penalty sees it, which is without the responses' scale.
    objective: float


def natural_units(problem: Problem) -> Units:
    X, y, w, offset, t = rows(problem)
    shift, objective, noise = np.zeros(offset.shape[1]), 1.0, 1.0
    if problem.family in ("gaussian", "mgaussian"):
        shift = w @ (y - offset) * problem.intercept
        y, offset = (y - offset - shift) / t, np.zeros_like(offset)
        objective = float(np.sum(w @ y**2)) or 1.0
        noise = np.sqrt(objective)
        y = y / noise
    elif (power := POWERS.get(problem.family, problem.power)) and y.any():
        mean = w @ y
        shift = (np.log(mean) - w @ offset) * problem.intercept
        y, offset, objective = y / mean, offset + shift - np.log(mean), mean.item() ** (2 - power)

    moments = problem.sample.moments
    centre = np.zeros(problem.p)
    if (problem.intercept or problem.family == "cox") and not sparse.issparse(X):
        X, centre = X - moments.mean, moments.mean
    size = np.sqrt(moments.variance + (moments.mean - centre) ** 2)
    # A column so small that the penalty outweighs it takes its unit from the penalty.
    size = np.max([size, problem.l1 * noise / objective, np.sqrt(problem.l2 / objective) * noise], axis=0)
    size[size == 0] = 1.0
    column = noise / size
    return Units(
        X @ sparse.diags_array(1 / size), y, offset, centre, shift, noise * t, np.outer(column, t), column, objective
    )
