"""Seeded problems, and answers to them with a known fault. None of this uses the diagnosis's own code."""

import numpy as np

import oracle

FAMILIES = ("gaussian", "binomial", "poisson")


def response(rng, eta, family):
    n = len(eta)
    if family == "gaussian":
        return 4 + 3 * (eta + rng.normal(size=n))
    if family in ("binomial", "probit"):
        return 1.0 * (eta + 0.5 > rng.logistic(size=n))
    if family in ("poisson", "tweedie"):
        return rng.poisson(np.exp(1 + eta / 2))
    if family == "gamma":
        return rng.gamma(4, np.exp(eta / 2))
    if family == "cox":
        return np.column_stack([np.ceil(5 * rng.exponential(np.exp(-eta))), rng.random(n) < 0.8])
    if family == "mgaussian":
        return np.column_stack([eta, 3 - 4 * eta]) + rng.normal(size=(n, 2))
    return np.digitize(eta + rng.normal(size=n), [-0.5, 0.5])


def random_problem(seed, family="gaussian", needs=(), n=None, p=None):
    """Correlated columns with uneven means and units. Options in `needs` are set, and others now and then."""
    rng = np.random.default_rng(seed)
    n, p = n or rng.integers(40, 100), p or rng.integers(5, 12)
    Z = rng.normal(size=(n, p)) + 0.8 * rng.normal(size=(n, 1))
    X = (Z + rng.uniform(-1, 1, p)) * 2 ** rng.uniform(-1.5, 1.5, p)
    eta = Z[:, :5] @ (rng.choice([-1, 1], 5) * rng.uniform(0.3, 0.7, 5))
    y = response(rng, eta, family)
    options = {
        "weights": rng.uniform(0.2, 5, n),
        "offset": rng.normal(0, 0.5, {"mgaussian": (n, 2), "multinomial": (n, 3)}.get(family, n)),
        "penalty_factor": rng.uniform(0.5, 2.5, p),
        "standardize": True,
    }
    chosen = {name: value for name, value in options.items() if name in needs or rng.random() < 0.25}
    if "unstandardized" in needs:
        chosen.pop("standardize", None)
    alpha = rng.uniform(0.25, 0.85) if "mixed" in needs or rng.random() < 0.6 else 1.0
    problem = oracle.Problem(X, y, 1.0, alpha, family, **chosen)
    problem = problem.replace(lam=min(oracle.lambda_max(problem) * rng.uniform(0.02, 0.15), 0.9))
    if "bounds" in needs:
        limit = np.abs(oracle.solve(problem).coef).max() / 2
        problem = problem.replace(lower=-limit, upper=limit)
    return problem


def optimum(problem):
    solution = oracle.solve(problem)
    return solution.coef, solution.intercept


def strengths(problem, l1, l2):
    return problem.replace(lam=l1 + l2, alpha=l1 / (l1 + l2))


def scaled(problem, l1, l2):
    return strengths(problem, problem.lam * problem.alpha * l1, problem.lam * (1 - problem.alpha) * l2)


def deviation(values, weights):
    return np.sqrt(np.average((values - np.average(values, axis=0, weights=weights)) ** 2, axis=0, weights=weights))


def on_columns_over(problem, scale, solve):
    coef, intercept = solve(problem.replace(X=problem.X / scale, standardize=False))
    return (coef.T / scale).T, intercept


def left_standardized(problem, solve):
    centred = problem.X - np.average(problem.X, axis=0, weights=problem.weights)
    return solve(problem.replace(X=centred / deviation(problem.X, problem.weights), standardize=False))


def penalised_intercept(problem, solve):
    X, factor = np.column_stack([problem.X, np.ones(problem.n)]), np.append(problem.penalty_factor, 1)
    coef, _ = solve(problem.replace(X=X, intercept=False, penalty_factor=factor))
    return coef[:-1], coef[-1]


def frozen_coordinate(problem, solve):
    held = np.arange(problem.p) == np.argmax(np.abs(oracle.solve(problem).coef).reshape(problem.p, -1).max(axis=1))
    return solve(problem.replace(lower=np.where(held, 0, -np.inf), upper=np.where(held, 0, np.inf)))


