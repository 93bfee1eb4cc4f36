"""The forms that oracle.glmnet's arguments may take. Each literal result was printed by R glmnet 5.0."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import oracle
from oracle import glmnet

X = np.array([[1, 2], [2, 1], [3, 4], [4, 3], [5, 7], [6, 4]])
Y = [1, 3, 2, 6, 5, 9]
WITH_ONES = np.column_stack([X, np.ones(6)])
COUNTS = np.array([[3, 1], [2, 2], [0, 0], [1, 2], [1, 4], [0, 1]])


@pytest.mark.parametrize(
    ("columns", "args", "first"),
    [
        (X, {}, 2.4397502),
        (X, {"intercept": False}, 11.320441),
        (X, {"alpha": 0}, 2439.7502),
        (X, {"upper_limits": 0}, 2.4397502),
        (X, {"penalty_factor": [2, 4]}, 3.659625),
        (WITH_ONES, {"penalty_factor": [20, 40, np.inf]}, 2.480413),
        (WITH_ONES, {"penalty_factor": [20, 40, 7], "exclude": 2}, 2.480413),
        (WITH_ONES, {"penalty_factor": [2, 4, 9]}, 6.099375),
        (WITH_ONES, {"penalty_factor": [2, 4, 9], "family": "gaussian()"}, 2.846375),
    ],
)
def test_first_lambda(columns, args, first):
    assert glmnet.lambda_max(columns, Y, **args) == pytest.approx(first, rel=3e-7)


def test_only_the_built_in_gaussian_family_scales_y():
    assert_allclose(oracle.solve(glmnet.problem(X, Y, 1, alpha=0.5)).coef, [0.9576320, 0], atol=1e-7)
    assert_allclose(
        oracle.solve(glmnet.problem(X, Y, 1, alpha=0.5, family="gaussian()")).coef, [0.7572009, 0], atol=1e-7
    )


def test_a_family_object_drops_a_column_in_tiny_units():
    assert oracle.solve(glmnet.problem(X * [1e-8, 1], Y, 0.1, family="gaussian()")).coef[0] == 0
    assert oracle.solve(glmnet.problem(X * [1e-8, 1], Y, 0.1)).coef[0] > 1e8


def test_negative_factors_count_as_zero():
    assert_array_equal(glmnet.problem(X, Y, 1, penalty_factor=[-1, 3]).penalty_factor, [0, 2])


def test_the_two_binomial_families_model_opposite_columns_of_counts():
    built_in, family_object = (glmnet.problem(X, COUNTS, 0.1, family=name) for name in ("binomial", "binomial()"))
    assert_array_equal(built_in.weights, COUNTS.sum(axis=1))
    assert (built_in.y[0], family_object.y[0]) == (0.25, 0.75)


def test_labels_are_sorted_unless_they_come_with_an_order():
    labels = ["b", "a", "a", "b", "b", "a"]
    ordered = pd.Series(pd.Categorical(labels, categories=["b", "a"]))
    assert_array_equal(glmnet.problem(X, labels, 0.1, family="binomial").y, [1, 0, 0, 1, 1, 0])
    assert_array_equal(glmnet.problem(X, ordered, 0.1, family="binomial").y, [0, 1, 1, 0, 0, 1])


@pytest.mark.parametrize("spelling", ["gamma", 'Gamma(link = "log")', "Gamma('log')"])
def test_spellings_of_a_family_object(spelling):
    assert glmnet.problem(X, Y, 0.1, family=spelling).family == "gamma"


def test_sparse_x_stays_sparse():
    wide = sparse.random_array((2000, 200_000), density=1e-5, format="csc", random_state=np.random.default_rng(0))
    y = np.arange(2000.0)
    assert sparse.issparse(glmnet.problem(wide, y, 0.1, exclude=[3]).X)
    grid = glmnet.lambda_sequence(wide, y)
    assert grid[-1] / grid[0] == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("y", "args", "message"),
    [
        (Y, {"family": "Gamma()"}, "family is 'Gamma"),
        (Y, {"alpha": 2}, "alpha is 2"),
        (Y, {"exclude": [2]}, r"exclude\[0\] is 2.*from 0 to 1"),
        (Y, {"exclude": [True, False]}, "position of a column"),
        (Y, {"lower_limits": 0.1}, "must enclose 0"),
        (Y, {"lower_limits": [0, 0, 0]}, "lower.* has shape"),
        (Y, {"penalty_factor": [0, 0]}, "needs a positive one"),
        (Y, {"penalty_factor": [1, np.nan]}, r"penalty_factor\[1\] is nan"),
        (Y, {"type_multinomial": "joint"}, "type_multinomial is 'joint'"),
        (Y, {"nlambda": 2.5}, "whole number"),
        (Y, {"lambda_min_ratio": 1}, "less than 1"),
        (Y, {"exclude": [0, 1]}, "no column"),
        ([0.1] * 6, {}, "constant"),
        ([0, 0.5, 1, 0, 1, 1], {"family": "binomial"}, "3 distinct labels"),
        (-COUNTS, {"family": "binomial"}, "must not be negative"),
        (np.ones((6, 3)), {"family": "binomial"}, "3 columns of counts"),
        (np.ones((6, 2)), {"family": "mgaussian", "standardize_response": True}, "every response to vary"),
        ([[1, 0], [1]] * 3, {"family": "binomial"}, "rectangular"),
    ],
)
def test_calls_that_r_refuses(y, args, message):
    with pytest.raises(oracle.InputError, match=message):
        glmnet.lambda_sequence(X, y, **args)
