"""Each adapter against its real library, and the ways of finding and loading one."""

import os
import subprocess
import sys

import numpy as np
import pytest
from packaging.version import Version

import oracle
from oracle.adapters import load, names
from oracle.adapters.case import adapter
from oracle.cli import main
from oracle.solvers.calling import call
from oracle.solvers.capabilities import capabilities
from oracle.solvers.contract import Request

rng = np.random.default_rng(1)
X = rng.normal(size=(40, 3)) * [1, 2, 0.5] + [0.5, -1, 0]
ETA = X @ [0.6, -0.3, 0.2] - 0.5
LABELS, COUNTS = (ETA + rng.logistic(size=40) > 0) * 1.0, rng.poisson(np.exp(ETA)) * 1.0
RESPONSES = {
    "gaussian": 3 * ETA + rng.normal(size=40),
    "binomial": LABELS,
    "probit": LABELS,
    "poisson": COUNTS,
    "tweedie": COUNTS,
    "gamma": rng.gamma(2, np.exp(ETA)),
    "multinomial": np.digitize(ETA + rng.normal(size=40), [-0.5, 0.5]),
    "mgaussian": ETA[:, None] * [1, -2] + rng.normal(size=(40, 2)),
    "cox": np.column_stack([np.ceil(4 * rng.exponential(np.exp(-ETA))), rng.random(40) < 0.8]),
}
WEIGHTS, FACTORS = rng.uniform(0.5, 3, 40), [1, 2, 0.5]
LAMBDAS = [0.05, 0.02]
GLMS = "binomial poisson gamma tweedie"
EVERY_FAMILY = " ".join(RESPONSES)
RICH = {"alpha": 0.4, "weights": WEIGHTS, "penalty_factor": FACTORS}

# The families on which each library is right, under options that its conventions bear on.
POSED = [
    ("sklearn", "gaussian", {"alpha": 0.4, "weights": WEIGHTS, "lower": 0}),
    ("sklearn", "gaussian mgaussian", {"alpha": 0.4, "intercept": False}),
    ("sklearn-lars", "gaussian", {}),
    ("sklearn-saga", "binomial multinomial", {"alpha": 0.4, "weights": np.full(40, 0.5)}),
    ("sklearn-liblinear", "binomial", {"weights": WEIGHTS, "intercept": False}),
    ("sklearn-glm", "poisson gamma tweedie", {"alpha": 0, "weights": WEIGHTS}),
    ("cvxpy", "gaussian multinomial", RICH),
    ("reference", "gaussian multinomial", RICH),
    ("oracle", EVERY_FAMILY, RICH),
]
POSED_TO_PEERS = [
    ("skglm", "gaussian", {"alpha": 0.4}),
    ("celer", "gaussian", RICH),
    ("celer", "gaussian binomial", {"intercept": False}),
    ("glum", f"gaussian {GLMS}", RICH | {"standardize": True, "upper": 0.3}),
    ("statsmodels", f"gaussian probit {GLMS}", RICH | {"penalty_factor": [1, 2, 0]}),
    ("statsmodels", "cox", {"alpha": 0.4}),
    ("adelie", "gaussian binomial probit poisson mgaussian cox", RICH),
    ("adelie", "multinomial", RICH | {"grouped": True}),
    ("glmstar", EVERY_FAMILY, RICH | {"standardize": True}),
    ("glmnet", EVERY_FAMILY, RICH | {"standardize": True}),
]


def interpreter(name):
    return os.environ.get(f"ENET_ORACLE_PYTHON_{name.upper()}")


def problem_of(family="gaussian", **options):
    return oracle.Problem(X, RESPONSES[family], 0.02, family=family, **options)


def reply_to(solver, request):
    """None if the solver has no such entry point, or declines."""
    try:
        return None if capabilities(solver).refusal(request) else call(solver, request).value
    except oracle.Unsupported:
        return None


