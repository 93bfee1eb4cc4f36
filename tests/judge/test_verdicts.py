from collections import Counter

import numpy as np
import pytest
import stress

import oracle
from oracle.judge import null_scale

X = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
y = X @ [3, 0.5] + 10
LASSO = oracle.Problem(X, y, 1)  # Its optimum is (2, 0) with intercept 10, and S = 4.625.


@pytest.mark.parametrize("hard", [False, True], ids=["ordinary", "hard"])
@pytest.mark.parametrize("small", [10**5, 0], ids=["enclosed", "screened"])
def test_a_share_of_the_stress_run(hard, small, monkeypatch):
    monkeypatch.setattr("oracle.judge.attempts.SMALL", small)
    monkeypatch.setattr("oracle.judge.kernel.uniqueness.FEW", small)
    counts = sum((stress.trial(seed + small, hard) for seed in range(25)), Counter())
    assert min(counts["pass"], counts["fail"]) > 70
    assert [key for key in counts if key.startswith(("wrong", "undecided"))] == []


def test_only_a_pass_is_true():
    good, bad = oracle.check(LASSO, [2, 0], 10), oracle.check(LASSO, [2.1, 0], 10)
    assert (good.status, bool(good), bad.status, bool(bad)) == ("pass", True, "fail", False)
    assert bad.excess == pytest.approx([0.005 / 4.625] * 2, rel=1e-9)
    assert str(bad).startswith("fail: the objective is at least 1.08e-03 above the optimum")


def test_an_excess_that_cannot_be_told_from_the_tolerance_is_undecided():
    verdict = oracle.check(oracle.Problem(X, y, 0.1, standardize=True), [2.9, 0.4], 10, tol=0)
    assert (verdict.status, bool(verdict)) == ("undecided", False)


@pytest.mark.parametrize(
    ("changes", "coef", "intercept", "reason"),
    [
        ({}, [2, np.nan], 10, "coef[1] = nan is not a finite number"),
        ({}, [2, 0], np.inf, "the intercept = inf is not a finite number"),
        ({"upper": 1}, [1 + 1e-7, 0], 10, "coef[0] = 1.0000001 is beyond its bound of 1"),
        ({"lower": 0}, [2, -1e-7], 10, "coef[1] = -1e-07 is beyond its bound of 0"),
        ({"intercept": False}, [2, 0], 10, "the intercept = 10 must be 0"),
        ({"X": X * [1, 0], "standardize": True}, [2, 1], 10, "coef[1] = 1 must be 0, as its column is constant"),
    ],
)
def test_an_infeasible_answer_fails_with_the_reason(changes, coef, intercept, reason):
    verdict = oracle.check(LASSO.replace(**changes), coef, intercept)
    assert (verdict.status, verdict.excess) == ("fail", (np.inf, np.inf))
    assert verdict.reason.startswith(reason)


def test_rounding_may_overstep_a_bound_and_a_loose_tolerance_may_not():
    problem = LASSO.replace(lower=0, upper=1)
    assert oracle.check(problem, [1 + 1e-12, -1e-12], 10)
    assert oracle.check(problem, [np.nextafter(1, 2), 0], 10, tol=1e-20)
    assert not oracle.check(problem, [1 + 1e-5, 0], 10, tol=1e-2)


@pytest.mark.parametrize("alpha", [1, 0])
@pytest.mark.parametrize("unit", [1e-20, 1e-140])
def test_an_overstep_that_the_penalty_sees_fails_however_small_its_column(unit, alpha):
    problem = LASSO.replace(X=X * [1, unit], lower=0, alpha=alpha)
    coef = oracle.solve(problem).coef[0]
    assert oracle.check(problem, [coef, -1e-12], 10)
    assert oracle.check(problem, [coef, -1], 10).reason == "coef[1] = -1 is beyond its bound of 0"


@pytest.mark.parametrize(("alpha", "costs_scale"), [(1, 4.625 / 400), (0, (2 * 4.625 / 400) ** 0.5)])
def test_the_allowed_overstep_is_a_share_of_what_would_cost_the_scale(alpha, costs_scale):
    problem = LASSO.replace(y=-y, lower=0, lam=400, alpha=alpha)
    assert oracle.check(problem, [-0.9e-8 * costs_scale, 0], -10)
    assert not oracle.check(problem, [-1.1e-8 * costs_scale, 0], -10)


