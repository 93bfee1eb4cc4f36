"""Mistakes in standardising the columns, or in scaling the coefficients back."""

import numpy as np

from oracle.diagnosis.guess import Guess
from oracle.diagnosis.mistakes.table import Guesses, Mistakes
from oracle.diagnosis.point import Point

MISTAKES = Mistakes()


def _standardising(guess: Guess) -> Guess:
    return guess.with_scaling("weighted") if guess.scaling == "none" else guess


@MISTAKES.add("standardized", "The columns were standardised, as glmnet does by default", "switch standardisation off")
def _standardized(guess: Guess) -> Guesses:
    if guess.scaling == "none":
        yield guess.with_scaling("weighted")


@MISTAKES.add(
    "not-standardized", "The columns were not standardised", "standardise them, and scale the coefficients back"
)
def _not_standardized(guess: Guess) -> Guesses:
    if guess.scaling == "weighted" and guess.data.standardize:
        yield guess.with_scaling("none")


@MISTAKES.add("standardized-unweighted", "The columns were standardised without the weights", "scale them as stated")
def _standardized_unweighted(guess: Guess) -> Guesses:
    if guess.is_weighted:
        yield guess.with_scaling("unweighted")


@MISTAKES.add("standardized-uncentred", "The columns were divided by their root mean squares", "scale them as stated")
def _standardized_uncentred(guess: Guess) -> Guesses:
    yield guess.with_scaling("uncentred")


@MISTAKES.add("standardized-n-1", "The columns were standardised with divisor n - 1", "scale them as stated")
def _standardized_n_1(guess: Guess) -> Guesses:
    scaled = _standardising(guess)
    for count in {guess.data.n, len(guess.data.sample.weights), float(guess.data.weights.sum())}:
        if count > 1:
            yield scaled.but(correction=float(np.sqrt(count / (count - 1))))


@MISTAKES.add(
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
