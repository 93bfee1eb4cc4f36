"""The grouped penalty, where bounds and the norm interact."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from oracle.reference import coordinate_update
from oracle.reference.grouped import GroupedSubproblem, GroupPenalty, group_update
from oracle.reference.shortcut import shortcut

BOXES = [(-np.inf, np.inf), (0, np.inf), (-np.inf, 0), (-0.2, 0.3), (0.1, 2), (-3, -0.5), (0.4, 0.4), (0, 0)]


@pytest.mark.parametrize(("low", "high"), BOXES)
@pytest.mark.parametrize("l1", [0.0, 0.5, 3.0])
def test_the_group_update_meets_the_kkt_conditions_and_no_nearby_point_is_lower(low, high, l1):
    rng = np.random.default_rng(0)
    lower, upper = np.full(3, float(low)), np.full(3, float(high))
    penalty = GroupPenalty(np.full(3, l1), np.full(3, 0.25), lower, upper, K=3)
    nudges = 1e-5 * np.array(list(product((-1, 0, 1), repeat=3)))
    for c in rng.normal(0, 1.5, (20, 3)):
        b = group_update(2.0, c, l1, 0.25, lower, upper)
        points = np.vstack([b, np.clip(b + nudges, low, high)])
        norms = np.linalg.norm(points, axis=1)
        values = 2.25 * norms**2 / 2 - points @ c + l1 * norms
        assert np.all((lower <= b) & (b <= upper))
        assert values[0] <= values.min() + 1e-14
        assert penalty.violations(b, c - 2 * b).max() < 1e-13


@pytest.mark.parametrize(("low", "high"), BOXES)
def test_a_group_of_one_is_a_coordinate(low, high):
    for A, c, l1 in product((0.5, 2.0), (-3.0, -1.0, 0.0, 0.5, 1.0, 4.0), (0.0, 1.0)):
        b = group_update(A, np.array([c]), l1, 0.5, np.array([low]), np.array([high]))
        assert_allclose(b, [coordinate_update(A, c, l1, 0.5, low, high)], rtol=1e-14)


def test_a_zero_column_gets_the_allowed_point_nearest_zero():
    assert group_update(0.0, np.zeros(2), 1.0, 0.0, np.array([-1.0, 2.0]), np.full(2, 3.0)).tolist() == [0, 2]


def test_an_entry_held_away_from_zero_lengthens_the_group():
    # The norm is then 5 and not 4, so the lasso term takes 4 / 5 of l1 from the free entry.
    b = group_update(1.0, np.array([0.0, 6.0]), 2.5, 0.0, np.array([3.0, -9.0]), np.full(2, 9.0))
    assert_allclose(b, [3, 4])


def subproblem(X, r, beta, l1, l2, K):
    size = len(beta)
    penalty = GroupPenalty(*(np.full(size, value) for value in (l1, l2, -np.inf, np.inf)), K=K)
    return GroupedSubproblem(X, X, beta, r, penalty)


@pytest.mark.parametrize("K", [1, 3])
def test_group_sweeps_lower_Q_and_the_shortcut_never_raises_it(K):
    rng = np.random.default_rng(0)
    for _ in range(30):
        X = rng.normal(size=(8, 6)) * [0.1, 0.1, 2, 0.1, 0.2, 1]
        Q = subproblem(X, rng.normal(size=8), rng.normal(size=6), 1.0, 0.0, K)
        assert Q.change(Q.origin, shortcut(Q, Q.origin)) <= 0
        beta, before = Q.origin.copy(), Q.origin.copy()
        for _ in Q.sweep(beta):
            assert Q.change(before, beta) < 0
            before = beta.copy()


def test_the_shortcut_solves_ridge_in_one_step():
    X, r = np.array([[1.0, 1.0], [0.0, 0.5]]), np.array([1.0, 2.0])
    Q = subproblem(X, r, np.zeros(2), 0.0, 3.0, K=1)
    assert_allclose(shortcut(Q, Q.origin), np.linalg.solve(X.T @ X + 3 * np.eye(2), X.T @ r))


def test_violations_and_changes_by_hand():
    penalty = GroupPenalty(np.full(4, 2.5), np.full(4, 2.0), np.full(4, -np.inf), np.full(4, np.inf), K=2)
    beta = np.array([0.0, 0.0, 3.0, -4.0])
    assert_allclose(penalty.violations(beta, np.array([3.0, -4.0, 8.5, -10.0])), [1.5, 2, 1, 0], atol=1e-14)
    assert penalty.change(0 * beta, beta) == pytest.approx(2.5 * 5 + 25)
    assert penalty.change(beta, 2 * beta[::-1]) == pytest.approx(2.5 * 5 + 75)


def test_bending_is_the_derivative_of_the_lasso_slope():
    penalty = GroupPenalty(np.repeat([2.0, 0.5], 2), np.zeros(4), np.full(4, -np.inf), np.full(4, np.inf), K=2)
    beta, h = np.array([1.0, 2.0, -3.0, 0.5]), 1e-6
    slopes = [penalty.l1 * (penalty.directions(beta + d) - penalty.directions(beta - d)) for d in h * np.eye(4)]
    assert_allclose(penalty.bending(beta, np.arange(4)), np.array(slopes) / (2 * h), atol=1e-9)
