"""Data files as people save them give the clean file's numbers, or a message that names the cause."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from file_commands import NAMES, refusal, run, run_json, sample
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import oracle
from oracle.files.data import Roles, select
from oracle.files.formats import read_table
from oracle.files.table import Dialect

CLEAN = "age,dose,y\n31,0.5,1.5\n45,1.25,-2.25\n52,-0.75,3\n28,2,0.125\n"
X, Y = [[31, 0.5], [45, 1.25], [52, -0.75], [28, 2]], [1.5, -2.25, 3, 0.125]
HEADER, *ROWS = CLEAN.splitlines()


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(*rows):
    return "\n".join(rows) + "\n"


def numbered(heading):
    return lines(heading + HEADER, *(f'"{i}",{row}' for i, row in enumerate(ROWS, 1)))


def save(text, name="d.csv"):
    Path(name).write_bytes(text.encode())


def read(name="d.csv", family="gaussian", dialect=None, **roles):
    return select(read_table(Path(name), dialect or Dialect()), Roles(**roles), family)


SAME = {
    "clean": CLEAN,
    "bom-crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no-final-newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal-commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted-decimal-commas": '"' + CLEAN.replace(",", '","').replace(".", ",").strip().replace("\n", '"\n"') + '"\n',
    "aligned": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "space-then-quote": lines('"age", "dose", "y"', *ROWS),
    "r-row-names": numbered('"",'),
    "r-write-table": numbered("").replace(",", " "),
    "pandas-twice": lines(",Unnamed: 0," + HEADER, *(f"{i},{i},{row}" for i, row in enumerate(ROWS))),
    "title": "Trial 7, week 2\n\n" + CLEAN,
    "title-touching": "Trial 7\n" + CLEAN,
    "title-padded": "Trial 7,,\n,,\n" + CLEAN,
    "export-details": "Exported,2024-01-05\nRows,4\n\n" + CLEAN,
    "sep-line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank-rows": lines(HEADER, "", ROWS[0], "  ", ",,", *ROWS[1:], ",,", ""),
    "trailing-delimiter": CLEAN.replace("\n", ",\n"),
    "trailing-delimiter-in-rows": lines(HEADER, *(row + "," for row in ROWS)),
    "savetxt-header": "# " + CLEAN,
    "typographic-minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "fenced": "```csv\n" + CLEAN + "```\n",
}


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_clean_numbers(form):
    save(SAME[form])
    data = read(response=[" Y "])
    assert (data.names("X"), data.X.tolist(), data.y.tolist()) == (["age", "dose"], X, Y)


REFUSED = {
    "missing": (CLEAN.replace("1.25", ""), "row 2 (line 3), column 'dose': the value is missing"),
    "na-after-blank": ("T\n\n" + CLEAN.replace("1.25", "NA"), "row 2 (line 5), column 'dose': the value is missing"),
    "infinite": (CLEAN.replace("1.25", "inf"), "column 'dose': the value is inf"),
    "word": (CLEAN.replace("52", "about 52"), "row 3 (line 4), column 'age': 'about 52' is not a number"),
    "underscore": (CLEAN.replace("52", "5_2"), "'5_2' is not a number"),
    "text-column": (lines("site," + HEADER, *("north," + row for row in ROWS)), "--ignore"),
    "missing-truth": ("x,y\nTRUE,1\nNA,2\n", "row 2 (line 3), column 'x': the value is missing"),
    "short-row": (CLEAN.replace("52,", ""), "line 4: the table has 3 columns, but this line has 2"),
    "long-row": (CLEAN.replace("52,", "52,1,"), "line 4: the table has 3 columns, but this line has 4"),
    "long-first-row": (CLEAN.replace("31,", "31,1,"), "line 2"),
    "duplicate": (CLEAN.replace("dose", "age"), "more than one column called 'age'"),
    "identifier": (numbered("patient_id,"), "--ignore 'patient_id'"),
    "nameless": (CLEAN.replace("dose", ""), "column 2 holds values but has no name"),
    "totals": (numbered(",") + "Total,156,3,2.375\n", "'Total' marks a summary"),
    "headerless": (lines(*ROWS), "--no-header"),
    "thousands-or-decimal": ("x;y\n1,250;1\n2,500;2\n", "could be a decimal mark or a thousands separator"),
    "two-marks": ("x;y\n1.250;1,5\n2.500;2\n", "'1.250' is not a number with the file's decimal mark ','"),
    "open-quote": (CLEAN.replace("-2.25", '"-2.25'), "quotation mark is left open"),
    "header-only": (HEADER, "no rows"),
    "empty": ("", "is empty"),
    "svmlight": ("1 1:0.5 2:1\n-1 1:2 2:3\n", "--format svmlight"),
    "sparse-svmlight": ("1 1:0.5\n-1 1:2 2:3\n1 2:1 3:1 4:1\n", "--format svmlight"),
    "no-response": (CLEAN.replace("y", "z"), "--response"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_each_doubt_is_refused_by_name(form):
    text, message = REFUSED[form]
    save(text)
    assert message in refusal("lambda-max d.csv")


def test_what_was_read_is_echoed():
    save("Trial 7\n\n" + numbered('"",'))
    text = run("lambda-max d.csv --ignore dose").text
    for fact in ("4 rows, 1 predictor", "response: y", "predictors: age", "'Trial 7'", "row names", "not used: dose"):
        assert fact in text


def test_suspicious_predictors_and_unlabelled_totals_are_pointed_out():
    save("X,weights,y\n1,1,1\n2,3,2\n3,1,5\n4,2,3\n")
    text = run("lambda-max d.csv").text
    assert "X counts the rows" in text
    assert "whatever their names suggest: weights" in text
    save(CLEAN + "156,3,2.375\n")
    assert "the last row is the sum of the others" in run("lambda-max d.csv").text


def test_options_settle_the_doubts():
    save(numbered("id,"))
    assert read(keep=["id"]).names("X") == ["id", "age", "dose"]
    assert read(predictors=["dose,AGE"]).X.tolist() == [row[::-1] for row in X]
    save(lines(*ROWS))
    assert read(dialect=Dialect(header=False), response=["V3"]).X.tolist() == X
    save("x;y\n1,250;1\n2,500;2\n")
    assert read(dialect=Dialect(decimal=",")).X.tolist() == [[1.25], [2.5]]


def test_other_encodings_are_named_not_guessed():
    Path("d.csv").write_bytes(CLEAN.replace("age", "âge").encode("cp1252"))
    assert "--encoding" in refusal("lambda-max d.csv")
    assert run_json("lambda-max d.csv --encoding cp1252")["predictors"] == ["âge", "dose"]
    assert "not a text encoding" in refusal("lambda-max d.csv --encoding nonsense")


@pytest.mark.parametrize("decimal", ".,")
def test_doubles_are_read_exactly(decimal):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(500, 3)) * 10.0 ** rng.integers(-90, 90, (500, 3))
    pd.DataFrame(values, columns=["a", "b", "y"]).to_csv("d.csv", sep=";", decimal=decimal)
    assert np.array_equal(read().X, values[:, :2])


@pytest.mark.parametrize(
    ("labels", "option", "one"),
    [(("no", "Yes"), "", "Yes"), (("FALSE", "TRUE"), "", "TRUE"), ((-1, 1), "", "1"), ((9, 10), "", "10"),
     (("case", "control"), "--positive Case", "case")],
)  # fmt: skip
def test_two_labels_make_a_binomial_response(labels, option, one):
    frame = sample()
    frame["y"] = np.where(frame.y > 2, *labels)
    frame.to_csv("d.csv", index=False)
    result = run_json(f"solve d.csv --family binomial --lam 0.05 {option}")
    expected = oracle.solve(oracle.Problem(frame[NAMES], frame.y.astype(str) == one, 0.05, family="binomial"))
    assert result["coef"] == pytest.approx(expected.coef)
    assert f"{one!r} is 1" in " ".join(result["data"]["notes"])


@pytest.mark.parametrize(
    ("column", "options", "message"),
    [
        ("yes no yes yse", "--family binomial", "column 'y': there must be two labels, but there are 3: no, yes, yse"),
        ("yes no NA no", "--family binomial", "row 3 (line 4), column 'y': the value is missing"),
        ("0 1 2 1", "--family binomial", "row 3 (line 4), column 'y' is 2.0"),
        ("0 1 -2 1", "--family poisson", "row 3 (line 4), column 'y' is -2.0"),
        ("yes no yes no", "", "--family binomial"),
    ],
)
def test_a_bad_response_is_placed(column, options, message):
    save(lines("x,y", *(f"{x},{y}" for x, y in zip((3, 1, 4, 1), column.split(), strict=True))))
    assert message in refusal(f"lambda-max d.csv {options}")


def test_parquet_gzip_and_npz_hold_the_same_data():
    frame = sample().assign(flag=lambda frame: frame.age > 50)
    frame.set_axis(np.arange(40) ** 2).to_parquet("d.parquet")
    Path("d.csv.gz").write_bytes(gzip.compress(frame.to_csv().encode()))
    predictors = frame.drop(columns="y")
    np.savez("matrix.npz", X=predictors.to_numpy(float), y=frame.y, feature_names=list(predictors))
    np.savez("columns.npz", **{name: frame[name] for name in frame})
    for name in ("d.parquet", "d.csv.gz", "matrix.npz", "columns.npz"):
        data = read(name)
        assert data.names("X") == [*NAMES, "flag"]
        assert np.array_equal(data.X, predictors.to_numpy(float))
        assert np.array_equal(data.y, frame.y)


def test_missing_values_in_binary_files_are_placed():
    frame = sample()
    frame.loc[6, "bmi"] = np.nan
    frame.to_parquet("d.parquet")
    np.savez("d.npz", X=frame[NAMES], y=frame.y)
    assert "row 7, column 'bmi'" in refusal("lambda-max d.parquet")
    assert "row 7, column 'V3'" in refusal("lambda-max d.npz")


def test_npz_is_never_unpickled():
    np.savez("d.npz", X=np.array([[{}]]), y=[1.0])
    assert "never unpickled" in refusal("lambda-max d.npz")


@pytest.mark.parametrize("name", ["d.npz", "d.parquet", "d.svm", "d.csv.gz", "d.xlsx", "d.csv"])
def test_a_broken_or_absent_file_is_named(name):
    assert "does not exist" in refusal(f"lambda-max {name}")
    Path(name).write_bytes(b"PK\x03\x04\xff\xfe not what it claims")
    assert name in refusal(f"lambda-max {name}")


@pytest.mark.parametrize("zero_based", [True, False])
def test_svmlight_stays_sparse_in_either_base(zero_based):
    matrix = np.array([[1.5, 0, 2, 0], [0, 3, 0, 0], [0, 0, -1, 0]])
    dump_svmlight_file(matrix, [1, -1, 1], "d.svm", zero_based=zero_based)
    data = read("d.svm", "binomial")
    assert sparse.issparse(data.X)
    assert (data.X.toarray().tolist(), data.y.tolist()) == (matrix[:, :3].tolist(), [1, 0, 1])
    assert np.array_equal(read("d.svm", dialect=Dialect(features=4)).X.toarray(), matrix)


def test_svmlight_with_empty_columns_at_either_end():
    matrix = np.array([[0, 1.5, 0, 0], [0, 0, 3, 0], [0, 1, 1, 0]])
    dump_svmlight_file(matrix, [1, 2, 4], "d.svm", zero_based=True)
    assert np.array_equal(read("d.svm", dialect=Dialect(features=4, index_base=0)).X.toarray(), matrix)
    np.savetxt("fit.txt", np.zeros(4))
    assert "--features" in refusal("check d.svm --coef fit.txt --lam 1")
    assert "--features" in refusal("lambda-max d.svm --features 1")


@pytest.mark.parametrize(("empty", "options"), [(4, "--features 5"), (0, "--index-base 0 --features 5")])
def test_an_empty_svmlight_column_is_not_mistaken_for_a_fault(empty, options):
    frame = sample()
    matrix = np.insert(frame[NAMES].to_numpy().round(3), empty, 0, axis=1)
    dump_svmlight_file(matrix, frame.y, "d.svm")
    np.savetxt("fit.txt", oracle.solve(oracle.Problem(matrix, frame.y, 0.1)).coef)
    assert f"add {options}" in run("check d.svm --coef fit.txt --lam 0.1").text
    assert run(f"check d.svm --coef fit.txt --lam 0.1 {options}").code == 0


def test_a_very_wide_file():
    matrix = np.random.default_rng(0).normal(size=(3, 8000))
    np.savetxt("d.csv", matrix, delimiter=",", header=",".join(f"gene{j}" for j in range(8000)))
    assert np.array_equal(read(response=["gene0"]).X, matrix[:, 1:])
