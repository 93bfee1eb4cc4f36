import dataclasses
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import oracle
from oracle import Problem

X = np.array([[1.0, 2], [2, 1], [3, 4], [4, 0], [5, 7], [0, 4]])
y = np.array([1.0, 3, 2, 6, 5, 9])


def changed(array, index, value):
    array = np.array(array)
    array[index] = value
    return array


def scrambled(kind):
    """X with each entry stored as two halves, in reverse order."""
    clean = kind(X)
    order = np.concatenate(
        [np.tile(np.arange(a, b)[::-1], 2) for a, b in zip(clean.indptr, clean.indptr[1:], strict=False)]
    )
    return kind((clean.data[order] / 2, clean.indices[order], 2 * clean.indptr), shape=X.shape)


FORMS = {
    "lists": X.tolist(),
    "fortran": np.asfortranarray(X),
    "view": np.repeat(X, 2, axis=1)[:, ::2],
    "uint8": X.astype(np.uint8),
    "float16": X.astype(np.float16),
    "big-endian": X.astype(">f8"),
    "objects": X.astype(object),
    "pandas": pd.DataFrame(X, index=[5, 3, 1, 0, 2, 4]),
    "pandas nullable": pd.DataFrame(X).astype({0: "Int64", 1: "Float32"}),
    "polars": pl.DataFrame(X),
    "unsorted csr": scrambled(sparse.csr_matrix),
    "unsorted csc": scrambled(sparse.csc_array),
    **{form: sparse.coo_array(X.astype(int)).asformat(form) for form in ("coo", "lil", "dok", "dia", "bsr")},
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("copy_limit", [0, 10**6], ids=["borrowed", "copied"])
def test_every_form_of_x_is_one_problem_and_is_left_unchanged(form, copy_limit, monkeypatch):
    monkeypatch.setattr("oracle.core.matrices.COPY_LIMIT", copy_limit)
    given, options = FORMS[form], {"weights": [1, 2, 0, 1, 3, 1], "standardize": True}
    stored = [getattr(given, name) for name in ("data", "indices") if sparse.issparse(given) and hasattr(given, name)]
    before = repr(stored)
    expected = oracle.solve(Problem(X, y, 0.1, **options))
    problem = Problem(given, y, 0.1, **options)
    np.testing.assert_allclose(oracle.solve(problem).coef, expected.coef, rtol=1e-12)
    assert oracle.check(problem, expected.coef, expected.intercept, tol=1e-20)
    assert repr(stored) == before
    assert all(array.flags.writeable for array in stored)


def test_objective_is_the_stated_one():
    w, v, offset, b = np.array([1, 2, 0, 1, 3, 1]), np.array([2, 0.5]), y / 7, np.array([0.3, -0.2])
    s = np.sqrt(np.diag(np.cov(X.T, aweights=w, ddof=0)))
    eta = offset + 0.1 + X @ b
    expected = w @ (np.exp(eta) - y * eta) / 8 + 0.4 * v @ (0.25 * s * abs(b) + 0.75 * (s * b) ** 2 / 2)
    problem = Problem(X, y, 0.4, 0.25, "poisson", weights=w, offset=offset, penalty_factor=v, standardize=True)
    assert problem.objective(b, 0.1) == pytest.approx(expected, rel=1e-14)
    np.testing.assert_allclose(problem.linear_predictor(b, 0.1), eta)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": changed(X, (3, 1), np.nan)}, "X[3, 1] is nan"),
        ({"X": sparse.csc_array(changed(changed(X, (3, 0), np.nan), (2, 1), np.inf))}, "X[2, 1] is inf"),
        ({"X": changed(X, (0, 1), 1e200)}, "X[0, 1] is 1e+200"),
        ({"X": np.ma.masked_equal(X, 7)}, "X[4, 1] is nan"),
        ({"X": pd.DataFrame({"a": y, "b": pd.array([1, None, 1, 1, 1, 1], "Int64")})}, "X[1, 1] is"),
        ({"X": [[1, 2]] * 5 + [[1, "2"]]}, "X[5, 1] is '2'"),
        ({"X": [[1, 2]] * 5 + [[1]]}, "X[5] has 1 entries"),
        ({"X": X + 0j}, "X[0, 0] is (1+0j)"),
        ({"X": y}, "X has shape (6,)"),
        ({"X": X[:, :0]}, "X has shape (6, 0)"),
        ({"y": y[:5]}, "y has shape (5,)"),
        ({"y": changed(y, 2, np.inf)}, "y[2] is inf"),
        ({"family": "binomial"}, "y[1] is 3.0"),
        ({"family": "poisson", "y": 3 - y}, "y[3] is -3.0"),
        ({"family": "gamma", "y": y - 1}, "y[0] is 0.0"),
        ({"family": "tweedie", "power": 2}, "strictly between"),
        ({"family": "cox", "y": np.c_[y, y]}, "y[1, 1] is 3.0"),
        ({"family": "cox", "y": np.c_[y, y, y > 2]}, "must stop after it starts"),
        ({"family": "cox", "y": np.c_[y, y > 2], "ties": "exact"}, "ties is 'exact'"),
        ({"family": "multinomial", "y": ["a"] * 6}, "1 distinct labels"),
        ({"family": "multinomial", "y": changed(y, 4, np.nan)}, "y[4] is nan"),
        ({"family": "multinomial", "y": [*"ababa", np.nan]}, "y[5] is nan"),
        ({"family": "multinomial", "y": np.ma.masked_equal([1, 2, 1, -9, 1, 2], -9)}, "y[3] is None"),
        ({"family": "multinomial", "y": [1, "1", 2] * 2}, "mixes text and numbers"),
        ({"family": "multinomial", "y": [[1], [1, 2]] * 3}, "y[0] is [1]"),
        ({"y": [10**400] * 6}, "too large for double precision"),
        ({"family": "multinomial", "y": np.full((6, 3), 0.5)}, "add up to 1"),
        ({"family": "mgaussian"}, "must have shape (6, K)"),
        ({"family": "normal"}, "family is 'normal'"),
        ({"power": 1.5}, "power applies only to tweedie"),
        ({"lam": -1}, "lam is -1.0"),
        ({"lam": np.nan}, "lam is nan"),
        ({"lam": [1, 2]}, "lam must be one number"),
        ({"alpha": 1.5}, "alpha is 1.5"),
        ({"weights": changed(y, 4, -1)}, "weights[4] is -1.0"),
        ({"weights": 0 * y}, "weights are all 0"),
        ({"offset": changed(y, 1, np.nan)}, "offset[1] is nan"),
        ({"penalty_factor": [1, -1]}, "penalty_factor[1] is -1.0"),
        ({"penalty_factor": [1, 1, 1]}, "penalty_factor has shape (3,)"),
        ({"lower": [0, 2], "upper": 1}, "lower[1] is 2.0, but it must not exceed upper[1] = 1.0"),
        ({"upper": [1, np.nan]}, "upper[1] is nan"),
        ({"intercept": "no"}, "intercept is 'no'"),
        ({"X": changed(X, (slice(None), 1), 3), "standardize": True, "lower": 1}, "column 1 of X is constant"),
        ({"X": X * [1, 1e-200], "standardize": True}, "column 1 of X varies too little"),
    ],
)
def test_bad_input_is_named_with_its_place(arguments, message):
    with pytest.raises(oracle.InputError, match=re.escape(message)):
        oracle.solve(Problem(**{"X": X, "y": y, "lam": 0.1} | arguments))


