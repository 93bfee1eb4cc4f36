"""The named ways in which a solver's problem differs from the stated one.

Each edit yields the versions of a guess that make the mistake, and none where it would change nothing. Two mistakes
are applied in the order of this file: the loss first, then the columns' scale, the answer, and last the penalty.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from oracle.conventions import rules
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.diagnosis.guess import Departure, Guess, Scaling
from oracle.diagnosis.point import Point

Guesses: TypeAlias = Iterator[Guess]
Edit: TypeAlias = Callable[[Guess], Guesses]


@dataclass(frozen=True)
class Mistake:
    departure: Departure
    edit: Edit

    def apply(self, guess: Guess) -> list[Guess]:
        try:
            return [edited.noting(self.departure) for edited in self.edit(guess)]
        except InputError:  # The mistake leads to no valid problem.
            return []


MISTAKES: dict[str, Mistake] = {}


def mistake(name: str, what: str, remedy: str | None = None) -> Callable[[Edit], Edit]:
    def register(edit: Edit) -> Edit:
        MISTAKES[name] = Mistake(Departure(name, what, remedy), edit)
        return edit

    return register


def _varies(values: Array) -> bool:
    return bool((values != values[0]).any())


def _scaled(guess: Guess, l1: float, l2: float) -> Guesses:
    if (guess.l1 and l1 != 1) or (guess.l2 and l2 != 1):
        yield guess.times(l1, l2)


def _with_strengths(guess: Guess, l1: float, l2: float) -> Guesses:
    if (l1, l2) != (guess.l1, guess.l2):
        yield guess.but(l1=l1, l2=l2)


def _with_scaling(guess: Guess, scaling: Scaling) -> Guess:
    data = guess.data.replace(weights=None) if scaling == "unweighted" else guess.data
    moments = data.sample.moments
    square = moments.variance + moments.mean**2 if scaling == "uncentred" else moments.variance
    return guess.but(scaling=scaling, spread=np.ones(data.p) if scaling == "none" else np.sqrt(square))


def _standardising(guess: Guess) -> Guess:
    return _with_scaling(guess, "weighted") if guess.scaling == "none" else guess


# The loss


@mistake("weights-ignored", "The weights were ignored", "pass the weights, or repeat rows in their place")
def _weights_ignored(guess: Guess) -> Guesses:
    if _varies(guess.data.weights):
        yield _with_scaling(guess.but(point=guess.point.on(weights=None)), guess.scaling)


@mistake("offset-ignored", "The offset was ignored", "add the offset to the linear predictor")
def _offset_ignored(guess: Guess) -> Guesses:
    if guess.data.offset.any():
        yield guess.but(point=guess.point.on(offset=None))


@mistake("labels-flipped", "The other class was taken for 1", "pass 1 - y")
def _labels_flipped(guess: Guess) -> Guesses:
    if guess.data.family in ("binomial", "probit"):
        yield guess.but(point=guess.point.on(y=1 - guess.data.y))


@mistake("other-link", "The logit and probit links were exchanged", "choose the other link")
def _other_link(guess: Guess) -> Guesses:
    if other := {"binomial": "probit", "probit": "binomial"}.get(guess.data.family):
        yield guess.but(point=guess.point.on(family=other))


@mistake("other-ties", "Tied events were handled by the other of Breslow's and Efron's rules", "name the rule for ties")
def _other_ties(guess: Guess) -> Guesses:
    if guess.data.family == "cox":
        yield guess.but(point=guess.point.on(ties="efron" if guess.data.ties == "breslow" else "breslow"))


@mistake("strata-ignored", "The strata were ignored", "pass the strata")
def _strata_ignored(guess: Guess) -> Guesses:
    if guess.data.strata is not None and guess.data.strata.any():
        yield guess.but(point=guess.point.on(strata=None))


@mistake("other-grouping", "The grouped and the plain penalty were exchanged", "choose the other penalty")
def _other_grouping(guess: Guess) -> Guesses:
    if len(guess.data.coef_shape) == 2 and guess.l1:
        yield guess.but(point=guess.point.on(grouped=not guess.data.grouped))


@mistake("other-response-scale", "The responses were scaled otherwise", "switch glmnet's standardize.response")
def _other_response_scale(guess: Guess) -> Guesses:
    if (data := guess.data).response_scale is not None:
        spreads = rules.response_spread(data.y, data.weights, data.offset)
        yield guess.but(point=guess.point.on(response_scale=spreads if (data.response_scale == 1).all() else None))


# The scale of the columns


@mistake("standardized", "The columns were standardised, as glmnet does by default", "switch standardisation off")
def _standardized(guess: Guess) -> Guesses:
    if guess.scaling == "none":
        yield _with_scaling(guess, "weighted")


@mistake("not-standardized", "The columns were not standardised", "standardise them, and scale the coefficients back")
def _not_standardized(guess: Guess) -> Guesses:
    if guess.scaling == "weighted" and guess.data.standardize:
        yield _with_scaling(guess, "none")


@mistake("standardized-unweighted", "The columns were standardised without the weights", "scale them as stated")
def _standardized_unweighted(guess: Guess) -> Guesses:
    if _varies(guess.data.weights):
        yield _with_scaling(guess, "unweighted")


@mistake("standardized-uncentred", "The columns were divided by their root mean squares", "scale them as stated")
def _standardized_uncentred(guess: Guess) -> Guesses:
    yield _with_scaling(guess, "uncentred")


@mistake("standardized-n-1", "The columns were standardised with divisor n - 1", "scale them as stated")
def _standardized_n_1(guess: Guess) -> Guesses:
    scaled = _standardising(guess)
    for count in {guess.data.n, len(guess.data.sample.weights), float(guess.data.weights.sum())}:
        if count > 1:
            yield scaled.but(correction=float(np.sqrt(count / (count - 1))))


# The answer


@mistake(
    "standardized-coefficients",
    "The coefficients were left on the scale of the standardised columns",
    "divide each coefficient by its column's standard deviation, and adjust the intercept for any centring",
)
def _standardized_coefficients(guess: Guess) -> Guesses:
    guess = _standardising(guess)
    data, means = guess.data, guess.data.sample.moments.mean
    coef = (guess.point.coef.T / np.where(guess.scale > 0, guess.scale, 1.0)).T
    for shift in [means, 0 * means] if guess.intercept == "free" else [0 * means]:
        yield guess.but(point=Point(data, coef, np.asarray(guess.point.intercept - shift @ coef)), shift=shift)


@mistake("intercept-missing", "No intercept was fitted", "fit one")
def _intercept_missing(guess: Guess) -> Guesses:
    if guess.intercept == "free" and not guess.point.intercept.any():
        yield guess.but(intercept="absent")


@mistake("intercept-fitted", "An intercept was fitted, though the problem has none", "switch the intercept off")
def _intercept_fitted(guess: Guess) -> Guesses:
    if not guess.data.intercept and guess.data.family != "cox" and guess.point.intercept.any():
        yield guess.but(intercept="free")


@mistake(
    "intercept-penalised",
    "The intercept was penalised like a coefficient, as liblinear does, and statsmodels with a scalar alpha",
    "give the intercept a penalty of 0",
)
def _intercept_penalised(guess: Guess) -> Guesses:
    if guess.intercept == "free" and (guess.l1 or guess.l2):
        yield guess.but(intercept="penalised")


@mistake("intercept-omitted", "An intercept was fitted, but 0 was given for it", "pass the intercept with coef")
def _intercept_omitted(guess: Guess) -> Guesses:
    if guess.intercept == "free" and not guess.point.intercept.any():
        yield guess.but(point=guess.point.refitted, solves=False)


# Bounds and factors


@mistake("bounds-ignored", "The bounds were ignored", "pass the bounds, and clip each coordinate update to them")
def _bounds_ignored(guess: Guess) -> Guesses:
    coef = guess.point.coef.T
    if (coef < guess.lower).any() or (coef > guess.upper).any():
        yield guess.but(lower=np.full(guess.data.p, -np.inf), upper=np.full(guess.data.p, np.inf))


@mistake("constant-column-dropped", "A constant column was left out, as glmnet does", "fit an intercept in its place")
def _constant_column_dropped(guess: Guess) -> Guesses:
    moments = guess.data.sample.moments
    dropped = (moments.variance == 0) & (moments.mean != 0) & (guess.spread > 0)
    if dropped.any() and guess.intercept != "free":
        yield guess.but(lower=np.where(dropped, 0.0, guess.lower), upper=np.where(dropped, 0.0, guess.upper))


@mistake("factors-ignored", "The penalty factors were ignored", "pass the penalty factors")
def _factors_ignored(guess: Guess) -> Guesses:
    if (guess.factor != 1).any():
        yield guess.but(factor=np.ones(guess.data.p))


@mistake("factors-rescaled", "The penalty factors were rescaled to average 1, as glmnet does")
def _factors_rescaled(guess: Guess) -> Guesses:
    if (mean := float(guess.factor.mean())) not in (0, 1):
        yield guess.but(factor=guess.factor / mean, gain=(guess.gain[0] / mean, guess.gain[1] / mean))


# What lam and alpha mean


@mistake("lambda-alpha-swapped", "lam and alpha were swapped", "swap them: in scikit-learn, alpha is the strength")
def _swapped(guess: Guess) -> Guesses:
    lam, alpha = guess.data.alpha, guess.data.lam
    if alpha <= 1:
        yield from _with_strengths(guess, lam * alpha, lam * (1 - alpha))


@mistake("alpha-reversed", "alpha was taken for the ridge share", "pass 1 - alpha")
def _alpha_reversed(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l2, guess.l1)


@mistake("lambda-as-c", "lam was taken for C, the weight of a summed loss", "pass C = 1 / (lam * sum of weights)")
def _lambda_as_c(guess: Guess) -> Guesses:
    if lam := guess.l1 + guess.l2:
        ratio = rules.inverse_strength(lam, float(guess.data.weights.sum())) / lam
        yield from _with_strengths(guess, guess.l1 * ratio, guess.l2 * ratio)


@mistake(
    "ridge-uses-lambda",
    "The ridge weight was lam, not lam * (1 - alpha)",
    "divide each coordinate update by A + lam * (1 - alpha), not by A + lam",
)
def _ridge_uses_lambda(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1, guess.l1 + guess.l2)


@mistake("ridge-missing", "The ridge term was left out", "divide each coordinate update by A + lam * (1 - alpha)")
def _ridge_missing(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1, 0.0)


@mistake("alpha-ignored", "alpha was ignored, and the lasso was fitted", "pass alpha")
def _alpha_ignored(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1 + guess.l2, 0.0)


@mistake("threshold-uses-lambda", "The threshold was lam, not lam * alpha", "threshold at lam * alpha")
def _threshold_uses_lambda(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1 + guess.l2, guess.l2)


# The scale of the objective


@mistake("summed-loss", "The loss was summed over the rows, not averaged")
def _summed_loss(guess: Guess) -> Guesses:
    for total in {float(guess.data.weights.sum()), guess.data.n}:
        yield from _scaled(guess, 1 / total, 1 / total)


@mistake("weights-not-normalised", "The weighted loss was divided by n, not by the sum of the weights")
def _weights_not_normalised(guess: Guess) -> Guesses:
    ratio = 1 / rules.per_row_strength(1.0, guess.data.weights)
    yield from _scaled(guess, ratio, ratio)


@mistake("averaged-twice", "The loss was divided by the number of rows twice, or the penalty multiplied by it")
def _averaged_twice(guess: Guess) -> Guesses:
    yield from _scaled(guess, guess.data.n, guess.data.n)


@mistake("loss-missing-half", "The loss lacks its factor 1/2: it is the mean squared error, or the mean deviance")
def _loss_missing_half(guess: Guess) -> Guesses:
    yield from _scaled(guess, 0.5, 0.5)


@mistake("loss-extra-half", "The loss was halved, or the whole penalty doubled")
def _loss_extra_half(guess: Guess) -> Guesses:
    yield from _scaled(guess, 2.0, 2.0)


@mistake("ridge-missing-half", "The ridge term lacks its factor 1/2")
def _ridge_missing_half(guess: Guess) -> Guesses:
    if guess.l1:  # Otherwise this is loss-extra-half.
        yield from _scaled(guess, 1.0, 2.0)


def _spreads(guess: Guess) -> list[float]:
    """The spread of a Gaussian y - offset. Without an intercept, ports differ on whether to centre it."""
    if (data := guess.data).family != "gaussian":
        return []
    centrings = [True] if guess.intercept == "free" else [False, True]  # glmnet's own comes first.
    spreads = [float(rules.response_spread(data.y, data.weights, data.offset, centred)) for centred in centrings]
    return [spread for spread in spreads if spread > 0]


@mistake(
    "glmnet-y-scaling", "The ridge term was divided by the standard deviation of y, as in glmnet's Gaussian family"
)
def _glmnet_y_scaling(guess: Guess) -> Guesses:
    for spread in _spreads(guess):
        yield from _scaled(guess, 1.0, 1 / spread)


@mistake("no-glmnet-y-scaling", "The ridge term was not divided by the standard deviation of y, as glmnet's is")
def _no_glmnet_y_scaling(guess: Guess) -> Guesses:
    for spread in _spreads(guess):
        yield from _scaled(guess, 1.0, spread)


@mistake("y-standardized", "y was standardised, and lam applied on that scale")
def _y_standardized(guess: Guess) -> Guesses:
    for spread in _spreads(guess):
        yield from _scaled(guess, spread, 1.0)


def singles(stated: Guess) -> list[Guess]:
    return [guess for known in MISTAKES.values() for guess in known.apply(stated)]


def pairs(firsts: list[Guess]) -> Guesses:
    order = list(MISTAKES)
    for first in firsts:
        for name in order[order.index(first.name) + 1 :]:
            yield from MISTAKES[name].apply(first)


def as_glmnet(stated: Guess) -> Guesses:
    """All of glmnet's conventions at once, where that is more than a pair."""
    guess = stated
    for name in ("standardized", "factors-rescaled", "glmnet-y-scaling"):
        guess = next(iter(MISTAKES[name].apply(guess)), guess)
    if len(guess.departures) > 2:
        yield guess
