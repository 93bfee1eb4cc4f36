"""Seeded random problems of every family, with every option and every kind of difficulty."""

import numpy as np

import oracle
from oracle.core.families import FAMILIES


def response(rng, family, eta, huge=False):
    """A response that depends on eta, which has one column for each of K responses."""
    n, first = len(eta), eta[:, 0]
    level = 1e6 if huge else 1.0
    if family in ("gaussian", "mgaussian"):
        y = eta + rng.normal(size=eta.shape) + level
        return y[:, 0] if family == "gaussian" else y
    if family in ("binomial", "probit"):
        return 1.0 * (first * (30 if huge else 1) + rng.logistic(size=n) > rng.choice([0, 3]))
    if family == "multinomial":
        labels = np.argmax(eta * (30 if huge else 1) + rng.gumbel(size=eta.shape), axis=1)
        return np.eye(eta.shape[1])[labels]
    if family == "cox":
        stop = np.ceil(rng.exponential(np.exp(-first)) * rng.choice([3, 1000]))
        start = [stop - rng.integers(1, 1 + stop.max(), n)] if rng.random() < 0.3 else []
        return np.column_stack([*start, stop, rng.random(n) < 0.7])
    mean = level * np.exp(first / 2)
    return rng.gamma(2, mean) if family == "gamma" else 1.0 * rng.poisson(mean)


def random_problem(seed, *, hard, family=None, shape=None):
    """A problem at lam = 1."""
    rng = np.random.default_rng(seed)

    def sometimes(chance=0.3):
        return rng.random() < chance

    def difficult(chance=0.25):
        return sometimes(chance) and hard

    family = family or list(FAMILIES)[seed % len(FAMILIES)]
    n, p = shape or (rng.choice([1, 2, 5, 12, 30, 80] if hard else [30, 80]), rng.choice([1, 3, 8, 20, 60]))
    K = rng.integers(2, 5)
    X = rng.normal(size=(n, p)) + rng.choice([0, 1, 10]) * rng.normal(size=(n, 1))
    eta = X[:, :3] @ rng.normal(size=(min(p, 3), K))
    y = response(rng, family, eta / max(eta.std(), 0.5), huge=difficult())
    if difficult():
        X[:, rng.integers(p)] = rng.choice([0, 0.3])
    if difficult():
        X += 1e6 * (rng.random(p) < 0.5)
    if difficult():
        X *= 10 ** rng.uniform(-8, 8, p)
    if difficult():
        X[:, rng.integers(p)] = X[:, 0]
    options = {"alpha": rng.choice([1, 1, 0.5, 0.01, 0]), "intercept": sometimes(0.75), "standardize": sometimes()}
    if sometimes():
        options["weights"] = 10 ** rng.uniform(-4, 4, n) if difficult(0.6) else rng.exponential(size=n)
        options["weights"][1:] *= rng.random(n - 1) > 0.1
    if sometimes():
        options["offset"] = rng.normal(size=(n, K) if family in ("multinomial", "mgaussian") else n)
    if sometimes():
        options["penalty_factor"] = rng.exponential(size=p) * (rng.random(p) > 1.5 / (p + 1))
    if sometimes():
        unit = 1 / np.where(X.any(axis=0), np.abs(X).max(axis=0), 1)
        options["lower"] = rng.choice([-np.inf, -0.5, 0, *[0.1] * (not options["standardize"])], p) * unit
        options["upper"] = np.maximum(options["lower"], rng.choice([np.inf, 0.5, 0], p) * unit)
    if family in ("multinomial", "mgaussian"):
        options["grouped"] = sometimes(0.5)
    if family == "mgaussian" and sometimes():
        options["response_scale"] = 10 ** rng.uniform(-1, 1, K)
    if family == "cox":
        options |= {"ties": rng.choice(["breslow", "efron"]), "strata": rng.integers(rng.integers(1, 4), size=n)}
    return oracle.Problem(X, y, 1.0, family=family, **options)
