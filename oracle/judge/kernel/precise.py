"""Arb's ball arithmetic at high precision, on numpy arrays of its numbers. It settles what double precision cannot."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from oracle.core import exact
from oracle.core.arithmetic import Array, Indices, Mask, Matrix, Numbers
from oracle.core.design import dense
from oracle.core.sample import Sample
from oracle.judge.kernel.balls import Ball
from oracle.judge.kernel.enclosing import Enclosing

BITS = 320
_LOCK = threading.RLock()


@contextmanager
def high_precision() -> Iterator[None]:
    """flint's precision is global. A lower one would widen the balls, never falsify them."""
    with _LOCK:
        before, ctx.prec = ctx.prec, BITS
        try:
            yield
        finally:
            ctx.prec = before


def _float_above(x: Any) -> float:
    edge = arb(x).upper()
    if not edge.is_finite():
        return math.inf
    nearest = float(edge)
    return nearest if math.isfinite(nearest) and arb(nearest) >= edge else math.nextafter(nearest, math.inf)


_lift = np.frompyfunc(arb, 1, 1)
_above = np.frompyfunc(_float_above, 1, 1)
_sqrt = np.frompyfunc(lambda x: arb(x).nonnegative_part().sqrt(), 1, 1)


@np.vectorize(otypes=[object])
def _log_ndtr(x: Any) -> Any:
    if x < -1000:  # Further out, Arb's erfc gives up. erfc(z) = U(1/2, 1/2, z^2) exp(-z^2) / sqrt(pi).
        return ((x * x / 2).hypgeom_u(0.5, 0.5) / (2 * arb.pi().sqrt())).log() - x * x / 2
    tail = (abs(x) / arb(2).sqrt()).erfc() / 2
    return (-tail).log1p() if x > 0 else ((-x / arb(2).sqrt()).erfc() / 2).log()


def to_matrix(values: Any) -> Any:
    return arb_mat(*values.shape, values.ravel().tolist())


def _times(x: Numbers, matrix: Any) -> Numbers:
    product = to_matrix(x.reshape(math.prod(x.shape[:-1]), x.shape[-1])) * matrix
    return np.array(product.entries(), dtype=object).reshape(*x.shape[:-1], matrix.ncols())


@dataclass(frozen=True)
class PreciseColumns:
    values: Array

    @property
    def shift(self) -> Array:
        return np.zeros(self.values.shape[1])

    @cached_property
    def matrix(self) -> Any:
        return to_matrix(self.values)

    def dot(self, coef: Numbers) -> Numbers:
        return _times(coef, self.matrix.transpose())

    def tdot(self, residual: Numbers) -> Numbers:
        return _times(residual, self.matrix)

    def take(self, positions: Indices) -> "PreciseColumns":
        return self if len(positions) == self.values.shape[1] else PreciseColumns(self.values[:, positions])


class Precise(Enclosing):
    def lift(self, x: Any) -> Numbers:
        return _lift(x)

    def mid(self, x: Numbers) -> Any:
        return np.asarray(x, dtype=object).astype(float)

    def pi(self) -> Numbers:
        return arb.pi()

    def log_ndtr(self, x: Numbers) -> Numbers:
        return _log_ndtr(x)

    def sqrt(self, x: Numbers) -> Numbers:
        return _sqrt(x)

    def sum(self, x: Numbers, axis: int | None = None) -> Numbers:
        return np.sum(x, axis=axis, initial=arb(0))

    def apply(self, sparse: Matrix, x: Numbers) -> Numbers:
        return _lift(exact.apply(sparse, x))

    def bounds(self, x: Numbers) -> tuple[Any, Any]:
        return -np.asarray(_above(-x), dtype=float), np.asarray(_above(x), dtype=float)[()]

    def where(self, mask: Mask, x: Numbers, otherwise: Numbers) -> Numbers:
        return _lift(np.where(mask, x, otherwise))

    def join(self, parts: list[Numbers], axis: int = -1) -> Numbers:
        return np.concatenate(parts, axis)

    def solve(self, matrix: Numbers, vector: Numbers) -> Numbers | None:
        try:
            solution = to_matrix(matrix).solve(to_matrix(vector[:, None]), algorithm="precond")
        except ZeroDivisionError:
            return None
        return np.array(solution.entries(), dtype=object)

    def columns(self, sample: Sample, which: Indices, *, may_shift: bool) -> PreciseColumns:
        return PreciseColumns(dense(sample.design.columns(which)))

    def variances(self, sample: Sample, which: Indices) -> Numbers:
        w, columns = sample.loss_in(self).w, self.columns(sample, which, may_shift=False)
        centred = columns.values - columns.tdot(w)
        return _times(w, to_matrix(centred * centred))


PRECISE = Precise()


def to_ball(x: Numbers) -> Ball:
    """Arb numbers, enclosed in double precision."""
    mid = PRECISE.mid(x)
    return Ball(mid, PRECISE.bounds(abs(x - mid))[1])


def from_ball(x: Ball) -> Numbers:
    return _lift(x.mid) + _lift(x.radius) * arb(0, 1)