def coordinate_descent(problem, sweeps, marginal=False):
    """Gaussian, on centred columns, from zero."""
    w, y = problem.weights / problem.weights.sum(), problem.y - problem.offset
    X, target, coef = problem.X - w @ problem.X, y - w @ y, np.zeros(problem.p)
    for j in list(range(problem.p)) * sweeps:
        partial = target if marginal else target - X @ coef + X[:, j] * coef[j]
        association = w @ (X[:, j] * partial)
        coef[j] = np.sign(association) * max(abs(association) - problem.l1[j], 0) / (w @ X[:, j] ** 2 + problem.l2[j])
    return coef, w @ (y - problem.X @ coef)


# name: (what the problem needs, the problem that the solver solves instead)
SUBSTITUTIONS = {
    "weights-ignored": (["weights"], lambda q: q.replace(weights=None)),
    "offset-ignored": (["offset"], lambda q: q.replace(offset=None)),
    "labels-flipped": (["binomial"], lambda q: q.replace(y=1 - q.y)),
    "standardized": (["unstandardized"], lambda q: q.replace(standardize=True)),
    "not-standardized": (["standardize"], lambda q: q.replace(standardize=False)),
    "intercept-missing": ([], lambda q: q.replace(intercept=False)),
    "bounds-ignored": (["bounds"], lambda q: q.replace(lower=None, upper=None)),
    "factors-ignored": (["penalty_factor"], lambda q: q.replace(penalty_factor=None)),
    "factors-rescaled": (["penalty_factor"], lambda q: q.replace(lam=q.lam / q.penalty_factor.mean())),
    "lambda-alpha-swapped": (["mixed"], lambda q: q.replace(lam=q.alpha, alpha=q.lam)),
    "alpha-reversed": (["mixed"], lambda q: q.replace(alpha=1 - q.alpha)),
    "ridge-uses-lambda": (["mixed"], lambda q: strengths(q, q.lam * q.alpha, q.lam)),
    "ridge-missing": (["mixed"], lambda q: scaled(q, 1, 0)),
    "threshold-uses-lambda": (["mixed"], lambda q: scaled(q, 1 / q.alpha, 1)),
    "summed-loss": ([], lambda q: q.replace(lam=q.lam / q.weights.sum())),
    "weights-not-normalised": (["weights"], lambda q: q.replace(lam=q.lam / q.weights.mean())),
    "loss-missing-half": ([], lambda q: scaled(q, 0.5, 0.5)),
    "ridge-missing-half": (["mixed"], lambda q: scaled(q, 1, 2)),
    "glmnet-y-scaling": (["gaussian", "mixed"], lambda q: scaled(q, 1, 1 / deviation(q.y - q.offset, q.weights))),
    "other-strengths": ([], lambda q: scaled(q, 1.3, 0.6)),
}
# name: (what the problem needs, the answer given a problem and a correct solver)
FAULTS = {name: (needs, lambda q, solve, f=f: solve(f(q))) for name, (needs, f) in SUBSTITUTIONS.items()} | {
    "standardized-n-1": (
        ["standardize"],
        lambda q, solve: on_columns_over(q, q.scale * np.sqrt(q.n / (q.n - 1)), solve),
    ),
    "standardized-unweighted": (
        ["standardize", "weights"],
        lambda q, solve: on_columns_over(q, q.X.std(axis=0), solve),
    ),
    "standardized-coefficients": (["standardize"], left_standardized),
    "intercept-penalised": (["unstandardized", "gaussian"], penalised_intercept),
    "intercept-omitted": ([], lambda q, solve: (solve(q)[0], 0.0)),
    "intercept-wrong": ([], lambda q, solve: (solve(q)[0], solve(q)[1] + 0.3)),
    "frozen-coordinate": ([], frozen_coordinate),
    "marginal-thresholding": (["gaussian"], lambda q, _: coordinate_descent(q, 1, marginal=True)),
    "one-sweep": (["gaussian"], lambda q, _: coordinate_descent(q, 1)),
}


def problem_for(seed, needs, families=FAMILIES):
    family = next((name for name in needs if name in FAMILIES), families[seed % len(families)])
    return random_problem(seed, family, needs)
