"""Coordinate updates small enough to check by hand: the standard worked examples, exercises and mistakes."""

import doctest
import importlib
import pkgutil
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

import oracle
from oracle.reference import coordinate_update, soft_threshold
from oracle.reference.coordinate import Penalty
from oracle.reference.subproblem import Subproblem


def update(A, c, lam, alpha):
    return coordinate_update(A, c, lam * alpha, lam * (1 - alpha))


def subproblem(X, z, w, beta, lam, alpha):
    """Q = sum_i w_i (z_i - x_i . beta)^2 / 2n + the elastic net."""
    X, z, w, beta = (np.array(values, dtype=float) for values in (X, z, w, beta))
    n, p = X.shape
    penalty = Penalty(np.full(p, lam * alpha), np.full(p, lam * (1 - alpha)), np.full(p, -np.inf), np.full(p, np.inf))
    return Subproblem(X, X * w[:, None] / n, beta, w * (z - X @ beta) / n, penalty)


@pytest.mark.parametrize("name", [module.name for module in pkgutil.iter_modules(oracle.reference.__path__)])
def test_doctests(name):
    assert doctest.testmod(importlib.import_module(f"oracle.reference.{name}")).failed == 0


@pytest.mark.parametrize(("c", "expected"), [(3, 1), (2, 0), (0.5, 0), (0, 0), (-2, 0), (-3, -1)])
def test_the_three_cases_of_the_soft_threshold(c, expected):
    assert soft_threshold(c, 2) == expected


def test_example_a_non_zero_update():
    assert soft_threshold(2.4, 0.5 * 0.6) == pytest.approx(2.1)
    assert update(A=4, c=2.4, lam=0.5, alpha=0.6) == pytest.approx(0.5)
    assert coordinate_update(A=4, c=2.4, l1=0.3, l2=0) == pytest.approx(0.525)  # Without the ridge in the denominator.


def test_example_a_coordinate_thresholded_to_exactly_zero():
    assert repr(update(A=2, c=-0.18, lam=0.3, alpha=0.8)) == "0.0"


def test_example_ridge_shrinks_but_does_not_threshold():
    assert update(A=1.5, c=-0.9, lam=0.4, alpha=0) == pytest.approx(-0.9 / 1.9)
    assert round(update(A=1.5, c=-0.9, lam=0.4, alpha=0), 3) == -0.474
    assert update(A=1.5, c=-0.9, lam=0, alpha=0) == pytest.approx(-0.6)


@pytest.mark.parametrize("alpha", [0.25, 0.9])
def test_example_no_penalty(alpha):
    assert update(A=2, c=1.2, lam=0, alpha=alpha) == 0.6


def test_exercise_1_threshold_denominator_and_update():
    numerator, b = soft_threshold(0.5, 0.4 * 0.5), update(A=3, c=0.5, lam=0.4, alpha=0.5)
    assert 0.5 - numerator == pytest.approx(0.2)
    assert numerator / b == pytest.approx(3.2)
    assert b == pytest.approx(0.09375)


@pytest.mark.parametrize("c", [-0.25, -0.125, 0, 0.125, 0.25])
def test_exercise_2_inside_the_threshold_every_move_from_zero_costs_more_than_it_gains(c):
    assert update(A=3, c=c, lam=0.5, alpha=0.5) == 0
    for b in (sign * Fraction(1, 10**k) for sign in (1, -1) for k in range(30)):
        assert Fraction(13, 4) * b**2 / 2 - Fraction(c) * b + abs(b) / 4 > 0
    assert update(A=3, c=np.nextafter(0.25, 1), lam=0.5, alpha=0.5) > 0


def test_exercise_3_the_lasso_has_no_ridge_addition_and_ridge_has_no_threshold():
    assert update(A=4, c=3, lam=1, alpha=1) == (3 - 1) / 4
    assert update(A=4, c=1e-9, lam=1, alpha=0) == 1e-9 / (4 + 1)


def test_exercise_4_alpha_has_no_effect_when_lambda_is_zero():
    assert {update(A=4, c=-3, lam=0, alpha=alpha) for alpha in np.linspace(0, 1, 11)} == {-0.75}


