"""Which Hessian a Newton step uses: on which variables, in which form, and how long ago it was built."""

import math

import numpy as np
from numpy import count_nonzero

from oracle.core.families.base import Expansion
from oracle.fast.active_set import Move, Point, minimise
from oracle.fast.columns import Columns
from oracle.fast.conjugate import Dual, Iterative
from oracle.fast.gram import Gram
from oracle.fast.hessian import Hessian
from oracle.fast.kronecker import Kronecker
from oracle.fast.penalties import Lasso

CHEAP_GRAM = 1e6  # Multiplications that take less time than choosing among the variables would.
SMALL_GRAM = 280  # Variables. Up to this, factorising always beats conjugate gradients.
SMALL_GROUPS = 80  # Up to this, the structure of a grouped squared error is not worth using.
DENSE_LIMIT = 3000  # Up to this it does for dense columns, once the face has settled or if it will be used again.
MEMORY_LIMIT = 8000  # Up to this it takes over if they struggle.
MOST_BLOCKED = 3  # Inexact steps can zigzag among kinks for ever. Exact ones settle each face.
SETTLING = 0.05  # The tolerance, asked of a Newton system, by which few coefficients still come and go.


class Model:
    """The quadratic model of the loss. Its Hessian is kept for as long as that is quicker than building another."""

    def __init__(self, quadratic: bool, lasting: bool) -> None:
        self.quadratic, self.lasting = quadratic, lasting  # The latter says that more values of lam will follow.
        self.hessian: Hessian | None = None
        self.whole = False  # Whether its variables are 0, 1, 2, ..., so that nothing need be gathered.
        self.drift = 0.0  # How far eta has moved since it was built, which is about how wrong it is.
        self.factorise = False  # Whether conjugate gradients have struggled.
        self.blocked = 0  # How many of their steps in a row a kink has cut short.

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

    def minimise(self, held: Columns, at: Expansion, point: Point, tolerance: float) -> Move | None:
        """The model's minimum. A Hessian that does not solve its systems exactly does so to this tolerance."""
        hessian, size, n = self.hessian, len(point.x), held.shape[-1]
        if hessian is None and held.dense and n * size**2 <= CHEAP_GRAM and size <= 2 * at.gradient.size:
            hessian, self.whole, self.drift = Gram(held, at, np.arange(size)), True, 0.0
        elif hessian is None or not (self.whole and len(hessian.variables) == size and hessian.exact):
            hessian = self._covering(held, at, point, tolerance)
            self.whole = len(hessian.variables) == size and not count_nonzero(hessian.variables - np.arange(size))
        self.hessian, own = hessian, hessian.variables
        hessian.tolerance, hessian.delicate = tolerance, False
        move = minimise(hessian, point if self.whole else point.take(own), final=self.quadratic)
        self.blocked = 0 if hessian.exact or (move and move.settled) else self.blocked + 1
        self.factorise |= self.blocked >= MOST_BLOCKED
        if move is None or self.whole:
            return move
        full = Move(point.x.copy(), np.zeros(size), np.zeros(size), move.settled)
        full.point[own], full.step[own], full.product[own] = move.point, move.step, move.product
        return full

    def _covering(self, held: Columns, at: Expansion, point: Point, tolerance: float) -> Hessian:
        """A Hessian whose variables include all that are free, or want to move."""
        wanted = point.penalty.norms(np.where(point.penalty.smooth(point.x), 1.0, point.slope)) > 0
        old, count = self.hessian, int(count_nonzero(wanted))
        self.factorise |= old is not None and old.struggling
        form = self._form(held, point.penalty, count, tolerance)
        if form.exact and self.quadratic and len(wanted) <= (3 * count + 200 if self.lasting else SMALL_GRAM):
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

    def _form(self, held: Columns, penalty: Lasso, count: int, tolerance: float) -> type[Hessian]:
        whole_groups = penalty.width > 1 and not penalty.bounds
        if self.quadratic and whole_groups and SMALL_GROUPS < count <= DENSE_LIMIT * penalty.width // 2:
            return Kronecker
        if count <= SMALL_GRAM or (self.factorise and count <= MEMORY_LIMIT):
            return Gram
        if held.dense and penalty.l2 is None and math.prod(held.shape) < count <= DENSE_LIMIT:  # It is singular.
            return Gram
        if not held.dense:
            return Iterative
        built = isinstance(self.hessian, Gram) and len(self.hessian.variables) > SMALL_GRAM
        laborious = isinstance(self.hessian, Iterative) and self.hessian.iterations > count / 10
        if not (built or laborious or self.lasting or held.width > 1 or tolerance < SETTLING):
            return Iterative
        if penalty.l2 is not None and count > 2 * math.prod(held.shape):
            return Dual
        return Gram if count <= DENSE_LIMIT else Iterative
