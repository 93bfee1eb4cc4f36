"""Mistakes that change only the L1 and L2 strengths."""

from oracle.conventions import rules
from oracle.diagnosis.guess import Guess
from oracle.diagnosis.mistakes.table import Guesses, Mistakes

MISTAKES = Mistakes()


def _scaled(guess: Guess, l1: float, l2: float) -> Guesses:
    if (guess.l1 and l1 != 1) or (guess.l2 and l2 != 1):
        yield guess.times(l1, l2)


def _with_strengths(guess: Guess, l1: float, l2: float) -> Guesses:
    if (l1, l2) != (guess.l1, guess.l2):
        yield guess.but(l1=l1, l2=l2)


# What lam and alpha mean


@MISTAKES.add("lambda-alpha-swapped", "lam and alpha were swapped", "swap them: in scikit-learn, alpha is the strength")
def _swapped(guess: Guess) -> Guesses:
    lam, alpha = guess.data.alpha, guess.data.lam
    if alpha <= 1:
        yield from _with_strengths(guess, lam * alpha, lam * (1 - alpha))


@MISTAKES.add("alpha-reversed", "alpha was taken for the ridge share", "pass 1 - alpha")
def _alpha_reversed(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l2, guess.l1)


@MISTAKES.add("lambda-as-c", "lam was taken for C, the weight of a summed loss", "pass C = 1 / (lam * sum of weights)")
def _lambda_as_c(guess: Guess) -> Guesses:
    if lam := guess.l1 + guess.l2:
        ratio = rules.inverse_strength(lam, float(guess.data.weights.sum())) / lam
        yield from _with_strengths(guess, guess.l1 * ratio, guess.l2 * ratio)


@MISTAKES.add(
    "ridge-uses-lambda",
    "The ridge weight was lam, not lam * (1 - alpha)",
    "divide each coordinate update by A + lam * (1 - alpha), not by A + lam",
)
def _ridge_uses_lambda(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1, guess.l1 + guess.l2)


@MISTAKES.add("ridge-missing", "The ridge term was left out", "divide each coordinate update by A + lam * (1 - alpha)")
def _ridge_missing(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1, 0.0)


@MISTAKES.add("alpha-ignored", "alpha was ignored, and the lasso was fitted", "pass alpha")
def _alpha_ignored(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1 + guess.l2, 0.0)


@MISTAKES.add("threshold-uses-lambda", "The threshold was lam, not lam * alpha", "threshold at lam * alpha")
def _threshold_uses_lambda(guess: Guess) -> Guesses:
    yield from _with_strengths(guess, guess.l1 + guess.l2, guess.l2)


# The scale of the objective


@MISTAKES.add("summed-loss", "The loss was summed over the rows, not averaged")
def _summed_loss(guess: Guess) -> Guesses:
    for total in {float(guess.data.weights.sum()), guess.data.n}:
        yield from _scaled(guess, 1 / total, 1 / total)


@MISTAKES.add("weights-not-normalised", "The weighted loss was divided by n, not by the sum of the weights")
def _weights_not_normalised(guess: Guess) -> Guesses:
    ratio = 1 / rules.per_row_strength(1.0, guess.data.weights)
    yield from _scaled(guess, ratio, ratio)


@MISTAKES.add("averaged-twice", "The loss was divided by the number of rows twice, or the penalty multiplied by it")
def _averaged_twice(guess: Guess) -> Guesses:
    yield from _scaled(guess, guess.data.n, guess.data.n)


@MISTAKES.add("loss-missing-half", "The loss lacks its factor 1/2: it is the mean squared error, or the mean deviance")
def _loss_missing_half(guess: Guess) -> Guesses:
    yield from _scaled(guess, 0.5, 0.5)


@MISTAKES.add("loss-extra-half", "The loss was halved, or the whole penalty doubled")
def _loss_extra_half(guess: Guess) -> Guesses:
    yield from _scaled(guess, 2.0, 2.0)


@MISTAKES.add("ridge-missing-half", "The ridge term lacks its factor 1/2")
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


@MISTAKES.add(
    "glmnet-y-scaling", "The ridge term was divided by the standard deviation of y, as in glmnet's Gaussian family"
)
def _glmnet_y_scaling(guess: Guess) -> Guesses:
    for spread in _spreads(guess):
        yield from _scaled(guess, 1.0, 1 / spread)


@MISTAKES.add("no-glmnet-y-scaling", "The ridge term was not divided by the standard deviation of y, as glmnet's is")
def _no_glmnet_y_scaling(guess: Guess) -> Guesses:
    for spread in _spreads(guess):
        yield from _scaled(guess, 1.0, spread)


@MISTAKES.add("y-standardized", "y was standardised, and lam applied on that scale")
def _y_standardized(guess: Guess) -> Guesses:
    for spread in _spreads(guess):
        yield from _scaled(guess, spread, 1.0)
