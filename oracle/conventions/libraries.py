"""What each library means by its settings, in both directions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from oracle.conventions import glmnet, rules
from oracle.conventions.intercept import penalise_intercept
from oracle.core.errors import InputError
from oracle.core.problem import Problem

CLASSIFIERS = ("binomial", "multinomial")


@dataclass(frozen=True)
class Convention:
    """`solved` takes a library's settings, held at face value in a Problem, to the problem that it then solves.

    `settings` is its inverse: the penalty arguments, by the library's own names, that make it solve a given problem.
    """

    summary: str
    solved: Callable[[Problem], Problem]
    settings: Callable[[Problem], dict[str, Any]]
    standardize: bool = False  # What the library does when it is not told.
    alpha: float = 1.0  # What an alpha that is not given stands for.


def _textbook(stated: Problem) -> Problem:
    return stated


def _named(strength: str, mixing: str, *factors: str) -> Callable[[Problem], dict[str, Any]]:
    return lambda problem: (
        {strength: problem.lam, mixing: problem.alpha} | dict.fromkeys(factors, problem.penalty_factor)
    )


def _sklearn_solved(stated: Problem) -> Problem:
    if stated.family not in CLASSIFIERS:
        return stated
    if stated.lam == 0:
        raise InputError("lam is 0, but stands for C here, which must be positive")
    return stated.replace(lam=rules.inverse_strength(stated.lam, stated.weights.sum()))


def _sklearn_settings(problem: Problem) -> dict[str, Any]:
    if problem.family not in CLASSIFIERS:
        return {"alpha": problem.lam, "l1_ratio": problem.alpha}
    return {"C": rules.inverse_strength(problem.lam, float(problem.weights.sum())), "l1_ratio": problem.alpha}


def _sklearn_glm_settings(problem: Problem) -> dict[str, Any]:
    """Before scikit-learn 1.10 there is no l1_ratio, and the penalty is a ridge."""
    return {"alpha": problem.lam} | ({"l1_ratio": problem.alpha} if problem.alpha else {})


def _liblinear_solved(stated: Problem) -> Problem:
    return penalise_intercept(_sklearn_solved(stated))


def _liblinear_settings(problem: Problem) -> dict[str, Any]:
    return _sklearn_settings(problem) | {"intercept_scaling": 1e4}  # Large, so that its penalty all but vanishes.


def _statsmodels_gain(problem: Problem) -> float:
    """WLS divides its loss by the sum of the weights, and GLM by n."""
    return 1.0 if problem.family == "gaussian" else rules.per_row_strength(1.0, problem.weights)


def _statsmodels_solved(stated: Problem) -> Problem:
    problem = stated.replace(lam=stated.lam / _statsmodels_gain(stated))
    return penalise_intercept(problem) if stated.given["penalty_factor"] is None else problem


def _statsmodels_settings(problem: Problem) -> dict[str, Any]:
    strengths = problem.lam * _statsmodels_gain(problem) * problem.penalty_factor
    return {"alpha": np.append(0.0, strengths) if problem.intercept else strengths, "L1_wt": problem.alpha}


def _responses(problem: Problem) -> int:
    return int(np.prod(problem.coef_shape[1:]))


def _adelie_solved(stated: Problem) -> Problem:
    K = _responses(stated)
    default_factor = np.sqrt(K) if stated.grouped and stated.given["penalty_factor"] is None else 1.0
    return stated.replace(lam=stated.lam * K * default_factor)


def _adelie_settings(problem: Problem) -> dict[str, Any]:
    return {"lmda_path": [problem.lam / _responses(problem)], "alpha": problem.alpha, "penalty": problem.penalty_factor}


def _glmnet_settings(names: tuple[str, str, str], problem: Problem) -> dict[str, Any]:
    return dict(zip(names, glmnet.penalty(problem), strict=True)) | {"standardize": problem.standardize}


TEXTBOOK = Convention("the textbook problem", _textbook, _named("lam", "alpha", "penalty_factor"))
SKLEARN = Convention(
    "lam is the estimator's alpha, or C for a logistic regression; alpha is its l1_ratio",
    _sklearn_solved,
    _sklearn_settings,
)
RENAMED = "lam is the estimator's alpha, and alpha its l1_ratio"
GLMNET = (
    "columns are standardised unless told otherwise, penalty factors are rescaled to average 1, constant columns are "
    "left out, and a Gaussian ridge term is divided by the spread of y"
)

CONVENTIONS = {
    "sklearn": SKLEARN,
    "sklearn-lars": Convention("lam is the estimator's alpha", _textbook, lambda problem: {"alpha": problem.lam}),
    "sklearn-glm": Convention(
        "lam is the estimator's alpha, and alpha its l1_ratio, which is 0 unless given",
        _textbook,
        _sklearn_glm_settings,
        alpha=0.0,
    ),
    "sklearn-saga": SKLEARN,
    "sklearn-liblinear": Convention(
        "lam is C, alpha is l1_ratio, and the intercept is penalised (intercept_scaling=1)",
        _liblinear_solved,
        _liblinear_settings,
    ),
    "skglm": Convention(RENAMED, _textbook, _named("alpha", "l1_ratio")),
    "celer": SKLEARN,
    "glum": Convention(RENAMED, _textbook, _named("alpha", "l1_ratio", "P1", "P2")),
    "statsmodels": Convention(
        "lam is its alpha, which penalises the constant too unless there are penalty factors; alpha is its L1_wt; "
        "a GLM's loss is divided by n, not by the sum of the weights",
        _statsmodels_solved,
        _statsmodels_settings,
    ),
    "adelie": Convention(
        "with K responses the loss is divided by K, and a group's default penalty factor is sqrt(K)",
        _adelie_solved,
        _adelie_settings,
    ),
    "glmstar": Convention(
        GLMNET, glmnet.solved, partial(_glmnet_settings, ("lambda_values", "alpha", "penalty_factor")), standardize=True
    ),
    "glmnet": Convention(
        GLMNET, glmnet.solved, partial(_glmnet_settings, ("lambda", "alpha", "penalty.factor")), standardize=True
    ),
    "cvxpy": TEXTBOOK,
    "reference": TEXTBOOK,
    "oracle": TEXTBOOK,
}
