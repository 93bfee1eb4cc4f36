"""Coefficients as R, pandas and numpy write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from file_commands import NAMES, refusal, run, run_json, sample

import oracle

FRAME = sample()
PROBLEM = oracle.Problem(FRAME[NAMES], FRAME.y, 0.2)
BEST = oracle.solve(PROBLEM)
COEF, TERMS = BEST.coef, np.append(BEST.intercept, BEST.coef)
NAMED = pd.Series(TERMS, ["intercept", *NAMES])
CHECK = "check d.csv --coef fit.csv --lam 0.2"
MANGLED = ["age", "dose..mg.", "bmi", "X2nd"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("d.csv", index=False)


def as_r(labels, columns, headings=("s0",), file="fit.csv"):
    rows = [",".join(f'"{heading}"' for heading in ("", *headings))]
    for label, values in zip(labels, np.reshape(columns, (len(labels), -1)), strict=True):
        rows.append(",".join([f'"{label}"', *(f"{value + 0:.15g}" for value in values)]))
    Path(file).write_text("\n".join(rows) + "\n")


WRITERS = {
    "r": lambda: as_r(["(Intercept)", *NAMES], TERMS),
    "r-mangled": lambda: as_r(["(Intercept)", *MANGLED], TERMS),
    "r-backticks": lambda: as_r(["(Intercept)", "age", "`dose (mg)`", "bmi", "`2nd`"], TERMS),
    "r-unnamed": lambda: as_r(["(Intercept)", "V1", "V2", "V3", "V4"], TERMS),
    "r-vector": lambda: as_r(range(1, 6), TERMS, ["x"]),
    "r-beta": lambda: as_r(NAMES, COEF),
    "series": lambda: NAMED.to_csv("fit.csv"),
    "series-sorted": lambda: NAMED.sort_values().rename(str.upper).to_csv("fit.csv"),
    "series-no-header": lambda: NAMED.to_csv("fit.csv", header=False),
    "series-zero-first": lambda: NAMED.iloc[::-1].to_csv("fit.csv", header=False),
    "series-numbered": lambda: pd.Series(COEF).to_csv("fit.csv"),
    "series-numbered-sorted": lambda: pd.Series(COEF).sort_values().to_csv("fit.csv"),
    "series-numbered-no-header": lambda: pd.Series(TERMS).to_csv("fit.csv", header=False),
    "series-bare": lambda: pd.Series(TERMS).to_csv("fit.csv", index=False),
    "series-bare-no-intercept": lambda: pd.Series(COEF).to_csv("fit.csv", index=False),
    "series-reset": lambda: NAMED.reset_index().to_csv("fit.csv", index=False),
    "series-csv2": lambda: NAMED.to_csv("fit.csv", sep=";", decimal=","),
    "series-csv2-bare": lambda: NAMED.rename("x").to_csv("fit.csv", sep=";", decimal=",", index=False),
    "frame": lambda: pd.DataFrame({"feature": NAMED.index, "coef": TERMS}).to_csv("fit.csv"),
    "frame-names-last": lambda: pd.DataFrame({"b": TERMS, "x": NAMED.index}).to_csv("fit.csv", index=False),
    "frame-names-last-bare": lambda: pd.DataFrame([TERMS, NAMED.index]).T.to_csv("fit.csv", index=False, header=False),
    "row": lambda: NAMED.to_frame().T.to_csv("fit.csv"),
    "row-no-index": lambda: NAMED.to_frame().T.to_csv("fit.csv", index=False),
    "row-labelled": lambda: NAMED.to_frame("lasso").T.to_csv("fit.csv"),
    "row-numbered": lambda: pd.DataFrame([COEF]).to_csv("fit.csv"),
    "row-numbered-no-index": lambda: pd.DataFrame([TERMS]).to_csv("fit.csv", index=False),
    "statsmodels": lambda: pd.Series(TERMS, ["const", "x1", "x2", "x3", "x4"]).to_csv("fit.csv"),
    "savetxt": lambda: np.savetxt("fit.csv", TERMS),
    "savetxt-header": lambda: np.savetxt("fit.csv", COEF, header="coef"),
    "savetxt-row": lambda: np.savetxt("fit.csv", [TERMS]),
    "savetxt-row-named": lambda: np.savetxt("fit.csv", [COEF], delimiter=",", header=",".join(NAMES)),
}


@pytest.mark.parametrize("form", WRITERS)
def test_each_form_gives_the_same_fit(form):
    WRITERS[form]()
    (fit,) = run_json(CHECK)["fits"]
    assert fit["status"] == "pass"
    assert [fit["intercept"], *fit["coef"]] == pytest.approx(TERMS, rel=1e-12)


@pytest.mark.parametrize("file", ["fit.npy", "fit.npz", "fit.parquet"])
def test_binary_files(file):
    np.save("fit.npy", TERMS)
    np.savez("fit.npz", coef_=[COEF], intercept_=[BEST.intercept])
    NAMED.to_frame("b").iloc[::-1].to_parquet("fit.parquet")
    (fit,) = run_json(f"check d.csv --coef {file} --lam 0.2")["fits"]
    assert [fit["intercept"], *fit["coef"]] == TERMS.tolist()


def test_r_console_output():
    Path("fit.csv").write_text(
        '5 x 1 sparse Matrix of class "dgCMatrix"\n    s0\n(Intercept)  1.5\nV1   0.25\nV2   .\nV3  -2\nV4   .\n'
    )
    (fit,) = run_json(CHECK)["fits"]
    assert [fit["intercept"], *fit["coef"]] == [1.5, 0.25, 0, -2, 0]


def test_columns_named_by_numbers_are_matched_by_name():
    FRAME.set_axis([3, 1, 0, 2, "y"], axis=1).to_csv("d.csv", index=False)
    series = pd.Series(TERMS, ["intercept", 3, 1, 0, 2]).iloc[[0, 3, 2, 4, 1]]
    for table, options in [(series, {}), (series, {"header": False}), (series.to_frame().T, {"index": False})]:
        table.to_csv("fit.csv", **options)
        assert run(CHECK).code == 0


def test_an_index_is_not_taken_for_names_such_as_x0():
    FRAME.set_axis(["x3", "x2", "x1", "x0", "y"], axis=1).to_csv("d.csv", index=False)
    pd.Series(COEF).to_csv("fit.csv")
    assert run(CHECK).code == 0


def test_a_predictor_may_be_called_intercept_or_lambda():
    FRAME.set_axis(["(Intercept)", "lambda", "const", "index", "y"], axis=1).to_csv("d.csv", index=False)
    as_r(["(Intercept)", "(Intercept)", "lambda", "const", "index"], TERMS)
    assert run_json(CHECK)["fits"][0]["coef"] == pytest.approx(COEF)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda: NAMED.drop("bmi").to_csv("fit.csv"), "no coefficient for bmi"),
        (lambda: NAMED.rename({"bmi": "bmj"}).to_csv("fit.csv"), "did you mean 'bmi'"),
        (lambda: NAMED.rename({"intercept": "level"}).to_csv("fit.csv", header=False), "'level' is not among"),
        (lambda: NAMED.rename({"bmi": "age"}).to_csv("fit.csv"), "more than one coefficient for 'age'"),
        (
            lambda: NAMED.mask(NAMED.index == "bmi").to_csv("fit.csv"),
            "row 4 (line 5), column '0': the value is missing",
        ),
        (lambda: Path("fit.csv").write_text(f"const,{','.join(NAMES)}\n#N/B,1,2,3,4\n"), "'#N/B' is not a number"),
        (lambda: np.savetxt("fit.csv", COEF[:3]), "3 unnamed coefficients, but the data has 4"),
        (lambda: np.savetxt("fit.csv", np.ones((4, 5))), "could run either way"),
        (lambda: as_r(NAMES, np.ones((4, 2)), ["s0", "s1"]), "holds 2 fits, but --lam has 1"),
    ],
)
def test_each_doubt_is_refused_by_name(write, message):
    write()
    assert message in refusal(CHECK)


def test_only_the_non_zero_coefficients():
    assert (COEF == 0).any()
    NAMED[NAMED != 0].to_csv("fit.csv")
    assert "--omitted-zero" in refusal(CHECK)
    assert run(CHECK + " --omitted-zero").code == 0


def test_a_missing_intercept_is_supplied_and_said_to_be():
    np.savetxt("fit.csv", COEF)
    assert "it has no intercept, so the best one" in run(CHECK).text
    assert run(f"{CHECK} --intercept-value {float(BEST.intercept)!r}").code == 0
    assert run(f"{CHECK} --intercept-value 0").code == 1


def test_the_other_reading_of_an_unclear_intercept_is_tried_before_the_solver_is_blamed():
    for values, option in [(np.roll(TERMS, -1), "--intercept-last"),
                           (oracle.solve(PROBLEM.replace(intercept=False)).coef, "--no-intercept")]:  # fmt: skip
        np.savetxt("fit.csv", values)
        assert f"add {option}" in run(CHECK).text
        assert run(f"{CHECK} {option}").code == 0


LAMBDAS = [1.0, 0.3, 0.05]
PATH = pd.DataFrame([[fit.intercept, *fit.coef] for fit in oracle.path(PROBLEM, LAMBDAS)], LAMBDAS, NAMED.index)


@pytest.mark.parametrize(
    ("write", "option"),
    [
        (lambda: as_r(NAMED.index, PATH.T, ["s0", "s1", "s2"]), "--lam 1,0.3,0.05"),
        (lambda: as_r(NAMED.index, PATH.T, ["s0", "s1", "s2"]), "--lam lambdas.csv"),
        (lambda: as_r(NAMED.index, PATH.T, ["s=1", "s=0.3", "s=0.05"]), ""),
        (lambda: PATH.to_csv("fit.csv"), ""),
        (lambda: PATH.T.to_csv("fit.csv"), ""),
        (lambda: PATH.rename_axis("lambda").to_csv("fit.csv"), ""),
        (lambda: PATH.assign(lam=LAMBDAS).reset_index(drop=True).to_csv("fit.csv"), ""),
        (lambda: np.savetxt("fit.csv", PATH[NAMES].T), "--lam 1,0.3,0.05"),
        (lambda: np.savetxt("fit.csv", PATH, delimiter=","), "--lam 1,0.3,0.05"),
    ],
)
def test_a_whole_path(write, option):
    write()
    as_r([1, 2, 3], LAMBDAS, ["x"], "lambdas.csv")
    fits = run_json(f"check d.csv --coef fit.csv {option}")["fits"]
    assert [(fit["lam"], fit["status"]) for fit in fits] == [(lam, "pass") for lam in LAMBDAS]


def test_one_fit_of_a_path_is_chosen_by_lambda_or_by_name():
    PATH.T.to_csv("fit.csv")
    assert [fit["lam"] for fit in run_json("check d.csv --coef fit.csv --lam 0.3")["fits"]] == [0.3]
    assert "no fit at lambda = 0.2" in refusal(CHECK)
    as_r(NAMED.index, PATH.T, ["s0", "s1", "s2"])
    assert run("check d.csv --coef fit.csv --lam 0.3 --column s1").code == 0
    assert "give --lam" in refusal("check d.csv --coef fit.csv")


CLASSES = ["high", "low", "mid range"]
LABELS = pd.cut(FRAME.y, [-99, 1.3, 2.7, 99], labels=["low", "mid range", "high"]).astype(str)
MULTINOMIAL = [
    np.vstack([fit.intercept, fit.coef])
    for fit in oracle.path(oracle.Problem(FRAME[NAMES], LABELS, 1, 0.5, "multinomial"), [0.1, 0.05])
]
BY_CLASS = np.stack(MULTINOMIAL, axis=2).reshape(5, 6)


@pytest.mark.parametrize(
    ("write", "lambdas"),
    [
        (lambda: as_r(NAMED.index, MULTINOMIAL[0], ["s=0.1"] * 3), "0.1"),
        (lambda: as_r(range(1, 6), MULTINOMIAL[0][:, ::-1], CLASSES[::-1]), "0.1"),
        (lambda: as_r(NAMED.index, BY_CLASS, ["s0", "s1"] * 3), "0.1,0.05"),
        (
            lambda: as_r(NAMED.index, BY_CLASS, [f"{c}.s{i}" for c in ("high", "low", "mid.range") for i in "01"]),
            "0.1,0.05",
        ),
        (lambda: pd.DataFrame(MULTINOMIAL[0].T, CLASSES, NAMED.index).iloc[::-1].to_csv("fit.csv"), "0.1"),
        (lambda: np.savetxt("fit.csv", MULTINOMIAL[0][1:].T), "0.1"),
        (lambda: pd.DataFrame(MULTINOMIAL[0][1:].T).to_csv("fit.csv"), "0.1"),
    ],
)
def test_multinomial_layouts(write, lambdas):
    FRAME.assign(y=LABELS).to_csv("d.csv")
    write()
    assert run(f"check d.csv --family multinomial --alpha 0.5 --coef fit.csv --lam {lambdas}").code == 0
