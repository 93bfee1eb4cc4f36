"""check_model on real estimators. Each is fitted tightly, so that it passes only if its problem was read rightly."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import linear_model as lm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import oracle
from oracle.adapters.models import read_model

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 4)) * [1, 2, 0.5, 1] + [0.5, -1, 0, 0.3]
ETA = X @ [0.8, -0.4, 0.0, 0.3] - 0.5
W = rng.uniform(0.5, 3, 60)
FACTORS = np.array([1.0, 2.0, 0.5, 3.0])
Y = {
    "real": ETA + rng.normal(size=60),
    "column": (ETA + rng.normal(size=60))[:, None],
    "several": ETA[:, None] * [1, -1, 0.5] + rng.normal(size=(60, 3)),
    "binary": np.where(ETA + rng.logistic(size=60) > 0.7, "yes", "no"),
    "share": (ETA + rng.logistic(size=60) > 0.7) * 1.0,
    "classes": np.array([10, 5, 7])[np.digitize(ETA + rng.normal(size=60), [-0.5, 0.5])],
    "count": rng.poisson(np.exp(ETA / 2)) * 1.0,
    "positive": rng.gamma(2, np.exp(ETA / 2)),
    "survival": np.column_stack([np.ceil(5 * rng.exponential(np.exp(-ETA))), rng.random(60) < 0.8]),
}
TIGHT = {"tol": 1e-12, "max_iter": 100_000}
NEWTON = {"tol": 1e-12, "solver": "newton-cholesky"}
LBFGS = {"tol": 1e-10, "max_iter": 5000}


def logistic(**settings):
    """The same model before and after scikit-learn 1.8, which dropped `penalty`."""
    model = lm.LogisticRegression(**({"C": 0.3} | LBFGS | settings), random_state=0)
    if getattr(model, "penalty", "deprecated") != "deprecated":
        model.penalty = {0: "l2", 1: "l1"}.get(model.l1_ratio or 0, "elasticnet")
    return model


SKLEARN = {
    "enet": (lm.ElasticNet(0.2, l1_ratio=0.3, **TIGHT), "real", W),
    "enet-no-intercept": (lm.ElasticNet(0.2, fit_intercept=False, **TIGHT), "real", None),
    "lasso-positive": (lm.Lasso(0.1, positive=True, **TIGHT), "real", None),
    "lasso-scalar-weight": (lm.Lasso(0.1, **TIGHT), "real", 2.0),
    "lasso-column": (lm.Lasso(0.1, **TIGHT), "column", None),
    "lasso-several": (lm.Lasso(0.1, **TIGHT), "several", W),
    "lasso-cv": (lm.LassoCV(cv=3, eps=0.1, **TIGHT), "real", W),
    "enet-cv": (lm.ElasticNetCV(l1_ratio=[0.2, 0.7], cv=3, eps=0.1, **TIGHT), "real", None),
    "lars": (lm.LassoLars(0.1), "real", None),
    "lars-several": (lm.LassoLars(0.1), "several", None),
    "lars-cv": (lm.LassoLarsCV(cv=3), "real", None),
    "lars-ic": (lm.LassoLarsIC(), "real", None),
    "ridge": (lm.Ridge(5.0), "real", W),
    "ridge-several": (lm.Ridge(5.0), "several", None),
    "ridge-cv": (lm.RidgeCV([3.0, 30.0]), "real", W),
    "ols": (lm.LinearRegression(), "real", W),
    "ols-positive": (lm.LinearRegression(positive=True), "real", None),
    "multi-task": (lm.MultiTaskElasticNet(0.3, **TIGHT), "several", None),
    "multi-task-lasso": (lm.MultiTaskLasso(0.3, **TIGHT), "several", None),
    "multi-task-cv": (lm.MultiTaskElasticNetCV(cv=2, eps=0.1, **TIGHT), "several", None),
    "multi-task-lasso-cv": (lm.MultiTaskLassoCV(cv=2, eps=0.1, **TIGHT), "several", None),
    "logistic": (logistic(), "binary", W),
    "logistic-default": (lm.LogisticRegression(**LBFGS), "binary", W),
    "liblinear-default": (lm.LogisticRegression(solver="liblinear", **LBFGS), "binary", None),
    "logistic-unpenalised": (logistic(C=np.inf), "binary", None),
    "logistic-balanced": (logistic(class_weight="balanced"), "binary", W),
    "logistic-class-weight": (logistic(class_weight={"yes": 3}), "binary", None),
    "saga": (logistic(solver="saga", l1_ratio=0.4), "binary", None),
    "liblinear": (logistic(solver="liblinear", intercept_scaling=2, class_weight="balanced"), "binary", W),
    "liblinear-l1": (logistic(solver="liblinear", l1_ratio=1, intercept_scaling=3), "binary", None),
    "multinomial": (logistic(class_weight={5: 2}), "classes", W),
    "multinomial-l1": (logistic(solver="saga", l1_ratio=1), "classes", None),
    "logistic-cv": (lm.LogisticRegressionCV(Cs=[0.1, 0.4], cv=2, class_weight="balanced", **LBFGS), "binary", W),
    "multinomial-cv": (lm.LogisticRegressionCV(Cs=[0.1, 0.4], cv=2, **LBFGS), "classes", None),
    "poisson": (lm.PoissonRegressor(alpha=0.3, **NEWTON), "count", W),
    "gamma": (lm.GammaRegressor(alpha=0.3, **NEWTON), "positive", W),
    "tweedie": (lm.TweedieRegressor(power=1.3, alpha=0.3, **NEWTON), "count", W),
    "tweedie-normal": (lm.TweedieRegressor(alpha=0.3, **NEWTON), "real", None),
}
if hasattr(lm.LogisticRegression(), "alpha"):  # Since 1.10.
    SKLEARN["logistic-alpha"] = (lm.LogisticRegression(alpha=4.0, l1_ratio=0.5, **LBFGS), "binary", W)
    SKLEARN["poisson-mixed"] = (lm.PoissonRegressor(alpha=0.3, l1_ratio=0.5, solver="newton-cd", **LBFGS), "count", W)
    SKLEARN["logistic-alpha-0"] = (lm.LogisticRegression(alpha=0.0, **LBFGS), "binary", None)


def assert_judged_rightly(model, response, weights=None, **more):
    given = more if weights is None else {"sample_weight": weights} | more
    model.fit(X, Y[response], **given)
    assert oracle.check_model(model, X, Y[response], **given).status == "pass"
    model.coef_ = np.asarray(model.coef_) * 1.02
    assert oracle.check_model(model, X, Y[response], **given).status == "fail"


@pytest.mark.parametrize(("model", "response", "weights"), SKLEARN.values(), ids=SKLEARN)
def test_scikit_learn(model, response, weights):
    assert_judged_rightly(clone(model), response, weights)


def test_forgotten_weights_fail_and_tol_is_the_callers():
    model = lm.Lasso(0.1, **TIGHT).fit(X, Y["real"], sample_weight=W)
    assert oracle.check_model(model, X, Y["real"]).status == "fail"
    assert oracle.check_model(model, X, Y["real"], tol=0.5).status == "pass"


def test_sparse_data_and_sparsified_coefficients():
    model = logistic().fit(sparse.csr_array(X), Y["binary"]).sparsify()
    assert oracle.check_model(model, sparse.csr_array(X), Y["binary"])


def test_a_reading_is_what_check_takes():
    problem, coef, intercept = read_model(lm.Ridge(6.0).fit(X, Y["real"]), X, Y["real"])
    assert (problem.lam, problem.alpha) == (0.1, 0.0)
    oracle.assert_optimal(problem, coef, intercept)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_are_matched_by_name(frame):
    columns = dict(zip("abcd", X.T, strict=True))
    model, table = lm.Lasso(0.1, **TIGHT).fit(pd.DataFrame(columns), Y["real"]), frame(columns)
    assert oracle.check_model(model, table[list("dbca")], Y["real"])
    with pytest.raises(oracle.InputError, match="coefficient for 'd'"):
        oracle.check_model(model, table[list("abc")], Y["real"])


def test_a_failure_says_when_columns_could_not_be_matched():
    model = lm.Lasso(0.1, **TIGHT).fit(X, Y["real"])
    assert "order given" in oracle.check_model(model, pd.DataFrame(X[:, ::-1]), Y["real"]).reason


class Mine(lm.Lasso):
    pass


@pytest.mark.parametrize(
    ("model", "response", "message"),
    [
        (Mine(), "real", "subclass"),
        (make_pipeline(StandardScaler(), lm.Lasso()), "real", "last step"),
        (GridSearchCV(lm.Lasso(), {"alpha": [1]}, cv=2), "real", "best_estimator_"),
        (lm.Lars(), "real", "cannot read a sklearn.Lars"),
        (lm.LassoLars(jitter=0.1), "real", "jitter"),
        (lm.Ridge(np.array([1.0, 2, 3])), "several", "alpha differs"),
        (lm.TweedieRegressor(power=3), "positive", "power 3"),
        (lm.TweedieRegressor(link="log"), "positive", "log link"),
        (lm.LogisticRegressionCV(Cs=2, cv=2, refit=False), "binary", "average over folds"),
    ],
)
def test_what_cannot_be_expressed_is_an_error(model, response, message):
    with pytest.raises(oracle.InputError, match=message):
        oracle.check_model(model.fit(X, Y[response]), X, Y[response])


def test_mistaken_arguments_are_named():
    lars, classifier = lm.LassoLars().fit(X, Y["real"]), logistic().fit(X, Y["binary"])
    for arguments, message in [
        ((lm.Lasso(), X, Y["real"]), "not been fitted"),
        ((lm.Lasso, X, Y["real"]), "not the class"),
        ((lars, X, Y["real"], W), "takes none"),
        ((lars, X[:, :3], Y["real"]), "fitted on 4"),
        ((classifier, X, Y["share"]), "labels"),
    ]:
        with pytest.raises(oracle.InputError, match=message):
            oracle.check_model(*arguments)


@pytest.mark.slow
def test_celer():
    import celer

    assert_judged_rightly(celer.Lasso(0.1, weights=FACTORS, positive=True, tol=1e-13), "real")
    assert_judged_rightly(celer.ElasticNet(0.2, 0.4, weights=FACTORS, tol=1e-13), "real", W)
    assert_judged_rightly(celer.LogisticRegression(C=3.0, tol=1e-12), "binary")


@pytest.mark.slow
def test_skglm():
    import skglm
    from skglm import datafits, penalties, solvers
    from skglm.cv import GeneralizedLinearEstimatorCV

    net = penalties.L1_plus_L2(0.1, 0.5)
    descent, newton = solvers.AndersonCD(tol=1e-10), solvers.ProxNewton(tol=1e-10)
    assert_judged_rightly(skglm.ElasticNet(0.1, 0.3, positive=True, tol=1e-10), "real")
    assert_judged_rightly(skglm.WeightedLasso(0.1, FACTORS, tol=1e-10), "real")
    assert_judged_rightly(skglm.MultiTaskLasso(0.3, tol=1e-10), "several")
    assert_judged_rightly(skglm.SparseLogisticRegression(0.05, 0.5, tol=1e-10), "binary")
    assert_judged_rightly(skglm.CoxEstimator(0.1, tol=1e-10), "survival")
    assert_judged_rightly(skglm.GeneralizedLinearEstimator(datafits.Poisson(), net, newton), "count")
    assert_judged_rightly(skglm.GeneralizedLinearEstimator(datafits.WeightedQuadratic(W), net, descent), "real")
    search = GeneralizedLinearEstimatorCV(datafits.Quadratic(), net, descent, [0.1, 0.3], [0.3, 0.6], cv=2)
    assert_judged_rightly(search, "real")
    search.best_estimator_.penalty = penalties.MCPenalty(0.1, 3)
    with pytest.raises(oracle.InputError, match="MCPenalty"):
        oracle.check_model(search, X, Y["real"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "response"),
    [
        ({"family": "normal", "P1": FACTORS, "P2": np.diag(2 * FACTORS)}, "real"),
        ({"family": "normal", "alpha": None}, "real"),
        ({"family": "normal", "alpha": [0.3, 0.1], "alpha_search": True}, "real"),
        ({"family": "binomial", "scale_predictors": True}, "share"),
        ({"family": "poisson", "lower_bounds": np.full(4, -0.05), "upper_bounds": np.full(4, 0.1)}, "count"),
        ({"family": "gamma", "l1_ratio": 1, "P1": FACTORS, "fit_intercept": False}, "positive"),
        ({"family": "tweedie(1.4)", "l1_ratio": 0, "P2": FACTORS}, "count"),
    ],
)
def test_glum(settings, response):
    import glum

    model = glum.GeneralizedLinearRegressor(**({"alpha": 0.1, "l1_ratio": 0.4, "gradient_tol": 1e-10} | settings))
    assert_judged_rightly(model, response, W, offset=X[:, 2] ** 2)


@pytest.mark.slow
def test_glum_cross_validated_on_a_frame():
    import glum

    table = pd.DataFrame(X, columns=list("abcd"))
    model = glum.GeneralizedLinearRegressorCV(l1_ratio=[0.3, 0.8], n_alphas=5, cv=2, gradient_tol=1e-10)
    assert oracle.check_model(model.fit(table, Y["real"]), table[list("dcba")], Y["real"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"P1": FACTORS, "l1_ratio": 0.5}, "not proportional"),
        ({"P2": np.ones((4, 4))}, "P2 is not one number"),
        ({"A_ineq": np.ones((1, 4)), "b_ineq": np.ones(1)}, "A_ineq"),
        ({"family": "inverse.gaussian"}, "InverseGaussian"),
        ({"link": "log"}, "log link"),
        ({"drop_first": True}, "no such column"),
    ],
)
def test_glum_settings_beyond_a_problem(settings, message):
    import glum

    table = pd.DataFrame(X, columns=list("abcd"))
    if "drop_first" in settings:
        table["d"] = pd.Categorical(np.where(X[:, 3] > 0, 3, 7))
    model = glum.GeneralizedLinearRegressor(alpha=0.1, **settings).fit(table, Y["positive"])
    with pytest.raises(oracle.InputError, match=message):
        oracle.check_model(model, table, Y["positive"])