@pytest.mark.parametrize("scale", [1e-10, 1e10])
def test_an_overstep_is_measured_in_the_units_of_its_response(scale):
    problem = oracle.Problem(X, -X * scale, 0.1, family="mgaussian", response_scale=scale, lower=0)
    assert oracle.check(problem, -1e-12 * scale * np.eye(2))
    assert oracle.check(problem, -0.9 * scale * np.eye(2)).status == "fail"


@pytest.mark.parametrize(("family", "size"), [("gaussian", 1e-170), ("mgaussian", 1e-170), ("poisson", 1e-305)])
def test_a_response_that_underflows_is_not_taken_for_a_constant(family, size):
    problem = oracle.Problem(X, y[:, None] * size, 0, family=family)
    with pytest.raises(oracle.InputError, match="underflows"):
        oracle.check(problem, np.full(problem.coef_shape, 50 * size))


def test_the_largest_weights_and_responses_do_not_overflow_the_scale():
    problem = oracle.Problem(X, X * 1e100, 0, family="mgaussian", response_scale=1e-50, weights=np.full(4, 1e100))
    assert null_scale(problem) == pytest.approx(1e300)


@pytest.mark.parametrize("family", ["gaussian", "poisson", "gamma", "binomial", "probit"])
@pytest.mark.parametrize("size", [1e3, 9.9e35, 1e308])
def test_absurd_answers_fail(family, size):
    problem = LASSO.replace(family=family, y=y / 20)
    assert oracle.check(problem, [size, -size], size).status == "fail"
    assert oracle.check(problem, [0, -size]).status == "fail"


def test_wrong_shapes_and_tolerances_are_errors():
    with pytest.raises(oracle.InputError, match=r"coef has shape \(3,\)"):
        oracle.check(LASSO, [10, 2, 0])
    with pytest.raises(oracle.InputError, match="tol is nan"):
        oracle.check(LASSO, [2, 0], tol=np.nan)
    with pytest.raises(oracle.InputError, match="problem is of type ndarray"):
        oracle.check(X, y)


def test_the_scale_and_its_floor():
    assert null_scale(LASSO) == pytest.approx(4.625)
    assert null_scale(LASSO.replace(intercept=False)) == pytest.approx(54.625)
    assert null_scale(LASSO.replace(y=y + 1e10)) == pytest.approx(4.625)
    constant = LASSO.replace(y=np.full(4, 3.0))
    assert null_scale(constant) == 4.5
    assert null_scale(constant.replace(family="poisson")) == 3
    assert null_scale(constant.replace(y=np.zeros(4))) == 1
    assert oracle.check(constant, [0, 0], 3 + 1e-15)
    assert oracle.check(constant, [0, 0], 3.01).status == "fail"


def test_any_of_many_optima_passes_and_none_is_proved():
    twins = LASSO.replace(X=X[:, [0, 0]])
    for problem, total in ((twins, 2), (twins.replace(lam=0), 3)):
        assert oracle.check(problem, [0.25 * total, 0.75 * total], 10, tol=1e-20)
        assert oracle.check(problem, [total, 0], 10, tol=1e-20)
        with pytest.raises(oracle.Unprovable, match="unique"):
            oracle.prove(problem)
    assert oracle.check(twins, [3, -1], 10).status == "fail"


def test_unpenalised_dummies_that_add_up_to_the_intercept():
    rng = np.random.default_rng(0)
    group = np.eye(3)[rng.integers(3, size=3000)]
    design = np.c_[group, rng.normal(size=(3000, 40))]
    problem = oracle.Problem(
        design, rng.poisson(1 + group[:, 0]), 0.02, family="poisson", penalty_factor=np.arange(43) > 2
    )
    solution = oracle.solve(problem)
    assert oracle.check(problem, solution.coef + (np.arange(43) < 3), solution.intercept - 1)


def test_prove_separates_the_floats_on_either_side_of_a_knot():
    above, below = (oracle.prove(LASSO.replace(lam=np.nextafter(3, side))) for side in (4, 0))
    assert (above.lower.tolist(), above.upper.tolist()) == ([0, 0], [0, 0])
    assert 0 < below.lower[0] <= 2**-51 <= below.upper[0] < 2**-50
    with pytest.raises(oracle.Unprovable, match="tie"):
        oracle.prove(LASSO.replace(lam=3))


def test_prove_declines_the_grouped_penalty():
    with pytest.raises(oracle.Unprovable, match="grouped"):
        oracle.prove(oracle.Problem(X, X, 0.1, family="mgaussian"))
