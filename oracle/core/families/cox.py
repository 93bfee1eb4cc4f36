"""The negative log partial likelihood, over the sum of the weights.

Row i is at risk at time t in its stratum when start_i < t <= stop_i. The m events at one time give m terms, each
with their mean weight. Under Efron's rule term k = 0 .. m - 1 leaves out k / m of their risk; under Breslow's, none.
"""

from typing import Any

import numpy as np

from oracle.core import inputs
from oracle.core.arithmetic import FLOAT, Arithmetic, Array, Indices, Matrix, Numbers
from oracle.core.errors import InputError
from oracle.core.families.base import Expansion, Loss, differences


class Cox(Loss):
    name = "cox"
    options = ("strata", "ties")

    def __init__(self, y: Array, weights: Array, ar: Arithmetic = FLOAT, *, strata: Indices, ties: str) -> None:
        from scipy import sparse

        super().__init__(y, weights, ar)
        n = len(y)
        self.event = y[:, -1]
        self.events = np.flatnonzero(self.event)
        # One clock for all strata, on which row i is at risk at the event times first[i] <= t < last[i].
        ranks = np.unique(y[:, :-1], return_inverse=True)[1].reshape(n, -1) + 1
        origin = strata * (2 * n + 1)
        start, stop = origin + (ranks[:, 0] if y.shape[1] == 3 else 0), origin + ranks[:, -1]
        times, self.time, tied = np.unique(stop[self.events], return_inverse=True, return_counts=True)
        self.first, self.last = np.searchsorted(times, start, "right"), np.searchsorted(times, stop, "right")
        self.spans, self.covers = _dyadic_cover(self.first, self.last, len(times))
        self.dying = sparse.csr_array((np.ones(len(self.events)), (self.time, self.events)), shape=(len(times), n))
        self.terms = sparse.eye_array(len(times), format="csr")[self.time]
        order = np.argsort(self.time, kind="stable")
        k = np.empty(len(order))
        k[order] = np.arange(len(order)) - (np.cumsum(tied) - tied)[self.time[order]]
        m = 1.0 * tied[self.time]
        self.removed = ar.lift(k * (ties == "efron")) / m
        self.term_weight = ar.apply(self.dying, self.w)[self.time] / m

    @classmethod
    def response(cls, y: Any, n: int) -> Array:
        values = inputs.floats("y", y)
        if values.shape not in ((n, 2), (n, 3)):
            raise InputError(
                f"y has shape {values.shape}, but must have {n} rows of (time, status) or of (start, stop, status)"
            )
        inputs.require_finite("y", values)
        holds = np.ones(values.shape, bool)
        holds[:, -1] = np.isin(values[:, -1], (0, 1))
        inputs.require(holds, "y", values, "a status must be 1 (event) or 0 (censored)")
        if values.size == 3 * n:
            holds[:, 1] = values[:, 1] > values[:, 0]
            inputs.require(holds, "y", values, "a row must stop after it starts")
        return values

    def to_terms(self, x: Numbers) -> Numbers:
        """For each term, the sum of x over its risk set."""
        ar = self.ar
        at_risk = ar.apply(self.covers, ar.apply(self.spans, x))
        return at_risk[..., self.time] - self.removed * ar.apply(self.dying, x)[..., self.time]

    def to_rows(self, z: Numbers) -> Numbers:
        """The transpose of `to_terms`."""
        ar = self.ar
        at_risk = ar.apply(self.spans.T, ar.apply(self.covers.T, ar.apply(self.terms.T, z)))
        return at_risk - ar.apply(self.dying.T, ar.apply(self.terms.T, self.removed * z))

    def expand(self, eta: Numbers) -> Expansion:
        ar = self.ar
        eta = eta - self._level(ar.mid(eta))
        risk = ar.exp(eta * (1.0 * (self.first < self.last))) * self.weights
        total = self.to_terms(risk)
        hazard = self.term_weight / total
        diagonal = risk * self.to_rows(hazard)
        return Expansion(
            ar.sum(self.term_weight * ar.log(total)) - ar.sum(self.w * self.event * eta),
            diagonal - self.w * self.event,
            diagonal,
            lambda u: risk * self.to_rows(hazard * (self.to_terms(risk * u) / total)),
        )

    def _level(self, eta: Array) -> Array:
        """A shift that leaves the loss as it is and keeps e^eta in range: one for each chain of risk sets."""
        at_risk = self.first < self.last
        size = len(self.event) + 1
        bridges = np.bincount(self.first[at_risk] + 1, minlength=size) - np.bincount(self.last[at_risk], minlength=size)
        chain = np.cumsum(np.cumsum(bridges) == 0)[self.first] * at_risk
        top, bottom = np.full(size + 1, -np.inf), np.full(size + 1, np.inf)
        np.maximum.at(top, chain, eta)
        np.minimum.at(bottom, chain, eta)
        return np.asarray(np.maximum((top[chain] + bottom[chain]) / 2, top[chain] - 600))

    def saturated(self) -> Numbers:
        ar = self.ar
        tied_weight = ar.apply(self.dying, ar.lift(self.weights))[self.time]
        return ar.sum(self.term_weight * ar.log(tied_weight * (1 - self.removed)))

    def margins(self) -> Matrix:
        # Tied events must move together, and no row at risk may outrun them. Where the row that leads one event time
        # is at risk at the one before, the earlier comparison follows from the later and is left out.
        leader = np.zeros(self.dying.shape[0], np.intp)
        leader[self.time] = self.events
        implied = np.append(self.first[leader[1:]] < np.arange(1, len(leader)), False)
        breaks = np.flatnonzero(~implied)
        low, high = np.searchsorted(breaks, self.first), np.searchsorted(breaks, self.last)
        rows = np.repeat(np.arange(len(low)), high - low)
        times = breaks[np.arange(len(rows)) - np.repeat(np.cumsum(high - low) - high, high - low)]
        at_risk, chained = np.flatnonzero(self.first < self.last), np.flatnonzero(implied[: len(leader)])
        higher = [self.events, leader[times], leader[self.last[at_risk] - 1], leader[chained]]
        lower = [leader[self.time], rows, at_risk, leader[chained + 1]]
        return differences(np.concatenate(higher), np.concatenate(lower), len(self.event))

    @staticmethod
    def mean(eta: Array) -> Array:
        return np.exp(eta)


def _dyadic_cover(first: Indices, last: Indices, times: int) -> tuple[Matrix, Matrix]:
    """Sparse A and B such that (B A)[t, i] is 1 if first[i] <= t < last[i], and otherwise 0.

    Each range is split over the nodes of a binary tree. Risk sums then only ever add, where differences of
    cumulative sums would cancel.
    """
    from scipy import sparse

    leaves = 1 << max(times - 1, 0).bit_length()
    low, high, row = first + leaves, last + leaves, np.arange(len(first))
    nodes, rows = [], []
    for _ in range(leaves.bit_length()):
        left, right = (low < high) & (low % 2 == 1), (low < high) & (high % 2 == 1)
        nodes += [low[left], high[right] - 1]
        rows += [row[left], row[right]]
        low, high = (low + 1) // 2, high // 2
    node = np.concatenate(nodes)
    spans = sparse.csr_array((np.ones(len(node)), (node, np.concatenate(rows))), shape=(2 * leaves, len(first)))
    ancestors = (np.arange(times) + leaves)[:, None] >> np.arange(leaves.bit_length())
    pointers = np.arange(times + 1) * leaves.bit_length()
    return spans, sparse.csr_array((np.ones(ancestors.size), ancestors.ravel(), pointers), shape=(times, 2 * leaves))
