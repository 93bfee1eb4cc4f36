"""Each named convention, in both directions, against the real library."""

import json
import os
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted_faults import optimum, random_problem
from scipy import sparse
from sklearn.linear_model import ElasticNet, LogisticRegression

import oracle
from oracle import conventions
from oracle.conventions import glmnet
from oracle.conventions.intercept import answer_for


def sample(family):
    problem = random_problem(1, family, ["weights", "mixed"])
    return problem.X, problem.y, problem.weights


def assert_solves(problem, coef, intercept):
    oracle.assert_optimal(problem, *answer_for(problem, np.squeeze(coef), np.squeeze(intercept)))


def test_every_adapter_has_a_convention():
    assert set(oracle.adapters.names()) <= set(conventions.CONVENTIONS)
    with pytest.raises(oracle.InputError, match=r"'spark', but must be one of .*glmnet"):
        conventions.convention("spark")


def test_sklearn_glm_is_a_ridge_only_unless_told():
    stated = ("sklearn-glm", [[1], [2], [4]], [0, 1, 3], 0.5)
    ridge = conventions.problem(*stated, family="poisson")
    mixed = conventions.problem(*stated, family="poisson", alpha=0.3)
    assert conventions.settings("sklearn-glm", ridge) == {"alpha": 0.5}
    assert conventions.settings("sklearn-glm", mixed) == {"alpha": 0.5, "l1_ratio": 0.3}


def test_elastic_net():
    X, y, w = sample("gaussian")
    problem = conventions.problem("sklearn", X, y, 0.3, alpha=0.4, weights=w)
    model = ElasticNet(**conventions.settings("sklearn", problem), tol=1e-12).fit(X, y, w)
    assert_solves(problem, model.coef_, model.intercept_)


@pytest.mark.slow  # Older releases of scikit-learn choose the penalty by another argument.
@pytest.mark.parametrize(("solver", "alpha"), [("saga", 0.4), ("liblinear", 0.0)])
def test_logistic_regression(solver, alpha):
    X, y, w = sample("binomial")
    model = LogisticRegression(C=0.3, l1_ratio=alpha, solver=solver, tol=1e-10, max_iter=10**5).fit(X, y, w)
    problem = conventions.problem(f"sklearn-{solver}", X, y, 0.3, alpha=alpha, family="binomial", weights=w)
    assert_solves(problem, model.coef_, model.intercept_)
    assert conventions.settings(f"sklearn-{solver}", problem)["C"] == pytest.approx(0.3)


def test_a_penalised_intercept_keeps_x_sparse():
    X, y, _ = sample("binomial")
    problem = conventions.problem("sklearn-liblinear", sparse.csr_array(X), y, 1.0, family="binomial")
    assert sparse.issparse(problem.X)
    assert (problem.p, problem.intercept) == (X.shape[1] + 1, False)


@pytest.mark.parametrize("family", ["gaussian", "poisson", "gamma"])
@pytest.mark.parametrize("intercept", [True, False])
def test_glmnet_settings_lead_back_to_the_problem(family, intercept):
    problem = random_problem(2, family, ["weights", "offset", "penalty_factor", "mixed"]).replace(intercept=intercept)
    problem = problem.replace(X=problem.X * (np.arange(problem.p) > 0))
    assert glmnet.obstacle(problem) is None
    settings = {name.replace(".", "_"): value for name, value in conventions.settings("glmnet", problem).items()}
    rest = {"family": family, "weights": problem.weights, "offset": problem.offset, "intercept": intercept}
    posed = oracle.glmnet.problem(problem.X, problem.y, settings.pop("lambda"), **settings, **rest)
    assert_allclose(optimum(posed)[0], optimum(problem)[0], atol=1e-10)


def test_glmnet_standardizes_unless_told():
    X, y, _ = sample("gaussian")
    assert conventions.problem("glmnet", X, y, 0.1).standardize
    assert not conventions.problem("glmnet", X, y, 0.1, standardize=False).standardize


def test_what_glmnet_cannot_pose():
    problem = oracle.Problem([[1, 1], [2, 1], [4, 1]], [1, 2, 2], 0.1)
    assert glmnet.obstacle(problem) is None
    assert "constant" in glmnet.obstacle(problem.replace(intercept=False))
    assert "enclose 0" in glmnet.obstacle(problem.replace(lower=0.1))
    assert "constant Gaussian" in glmnet.obstacle(problem.replace(y=[0.1] * 3))


@pytest.mark.slow
@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_statsmodels(family):
    import statsmodels.api as sm

    X, y, w = sample(family)
    columns = sm.add_constant(X)
    model = sm.WLS(y, columns, w) if family == "gaussian" else sm.GLM(y, columns, sm.families.Poisson(), var_weights=w)
    tight = {"maxiter": 2000, "cnvrg_tol": 1e-12}
    params = model.fit_regularized(alpha=0.05, L1_wt=0.1, **tight).params
    scalar = conventions.problem("statsmodels", X, y, 0.05, alpha=0.1, family=family, weights=w)
    assert_solves(scalar, params[1:], params[0])
    textbook = oracle.Problem(X, y, 0.05, 0.1, family, weights=w)
    params = model.fit_regularized(**conventions.settings("statsmodels", textbook), **tight).params
    assert_solves(textbook, params[1:], params[0])


ADELIE = """
import json, sys, adelie, numpy as np
X, y, settings = json.load(sys.stdin)
settings = {name: np.array(value) if isinstance(value, list) else value for name, value in settings.items()}
glm = adelie.glm.multigaussian(np.array(y))
state = adelie.grpnet(np.asfortranarray(X), glm, tol=1e-16, progress_bar=False, early_exit=False, **settings)
print(json.dumps([state.betas.toarray()[0].reshape(len(X[0]), -1).tolist(), state.intercepts[0].tolist()]))
"""


@pytest.mark.slow
def test_adelie_with_several_responses():
    X, y, _ = sample("mgaussian")

    def fit(settings):
        given = json.dumps([X, y, settings], default=np.ndarray.tolist)
        command = [os.environ["ENET_ORACLE_PYTHON_ADELIE"], "-c", ADELIE]
        return json.loads(subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout)

    as_adelie = conventions.problem("adelie", X, y, 0.2, alpha=0.6, family="mgaussian")
    assert_solves(as_adelie, *fit({"lmda_path": [0.2], "alpha": 0.6}))
    textbook = oracle.Problem(X, y, 0.2, 0.6, "mgaussian")
    assert_solves(textbook, *fit(conventions.settings("adelie", textbook)))
