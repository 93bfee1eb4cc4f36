"""Mistakes in how single terms are treated: the intercept, bounds and penalty factors."""

import numpy as np

from oracle.core.design import is_sparse
from oracle.diagnosis.guess import Guess
from oracle.diagnosis.mistakes.table import Guesses, Mistakes
from oracle.diagnosis.point import Point

MISTAKES = Mistakes()
CENTRED = 1e-6  # A mean that is this small a share of the spread counts as 0.


@MISTAKES.add("intercept-missing", "No intercept was fitted", "fit one")
def _intercept_missing(guess: Guess) -> Guesses:
    if guess.intercept == "free" and not guess.point.intercept.any():
        yield guess.but(intercept="absent")


@MISTAKES.add("intercept-fitted", "An intercept was fitted, though the problem has none", "switch the intercept off")
def _intercept_fitted(guess: Guess) -> Guesses:
    if not guess.data.intercept and guess.data.family != "cox" and guess.point.intercept.any():
        yield guess.but(intercept="free")


@MISTAKES.add(
    "intercept-penalised",
    "The intercept was penalised like a coefficient, as liblinear does, and statsmodels with a scalar alpha",
    "give the intercept a penalty of 0",
)
def _intercept_penalised(guess: Guess) -> Guesses:
    if guess.intercept == "free" and (guess.l1 or guess.l2):
        yield guess.but(intercept="penalised")


@MISTAKES.add("intercept-omitted", "An intercept was fitted, but 0 was given for it", "pass the intercept with coef")
def _intercept_omitted(guess: Guess) -> Guesses:
    if guess.intercept == "free" and not guess.point.intercept.any():
        yield guess.but(point=guess.point.refitted, solves=False)


@MISTAKES.add("centred-unweighted", "X and y were centred on their unweighted means", "centre on the weighted means")
def _centred_unweighted(guess: Guess) -> Guesses:
    data, coef = guess.data, guess.point.coef
    is_dense = data.sample.design.in_memory and not is_sparse(data.X)
    if not (data.family == "gaussian" and guess.intercept == "free" and guess.is_weighted and is_dense):
        return
    # Such a solver's residuals have an unweighted mean of 0. Testing that first saves copying X.
    residual = data.y - data.linear_predictor(coef) - guess.point.intercept
    if abs(residual.mean()) < CENTRED * residual.std():
        centred = data.replace(X=data.X - data.X.mean(axis=0), y=data.y - np.mean(data.y - data.offset))
        yield guess.but(point=Point(centred, coef, np.zeros(())), intercept="absent", solves=False)


@MISTAKES.add("bounds-ignored", "The bounds were ignored", "pass the bounds, and clip each coordinate update to them")
def _bounds_ignored(guess: Guess) -> Guesses:
    coef = guess.point.coef.T
    if (coef < guess.lower).any() or (coef > guess.upper).any():
        yield guess.but(lower=np.full(guess.data.p, -np.inf), upper=np.full(guess.data.p, np.inf))


@MISTAKES.add(
    "constant-column-dropped", "A constant column was left out, as glmnet does", "fit an intercept in its place"
)
def _constant_column_dropped(guess: Guess) -> Guesses:
    moments = guess.data.sample.moments
    dropped = (moments.variance == 0) & (moments.mean != 0) & (guess.spread > 0)
    if dropped.any() and guess.intercept != "free":
        yield guess.but(lower=np.where(dropped, 0.0, guess.lower), upper=np.where(dropped, 0.0, guess.upper))


@MISTAKES.add("factors-ignored", "The penalty factors were ignored", "pass the penalty factors")
def _factors_ignored(guess: Guess) -> Guesses:
    if (guess.factor != 1).any():
        yield guess.but(factor=np.ones(guess.data.p))


@MISTAKES.add("factors-rescaled", "The penalty factors were rescaled to average 1, as glmnet does")
def _factors_rescaled(guess: Guess) -> Guesses:
    if (mean := float(guess.factor.mean())) not in (0, 1):
        yield guess.but(factor=guess.factor / mean, gain=(guess.gain[0] / mean, guess.gain[1] / mean))
