"""What a failed assertion tells its reader."""

import numpy as np
import pytest
from planted_faults import optimum, random_problem, strengths

import oracle
from oracle.diagnosis import explain

PROBLEM = oracle.Problem([[1, 2], [2, 1], [3, 4], [4, 3], [5, 7], [6, 4]], [1, 3, 2, 6, 5, 9], 1.0, 0.5)


def message(problem, coef, intercept):
    with pytest.raises(AssertionError) as failure:
        oracle.assert_optimal(problem, coef, intercept)
    return str(failure.value)


def test_an_optimal_answer_passes():
    assert oracle.assert_optimal(PROBLEM, *optimum(PROBLEM)) is None


def test_distance_condition_optimum_and_cause():
    text = message(PROBLEM, [1.2922181, -0.1523212], 0.3436942)  # From glmnet, with standardize=FALSE.
    assert "at least 1.20e-02 above the optimum" in text
    assert "coef[0] = 1.29222 the loss has gradient -0.74042" in text
    assert "1.09375" in text
    assert "likely cause: glmnet-y-scaling" in text


def test_several_causes():
    text = message(PROBLEM, *optimum(strengths(PROBLEM, 0.5, 1.0)))
    assert "several causes (2)" in text
    assert "ridge-uses-lambda" in text
    assert "ridge-missing-half" in text


def test_no_cause():
    assert "nothing explains it" in message(PROBLEM, [-3, 7], 1)


def test_a_long_answer_shows_the_coefficients_that_differ_most():
    problem = random_problem(0, p=200)
    coef, intercept = optimum(problem)
    text = message(problem, coef + (np.arange(200) == 137), intercept)
    assert "\n  coef[137]" in text
    assert len(text.splitlines()) < 25


def test_undecided_is_not_a_pass_and_gets_no_cause():
    verdict = oracle.Verdict("undecided", (0.0, 1.0), 1e-8, "the objective is between 0 and 1 above the optimum")
    text = explain(PROBLEM, *optimum(PROBLEM), verdict)
    assert text.startswith("undecided")
    assert "cause" not in text