@pytest.mark.parametrize(
    ("name", "families", "options"), POSED + [pytest.param(*row, marks=pytest.mark.slow) for row in POSED_TO_PEERS]
)
def test_the_library_is_posed_the_right_problem(name, families, options):
    solver = load(name, python=interpreter(name))
    for family in families.split():
        problem = problem_of(family, **options)
        answer = call(solver, Request(problem)).value
        oracle.assert_optimal(problem, answer.coef, answer.intercept)
        if (path := reply_to(solver, Request(problem, "path", extra={"lambdas": LAMBDAS}))) is not None:
            for lam, step in zip(LAMBDAS, path, strict=True):
                oracle.assert_optimal(problem.replace(lam=lam), step.coef, step.intercept)
        if (means := reply_to(solver, Request(problem, "predict"))) is not None:
            eta = problem.linear_predictor(answer.coef, answer.intercept)
            assert means == pytest.approx(problem.sample.family.mean(eta.T).T, rel=1e-6)
        # skglm's grid, and scikit-learn's under weights or bounds before 1.9, have faults of their own.
        faulty = name == "skglm" or (name == "sklearn" and Version(solver.version) < Version("1.9"))
        if not faulty and (grid := reply_to(solver, Request(problem, "grid"))) is not None:
            assert grid[0] == pytest.approx(oracle.lambda_max(problem), rel=1e-4)


def test_the_library_gets_the_callers_own_arrays_and_none_for_neutral_ones():
    def fit(case):
        assert case.X is X
        assert case.weights is WEIGHTS
        assert case.offset is None
        return oracle.Answer(np.zeros(3))

    adapter({"fit": fit}, ("weights", "offset"), {}).fit(X, ETA, 1, weights=WEIGHTS, offset=np.zeros(40))


def test_defaults_are_the_librarys_and_its_warnings_are_passed_on():
    twins = X[:, :1] + 0.05 * X
    loose, tight = (load("sklearn", defaults=defaults).fit(twins, ETA, 1e-4) for defaults in (True, False))
    assert (loose.converged, tight.converged) == (False, True)
    assert "ConvergenceWarning" in loose.message


def test_a_documented_limit_is_declined():
    with pytest.raises(oracle.Unsupported, match="positive=True"):
        load("sklearn").fit(X, ETA, 0.1, lower=-1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["glmnet", "glmstar", "adelie"])
def test_a_fit_that_is_given_up_says_so(name):
    twins = X[:, :1] + 1e-4 * X
    answer = load(name, python=interpreter(name)).fit(twins, RESPONSES["gaussian"], 1e-12)
    assert answer.converged is False
    assert answer.message


def test_unknown_and_missing_adapters_say_what_to_do(monkeypatch):
    with pytest.raises(oracle.InputError, match="choose from sklearn"):
        load("sklern")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(oracle.InputError, match=r"not installed.*install\.packages"):
        load("glmnet")


def test_another_package_registers_an_adapter(tmp_path, monkeypatch, capsys):
    (tmp_path / "tinynet.py").write_text(
        "import oracle\ndef solver(defaults):\n"
        "    return oracle.Solver(lambda X, y, lam: X[0], settings={'defaults': defaults})"
    )
    info = tmp_path / "tinynet-2.5.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: tinynet\nVersion: 2.5\n")
    (info / "entry_points.txt").write_text("[enet_oracle.adapters]\ntiny = tinynet:solver\nsklearn = tinynet:solver\n")
    monkeypatch.syspath_prepend(tmp_path)
    solver = load("tiny", defaults=True)
    assert (solver.name, solver.version, solver.settings) == ("tiny", "2.5", {"defaults": True})
    assert load("sklearn").version != "2.5"
    assert "tiny" in names()
    assert main(["list"]) == 0
    assert "tinynet:solver" in capsys.readouterr().out


def test_list_imports_no_library():
    code = "import sys; from oracle.cli import main; main(['list']); sys.exit('numpy' in sys.modules)"
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert all(name in shown for name in names())


def test_an_adapter_in_another_process_is_the_same_solver(tmp_path, monkeypatch):
    (tmp_path / "sklearn.py").write_text("raise SystemExit('shadowed')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    here, there = load("sklearn"), load("sklearn", python=sys.executable)
    assert capabilities(there) == capabilities(here)
    assert (there.name, there.version, there.settings) == (here.name, here.version, here.settings)
    for form in "plain", "csr", "duplicates":  # Each takes another route through scikit-learn.
        request = Request(problem_of(weights=WEIGHTS), form=form)
        assert call(there, request).value.coef.tolist() == call(here, request).value.coef.tolist()


def test_an_environment_without_the_library_says_so(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    with pytest.raises(oracle.InputError, match="has no numpy"):
        load("sklearn", python=tmp_path)


@pytest.mark.slow
def test_our_packages_do_not_leak_into_another_environment():
    old = os.environ["ENET_ORACLE_PYTHON_OLD"]
    assert load("sklearn", python=old).version == "1.5.2"
    with pytest.raises(oracle.InputError, match="celer is not installed"):
        load("celer", python=old)