def test_indicators_and_coefficients_may_be_sparse():
    indicators = np.eye(2)[[0, 1, 1, 0, 1, 0]]
    dense, stored = (Problem(X, form(indicators), 0.1, family="multinomial") for form in (np.array, sparse.csr_array))
    assert stored.objective(sparse.csc_array(np.eye(2))) == dense.objective(np.eye(2))


def test_a_problem_is_immutable_and_detached_from_its_arguments():
    mine, weights = X.copy(), y.copy()
    problem = Problem(mine, y, 0.1, weights=weights)
    before = problem.objective([1, 1])
    mine[:], weights[0] = 0, 50
    assert problem.objective([1, 1]) == before
    with pytest.raises(dataclasses.FrozenInstanceError):
        problem.lam = 2
    with pytest.raises(ValueError, match="read-only"):
        problem.X[0, 0] = 3


def test_replace_validates_and_lets_defaults_follow_the_new_shape():
    problem = Problem(X, y, 0.1, lower=0)
    smaller = problem.replace(X=X[:3, :1], y=y[:3], lam=2)
    assert (smaller.weights.shape, smaller.lower.tolist(), smaller.lam, problem.lam) == ((3,), [0], 2, 0.1)
    with pytest.raises(oracle.InputError, match="alpha"):
        problem.replace(alpha=2)
    with pytest.raises(TypeError, match="lamda"):
        problem.replace(lamda=2)


def test_pickling_keeps_the_problem():
    problem = Problem(X, list("abcabc"), 0.1, family="multinomial", grouped=True, weights=y).replace(alpha=0.5)
    twin = pickle.loads(pickle.dumps(problem))
    assert twin.classes.tolist() == ["a", "b", "c"]
    assert twin.objective(np.eye(2, 3)) == problem.objective(np.eye(2, 3))


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_standard_deviations_survive_huge_means_and_find_constant_columns(kind):
    columns = np.c_[y + 1e12, np.full(6, 0.1), changed(np.full(6, 0.3), 2, 9), np.zeros(6)]
    w = np.array([1, 2, 0, 1, 3, 1])
    scale = Problem(kind(columns), y, 0.1, weights=w, standardize=True).scale
    assert scale[0] == pytest.approx(np.sqrt(np.cov(y, aweights=w, ddof=0)), rel=1e-14)
    assert scale[1:].tolist() == [0, 0, 0]
