import numpy as np
import pytest

import oracle
from oracle.core.kkt import violations

X = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
y = X @ [3, 0.5]  # The lasso at lam = 1 gives (2, 0).


@pytest.mark.parametrize(
    ("coef", "intercept", "text"),
    [
        ([1, 0], 0, "at coef[0] = 1 the loss has gradient -2, but KKT needs it to be -1"),
        ([0, 0], 0, "at coef[0] = 0 the loss has gradient -3, but KKT needs it to be between -1 and 1"),
        ([2, 0], 4, "at intercept = 4 the loss has gradient 4, but KKT needs it to be 0"),
        ([2, np.nan], 0, "coef[1] = nan is not a number in [-inf, inf]"),
    ],
)
def test_the_broken_condition_is_named(coef, intercept, text):
    assert [v.text for v in violations(oracle.Problem(X, y, 1), coef, intercept)] == [text]


def test_an_optimum_on_a_bound_breaks_nothing():
    assert violations(oracle.Problem(X, y, 1, upper=1), [1, 0]) == []


def test_size_has_no_units():
    small, large = (violations(oracle.Problem(X * c, y * d, c * d), [d / c, 0])[0] for c, d in ((1, 1), (1e4, 1e-3)))
    assert small.size == pytest.approx(large.size)


def test_a_zero_group_is_judged_by_its_norm():
    problem = oracle.Problem(X, np.outer(X[:, 0], [3, 4]), 4.9, family="mgaussian")
    assert [v.name for v in violations(problem, np.zeros((2, 2)))] == ["coef[0, 1]", "coef[0, 0]"]
    assert violations(problem.replace(lam=5.1), np.zeros((2, 2))) == []
