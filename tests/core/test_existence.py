import numpy as np
import pytest
from scipy import sparse

import oracle
from oracle.core.existence import require_minimiser

x = np.array([[0.0], [1], [1], [2]])
labels = [0, 0, 1, 1]

WITHOUT = {
    "separated": oracle.Problem([[0], [1], [2], [3]], labels, 0, family="binomial"),
    "separated far from 0": oracle.Problem(1e9 + np.c_[[0, 1, 2, 3]], labels, 0, family="probit"),
    "separated but for a tie": oracle.Problem(x, labels, 0, family="binomial"),
    "sparse": oracle.Problem(sparse.csr_array(x), labels, 0, family="binomial"),
    "by an unpenalised column": oracle.Problem(
        np.c_[[1, 0, 3, 1], x], labels, 1, family="binomial", penalty_factor=[1, 0]
    ),
    "once a row has no weight": oracle.Problem(x, [1, 0, 1, 1], 0, family="binomial", weights=[0, 1, 1, 1]),
    "bounded on the wrong side": oracle.Problem(x, labels, 0, family="binomial", lower=-1),
    "one class": oracle.Problem(x, [1, 1, 1, 1], 1, family="binomial"),
    "all-zero counts": oracle.Problem(x, [0, 0, 0, 0], 1, family="poisson"),
    "zero counts in one group": oracle.Problem(x > 1, [1, 2, 3, 0], 0, family="tweedie"),
    "a class without weight": oracle.Problem(x, list("abca"), 1, family="multinomial", weights=[1, 1, 0, 1]),
    "ordered deaths": oracle.Problem(x, [[1, 1], [2, 1], [3, 1], [4, 0]], 0, family="cox"),
}
WITH = {
    "overlapping by a hair": oracle.Problem([[0], [1 + 1e-6], [1], [2]], labels, 0, family="binomial"),
    "penalised": oracle.Problem(x, labels, 1e-6, family="binomial"),
    "bounded": oracle.Problem(x, labels, 0, family="binomial", upper=5),
    "proportions": oracle.Problem(x, [0.1, 0, 1, 1], 0, family="binomial"),
    "all-zero counts without an intercept": oracle.Problem(x, [0, 0, 0, 0], 1, family="poisson", intercept=False),
    "unordered deaths": oracle.Problem(x, [[2, 1], [1, 1], [4, 1], [3, 1]], 0, family="cox"),
}


@pytest.mark.parametrize("name", WITHOUT)
def test_no_minimiser_is_reported_by_every_entry_point(name):
    problem = WITHOUT[name]
    for entry in (require_minimiser, oracle.solve, oracle.reference.fit, oracle.prove):
        with pytest.raises(oracle.NoMinimiser):
            entry(problem)
    for size in (0, 100, np.nan):
        with pytest.raises(oracle.NoMinimiser):
            oracle.check(problem, np.full(problem.coef_shape, size))


@pytest.mark.parametrize("name", WITH)
def test_a_minimiser_that_exists_is_found(name):
    require_minimiser(WITH[name])
    solution = oracle.solve(WITH[name])
    assert oracle.check(WITH[name], solution.coef, solution.intercept)


def test_overlap_below_the_linear_programmes_tolerance_is_not_called_separation():
    problem = oracle.Problem([[0], [1 + 1e-13], [1], [2]], labels, 0, family="binomial")
    assert oracle.check(problem, [0]).status == "fail"


@pytest.mark.parametrize(("family", "classes"), [("binomial", 2), ("multinomial", 3)])
def test_the_one_separating_column_is_named_among_many_rows(family, classes):
    rng = np.random.default_rng(0)
    X, rare = rng.normal(size=(4000, 8)), np.arange(4000) < 5
    X[:, 5] = rare
    problem = oracle.Problem(X, rng.integers(classes, size=4000) * ~rare, 0, family=family)
    with pytest.raises(oracle.NoMinimiser, match="unpenalised column 5 of X"):
        require_minimiser(problem)
