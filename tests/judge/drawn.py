"""Seeded small problems, ordinary and hard, for testing the judge."""

import numpy as np
from scipy import sparse

import oracle

FAMILIES = (
    ["gaussian"] * 5 + ["binomial", "poisson"] * 3 + ["gamma", "tweedie", "probit", "multinomial", "mgaussian", "cox"]
)
HARDSHIPS = [
    "units",
    "means",
    "response",
    "weights",
    "duplicate",
    "constant",
    "zero",
    "wide",
    "one row",
    "separation",
    "rare",
    "knot",
    "small lam",
]


def response(rng, family, signal, traits):
    n, sharp = len(signal), 30 if "separation" in traits else 1
    size = 1e6 if "response" in traits else 1.0
    match family:
        case "gaussian":
            return signal + rng.normal(size=n) + size
        case "mgaussian":
            return np.c_[signal, -2 * signal] + rng.normal(size=(n, 2)) + size
        case "binomial" | "probit":
            noisy = sharp * signal + rng.logistic(size=n)
            return 1.0 * (noisy == noisy.max() if "rare" in traits else noisy > np.median(noisy))
        case "multinomial":
            return np.argsort(np.argsort(sharp * signal + rng.normal(size=n))) * 3 // n
        case "poisson" | "tweedie":
            return 1.0 * rng.poisson(size * np.exp(signal / 2 + (-2 if "rare" in traits else 0.5)))
        case "gamma":
            return size * np.exp(signal / 2) * rng.gamma(3, size=n)
    stop = 1 + np.argsort(np.argsort(rng.normal(size=n) - sharp * signal)) // 2
    y = np.c_[stop - rng.integers(1, 6, n), stop, rng.random(n) < 0.8]
    return y if rng.random() < 0.4 else y[:, 1:]


def options(rng, family, n, p, units):
    K = {"multinomial": (3,), "mgaussian": (2,)}.get(family, ())
    choices = {
        "alpha": rng.choice([0.0, 0.3, 0.9]),
        "weights": rng.uniform(0.2, 3, n) * np.append(1, rng.random(n - 1) > 0.1),
        "offset": rng.normal(size=(n, *K)) / 2,
        "intercept": False,
        "standardize": True,
        "penalty_factor": rng.choice([0, 0.5, 1, 2], p),
        "lower": rng.choice([-np.inf, -0.2, 0], p) / units,
        "upper": rng.choice([np.inf, 0.2, 0], p) / units,
    }
    choices |= {
        "tweedie": {"power": 1.2},
        "multinomial": {"grouped": True},
        "mgaussian": {"grouped": False, "response_scale": [0.5, 3]},
        "cox": {"ties": "efron", "strata": rng.integers(2, size=n)},
    }.get(family, {})
    chosen = {name: value for name, value in choices.items() if rng.random() < 0.35}
    if "lower" in chosen and "upper" not in chosen and rng.random() < 0.3:
        chosen["lower"][0] = 0.1 / units[0]
    return chosen


def draw(seed, hard):
    """A problem and its hard traits. Raises InputError for the few draws that are invalid or have no minimiser."""
    rng = np.random.default_rng([seed, hard])
    family = str(rng.choice(FAMILIES))
    traits = {str(t) for t in rng.choice(HARDSHIPS, rng.integers(1, 4))} if hard else set()
    p = int(rng.integers(2, 4 if family in ("multinomial", "mgaussian") else 6))
    n = 1 if "one row" in traits else int(rng.integers(8, 16))
    if "wide" in traits:
        n, p = min(n, 4), p + 3
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    y = response(rng, family, X @ rng.normal(size=p) / 2, traits)
    units = 10.0 ** (rng.integers(-8, 9, p) if "units" in traits else rng.uniform(-0.5, 0.5, p))
    X = (X + rng.normal(size=p) + (1e6 * (rng.random(p) < 0.6) if "means" in traits else 0)) * units
    for trait, column in (("constant", 0.3), ("zero", 0.0), ("duplicate", X[:, 0] * rng.choice([1, -2]))):
        if trait in traits:
            X[:, rng.integers(1, p)] = column
    chosen = options(rng, family, n, p, units)
    if "weights" in traits:
        chosen["weights"] = 10.0 ** rng.uniform(-4, 4, n)
    problem = oracle.Problem(sparse.csr_array(X) if rng.random() < 0.15 else X, y, 1.0, family=family, **chosen)
    top = oracle.lambda_max(problem.replace(alpha=problem.alpha or 1.0))
    top = top if 0 < top < np.inf else 1.0
    ratios = (
        [1, 1 - 1e-9, 1 - 1e-4]
        if "knot" in traits
        else [1e-4, 1e-6, 1e-9, 0]
        if "small lam" in traits
        else [1.2, 0.5, 0.1, 0.03, 0.01, 0]
    )
    return problem.replace(lam=top * rng.choice(ratios)), traits
