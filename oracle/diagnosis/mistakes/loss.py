"""Mistakes in the loss: an argument dropped, or the neighbouring model fitted."""

from oracle.conventions import rules
from oracle.core.arithmetic import Array
from oracle.diagnosis.guess import Guess
from oracle.diagnosis.mistakes.table import Guesses, Mistakes

MISTAKES = Mistakes()


def _reweighted(guess: Guess, weights: Array | None) -> Guesses:
    """Standardisation follows the weights."""
    if guess.is_weighted:
        yield guess.on(weights=weights).with_scaling(guess.scaling)


@MISTAKES.add("weights-ignored", "The weights were ignored", "pass the weights, or repeat rows in their place")
def _weights_ignored(guess: Guess) -> Guesses:
    yield from _reweighted(guess, None)


@MISTAKES.add("weights-squared", "The weights were squared", "multiply each row by the square root of its weight")
def _weights_squared(guess: Guess) -> Guesses:
    yield from _reweighted(guess, guess.data.weights**2)


@MISTAKES.add("weights-rooted", "The square roots of the weights were used as weights", "pass their squares")
def _weights_rooted(guess: Guess) -> Guesses:
    yield from _reweighted(guess, guess.data.weights**0.5)


@MISTAKES.add("offset-ignored", "The offset was ignored", "add the offset to the linear predictor")
def _offset_ignored(guess: Guess) -> Guesses:
    if guess.data.offset.any():
        yield guess.on(offset=None)


@MISTAKES.add("labels-flipped", "The other class was taken for 1", "pass 1 - y")
def _labels_flipped(guess: Guess) -> Guesses:
    if guess.data.family in ("binomial", "probit"):
        yield guess.on(y=1 - guess.data.y)


@MISTAKES.add("other-link", "The logit and probit links were exchanged", "choose the other link")
def _other_link(guess: Guess) -> Guesses:
    if other := {"binomial": "probit", "probit": "binomial"}.get(guess.data.family):
        yield guess.on(family=other)


@MISTAKES.add("power-ignored", "Tweedie's power was left at 1.5", "pass the power")
def _power_ignored(guess: Guess) -> Guesses:
    if guess.data.power not in (None, 1.5):
        yield guess.on(power=1.5)


@MISTAKES.add(
    "other-ties", "Tied events were handled by the other of Breslow's and Efron's rules", "name the rule for ties"
)
def _other_ties(guess: Guess) -> Guesses:
    if guess.data.family == "cox":
        yield guess.on(ties="efron" if guess.data.ties == "breslow" else "breslow")


@MISTAKES.add("strata-ignored", "The strata were ignored", "pass the strata")
def _strata_ignored(guess: Guess) -> Guesses:
    if guess.data.strata is not None and guess.data.strata.any():
        yield guess.on(strata=None)


@MISTAKES.add("other-grouping", "The grouped and the plain penalty were exchanged", "choose the other penalty")
def _other_grouping(guess: Guess) -> Guesses:
    if len(guess.data.coef_shape) == 2 and guess.l1:
        yield guess.on(grouped=not guess.data.grouped)


@MISTAKES.add("other-response-scale", "The responses were scaled otherwise", "switch glmnet's standardize.response")
def _other_response_scale(guess: Guess) -> Guesses:
    if (data := guess.data).response_scale is not None:
        spreads = rules.response_spread(data.y, data.weights, data.offset)
        yield guess.on(response_scale=spreads if (data.response_scale == 1).all() else None)
