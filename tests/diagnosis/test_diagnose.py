"""Plant a fault, and see that the diagnosis names it, and that it names none where there is none."""

import json
import re
import subprocess
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted_faults import (
    FAULTS,
    SUBSTITUTIONS,
    coordinate_descent,
    deviation,
    left_standardized,
    optimum,
    problem_for,
    random_problem,
    scaled,
    strengths,
)
from scipy import sparse
from sklearn.linear_model import ElasticNet

import oracle
from oracle.diagnosis.mistakes import MISTAKES

UNEVEN = np.linspace(0.8, 1.25, 60)  # So mildly that the wrong answer lies as close as a loose stop would.


def names(problem, coef, intercept=0.0):
    return [cause.name for cause in oracle.diagnose(problem, coef, intercept)]


def share_ranked_first(seeds, **choice):
    """Over every planted fault that spoils the answer. Every confirmed cause must also stand up to `check`."""
    right = []
    for (index, (name, (needs, fault))), seed in product(enumerate(FAULTS.items()), seeds):
        problem = problem_for(1000 * index + seed, needs, **choice)
        if problem.family == "cox" and "intercept" in name:
            continue
        if causes := oracle.diagnose(problem, *fault(problem, optimum)):
            right.append(causes[0].name == name)
        for cause in causes:
            assert cause.problem is None or not cause.confirmed or oracle.check(cause.problem, *cause.answer)
    print(f"{sum(right)} of {len(right)}")
    assert len(right) >= 0.9 * len(FAULTS) * len(seeds)
    return np.mean(right)


def test_the_right_cause_comes_first():
    assert share_ranked_first(range(6)) >= 0.95


def test_the_right_cause_comes_first_in_the_other_families():
    families = ("gamma", "tweedie", "probit", "multinomial", "mgaussian", "cox")
    assert share_ranked_first(range(3), families=families) >= 0.95


@pytest.mark.slow
def test_the_right_cause_comes_first_on_many_problems():
    assert share_ranked_first(range(100, 140)) >= 0.95


@pytest.mark.parametrize(
    ("name", "family", "stated", "solved"),
    [
        ("other-link", "binomial", {}, lambda q: q.replace(family="probit")),
        ("other-ties", "cox", {}, lambda q: q.replace(ties="efron")),
        ("strata-ignored", "cox", {"strata": np.arange(60) % 3}, lambda q: q.replace(strata=None)),
        ("other-grouping", "multinomial", {}, lambda q: q.replace(grouped=True)),
        ("other-response-scale", "mgaussian", {}, lambda q: q.replace(response_scale=deviation(q.y, q.weights))),
        ("weights-squared", "gaussian", {"weights": UNEVEN}, lambda q: q.replace(weights=UNEVEN**2)),
        ("weights-rooted", "binomial", {"weights": UNEVEN}, lambda q: q.replace(weights=np.sqrt(UNEVEN))),
        ("power-ignored", "tweedie", {"power": 1.4}, lambda q: q.replace(power=1.5)),
        ("intercept-fitted", "poisson", {"intercept": False}, lambda q: q.replace(intercept=True)),
        ("alpha-ignored", "gaussian", {}, lambda q: q.replace(alpha=1)),
        ("lambda-as-c", "binomial", {}, lambda q: q.replace(lam=1 / (q.lam * q.weights.sum()))),
        ("averaged-twice", "gaussian", {"lam": 0.01}, lambda q: q.replace(lam=q.lam * q.n)),
        ("loss-extra-half", "poisson", {}, lambda q: scaled(q, 2, 2)),
        ("no-glmnet-y-scaling", "gaussian", {}, lambda q: scaled(q, 1, deviation(q.y, q.weights))),
        ("y-standardized", "gaussian", {"lam": 0.1}, lambda q: scaled(q, deviation(q.y, q.weights), 1)),
        ("other-strengths", "gaussian", {}, lambda q: scaled(q, 1.001, 1.001)),
        ("intercept-frozen", "gaussian", {}, None),
    ],
)
def test_rarer_causes(name, family, stated, solved):
    problem = random_problem(5, family, ["mixed"], n=60).replace(offset=None, **stated)
    if solved is None:
        answer = optimum(problem.replace(intercept=False, offset=3.0))[0], 3.0
    else:
        answer = optimum(solved(problem))
    assert names(problem, *answer)[0] == name


