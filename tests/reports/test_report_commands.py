import shlex
import shutil
from dataclasses import replace

import pytest
from report_samples import failing_run, results, run_of

from oracle import reports
from oracle.cli import main
from oracle.reports.changes import changes


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("form", "file"), [("html", "report.html"), ("markdown", "report.md"), ("junit", "junit.xml")])
def test_report_renders_what_the_run_wrote(form, file, tmp_path, capsys):
    reports.write(failing_run(), "run")
    assert main(["report", "run", "--format", form]) == main(["report", "run/report.json", "-o", file]) == 1
    assert capsys.readouterr().out == (tmp_path / file).read_text() == (tmp_path / "run" / file).read_text()


def test_report_looks_in_the_default_folder(capsys):
    reports.write(reports.Report("s", results(20)), "enet-oracle-report")
    assert main(["report"]) == 0
    assert "PASSED: s" in capsys.readouterr().out


def test_the_json_alone_is_enough_to_replay_a_failure(capsys):
    reports.write(failing_run(), "run")
    shutil.copy("run/report.json", "alone.json")
    main(["report", "alone.json"])
    printed = capsys.readouterr()
    assert "replay" not in printed.out
    assert "--folder" in printed.err
    main(["report", "alone.json", "--folder", "new run"])
    command = capsys.readouterr().out.split("replay: ")[1].splitlines()[0]
    assert main([*shlex.split(command)[1:], "--no-isolate"]) == 1
    assert failing_run().findings[0].cause in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("report nowhere", "No such file"),
        ("report run/junit.xml", "not JSON"),
        ("report run -o out.pdf", "--format"),
        ("report run --format text -o run", "is a folder"),
        ("report run --format text -o run/report.json", "would overwrite"),
        ("compare run nowhere", "nowhere cannot be read"),
        ("compare run run run --changes", "two runs"),
        ("export --family gauss", "must be one of"),
        ("export -k no-such-case", "no vector matches"),
    ],
)
def test_mistakes_exit_with_2_and_the_cause(words, cause, capsys):
    reports.write(run_of({"a": "pass"}), "run")
    assert main(words.split()) == 2
    assert cause in capsys.readouterr().err
    assert reports.load("run").passed


@pytest.mark.parametrize(
    ("before", "after", "heading", "code"),
    [
        ("pass", "pass", "no check changed", 0),
        ("fail", "fail", "1 check failed in both runs", 0),
        ("pass", "fail", "Regressions (1)", 1),
        ("pass", "unconverged", "Regressions (1)", 1),
        ("skip", "error", "Regressions (1)", 1),
        ("absent", "fail", "Regressions (1)", 1),
        ("pass", "skip", "Passes lost (1)", 1),
        ("pass", "absent", "Passes lost (1)", 1),
        ("error", "pass", "Fixes (1)", 0),
        ("fail", "skip", "Failures no longer tested (1)", 0),
        ("fail", "absent", "Failures no longer tested (1)", 0),
        ("skip", "pass", "New passes (1)", 0),
        ("fail", "error", "Failures of another kind (1)", 0),
    ],
)
def test_two_runs_of_one_solver(before, after, heading, code, capsys):
    for name, status in (("old", before), ("new", after)):
        reports.write(run_of({"steady": "pass"} | ({} if status == "absent" else {"it": status})), name)
    assert main(["compare", "old", "new"]) == code
    printed = capsys.readouterr().out
    assert heading in printed
    assert (f"it  {before} -> {after}" in printed) is (before != after)


def test_giving_up_on_a_hard_case_that_passed_is_a_loss():
    before = run_of({"a": "pass", "b": "pass"})
    after = replace(before, results=(before.results[0], replace(before.results[1], status="unconverged", hard=True)))
    assert after.passed
    assert changes(before, after).worse


def test_other_differences_between_two_runs_are_pointed_out():
    before = run_of({"a": "fail"}, suite_version="1", settings={"tol": 1e-9})
    changed = changes(before, replace(before, suite_version="2", settings={}, stopped="interrupted"))
    assert changed.worse
    assert changed.cautions[:3] == [
        "The suite version differs: 1, then 2.",
        "The setting tol differs: 1e-09, then unset.",
        "The later run ended early: interrupted.",
    ]


@pytest.mark.parametrize("file", ["board.txt", "board.md", "board.html", "board.svg"])
def test_a_scoreboard_of_different_solvers(file, tmp_path):
    reports.write(reports.Report("steady", results(1234), suite_version="0"), "a")
    reports.write(failing_run(), "b")
    assert main(["compare", "a", "b", "-o", file]) == 0
    for part in ("steady", "1,234", "heavy 2.0", "not passed", "ran only a selection", "suite versions differ"):
        assert part in (tmp_path / file).read_text()
    assert main(["compare", "a", "b", "--changes", "-o", file]) == 1
