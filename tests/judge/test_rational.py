"""Tiny Gaussian problems, solved exactly in rationals by trying every sign pattern."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy

import oracle

rational = np.frompyfunc(Fraction, 1, 1)


def objective(problem, x):
    X, y, w, v = map(rational, (problem.X, problem.y, problem.weights, problem.penalty_factor))
    lam, alpha, b = Fraction(problem.lam), Fraction(problem.alpha), x[1:]
    return w @ (y - x[0] - X @ b) ** 2 / (2 * sum(w)) + lam * v @ (alpha * abs(b) + (1 - alpha) * b * b / 2)


def optimum(problem):
    Z, y, w = rational(np.c_[np.ones(problem.n), problem.X]), rational(problem.y), rational(problem.weights)
    strength, alpha = Fraction(problem.lam) * rational(np.append(0, problem.penalty_factor)), Fraction(problem.alpha)
    gram, pull = (Z.T * w) @ Z / sum(w) + np.diag(strength * (1 - alpha)), (Z.T * w) @ y / sum(w)
    candidates = []
    for pattern in product((-1, 0, 1), repeat=problem.p):
        signs, x = np.array([1, *pattern]), rational(np.zeros(problem.p + 1))
        on = signs != 0
        step = sympy.Matrix(gram[on][:, on]).LUsolve(sympy.Matrix((pull - strength * alpha * signs)[on]))
        x[on] = [Fraction(int(value.p), int(value.q)) for value in step]
        candidates.append(x)
    return min(candidates, key=lambda x: objective(problem, x))


@pytest.mark.parametrize("seed", range(12))
def test_excess_and_enclosure_contain_the_exact_values(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(6, 3)) + 1e6 * (seed % 2)) * 10.0 ** rng.integers(-2, 3, 3)
    options = {"weights": rng.uniform(0.1, 9, 6), "penalty_factor": rng.choice([0, 1, 3], 3)}
    problem = oracle.Problem(X, rng.normal(size=6) + 1e6 * (seed % 3), 0.1, rng.choice([1, 0.5, 0]), **options)
    exact, y, w = optimum(problem), rational(problem.y), rational(problem.weights)
    scale = w @ (y - w @ y / sum(w)) ** 2 / (2 * sum(w))

    proof = oracle.prove(problem)
    assert (rational(proof.lower) <= exact[1:]).all()
    assert (exact[1:] <= rational(proof.upper)).all()
    assert Fraction(proof.intercept[0]) <= exact[0] <= Fraction(proof.intercept[1])
    assert (proof.upper <= np.nextafter(proof.lower, np.inf)).all()
    assert ((proof.lower == 0) & (proof.upper == 0)).tolist() == (exact[1:] == 0).tolist()

    for noise in (0, 1e-12, 1e-6, 1):
        x = exact.astype(float) * (1 + noise * rng.normal(size=4))
        excess = (objective(problem, rational(x)) - objective(problem, exact)) / scale
        sides = (
            {"pass": float(excess) * (1 + 1e-9), "fail": float(excess) * (1 - 1e-9)}
            if excess > 1e-8
            else {"pass": 1e-8}
        )
        for status, tol in sides.items():
            verdict = oracle.check(problem, x[1:], x[0], tol)
            assert verdict.status == status
            assert Fraction(verdict.excess[0]) <= excess <= Fraction(verdict.excess[1])
