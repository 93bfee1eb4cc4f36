import json
import math
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from report_samples import HOSTILE, failing_run, hostile_run, results
from scipy import sparse

import oracle
from oracle import reports
from oracle.core.design import dense
from oracle.core.families import FAMILIES
from oracle.fixtures.cases import case
from oracle.properties.records import Check, Finding, Result
from oracle.reports import documents
from oracle.reports.saved import failure_files

FORMAT_1 = Path(__file__).parent / "format1"  # Written by release 0.1.0. Never record these again.
X = np.array([[0.1, -0.0], [5e-324, 1 / 3], [1e100, 0.0]])
PROBLEMS = {family: case(family, "basic+mixed+weights+offset+factors+bounds").problem for family in FAMILIES} | {
    "awkward doubles": oracle.Problem(X, [1, 2, 3], 0.1 + 0.2, lower=-np.inf, upper=[1, np.inf], intercept=False),
    "sparse": oracle.Problem(sparse.csr_matrix(X), [1, 2, 3], 1),
    "empty sparse": oracle.Problem(sparse.csc_array((3, 2)), [1, 2, 3], 1, standardize=True),
    "text labels": oracle.Problem(X, ["NaN", "b", "Infinity"], 1, family="multinomial", grouped=True),
    "proportions": oracle.Problem(X, [[0.5, 0.5], [1, 0], [0.1, 0.9]], 1, family="multinomial"),
    "strata": oracle.Problem(X, [[0, 1, 1], [0, 2, 1], [1, 3, 0]], 1, family="cox", strata=list("aba"), ties="efron"),
    "scales": oracle.Problem(X, X, 1, family="mgaussian", response_scale=[1, 2], grouped=False),
}


def strict(path):
    return json.loads(Path(path).read_text(), parse_constant=pytest.fail)


def failure_on(problem, name="id", **fields):
    check = Check(name, "form", problem, True, ("a",), {"form": "csc", "limit": math.inf})
    return Result(name, "fail", "form", problem.family, check=check, **fields)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_saved_failure_holds_its_problem_bit_for_bit(name, tmp_path):
    problem = PROBLEMS[name]
    file = reports.save_failure(failure_on(problem, asked=problem.replace(lam=7)), tmp_path / "f.json", target=("a",))
    failure = reports.load_failure(file)
    assert strict(file)["format_version"] == 1
    assert (failure.target, failure.result.asked.lam) == (("a",), 7)
    assert failure.check.arguments == {"form": "csc", "limit": math.inf}
    assert sparse.issparse(failure.check.problem.X) == sparse.issparse(problem.X)
    for argument, value in problem.given.items():
        loaded = failure.check.problem.given[argument]
        assert loaded is None if value is None else dense(loaded).tobytes() == dense(value).tobytes(), argument


def test_numbers_that_json_lacks_survive_and_words_stay_words(tmp_path):
    evidence = {"given": {"coef": np.array([np.nan, -np.inf]), "intercept": np.float32(2)}, "output": "NaN"}
    result = failure_on(PROBLEMS["sparse"], excess=(np.float64(1), math.inf), evidence=evidence, message="Infinity")
    reports.write(reports.Report("NaN", (result,), settings={"steps": math.inf, "rule": len}), tmp_path)
    assert strict(tmp_path / "report.json")["settings"] == {"steps": "Infinity", "rule": repr(len)}
    (loaded,) = reports.load(tmp_path).results
    np.testing.assert_equal(loaded.evidence, evidence)
    assert (loaded.excess, loaded.message) == ((1, math.inf), "Infinity")


@pytest.mark.parametrize("make", [failing_run, hostile_run])
def test_every_format_can_be_made_again_from_the_json_alone(make, tmp_path):
    reports.write(make(), tmp_path)
    written = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    reports.write(reports.load(tmp_path), tmp_path)
    assert len(written) == 4 + len(make().findings)
    assert written == {file: file.read_bytes() for file in tmp_path.rglob("*.*")}


