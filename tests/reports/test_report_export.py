import json

import jsonschema
import numpy as np
import pytest

import oracle
from oracle.cli import main
from oracle.properties.catalogue import catalogue
from oracle.properties.records import Check
from oracle.reports import export
from oracle.reports.encoding import decode_problem


def exported(checks):
    document = json.loads(export.to_vectors(checks), parse_constant=pytest.fail)
    jsonschema.validate(document, json.loads(export.schema()))
    return document["vectors"]


def vector_of(*arguments, **options):
    return exported([Check("id", "optimal", oracle.Problem(*arguments, **options))])[0]


def assert_sound(vector, check):
    optimum = vector["optimum"]
    assert vector["id"] == check.id
    assert oracle.check(check.problem, optimum["coef"], optimum["intercept"], vector["tolerance"] / 100)
    restated = decode_problem(vector["problem"])
    assert restated.objective(optimum["coef"], optimum["intercept"]) == pytest.approx(optimum["objective"], rel=1e-12)
    for name, box in vector.get("enclosure", {}).items():
        assert np.all((np.array(box["lower"]) <= optimum[name]) & (np.array(optimum[name]) <= box["upper"]))


@pytest.mark.parametrize("stride", [41, pytest.param(5, marks=pytest.mark.slow)])
def test_vectors_follow_the_schema_and_hold_the_optimum(stride):
    checks = export.exportable()[::stride]
    assert {check.problem.family for check in checks} == {check.problem.family for check in catalogue()}
    for vector, check in zip(exported(checks), checks, strict=True):
        assert_sound(vector, check)


def test_a_vector_that_can_be_checked_by_hand():
    vector = vector_of([[1, 1], [-1, 1], [1, -1], [-1, -1]], [3, -1, 3, -1], 0.5, upper=np.inf)
    assert vector["proof"] == "coefficients"
    assert vector["optimum"]["coef"] == pytest.approx([1.5, 0], abs=1e-15)
    assert vector["enclosure"]["coef"]["lower"][1] == vector["enclosure"]["coef"]["upper"][1] == 0
    assert (vector["optimum"]["objective"], vector["null_scale"]) == pytest.approx((0.875, 2))
    assert (vector["problem"]["weights"], vector["problem"]["upper"]) == ([1, 1, 1, 1], ["Infinity", "Infinity"])


def test_what_is_not_proved_is_marked():
    twins = vector_of([[1, 1], [2, 2], [4, 4]], [1, 2, 5], 0.1)
    assert twins["proof"] == "objective"
    assert "enclosure" not in twins
    separated = vector_of([[-1], [1]], [0, 1], 0, family="binomial")
    assert separated["proof"] == "no minimiser"
    assert "optimum" not in separated


def test_an_answer_that_the_judge_rejects_is_never_exported(monkeypatch):
    monkeypatch.setattr(export, "_optimum", lambda problem: ([0.0], 0.0, {"proof": "objective"}))
    vector = vector_of([[1], [2]], [1, 5], 0.1)
    assert vector["proof"] == "none"
    assert "optimum" not in vector


def test_the_command_selects_and_writes(tmp_path, capsys):
    file = tmp_path / "vectors.json"
    assert main(["export", "--family", "poisson", "-k", "tiny", "--ordinary", "-o", str(file)]) == 0
    assert main(["export", "--schema"]) == 0
    document = json.loads(file.read_text())
    jsonschema.validate(document, json.loads(capsys.readouterr().out))
    assert {(v["problem"]["family"], "tiny" in v["id"], v["hard"]) for v in document["vectors"]} == {
        ("poisson", True, False)
    }
