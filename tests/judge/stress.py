"""Judge seeded answers, and hold every verdict and enclosure against the truth in mpmath.

python tests/judge/stress.py --answers 20000
"""

import argparse
from collections import Counter
from itertools import count

import numpy as np
from drawn import draw
from truth import Truth

import oracle

NOISE = 1e-45  # What the truth itself may be off by, as an excess.


def answers(problem, truth, solution, tol, rng):
    """Feasible answers from perfect to absurd, with two pairs just either side of the tolerance."""
    coef, intercept = solution.coef, solution.intercept
    lower, upper = (bound.reshape(-1, *[1] * (coef.ndim - 1)) for bound in problem.box)
    size = np.sqrt(np.mean(np.array(truth.X, float)[:, 1:] ** 2, axis=0)).reshape(lower.shape)

    def moved(direction, length):
        return np.clip(coef + length * direction, lower, upper), intercept + length * problem.intercept

    yield coef, intercept
    yield np.clip(0 * coef, lower, upper), intercept
    dense = rng.normal(size=coef.shape) / np.where(size > 0, size, 1)
    for length in (1e-13, 1e-7, 1e-2, 30):
        yield moved(dense, length)
    for direction in (dense, dense * (coef != 0)):
        for target in (tol * (1 - 1e-4), tol * (1 + 1e-4)):
            yield moved(direction, _length_for(lambda s, d=direction: truth.excess(*moved(d, s)), target))


def _length_for(excess, target):
    """Secant steps on logarithms. Where the excess is flat they miss, which only makes the answer easier."""
    lengths = [np.log(1e-4), np.log(1e-5)]
    misses = [np.log(max(float(excess(np.exp(s))), 1e-300) / target) for s in lengths]
    while len(lengths) < 9 and abs(misses[-1]) > 1e-5 and np.isfinite(misses).all() and misses[-1] != misses[-2]:
        step = misses[-1] * (lengths[-1] - lengths[-2]) / (misses[-1] - misses[-2])
        lengths.append(np.clip(lengths[-1] - step, -50, 1))
        misses.append(np.log(max(float(excess(np.exp(lengths[-1]))), 1e-300) / target))
    return np.exp(lengths[-1])


def infeasible_answers(problem, solution):
    for value in (np.nan, np.inf):
        yield np.where(np.arange(problem.p) == 1, value, solution.coef.T).T, solution.intercept
    for bound, side in zip(problem.box, (-1, 1), strict=True):
        for j in np.flatnonzero(np.isfinite(bound))[:1]:
            beyond = bound[j] + side * (1 + abs(bound[j]) + 1e9 * problem.sample.loss.unit() ** 0.5)
            yield np.where(np.arange(problem.p) == j, beyond, solution.coef.T).T, solution.intercept


def trial(seed, hard):
    """Counts of what happened on one problem. Keys that start with "wrong" are faults of the judge."""
    counts = Counter()
    try:
        problem, _ = draw(seed, hard)
        solution = oracle.solve(problem)
    except oracle.InputError:
        return Counter(["problems refused or without a minimiser"])
    except oracle.NotConverged:
        return Counter(["problems that solve gave up on"])
    truth = Truth(problem, solution.coef, solution.intercept)
    if truth.least is None or truth.scale is None:
        return Counter(["problems that mpmath could not settle"])
    if truth.scale <= 1e-24 * problem.sample.loss.unit():
        truth.scale = problem.sample.loss.unit()
    tol = 1e-4 if hard and seed % 2 else 1e-8
    for coef, intercept in answers(problem, truth, solution, tol, np.random.default_rng(seed)):
        verdict, excess = oracle.check(problem, coef, intercept, tol), truth.excess(coef, intercept)
        true = verdict.excess[0] - NOISE <= excess <= verdict.excess[1] + NOISE
        counts[verdict.status if true else "wrong excess"] += 1
    for coef, intercept in infeasible_answers(problem, solution):
        counts["fail" if oracle.check(problem, coef, intercept, tol).status == "fail" else "wrong on infeasible"] += 1
    counts["optima of solve over 1e-12"] += truth.excess(solution.coef, solution.intercept) > 1e-12
    counts[_enclosure(problem, truth)] += 1
    return +counts


def _enclosure(problem, truth):
    try:
        proof = oracle.prove(problem)
    except oracle.Unprovable:
        return "enclosures declined"
    coef = truth.optimum[1:].reshape(problem.coef_shape)
    slack = 1e-22 * abs(coef) + 1e-25
    return "enclosures" if ((proof.lower - slack <= coef) & (coef <= proof.upper + slack)).all() else "wrong enclosure"


def judged(counts):
    return sum(n for key, n in counts.items() if key in ("pass", "fail", "undecided") or key.startswith("wrong"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=20000)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    args = parser.parse_args()
    succeeded = True
    for hard in (False, True):
        total, seeds = Counter(), count(args.seed)
        while judged(total) < args.answers / 2:
            counts = trial(seed := next(seeds), hard)
            total += counts
            if odd := {key: n for key, n in counts.items() if key.startswith(("wrong", "undecided")) or "solve" in key}:
                print(f"seed {seed}, hard={hard}: {odd}", flush=True)
        print("hard" if hard else "ordinary", judged(total), "answers:", dict(sorted(total.items())), flush=True)
        succeeded &= not any(key.startswith("wrong") for key in total)
        succeeded &= total["undecided"] <= hard * 0.01 * judged(total)
    return 0 if succeeded else 1


if __name__ == "__main__":
    raise SystemExit(main())
