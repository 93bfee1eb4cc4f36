"""Which Hessian a Newton step uses: on which variables, in which form, and how long ago it was built."""

import math

import numpy as np
from numpy import count_nonzero

from oracle.core.arithmetic import Array, Mask
from oracle.core.families.base import Expansion
from oracle.fast.active_set import Face, Move, minimise
from oracle.fast.columns import Columns
from oracle.fast.conjugate import Dual, Iterative
from oracle.fast.gram import Gram
from oracle.fast.hessian import Hessian
from oracle.fast.penalties import Lasso

CHEAP_GRAM = 1e6  # Multiplications that take less time than choosing among the variables would.
DENSE_LIMIT, SPARSE_LIMIT = 3000, 250  # Variables beyond which conjugate gradients are quicker than factorising.
MEMORY_LIMIT = 8000  # Variables beyond which they are used even if they are slow.


class Model:
    """The quadratic model of the loss. Its Hessian is kept for as long as that is quicker than building another."""

    def __init__(self, quadratic: bool) -> None:
        self.quadratic = quadratic
        self.hessian: Hessian | None = None
        self.whole = False  # Whether its variables are 0, 1, 2, ..., so that nothing need be gathered.
        self.drift = 0.0  # How far eta has moved since it was built, which is about how wrong it is.
        self.factorise = False  # Whether conjugate gradients have struggled.

    @property
    def exact(self) -> bool:
        return self.hessian is None or self.hessian.exact

    def moved(self, distance: float) -> None:
        """Note a step of this root mean square in eta, and forget the Hessian if a new one would pay for itself."""
        if self.quadratic or self.hessian is None:
            return
        error = distance * (self.drift + distance)  # About what the step leaves to do.
        self.drift += distance
        if not self.drift < 0.5:
            self.hessian = None
        elif error > 1e-16:
            digits = math.log(1e-16 / error)
            if digits / math.log(self.drift) - digits / math.log(error) > self.hessian.cost():
                self.hessian = None

    def minimise(
        self,
        held: Columns,
        at: Expansion,
        penalty: Lasso,
        x: Array,
        gradient: Array,
        slope: Array,
        noise: Array,
        tolerance: float,
    ) -> Move | None:
        hessian = self.hessian
        if (
            hessian is None
            and held.dense
            and held.shape[-1] * len(x) ** 2 <= CHEAP_GRAM
            and len(x) <= 2 * at.gradient.size
        ):
            hessian = self.hessian = Gram(held, at, np.arange(len(x)))
            self.whole, self.drift = True, 0.0
        elif hessian is None or not (self.whole and len(hessian.variables) == len(x) and hessian.exact):
            hessian = self.hessian = self._covering(held, at, penalty, penalty.norms(np.abs(x) + np.abs(slope)) > 0)
            self.whole = len(hessian.variables) == len(x) and not count_nonzero(hessian.variables - np.arange(len(x)))
        hessian.tolerance = tolerance
        if self.whole:
            return minimise(Face(hessian, penalty, x, gradient, slope, noise), self.quadratic)
        own = hessian.variables
        move = minimise(Face(hessian, penalty.take(own), x[own], gradient[own], slope[own], noise[own]), self.quadratic)
        if move:
            point, step = x.copy(), np.zeros(len(x))
            point[own], step[own] = move.point, move.step
            move.point, move.step = point, step
        return move

    def _covering(self, held: Columns, at: Expansion, penalty: Lasso, wanted: Mask) -> Hessian:
        """A Hessian whose variables include the wanted ones."""
        old, count = self.hessian, count_nonzero(wanted)
        self.factorise |= old is not None and old.struggling
        form = self._form(held, penalty, count)
        if form is Gram and self.quadratic and len(wanted) <= 3 * count + 200:
            wanted[:] = True
        if (
            old is not None
            and type(old) is form
            and len(old.variables) <= (4 * count + 300 if old.exact else 1.2 * count)
        ):
            missing = wanted.copy()
            missing[old.variables] = False
            if not count_nonzero(missing):
                return old
            if isinstance(old, Gram) and len(held.shape) == 1:
                old.extend(held, missing.nonzero()[0])
                return old
        self.drift = 0.0
        return form(held, at, wanted.nonzero()[0])

    def _form(self, held: Columns, penalty: Lasso, count: int) -> type[Hessian]:
        if self.factorise and count <= MEMORY_LIMIT:
            return Gram
        if held.dense and penalty.l2 is not None and count > 2 * math.prod(held.shape) + 200:
            return Dual
        return Gram if count <= (DENSE_LIMIT if held.dense else SPARSE_LIMIT) else Iterative