def test_files_of_format_1_still_open(tmp_path):
    report = reports.load(FORMAT_1)
    assert (report.title, report.passed, report.counts["fail"], report.counts["error"]) == ("heavy 2.0", False, 1, 1)
    assert reports.write(report, tmp_path).exists()
    failure = reports.load_failure(FORMAT_1 / "failure.json")
    problem, evidence = failure.check.problem, failure.result.evidence
    assert oracle.check(problem, **evidence["expected"])
    assert oracle.check(problem, **evidence["given"]).status == "fail"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: "[1]", "did not write it"),
        (lambda text: "[" * 100_000, "recursion"),
        (lambda text: text.replace("enet-oracle report", "enet-oracle failure"), "is an enet-oracle failure file"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "format 2.*upgrade"),
        (lambda text: text.replace('"results"', '"other"'), "'results' is missing"),
        (lambda text: text.replace('"status": "fail"', '"status": "fine"'), "'fine' is not a status"),
        (lambda text: text.replace('"hard": false', '"hard": "no"'), "'hard' has the wrong type"),
        (lambda text: text.replace('"lam": ', '"lam": -'), "lam is -"),
    ],
)
def test_a_file_that_is_not_a_report_is_named_with_the_cause(spoil, cause, tmp_path):
    (file := tmp_path / "run.json").write_text(spoil((FORMAT_1 / "report.json").read_text()))
    with pytest.raises(oracle.InputError, match=f"run.json cannot be read as a saved report: .*{cause}"):
        reports.load(file)


def test_missing_and_oversized_files_are_refused(tmp_path):
    with pytest.raises(oracle.InputError, match=r"report\.json .* No such file"):
        reports.load(tmp_path)
    with (tmp_path / "report.json").open("wb") as file:
        file.truncate(documents.LARGEST_FILE + 1)
    with pytest.raises(oracle.InputError, match="over the limit"):
        reports.load(tmp_path)
    file = reports.save_failure(failure_on(PROBLEMS["sparse"]), tmp_path / "f.json")
    file.write_text(file.read_text().replace('"shape": [3, 2]', '"shape": [3, 100000000000]'))
    with pytest.raises(oracle.InputError, match="at most 10,000,000"):
        reports.load_failure(file)


def places(value):
    """Each container and key in a JSON value, and of a list only the first."""
    for key in list(value) if isinstance(value, dict) else range(min(len(value), 1)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("junk", [None, "NaN", [], [[1], "a"], {"coef": []}, -1, 10**400], ids=lambda j: repr(j)[:10])
def test_damage_to_any_field_is_refused_or_rendered(junk, tmp_path):
    document, outcomes = strict(FORMAT_1 / "report.json"), set()
    for container, key in places(document):
        original, container[key] = container[key], junk
        (tmp_path / "report.json").write_text(json.dumps(document))
        container[key] = original
        try:
            report = reports.load(tmp_path)
        except oracle.InputError:
            outcomes.add("refused")
        else:
            assert all([str(report), reports.to_html(report, tmp_path), reports.to_junit(report)])
            outcomes.add("rendered")
    assert outcomes == {"refused", "rendered"}


def test_a_new_run_clears_its_own_old_failures_and_nothing_else(tmp_path):
    reports.write(failing_run(), tmp_path)
    folder = tmp_path / "failures"
    first, *others = sorted(folder.iterdir())
    assert others
    (folder / "keep-this.json").write_text(first.read_text())
    first.write_text('{"mine": 1}')
    (folder / "notes.txt").write_text("mine")
    (folder / "more.json").mkdir()
    reports.write(reports.Report("fixed", results(20)), tmp_path)
    assert {file.name for file in folder.iterdir()} == {first.name, "keep-this.json", "notes.txt", "more.json"}
    assert reports.load(tmp_path).solver == "fixed"


@pytest.mark.parametrize("name", ["report.json", "report.html", "report.md", "junit.xml", "failures"])
def test_other_peoples_files_are_never_replaced(name, tmp_path):
    (tmp_path / name).write_text("my notes on enet-oracle")
    with pytest.raises(oracle.InputError, match=name):
        reports.write(failing_run(), tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["my notes on enet-oracle"]
    with pytest.raises(oracle.InputError, match="it is a file"):
        reports.require_writable(tmp_path / name)


def test_each_finding_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    failures = [failure_on(PROBLEMS["sparse"], name) for name in ("a/b", "A+b", "a/b", "a-b_2", "../..", HOSTILE * 9)]
    findings = tuple(Finding(f"cause {i}", (f.id,), replace(f, cause=f"cause {i}")) for i, f in enumerate(failures))
    report = reports.Report("s", tuple(failures), findings=findings)
    reports.write(report, tmp_path)
    for finding, file in failure_files(report, tmp_path).items():
        assert file.parent == tmp_path / "failures"
        assert reports.load_failure(file).result.cause == finding.cause
    reports.write(reports.Report("s", ()), tmp_path)
    assert not list((tmp_path / "failures").iterdir())


def test_the_replay_command_is_quoted():
    target = ("--command", "node 'my fit.js'; $(date)")
    words = shlex.split(reports.replay_command("-my runs/f.json", target))
    assert words == ["enet-oracle", "replay", "./-my runs/f.json", *target]
