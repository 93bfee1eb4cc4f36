"""check, solve, lambda-max and path agree with the library, and say what a user needs to know."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from file_commands import NAMES, refusal, run, run_json, sample
from sklearn.linear_model import LogisticRegression

import oracle

FRAME = sample()
X, Y = FRAME[NAMES].to_numpy(), FRAME.y.to_numpy()
RNG = np.random.default_rng(2)
EXTRA = pd.DataFrame(
    {
        "w": RNG.uniform(0.5, 2, 40),
        "o": RNG.normal(size=40) / 4,
        "z": Y**2,
        "count": RNG.poisson(np.exp(Y / 2)),
        "size": np.exp(Y / 2),
        "sick": Y > 2,
        "grade": np.digitize(Y, [1.3, 2.7]),
        "time": np.ceil(np.exp(2 - Y / 2)),
        "start": RNG.uniform(0, 0.9, 40),
        "event": RNG.random(40) < 0.7,
        "site": RNG.choice(["a", "b"], 40),
    }
)
DATA = "d.csv --predictors 'age,dose (mg),bmi,2nd'"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.join(EXTRA).to_csv("d.csv", index=False)


def save(name, solution, **options):
    pd.Series([solution.intercept, *solution.coef], ["(Intercept)", *NAMES]).to_csv(name, **options)


PROBLEMS = {
    "--weights w --offset o --standardize --penalty-factor 1,2,0,1": (
        Y, {"weights": EXTRA.w, "offset": EXTRA.o, "standardize": True, "penalty_factor": [1, 2, 0, 1]}),
    "--no-intercept --lower -1e-2 --upper AGE=0.01,bmi=0.05": (
        Y, {"intercept": False, "lower": -0.01, "upper": [0.01, np.inf, 0.05, np.inf]}),
    "--lower -inf --lower 'dose (mg)=-0.1'": (Y, {"lower": [-np.inf, -0.1, -np.inf, -np.inf]}),
    "--lower -1,-.2,0,0 --upper=1,0,0.1,inf": (Y, {"lower": [-1, -0.2, 0, 0], "upper": [1, 0, 0.1, np.inf]}),
    "--family binomial --response sick": (EXTRA.sick, {"family": "binomial"}),
    "--family probit --response sick": (EXTRA.sick, {"family": "probit"}),
    "--family poisson --response count --offset o": (EXTRA["count"], {"family": "poisson", "offset": EXTRA.o}),
    "--family gamma --response size": (EXTRA["size"], {"family": "gamma"}),
    "--family tweedie --response count --power 1.3": (EXTRA["count"], {"family": "tweedie", "power": 1.3}),
    "--family multinomial --response grade --grouped --offset o,w,start": (
        EXTRA.grade, {"family": "multinomial", "grouped": True, "offset": EXTRA[["o", "w", "start"]]}),
    "--family mgaussian --response y --response z --response-scale 1,4": (
        np.c_[Y, EXTRA.z], {"family": "mgaussian", "response_scale": [1, 4]}),
    "--family cox --response time,event --ties efron": (
        np.c_[EXTRA.time, EXTRA.event], {"family": "cox", "ties": "efron"}),
    "--family cox --response start,time,event --strata site": (
        np.c_[EXTRA.start, EXTRA.time, EXTRA.event], {"family": "cox", "strata": EXTRA.site}),
}  # fmt: skip


@pytest.mark.parametrize("options", PROBLEMS)
def test_every_option_reaches_the_problem_and_what_is_written_is_read_back(options):
    y, arguments = PROBLEMS[options]
    problem, common = oracle.Problem(X, y, 0.1, 0.7, **arguments), f"{DATA} --alpha 0.7 {options}"
    assert run_json(f"lambda-max {common}")["lambda_max"] == pytest.approx(oracle.lambda_max(problem))
    solved = run(f"solve {common} --lam 0.1 --out fit.csv --json")
    Path("fit.json").write_text(solved.out)
    Path("path.json").write_text(run(f"path {common} --nlambda 3 --lambda-min-ratio 0.1 --out path.csv --json").out)
    fits = run_json(f"check {common} --coef fit.csv fit.json path.csv path.json")["fits"]
    assert [fit["status"] for fit in fits] == ["pass"] * 8
    assert np.array(fits[0]["coef"]) == pytest.approx(oracle.solve(problem).coef)
    assert "FAIL" in run(f"check {common} --coef fit.csv --lam 0.2").out


def test_values_for_each_predictor_from_a_file():
    pd.Series([0.0, 3.0], ["bmi", "age"]).to_csv("named.csv")
    np.savetxt("bare.txt", [3, 1, 0, 1])
    expected = oracle.solve(oracle.Problem(X, Y, 0.1, penalty_factor=[3, 1, 0, 1])).coef
    for file in ("named.csv", "bare.txt"):
        assert run_json(f"solve {DATA} --lam 0.1 --penalty-factor {file}")["coef"] == pytest.approx(expected)


def test_the_glmnet_convention_brings_glmnets_defaults_and_grid():
    options = f"{DATA} --convention glmnet --alpha 0.5 --penalty-factor bmi=inf --upper 0.05"
    arguments = {"alpha": 0.5, "penalty_factor": [1, 1, np.inf, 1], "upper_limits": 0.05}
    expected = oracle.solve(oracle.glmnet.problem(X, Y, 0.1, **arguments))
    assert run_json(f"solve {options} --lam 0.1")["coef"] == pytest.approx(expected.coef)
    assert run_json(f"solve {options} --lam 0.1 --no-standardize")["coef"] != pytest.approx(expected.coef)
    grid = [fit["lam"] for fit in run_json(f"path {options} --nlambda 4")["fits"]]
    assert grid == pytest.approx(oracle.glmnet.lambda_sequence(X, Y, nlambda=4, **arguments))
    ridge = run_json(f"lambda-max {DATA} --convention glmnet --alpha 0")
    assert (ridge["lambda_max"], ridge["true_threshold"]) == (oracle.glmnet.lambda_max(X, Y, alpha=0), "Infinity")


@pytest.mark.parametrize(("solver", "convention"), [("newton-cholesky", "sklearn"), ("liblinear", "sklearn-liblinear")])
def test_a_real_logistic_regression_passes_with_its_own_c(solver, convention):
    model = LogisticRegression(C=0.5, solver=solver, tol=1e-12).fit(X, EXTRA.sick)
    np.savetxt("fit.txt", np.append(model.intercept_, model.coef_))
    options = f"{DATA} --family binomial --response sick --alpha 0 --lam 0.5"
    assert f"It passes with --convention {convention}." in run(f"check {options} --coef fit.txt").text
    assert run(f"check {options} --coef fit.txt --convention {convention}").code == 0
    assert run_json(f"solve {options} --convention {convention}")["coef"] == pytest.approx(model.coef_[0], abs=1e-5)


def test_a_path_in_c_starts_null_and_grows():
    fits = run_json(f"path {DATA} --family binomial --response sick --convention sklearn --nlambda 9")["fits"]
    assert fits[0]["lam"] < fits[1]["lam"]
    assert np.abs(fits[0]["coef"]).max() < 1e-12 < np.abs(fits[1]["coef"]).max()


def test_files_are_ranked_and_their_difference_explained():
    problem = oracle.Problem(X, Y, 0.1)
    save("far.csv", oracle.solve(problem.replace(standardize=True)))
    save("right.csv", oracle.solve(problem))
    Path("lost.csv").write_text("0\nnan\n0\n0\n0\n")
    command = f"check {DATA} --lam 0.1 --coef lost.csv --coef far.csv right.csv"
    result = run_json(command)
    assert [(fit["rank"], fit["status"]) for fit in result["fits"]] == [(3, "fail"), (2, "fail"), (1, "pass")]
    assert result["fits"][1]["causes"][0]["name"] == "standardized"
    outcome = run(command)
    assert outcome.code == 1
    assert "right.csv and far.csv differ by up to" in outcome.text
    assert "lost.csv is not an allowed answer: age" in outcome.text


def test_a_path_shows_its_one_bad_point():
    run(f"path {DATA} --lam 1,0.3,0.1 --out path.csv")
    table = pd.read_csv("path.csv", index_col=0)
    table.iloc[:, 1] = table.iloc[:, 2]
    table.to_csv("bad.csv")
    outcome = run(f"check {DATA} --coef bad.csv path.csv")
    assert outcome.code == 1
    for fact in ("bad.csv: 2 pass, 1 fail", "The worst is at lambda = 0.3", "1 path.csv 3 of 3"):
        assert fact in outcome.text


@pytest.mark.parametrize(("form", "way"), [("%.2f", "2 decimal places"), ("%.3g", "3 significant digits")])
@pytest.mark.parametrize(("lam", "explained"), [(0.1, True), (0.11, False)])
def test_rounding_is_blamed_only_when_it_explains_the_failure(form, way, lam, explained):
    save("fit.csv", oracle.solve(oracle.Problem(X, Y, lam)), float_format=form)
    outcome = run(f"check {DATA} --coef fit.csv --lam 0.1")
    assert outcome.code == 1
    assert ("ounding" in outcome.text) == explained
    assert (way in outcome.text) == explained


def test_rounding_explains_a_fit_that_is_not_the_optimum_we_find():
    pd.DataFrame({"a": X[:, 0], "b": X[:, 0], "y": Y}).to_csv("twins.csv", index=False)
    best = oracle.solve(oracle.Problem(X[:, :1], Y, 0.1))
    np.savetxt("fit.txt", [best.intercept, 0.3 * best.coef[0], 0.7 * best.coef[0]], fmt="%.3f")
    assert run_json("check twins.csv --coef fit.txt --lam 0.1")["fits"][0]["rounding"] == "3 decimal places"


def test_rounded_coefficients_beside_an_intercept_in_full():
    best = oracle.solve(oracle.Problem(X, Y, 0.1))
    for shift, rounding in [(0, "3 decimal places"), (0.01, None)]:
        pd.Series([best.intercept + shift, *best.coef.round(3)]).to_csv("fit.csv")
        assert run_json(f"check {DATA} --coef fit.csv --lam 0.1")["fits"][0]["rounding"] == rounding


def test_single_precision_explains_a_failure_at_a_tight_tolerance():
    best = oracle.solve(oracle.Problem(X, Y, 0.1))
    np.save("fit.npy", np.append(best.intercept, best.coef).astype(np.float32))
    assert run_json(f"check {DATA} --coef fit.npy --lam 0.1 --tol 1e-18")["fits"][0]["rounding"] == "single precision"


def test_rounding_past_a_bound_is_explained():
    save("fit.csv", oracle.solve(oracle.Problem(X, Y, 0.1, upper=0.01678)), float_format="%.3f")
    assert "Rounding explains it" in run(f"check {DATA} --coef fit.csv --lam 0.1 --upper 0.01678").text


def test_zeros_are_not_taken_for_rounding():
    np.savetxt("fit.txt", np.zeros(4), fmt="%d")
    assert np.abs(oracle.solve(oracle.Problem(X, Y, 1.0)).coef).max() < 0.5
    (fit,) = run_json(f"check {DATA} --coef fit.txt --lam 1")["fits"]
    assert (fit["status"], fit["rounding"]) == ("fail", None)


def test_names_stay_text_in_the_terminal_the_plot_and_the_saved_fit():
    names = ["<script>&", "\x1b[2Jred", 'a,"b"', "two\nlines"]
    FRAME.set_axis([*names, "y"], axis=1).to_csv("odd.csv", index=False)
    outputs = [run("path odd.csv --nlambda 4 --out path.csv --plot path.svg"), run("solve odd.csv --lam 0.01")]
    outputs.append(run("check odd.csv --coef path.csv --plot check.svg"))
    assert all(outcome.code == 0 and "\x1b" not in outcome.out for outcome in outputs)
    for file in ("path.svg", "check.svg"):
        assert "<script>&" in ElementTree.parse(file).getroot().itertext()


def test_a_long_table_is_cut_to_what_matters():
    np.savez("wide.npz", X=np.random.default_rng(0).normal(size=(40, 200)), y=Y)
    assert "of 201 terms" in run("solve wide.npz --lam 0.2").out
    assert run("solve wide.npz --lam 0.2 --all").out.count("\nV") == 200


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve {} --lam -1", "lambda is -1.0"),
        ("solve {} --lam nan", "lambda is nan"),
        ("solve {} --lam one", "neither a number"),
        ("solve {} --lam 1,2", "use the path command"),
        ("solve {} --lam 1 --alpha 2", "alpha is 2.0"),
        ("solve {} --lam 1 --family normal", "must be one of gaussian"),
        ("solve {} --lam 1 --family cox", "TIME,STATUS"),
        ("solve {} --lam 1 --convention spark", "must be one of"),
        ("solve {} --lam 1 --response why", "'why' is not among the columns"),
        ("solve {} --lam 1 --response y,z", "takes one response"),
        ("solve {} --lam 1 --weights y", "named by --response and again by --weights"),
        ("solve {} --lam 1 --weights o", "column 'o' is -"),
        ("solve {} --lam 1 --lower 1,2", "--lower has 2 values, but there are 4"),
        ("solve {} --lam 1 --lower bmi=1 --upper 0", "--lower for 'bmi' is 1.0"),
        ("solve {} --lam 1 --lower age=1,bmi=1,0", "only the first value may go without a name"),
        ("solve {} --lam 1 --power 1.5", "applies only to tweedie"),
        ("solve {} --lam 1 --standardize-response", "--convention glmnet"),
        ("solve {} --lam 1 --out d.csv", "would overwrite"),
        ("solve {} --lam 0 --family binomial --response sick --predictors y", "no minimiser"),
        ("path {} --alpha 0", "give its lambdas with --lam"),
        ("path {} --nlambda 0", "--nlambda"),
        ("path {} --plot path.png", ".svg"),
        ("check {} --coef absent.csv --lam 1", "absent.csv does not exist"),
        ("check {} --coef d.csv --lam 1", "d.csv"),
    ],
)
def test_mistakes_are_named(command, message):
    assert message in refusal(command.format(DATA))


def test_help_loads_no_numerical_code():
    program = """
import contextlib, sys
from oracle.cli import main
for command in ("check", "solve", "lambda-max", "path"):
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
assert not {"numpy", "pandas", "pyarrow"} & sys.modules.keys()
"""
    assert "--penalty-factor" in subprocess.check_output([sys.executable, "-c", program], text=True)


def test_an_error_message_cannot_drive_the_terminal():
    Path("loud.csv").write_text("a\x1b[2J,b\n1,2\n3,5\n")
    message = refusal("solve loud.csv --lam 1")
    assert "a\\x1b[2J" in message
    assert "\x1b" not in message


def test_a_fault_of_our_own_is_not_a_verdict(monkeypatch):
    monkeypatch.setattr(oracle.fast, "solve", lambda problem: 1 / 0)
    assert "ZeroDivisionError" in refusal(f"solve {DATA} --lam 1")
