"""The trusted code must stay true whatever points and choices it is given."""

import contextlib

import numpy as np
import pytest
from drawn import draw
from truth import Truth

import oracle
from oracle.core.stacking import stacked
from oracle.judge import points
from oracle.judge.kernel.balls import BALLS
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.certificate import certificate
from oracle.judge.kernel.precise import PRECISE, high_precision
from oracle.judge.kernel.uniqueness import enclose


@pytest.fixture(autouse=True)
def _precision():
    with high_precision(), np.errstate(all="ignore"):
        yield


def solved(seeds):
    for seed in seeds:
        with contextlib.suppress(oracle.InputError):
            problem, _ = draw(seed, hard=seed % 4 == 0)
            solution = oracle.solve(problem)
            truth = Truth(problem, solution.coef, solution.intercept)
            if truth.least is not None:
                yield problem, stacked(solution.coef, solution.intercept), truth


@pytest.mark.parametrize("first_seed", [0, 30])
def test_bounds_hold_from_wrong_points_and_incomplete_blocks(first_seed):
    rng, floors = np.random.default_rng(0), 0
    for problem, optimum, truth in solved(range(first_seed, first_seed + 30)):
        for noise in (0, 1e-6, 1e-3, 1e-2, 0.1, 0.3, 1):
            kept = (rng.random(problem.p) < 0.85) | (problem.lower > 0)
            point = optimum * (1 + noise * rng.normal(size=optimum.shape)) * np.append(True, kept)
            point, which = points.feasible(problem, point), np.flatnonzero(kept)
            values = points.restricted(point, which)
            for ar in (BALLS, PRECISE):
                block = Block.of(problem, ar, which)
                for held in (None, rng.random(values.shape) < 0.5):
                    proof = certificate(block, block.point(values), held)
                    low, high = ar.bounds(proof.ceiling)
                    assert low - 1e-100 <= truth.objective(truth.point(point.T[1:], point.T[0])) <= high + 1e-100
                    if proof.floor is not None:
                        floors += 1
                        assert ar.bounds(proof.floor)[0] <= truth.least + 1e-60, (problem, noise)
    assert floors > 400


def test_the_dual_point_respects_the_intercept():
    # With the intercept's constraint ignored, the rescaled residual gives this answer a gap of 0.
    problem = oracle.Problem([[1.0], [-1.0]], [100.0, 100.5], 1.0)
    block = Block.of(problem, BALLS, np.arange(1))
    assert BALLS.bounds(certificate(block, block.point(np.zeros(2))).floor)[0] <= 1 / 32


@pytest.mark.parametrize(("coef", "moving"), [(0.0, False), (2.1, True), (-4.0, True), (3.0, False)])
def test_a_wrong_point_or_pattern_is_never_enclosed(coef, moving):
    problem = oracle.Problem([[1.0], [-1.0]], [3.0, -3.0], 1.0, upper=3)
    block = Block.of(problem, PRECISE, np.arange(1))
    optimum, _ = enclose(block, block.point(np.array([0, 2.0])), np.array([True, True]))
    assert PRECISE.mid(optimum).tolist() == [0, 2]
    with pytest.raises(oracle.Unprovable):
        enclose(block, block.point(np.array([0, coef])), np.array([True, moving]))


@pytest.mark.parametrize("lie", [0.0, 7.0, np.nan])
def test_a_faulty_solver_cannot_falsify_a_verdict(lie, monkeypatch):
    cases = list(solved(range(1, 12)))

    def faulty(problem, start=None):
        return oracle.Solution(np.full(problem.coef_shape, lie), np.full(problem.coef_shape[1:], lie), -np.inf)

    monkeypatch.setattr(points, "descend", faulty)
    for problem, optimum, truth in cases:
        for point in (optimum, points.feasible(problem, optimum * 0.9)):
            low, high = oracle.check(problem.replace(intercept=problem.intercept), point.T[1:], point.T[0]).excess
            assert low - 1e-45 <= truth.excess(point.T[1:], point.T[0]) <= high + 1e-45