def test_a_dropped_constant_column():
    problem = random_problem(0).replace(standardize=False, penalty_factor=None, intercept=False, alpha=1)
    X = np.column_stack([problem.X, np.ones(problem.n)])
    assert names(problem.replace(X=X), np.append(optimum(problem)[0], 0))[0] == "constant-column-dropped"


def test_a_coordinate_stuck_at_its_start():
    problem = random_problem(0)
    held = np.arange(problem.p) == 2
    stuck = problem.replace(lower=np.where(held, 1, -np.inf), upper=np.where(held, 1, np.inf))
    (cause,) = oracle.diagnose(problem, *optimum(stuck))
    assert cause.name == "frozen-coordinate"
    assert "coef[2] stayed at 1" in cause.explanation


@pytest.mark.parametrize("seed", range(5))
def test_centring_without_the_weights(seed):
    problem = random_problem(seed, needs=["weights", "offset"]).replace(intercept=True)
    x_mean, y_mean = problem.X.mean(axis=0), np.mean(problem.y - problem.offset)
    coef, _ = optimum(problem.replace(X=problem.X - x_mean, y=problem.y - y_mean, intercept=False))
    assert names(problem, coef, y_mean - x_mean @ coef) == ["centred-unweighted"]


def test_clipping_after_the_fit():
    problem = random_problem(0, needs=["bounds"])
    coef, intercept = optimum(problem.replace(lower=None, upper=None))
    assert names(problem, np.clip(coef, *problem.box), intercept) == ["bounds-clipped"]


@pytest.mark.parametrize("first", ["weights-ignored", "offset-ignored", "standardized", "intercept-missing"])
@pytest.mark.parametrize("second", ["ridge-uses-lambda", "loss-missing-half", "glmnet-y-scaling", "other-strengths"])
def test_pairs(first, second):
    (needs, one), (more, other) = SUBSTITUTIONS[first], SUBSTITUTIONS[second]
    problem = problem_for(7, needs + more)
    assert names(problem, *optimum(other(one(problem))))[0] == f"{first} + {second}"


def test_a_fault_of_method_with_a_convention():
    problem = random_problem(0, needs=["mixed"])
    assert names(problem, *coordinate_descent(scaled(problem, 1, 0), 1)) == ["ridge-missing + one-sweep"]


def test_recovered_strengths():
    problem = random_problem(4, "poisson", ["weights", "mixed", "penalty_factor", "standardize"])
    (cause,) = oracle.diagnose(problem, *optimum(strengths(problem, 0.037, 0.21)))
    assert_allclose([cause.problem.lam, cause.problem.alpha], [0.247, 0.037 / 0.247], rtol=1e-7)


def test_the_suggested_settings_make_glmnet_agree():
    problem = random_problem(3, needs=["mixed", "penalty_factor", "unstandardized"])
    data = {"weights": problem.weights, "offset": problem.offset, "penalty_factor": problem.penalty_factor}

    def glmnet(lam, **args):
        return optimum(oracle.glmnet.problem(problem.X, problem.y, lam, **data, **args))

    (cause,) = oracle.diagnose(problem, *glmnet(problem.lam, alpha=problem.alpha))
    assert cause.name == "standardized + factors-rescaled + glmnet-y-scaling"
    advice = re.search(r"standardisation off; and give this solver lam=(.+), alpha=(.+)\.", cause.explanation)
    assert oracle.check(problem, *glmnet(float(advice[1]), alpha=float(advice[2]), standardize=False))


def test_scikit_learn_at_its_default_tolerance():
    for seed in range(10):
        drawn = random_problem(seed, needs=["mixed"])
        problem = oracle.Problem(drawn.X, drawn.y, drawn.lam, drawn.alpha, standardize=True)
        model = ElasticNet(problem.lam, l1_ratio=problem.alpha).fit(problem.X, problem.y)
        assert names(problem, model.coef_, model.intercept_)[0] == "not-standardized"


