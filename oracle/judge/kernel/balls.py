"""Ball arithmetic on numpy arrays, with a-priori bounds around BLAS. It is as fast as the data is large."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Indices, Mask, Matrix, Numbers
from oracle.core.design import Design
from oracle.core.sample import Sample
from oracle.judge.kernel.enclosing import Enclosing

EPS = 2.0**-52  # Twice the relative error of + - * / and sqrt, so that k EPS bounds that of k of them in a row.
LIBM = 8 * EPS  # Assumed of numpy's exp, log and log1p.
SPECIAL = 2.0**-40  # Assumed of scipy's log_ndtr.
GROW = 1 + 2.0**-20  # Covers the rounding of a radius: up to 2^31 operations on positive terms.
TINY = 1e-290  # Covers underflow in as many operations.
BLOCK = 64  # Terms in each partial sum: short sums have small rounding errors.
BAND = 128  # Columns in each partial product, likewise.


class Ball:
    """The numbers within `rad` of `mid`. A radius of None means exact, and a NaN anywhere means unknown."""

    __slots__ = ("mid", "rad")
    __array_ufunc__ = None  # So that array + ball comes here.

    def __init__(self, mid: Any, rad: Any = None) -> None:
        self.mid, self.rad = mid, rad

    @property
    def radius(self) -> Any:
        return np.zeros(np.shape(self.mid)) if self.rad is None else self.rad

    def __getitem__(self, index: Any) -> "Ball":
        return Ball(self.mid[index], None if self.rad is None else self.rad[index])

    def __neg__(self) -> "Ball":
        return Ball(-self.mid, self.rad)

    def __abs__(self) -> "Ball":
        return Ball(abs(self.mid), self.rad)

    def __add__(self, other: Any) -> "Ball":
        other = _ball(other)
        return _rounded(self.mid + other.mid, EPS, self.rad, other.rad)

    def __sub__(self, other: Any) -> "Ball":
        other = _ball(other)
        return _rounded(self.mid - other.mid, EPS, self.rad, other.rad)

    def __mul__(self, other: Any) -> "Ball":
        a, b = self, _ball(other)
        from_a = None if a.rad is None else a.rad * (abs(b.mid) if b.rad is None else abs(b.mid) + b.rad)
        return _rounded(a.mid * b.mid, EPS, from_a, None if b.rad is None else b.rad * abs(a.mid))

    def __truediv__(self, other: Any) -> "Ball":
        a, b = self, _ball(other)
        mid, least = np.divide(a.mid, b.mid), np.abs(b.mid) if b.rad is None else np.maximum(abs(b.mid) - b.rad, 0.0)
        from_a = None if a.rad is None else a.rad / least
        return _rounded(mid, EPS, from_a, None if b.rad is None else abs(mid) * (b.rad / least))

    def __rsub__(self, other: Any) -> "Ball":
        return _ball(other) - self

    def __rtruediv__(self, other: Any) -> "Ball":
        return _ball(other) / self

    __radd__ = __add__
    __rmul__ = __mul__


def _ball(x: Any) -> Ball:
    return x if type(x) is Ball else Ball(x)


def _rounded(mid: Any, relative: float, inherited: Any, more: Any = None) -> Ball:
    """The ball around a result with this relative error of its own, and these errors from its operands."""
    rad = abs(mid)
    rad *= relative
    if inherited is not None:
        rad += inherited
    if more is not None:
        rad += more
    rad *= GROW
    rad += TINY
    return Ball(mid, rad)


def _linear(times: Callable[[Any], Any], absolute_times: Callable[[Any], Any], x: Ball, depth: int) -> Ball:
    """A x, from routines for A and |A| in which no term meets more than `depth` roundings, in any order."""
    spread = abs(x.mid)
    spread *= (depth + 1) * EPS
    spread += TINY
    if x.rad is not None:
        spread += x.rad
    return _rounded(times(x.mid), EPS, absolute_times(spread))


def _blocked_sum(values: Array, axis: int) -> Any:
    while values.shape[axis] > BLOCK:
        values = np.add.reduceat(values, np.arange(0, values.shape[axis], BLOCK), axis)
    return values.sum(axis)


def _blocked_dot(Z: Array, coef: Array) -> Array:
    product = coef[:, :BAND] @ Z[:, :BAND].T
    for start in range(BAND, Z.shape[1], BAND):
        product += coef[:, start : start + BAND] @ Z[:, start : start + BAND].T
    return product


def _row_lengths(sparse: Matrix) -> Indices:
    """The number of entries stored in each row of a CSR or CSC array."""
    return np.diff(sparse.indptr) if sparse.format == "csr" else np.bincount(sparse.indices, minlength=sparse.shape[0])


def _fullest_row(sparse: Matrix) -> int:
    return int(_row_lengths(sparse).max(initial=0))


def _large_means(design: Design) -> Array:
    """A typical entry of each column whose mean would drown its products in rounding error, and 0 for the others."""
    X, shift = design.matrix, np.zeros(design.shape[1])
    step = 1 + X.shape[0] // 16
    if not design.sparse:
        full, some = np.arange(len(shift)), np.asarray(X[::step], dtype=float)
    elif len(full := np.flatnonzero(_row_lengths(X.T) == X.shape[0])):
        some = X[:, full][::step].toarray()
    else:
        return shift
    shift[full] = np.where(abs(some[0]) > 8 * np.ptp(some, axis=0), some[0], 0.0)
    return shift


@dataclass(frozen=True)
class BallColumns:
    """The entries of `design` are those of X - shift, rounded once."""

    design: Design
    shift: Array

    def dot(self, coef: Ball) -> Ball:
        design, width = self.design, len(self.shift)
        if design.sparse:
            return self._product(design.over_columns, lambda Z, b: b @ Z.T, coef, _fullest_row(design.matrix) + 2)
        depth = min(width, BAND + width // BAND + len(design.grid[1]))
        return self._product(design.over_columns, _blocked_dot, coef, depth + 2)

    def tdot(self, residual: Ball) -> Ball:
        return self._product(self.design.over_rows, lambda Z, r: r @ Z, residual, self.design.depth + 2)

    def take(self, positions: Indices) -> "BallColumns":
        if len(positions) == len(self.shift):
            return self
        return BallColumns(Design(self.design.columns(positions)), self.shift[positions])

    @staticmethod
    def _product(over: Callable[..., Array], times: Callable[..., Array], x: Ball, depth: int) -> Ball:
        def run(values: Array, entries: Callable[[Matrix], Matrix]) -> Array:
            flat = values.reshape(math.prod(values.shape[:-1]), values.shape[-1])
            result = over(lambda Z, by_row, by_column: times(entries(Z), by_column if by_row is None else by_row), flat)
            return result.reshape(*values.shape[:-1], result.shape[-1])

        return _linear(lambda v: run(v, lambda Z: Z), lambda v: run(v, abs), x, depth)


class Balls(Enclosing):
    def lift(self, x: Any) -> Ball:
        return Ball(x)

    def mid(self, x: Ball) -> Any:
        return x.mid

    def pi(self) -> Ball:
        return Ball(np.pi, np.pi * EPS)

    def exp(self, x: Ball) -> Ball:
        mid = np.exp(x.mid)
        return _rounded(mid, LIBM, None if x.rad is None else (mid + TINY) * np.expm1(x.rad))

    def log(self, x: Ball) -> Ball:
        return _rounded(np.log(x.mid), LIBM, None if x.rad is None else x.rad / np.maximum(x.mid - x.rad, 0.0))

    def log1p(self, x: Ball) -> Ball:
        return _rounded(np.log1p(x.mid), LIBM, x.radius / np.maximum((1 + x.mid) * (1 - 2 * EPS) - x.radius, 0.0))

    def log_ndtr(self, x: Ball) -> Ball:
        # The slope, an inverse Mills ratio, is at most |x| + 1.
        return _rounded(super().log_ndtr(x.mid), SPECIAL, x.radius * (abs(x.mid) + x.radius + 1))

    def sqrt(self, x: Ball) -> Ball:
        mid = np.sqrt(np.maximum(x.mid, 0.0))
        return _rounded(mid, EPS, np.fmin(x.radius / mid, np.sqrt(x.radius)))

    def sum(self, x: Ball, axis: int | None = None) -> Ball:
        if axis is None:
            x, axis = Ball(x.mid.ravel(), None if x.rad is None else x.rad.ravel()), 0
        size = x.mid.shape[axis]
        depth = min(size, BLOCK * (1 + size.bit_length() // 6))
        return _linear(lambda v: _blocked_sum(v, axis), lambda v: v.sum(axis), x, depth)

    def apply(self, sparse: Matrix, x: Ball) -> Ball:
        return _linear(lambda v: (sparse @ v.T).T, lambda v: (abs(sparse) @ v.T).T, x, _fullest_row(sparse))

    def bounds(self, x: Ball) -> tuple[Any, Any]:
        if x.rad is None:
            return x.mid, x.mid
        return np.fmax(np.nextafter(x.mid - x.rad, -np.inf), -np.inf), np.fmin(
            np.nextafter(x.mid + x.rad, np.inf), np.inf
        )

    def largest(self, x: Ball) -> float:
        return float(np.fmin((abs(x.mid).max() + x.radius.max()) * GROW, np.inf))

    def where(self, mask: Mask, x: Numbers, otherwise: Numbers) -> Ball:
        a, b = _ball(x), _ball(otherwise)
        return Ball(np.where(mask, a.mid, b.mid), np.where(mask, a.radius, b.radius))

    def join(self, parts: list[Ball], axis: int = -1) -> Ball:
        return Ball(np.concatenate([x.mid for x in parts], axis), np.concatenate([x.radius for x in parts], axis))

    def solve(self, matrix: Ball, vector: Ball) -> Numbers | None:
        size = len(vector.mid)
        if size == 1:
            return vector / matrix[0] if abs(matrix.mid) > matrix.radius else None
        unit = 1 / np.sqrt(np.diag(matrix.mid))
        matrix, vector = matrix * unit * unit[:, None], vector * unit
        try:
            R = np.linalg.inv(matrix.mid)
        except np.linalg.LinAlgError:
            return None
        # For any R: if |I - R A| <= c < 1, then A is regular and |A^-1 v - R v| <= c |R v| / (1 - c).
        near, defect = (_linear(R.__matmul__, abs(R).__matmul__, x, size) for x in (vector, matrix))
        c = self.largest(self.sum(abs(np.eye(size) - defect), axis=1))
        if not c < 1:
            return None
        return _rounded(near.mid, 0.0, near.rad, c / (1 - c) * self.largest(near)) * unit

    def columns(self, sample: Sample, which: Indices, *, may_shift: bool) -> BallColumns:
        design = sample.design
        if len(which) < design.shape[1] or (design.in_memory and not design.sparse):
            design = Design(design.columns(which))
        shift = _large_means(design) if may_shift and len(which) else np.zeros(len(which))
        return BallColumns(replace(design, shift=shift) if shift.any() else design, shift)

    def variances(self, sample: Sample, which: Indices) -> Ball:
        return Ball(sample.moments.variance[which], sample.moments.error[which] + TINY)


BALLS = Balls()
