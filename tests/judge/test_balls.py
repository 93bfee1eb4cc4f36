"""Double-precision balls must contain what Arb computes, at their centres and at their edges."""

import operator

import numpy as np
import pytest
from scipy import sparse

import oracle
from oracle.judge.kernel.balls import BALLS, Ball
from oracle.judge.kernel.precise import PRECISE, high_precision


@pytest.fixture(autouse=True)
def _precision():
    with high_precision(), np.errstate(all="ignore"):
        yield


def ball_and_member(rng, mid, width):
    if width is None:
        return Ball(mid), PRECISE.lift(mid)
    rad = abs(mid) * width
    return Ball(mid, rad), PRECISE.lift(mid) + PRECISE.lift(rad) * rng.choice([-1.0, 1.0], mid.shape)


def assert_contains(ball, exact):
    low, high = BALLS.bounds(ball)
    assert np.isfinite(low).mean() > 0.5, "an enclosure that is mostly infinite shows nothing"
    assert not np.any((exact < low) | (exact > high))


def wide_range(rng, shape, decades):
    return rng.normal(size=shape) * 10.0 ** rng.uniform(-decades, decades, shape)


WIDTHS = [None, 1e-15, 1e-3, 0.6]


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
@pytest.mark.parametrize("left", WIDTHS)
@pytest.mark.parametrize("right", WIDTHS)
def test_arithmetic(operation, left, right):
    rng = np.random.default_rng(0)
    a, b = (
        ball_and_member(rng, np.append(wide_range(rng, 200, 1), wide_range(rng, 200, 200)), w) for w in (left, right)
    )
    assert_contains(operation(a[0], b[0]), operation(a[1], b[1]))


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize(
    ("name", "draw"),
    [
        ("exp", lambda rng: rng.uniform(-760, 500, 2000) * rng.random(2000) ** 3),
        ("log", lambda rng: np.append(abs(wide_range(rng, 1000, 300)), 1 + wide_range(rng, 1000, 4) / 1e5)),
        ("log1p", lambda rng: abs(wide_range(rng, 2000, 20))),
        ("sqrt", lambda rng: abs(wide_range(rng, 500, 300))),
        ("log_ndtr", lambda rng: rng.uniform(-60, 40, 1000)),
    ],
)
def test_functions_and_the_accuracy_assumed_of_numpy_and_scipy(name, draw, width):
    rng = np.random.default_rng(1)
    ball, member = ball_and_member(rng, draw(rng), width)
    assert_contains(getattr(BALLS, name)(ball), getattr(PRECISE, name)(member))


@pytest.mark.parametrize("width", [None, 1e-6])
def test_sums_and_products_that_cancel(width):
    rng = np.random.default_rng(2)
    half = wide_range(rng, (2, 150), 8)
    ball, member = ball_and_member(rng, np.c_[half, -half * (1 + 1e-15)], width)
    for axis in (None, 0, -1):
        assert_contains(BALLS.sum(ball, axis), PRECISE.sum(member, axis))
    pattern = sparse.csr_array(1.0 * np.tile(rng.random((5, 150)) < 0.5, 2))
    assert_contains(BALLS.apply(pattern, ball), PRECISE.apply(pattern, member))
    X = np.tile(wide_range(rng, (150, 3), 3), (2, 1))
    for matrix in (X, sparse.csc_array(X)):
        sample = oracle.Problem(matrix, np.zeros(300), 1).sample
        fast, slow = (ar.columns(sample, np.arange(3), may_shift=False) for ar in (BALLS, PRECISE))
        assert_contains(fast.tdot(ball), slow.tdot(member))
        assert_contains(fast.dot(ball[:, :3]), slow.dot(member[:, :3]))


@pytest.mark.parametrize("size", [1, 2, 7])
@pytest.mark.parametrize("width", [None, 1e-12])
def test_linear_systems(size, width):
    rng = np.random.default_rng(3)
    matrix = ball_and_member(rng, 1 / (1.0 + np.add.outer(np.arange(size), np.arange(size))), width)
    vector = ball_and_member(rng, rng.normal(size=size), width)
    assert_contains(BALLS.solve(matrix[0], vector[0]), PRECISE.solve(matrix[1], vector[1]))


def test_a_matrix_that_may_be_singular_is_not_solved():
    assert BALLS.solve(Ball(np.eye(2), np.full((2, 2), 0.5)), Ball(np.ones(2))) is None
    assert BALLS.solve(Ball(np.ones((1, 1)), np.ones((1, 1))), Ball(np.ones(1))) is None
    assert PRECISE.solve(PRECISE.lift(np.ones((2, 2))), PRECISE.lift(np.ones(2))) is None


def test_unknown_results_have_infinite_bounds():
    for ball in (1 / Ball(1.0, 2.0), BALLS.log(Ball(1.0, 2.0)), BALLS.exp(Ball(1e3)) - BALLS.exp(Ball(1e3))):
        assert BALLS.bounds(ball) == (-np.inf, np.inf)
        assert BALLS.largest(ball) == np.inf


def test_arb_numbers_are_rounded_outwards():
    third = PRECISE.lift(1.0) / 3
    assert PRECISE.bounds(third) == (1 / 3, np.nextafter(1 / 3, 1))
    assert PRECISE.bounds(third * 0) == (0, 0)
    assert PRECISE.bounds(PRECISE.lift(1e300) * 1e300) == (np.finfo(float).max, np.inf)


@pytest.mark.parametrize("mean", [0, 2, 1e3, 1e12])
@pytest.mark.parametrize("kind", [np.asarray, sparse.csc_array, sparse.csr_array])
def test_variances(kind, mean):
    rng = np.random.default_rng(4)
    problem = oracle.Problem(
        kind(rng.normal(size=(200, 9)) + mean), np.zeros(200), 1, weights=abs(wide_range(rng, 200, 4))
    )
    assert_contains(*(ar.variances(problem.sample, np.arange(9)) for ar in (BALLS, PRECISE)))