def test_a_convention_with_a_loose_stop_is_called_approximate():
    problem = random_problem(1, needs=["mixed"])
    (cause,) = oracle.diagnose(problem, *coordinate_descent(scaled(problem, 0.5, 0.5), 6))
    assert (cause.name, cause.confirmed) == ("loss-missing-half", False)
    assert "only approximately" in cause.explanation


GLMNET_AT_DEFAULTS = """
calls <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE)
cat(jsonlite::toJSON(lapply(calls, function(a) as.vector(coef(do.call(glmnet::glmnet, a)))), digits = NA))
"""


@pytest.mark.slow
def test_r_glmnet_at_its_default_threshold():
    drawn = [problem_for(seed, ["mixed"]) for seed in range(90)]
    problems = [oracle.Problem(q.X, q.y, q.lam, q.alpha, q.family) for q in drawn]
    calls = [{"x": q.X, "y": q.y, "lambda": q.lam, "alpha": q.alpha, "family": q.family} for q in problems]
    given = json.dumps(calls, default=np.ndarray.tolist)
    done = subprocess.run(
        ["Rscript", "-e", GLMNET_AT_DEFAULTS], input=given, capture_output=True, text=True, check=True
    )
    right = []
    for problem, (intercept, *coef) in zip(problems, json.loads(done.stdout), strict=True):
        truth = "standardized + glmnet-y-scaling" if problem.family == "gaussian" else "standardized"
        right.append(names(problem, coef, intercept)[0] == truth)
        as_glmnet = oracle.glmnet.problem(problem.X, problem.y, problem.lam, alpha=problem.alpha, family=problem.family)
        assert names(as_glmnet, coef, intercept)[:1] in ([], ["stopped-early"])
    print(f"{sum(right)} of {len(right)}")
    assert np.mean(right) >= 0.95


@pytest.mark.parametrize("seed", range(8))
def test_no_cause_is_invented(seed):
    problem, rng = random_problem(seed), np.random.default_rng(seed)
    coef, intercept = optimum(problem)
    assert names(problem, coef, intercept) == []
    assert names(problem, *coordinate_descent(problem, 3)) == ["stopped-early"]
    assert names(problem, coef + 1e-3 * rng.normal(size=problem.p), intercept) == ["stopped-early"]
    assert names(problem, rng.normal(size=problem.p), intercept) == ["unexplained"]


def test_zeros_are_no_evidence_for_a_named_cause():
    problem = random_problem(0)
    top = oracle.lambda_max(problem)
    first, *others = oracle.diagnose(problem.replace(lam=0.9 * top), *optimum(problem.replace(lam=2 * top)))
    assert first.name == "other-strengths"
    assert "weak evidence" in first.explanation
    assert "loss-extra-half" in [cause.name for cause in others]


@pytest.mark.parametrize(("value", "name"), [(np.nan, "not-finite"), (np.inf, "not-finite"), (1e200, "unexplained")])
def test_wild_answers(value, name):
    problem = random_problem(0)
    assert names(problem, np.full(problem.p, value), 1.0) == [name]


def test_sparse_x_is_never_made_dense():
    problem = random_problem(0, needs=["standardize"])
    (cause,) = oracle.diagnose(problem.replace(X=sparse.csr_array(problem.X)), *left_standardized(problem, optimum))
    assert cause.name == "standardized-coefficients"
    assert sparse.issparse(cause.problem.X)


def test_x_on_disk_is_never_copied(tmp_path):
    problem = random_problem(0, needs=["standardize"], n=700, p=800)
    np.save(tmp_path / "X.npy", problem.X)
    on_disk = problem.replace(X=np.load(tmp_path / "X.npy", mmap_mode="r"))
    (cause,) = oracle.diagnose(on_disk, *left_standardized(problem, optimum))
    assert cause.name == "standardized-coefficients"
    assert isinstance(cause.problem.X, np.memmap)


def test_the_manual_lists_every_mistake(request):
    page = (request.config.rootpath / "docs" / "diagnosis.md").read_text(encoding="utf-8")
    assert [name for name in [*MISTAKES, *FAULTS] if f"`{name}`" not in page] == []