@pytest.mark.parametrize(("lam", "alpha"), [(1, 1), (0, 0.5), (1, 0.5)])
def test_exercise_5_no_curvature_means_no_association(lam, alpha):
    # The column is not zero, but it is wherever the weight is positive. The first two denominators are zero.
    Q = subproblem([[0], [5], [0]], z=[1, 2, 3], w=[2, 0, 1], beta=[7], lam=lam, alpha=alpha)
    assert Q.A[0] == 0
    assert Q.X[:, 0] @ Q.Wr == 0
    beta = Q.origin.copy()
    list(Q.sweep(beta))
    assert beta[0] == 0
    assert Q.change(Q.origin, beta) == -lam * (alpha * 7 + (1 - alpha) * 49 / 2)  # At lambda = 0, Q is flat.


def test_mistake_the_denominator_is_not_curvature_plus_lambda():
    assert update(A=1, c=3, lam=2, alpha=0.5) == 1  # Not 2 / 3, nor 2.


def test_raising_alpha_can_shrink_an_update_or_grow_it():
    assert update(A=1, c=1, lam=1, alpha=0.75) < update(A=1, c=1, lam=1, alpha=0.25)
    assert update(A=1, c=9, lam=1, alpha=0.75) > update(A=1, c=9, lam=1, alpha=0.25)


def test_a_sweep_uses_partial_residuals_and_one_is_not_enough():
    # Standardised columns with correlation 1/2, whose associations with z are 2 and 3/2.
    X = [[1, 1], [1, 1], [1, 1], [1, -1], [-1, 1], [-1, -1], [-1, -1], [-1, -1]]
    Q = subproblem(X, z=np.dot(X, [5 / 3, 2 / 3]), w=[1] * 8, beta=[0, 0], lam=0.5, alpha=1)
    beta = np.zeros(2)
    assert list(Q.sweep(beta)) == [0, 1]
    assert_allclose(beta, [1.5, 0.25])  # Thresholding each marginal association would give [1.5, 1].
    list(Q.sweeps(beta, 40))
    assert_allclose(beta, [4 / 3, 1 / 3], rtol=1e-14)


@pytest.mark.parametrize("seed", range(10))
def test_each_update_minimises_Q_over_its_coordinate(seed):
    rng = np.random.default_rng(seed)
    X, z, w = rng.normal(2, 1, (9, 4)), rng.normal(1, 3, 9), rng.uniform(0, 3, 9)
    lam, alpha = rng.uniform(0, 2), rng.uniform()

    def value(b):
        return w @ (z - X @ b) ** 2 / 18 + lam * alpha * abs(b).sum() + lam * (1 - alpha) * b @ b / 2

    Q = subproblem(X, z, w, rng.normal(size=4), lam, alpha)
    beta = Q.origin.copy()
    before = value(beta)
    for j in Q.sweeps(beta):
        assert value(beta) <= before * (1 + 1e-14)
        assert all(value(beta + nudge * np.eye(4)[j]) > value(beta) for nudge in (-1e-6, 1e-6))
        assert Q.change(Q.origin, beta) == pytest.approx(value(beta) - value(Q.origin), abs=1e-12)
        before = value(beta)


@pytest.mark.parametrize(
    ("beta", "g", "expected"),
    [
        (0, 0.5, 0), (0, 3, 2), (0, -3, 2),  # At zero, anything within l1 = 1.
        (1, 3, 0), (1, 0, 3), (1, 4, 1), (-1, -3, 0), (-1, 0, 3), (-1, -4, 1),  # Elsewhere, l2 beta + l1 sign(beta).
        (2, 9, 0), (2, 4, 1), (-3, -9, 0), (-3, -5, 2),  # At a bound, that or any push into the bound.
    ],
)  # fmt: skip
def test_kkt_conditions(beta, g, expected):
    penalty = Penalty(*np.array([[1.0], [2.0], [-3.0], [2.0]]))
    assert penalty.violations(np.array([1.0 * beta]), np.array([1.0 * g])) == [expected]
