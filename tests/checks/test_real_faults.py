"""General cases find the known faults of real libraries."""

import os
import re

import pytest
from faulty.honest import examine

import oracle
from oracle.properties.catalogue import catalogue

pytestmark = pytest.mark.slow


def causes(solver, pattern):
    checks = [check for check in catalogue() if re.match(pattern, check.id)]
    return {result.cause for result in examine(solver, checks) if result.status in ("fail", "error")}


@pytest.fixture(scope="module")
def glmnet():
    return oracle.adapters.load("glmnet")


@pytest.mark.parametrize(
    "pattern",
    [
        pytest.param(r"optimal/cox/tiny.*efron", id="efron-ties-diverge"),
        pytest.param(r"optimal/mgaussian/.*bounds", id="grouped-penalty-with-limits"),
        pytest.param(r"grid/gaussian/csc", id="constant-column-in-sparse-x"),
        pytest.param(r"optimal/multinomial/.*unpenalised\+bounds", id="limit-on-an-unpenalised-column"),
    ],
)
def test_glmnet(glmnet, pattern):
    assert causes(glmnet, pattern)


def test_statsmodels_freezes_a_coordinate():
    checks = [check for check in catalogue() if check.id.startswith("optimal/gaussian/tiny")]
    results = examine(oracle.adapters.load("statsmodels"), checks, diagnose=True)
    assert "frozen-coordinate" in {result.cause for result in results}


@pytest.mark.parametrize(
    ("name", "pattern"), [("sklearn", r"grid/gaussian/.*weights"), ("glum", r"grid/poisson/.*lasso\+offset")]
)
def test_old_grids_forget_an_option(name, pattern):
    if not (python := os.environ.get("ENET_ORACLE_PYTHON_OLD")):
        pytest.skip("ENET_ORACLE_PYTHON_OLD does not name a Python with scikit-learn 1.5.2 and glum 3.1.3")
    assert any("lambda_max" in cause for cause in causes(oracle.adapters.load(name, python=python), pattern))
