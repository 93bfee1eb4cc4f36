"""Weighted means and standard deviations of the columns, with a bound on their rounding error."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Matrix
from oracle.core.design import TILE, Design, is_sparse

EPS = float(np.finfo(float).eps)
SMALLEST_VARIANCE = 1e-250  # Below this, squares may have underflowed.


@dataclass(frozen=True)
class Moments:
    """`variance` is exactly 0 for a constant column and only there. It lies within `error` of the exact variance.

    One too small to compute is given as SMALLEST_VARIANCE.
    """

    mean: Array
    variance: Array
    error: Array


def moments(design: Design, weights: Array) -> Moments:
    """One pass over X, and more only if some column's mean dwarfs its spread."""
    w = weights / math.fsum(weights.tolist())
    mean, square = design.over_rows(_power_sums, w)
    variance, error = square - mean**2, _error(design, square)
    cancelled = np.flatnonzero(variance <= square / 8 + SMALLEST_VARIANCE)
    if design.sparse:  # Such columns are nearly full or empty, so a few at a time can be made dense.
        block = design.columns(cancelled)
        stored = np.flatnonzero(np.diff(block.indptr))
        error[cancelled] = 0.0
        for at in range(0, len(stored), step := TILE // len(w) + 1):
            group = cancelled[stored[at : at + step]]
            dense = Design(block[:, stored[at : at + step]].toarray())
            mean[group], variance[group], error[group] = _centred(dense, w, mean[group])
    elif len(cancelled):
        mean[cancelled], variance[cancelled], error[cancelled] = _centred(design, w, mean)[:, cancelled]
    return Moments(mean, variance, error)


def column_squares(design: Design) -> Array:
    """The computed sum of the squares of each column."""
    squares: Array = design.over_rows(_power_sums, np.ones(design.shape[0]))[1]
    return squares


def _centred(design: Design, w: Array, mean: Array) -> Array:
    """Mean, variance and error, from sums about a rough mean."""
    shift, square = design.over_rows(lambda tile, w, mean: _power_sums(tile - mean, w, None), w, mean)
    variance = np.maximum(square - shift**2, np.maximum(EPS * square, SMALLEST_VARIANCE))
    error = _error(design, square) + SMALLEST_VARIANCE * (variance == SMALLEST_VARIANCE)
    found = np.stack([mean + shift, variance, error])
    if (variance > error).all():
        return found
    # Some column may be constant, which only comparing its entries can show.
    one_row = design.tdot(1.0 * (np.arange(len(w)) == w.argmax()))
    differing = design.over_rows(lambda tile, counts, row: counts @ (tile != row), np.ones(len(w)), one_row)
    return np.where(differing > 0, found, [one_row, 0 * mean, 0 * mean])


def _error(design: Design, square: Array) -> Array:
    # Both sums are off by at most (depth + 5) EPS / 2 of their terms' sizes, and mean^2 <= square.
    return 2 * EPS * (design.depth + 8) * square


def _power_sums(tile: Matrix, w: Array, _: Any) -> Array:
    if is_sparse(tile):
        return np.stack([w @ tile, w @ tile.power(2)])
    even = len(w) and (w == w[0]).all()  # Then no squared copy is needed.
    return np.stack([w @ tile, w[0] * np.einsum("ij,ij->j", tile, tile) if even else w @ (tile * tile)])
