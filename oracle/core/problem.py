"""The textbook elastic-net problem, validated and immutable."""

from dataclasses import FrozenInstanceError
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oracle.core import inputs
from oracle.core.arithmetic import Array, Indices, Matrix
from oracle.core.design import Design
from oracle.core.errors import InputError
from oracle.core.families import FAMILIES
from oracle.core.families.multinomial import holds_labels
from oracle.core.matrices import as_matrix
from oracle.core.moments import SMALLEST_VARIANCE
from oracle.core.sample import Sample

PER_ROW, PER_COLUMN = "one entry for each row of X", "one entry for each column of X"


class Problem:
    """Minimise, over the intercept b0 and lower <= b <= upper,

        sum_i w_i L(y_i, o_i + b0 + x_i.b) / sum_i w_i + lam sum_j v_j (alpha s_j |b_j| + (1 - alpha) s_j^2 b_j^2 / 2)

    with w = `weights`, o = `offset`, v = `penalty_factor`, and s_j = 1 or, under `standardize`, the weighted standard
    deviation of column j. docs/problems.md describes each argument. Each is also a read-only attribute, in full.
    """

    X: Matrix
    y: Array
    lam: float
    alpha: float
    family: str
    weights: Array
    offset: Array
    intercept: bool
    penalty_factor: Array
    standardize: bool
    lower: Array
    upper: Array
    power: float | None
    grouped: bool
    response_scale: Array | None
    strata: Indices | None
    ties: str | None
    classes: Any  # The sorted labels of a multinomial y, whose attribute `y` holds positions in them. Otherwise None.
    n: int
    p: int
    coef_shape: tuple[int, ...]  # (p,), or (p, K) for multinomial and mgaussian.
    sample: Sample
    given: dict[str, Any]  # The arguments, validated, with None and scalars left as they came.

    def __init__(
        self,
        X: Any,
        y: ArrayLike,
        lam: float,
        alpha: float = 1.0,
        family: str = "gaussian",
        *,
        weights: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        intercept: bool | None = None,
        penalty_factor: ArrayLike | None = None,
        standardize: bool = False,
        lower: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        power: float | None = None,
        grouped: bool | None = None,
        response_scale: ArrayLike | None = None,
        strata: ArrayLike | None = None,
        ties: str | None = None,
    ) -> None:
        if not isinstance(family, str) or family not in FAMILIES:
            raise InputError(f"family is {family!r:.60}, but must be one of {', '.join(FAMILIES)}")
        X, squares = (X.design.matrix, X.squares) if isinstance(X, Sample) else as_matrix(X)
        n, p = X.shape
        response = FAMILIES[family].response(y, n)
        K = response.shape[1:] if "grouped" in FAMILIES[family].options else ()
        classes, stored = None, response
        if family == "multinomial" and holds_labels(y):
            classes, stored = inputs.labels("y", y, n)
        given = {"X": X, "y": response if classes is None else classes[stored], "family": family}
        given |= _penalty(lam, alpha) | {"intercept": intercept, "standardize": standardize}
        given |= {"power": power, "grouped": grouped, "ties": ties}
        given["strata"] = None if strata is None else inputs.labels("strata", strata, n)[1]
        arrays = {
            "weights": weights,
            "offset": offset,
            "penalty_factor": penalty_factor,
            "lower": lower,
            "upper": upper,
        }
        for name, value in (arrays | {"response_scale": response_scale}).items():
            given[name] = None if value is None else inputs.floats(name, value)
        fields = vars(self)
        fields.update(given, y=stored, classes=classes, n=n, p=p, coef_shape=(p, *K), given=given)
        fields.update(_row_options(given, (n, *K)), **_column_options(given, p), **_family_options(given, n, K))
        fields["sample"] = self._positive_rows(response, squares)
        if self.standardize:
            self._require_scales()

    def _require_scales(self) -> None:
        variance = self.sample.moments.variance
        if len(faint := np.flatnonzero(variance == SMALLEST_VARIANCE)):
            raise InputError(f"column {faint[0]} of X varies too little to standardize: rescale it")
        if len(stuck := np.flatnonzero((variance == 0) & ((self.lower > 0) | (self.upper < 0)))):
            raise InputError(
                f"column {stuck[0]} of X is constant, so standardize sets its coefficient to 0, "
                "but lower and upper exclude 0"
            )

    def _positive_rows(self, response: Array, squares: float) -> Sample:
        rows = None if self.given["weights"] is None or self.weights.all() else np.flatnonzero(self.weights)
        kept = slice(None) if rows is None else rows
        family = FAMILIES[self.family]
        options = {name: getattr(self, name) for name in family.options if name != "grouped"}
        if self.strata is not None:
            options["strata"] = self.strata[kept]
        design = Design(self.X, rows)
        return Sample(design, squares, response[kept], self.weights[kept], self.offset[kept].T, family, options)

    def replace(self, **changes: Any) -> "Problem":
        """The same problem with some arguments changed. Changing only lam or alpha costs nothing."""
        if unknown := changes.keys() - self.given.keys():
            raise TypeError(f"Problem has no argument {min(unknown)!r}")
        if changes.keys() <= {"lam", "alpha"}:
            penalty = _penalty(changes.get("lam", self.lam), changes.get("alpha", self.alpha))
            twin = object.__new__(Problem)
            vars(twin).update(vars(self), **penalty, given=self.given | penalty)
            return twin
        arguments: dict[str, Any] = self.given | {"X": self.sample} | changes
        return Problem(**arguments)

    @property
    def scale(self) -> Array:
        """s: ones, or the columns' weighted standard deviations, which are exactly 0 for constant columns."""
        return np.sqrt(self.sample.moments.variance) if self.standardize else np.ones(self.p)

    @property
    def l1(self) -> Array:
        """The weight of |b_j|, or of the norm of row j when the penalty is grouped."""
        return self.lam * self.alpha * self.penalty_factor * self.scale

    @property
    def l2(self) -> Array:
        """The weight of b_j^2 / 2."""
        return self.lam * (1 - self.alpha) * self.penalty_factor * self.scale**2

    @property
    def box(self) -> tuple[Array, Array]:
        """The bounds in force: `lower` and `upper`, closed on 0 for the columns that `standardize` finds constant."""
        if not self.standardize:
            return self.lower, self.upper
        varies = self.scale > 0
        return np.where(varies, self.lower, 0.0), np.where(varies, self.upper, 0.0)

    def answer(self, coef: ArrayLike, intercept: ArrayLike = 0.0) -> tuple[Array, Array]:
        """A caller's coefficients and intercept as fresh arrays of this problem's shapes. They may hold NaN."""
        b, b0 = inputs.floats("coef", coef), inputs.floats("intercept", intercept)
        if len(self.coef_shape) == 1:  # Classifiers keep one row of coefficients and an intercept of length one.
            b, b0 = (b[0] if b.shape == (1, self.p) else np.atleast_1d(b)), (b0.reshape(()) if b0.size == 1 else b0)
        b = inputs.shaped("coef", b, self.coef_shape, "one row for each column of X, without the intercept")
        return b, inputs.filled("intercept", b0, 0.0, self.coef_shape[1:], "one for each response")

    def clip(self, coef: Array) -> Array:
        """The nearest coefficients within the bounds in force."""
        clipped: Array = np.clip(coef.T, *self.box).T
        return clipped

    def linear_predictor(self, coef: ArrayLike, intercept: ArrayLike = 0.0) -> Array:
        """offset + intercept + X coef for every row, of shape (n,) or (n, K)."""
        b, b0 = self.answer(coef, intercept)
        return self.offset + b0 + Design(self.X).dot(b.T).T

    def penalty(self, coef: Array) -> float:
        b = coef if self.response_scale is None else coef / self.response_scale
        size = np.linalg.norm(b, axis=1) if self.grouped else np.abs(b.T)
        return float(np.sum(size * (self.l1 + self.l2 * size / 2)))

    def objective(self, coef: ArrayLike, intercept: ArrayLike = 0.0) -> float:
        """P in double precision, bounds ignored. `check` is what proves things."""
        (b, b0), sample = self.answer(coef, intercept), self.sample
        with np.errstate(all="ignore"):
            eta = sample.offset + b0[..., None] + sample.design.dot(b.T)
            return float(sample.loss.expand(eta).value) + self.penalty(b)

    def __setattr__(self, name: str, value: Any) -> None:
        raise FrozenInstanceError(f"a Problem is immutable: use .replace({name}=...)")

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError("a Problem is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Problem, **self.given), ()

    def __repr__(self) -> str:
        shown: dict[str, Any] = {"lam": self.lam, "alpha": self.alpha, "family": self.family}
        shown |= {name: value for name, value in self.given.items() if name not in "Xy" and value is not None}
        options = (f"{name}={'...' if np.ndim(value) else np.asarray(value).item()!r}" for name, value in shown.items())
        return f"Problem(n={self.n}, p={self.p}, {', '.join(options).replace(repr('...'), '...')})"


def _penalty(lam: float, alpha: float) -> dict[str, Any]:
    return {"lam": inputs.scalar("lam", lam), "alpha": inputs.scalar("alpha", alpha, high=1.0)}


def _row_options(given: dict[str, Any], shape: tuple[int, ...]) -> dict[str, Any]:
    weights = inputs.filled("weights", given["weights"], 1.0, shape[:1], PER_ROW)
    offset = inputs.filled("offset", given["offset"], 0.0, shape, "one entry for each row of X and each response")
    if given["weights"] is not None:
        inputs.require_finite("weights", weights)
        inputs.require(weights >= 0, "weights", weights, "weights must not be negative")
        if not weights.any():
            raise InputError("weights are all 0, but at least one must be positive")
        inputs.require((weights == 0) | (weights >= 1 / inputs.LARGEST), "weights", weights, "must be 0 or over 1e-100")
    if given["offset"] is not None:
        inputs.require_finite("offset", offset)
    return {"weights": weights, "offset": offset}


def _column_options(given: dict[str, Any], p: int) -> dict[str, Any]:
    factor = inputs.filled("penalty_factor", given["penalty_factor"], 1.0, (p,), PER_COLUMN)
    lower = inputs.filled("lower", given["lower"], -np.inf, (p,), PER_COLUMN)
    upper = inputs.filled("upper", given["upper"], np.inf, (p,), PER_COLUMN)
    if given["penalty_factor"] is not None:
        inputs.require_finite("penalty_factor", factor)
        inputs.require(factor >= 0, "penalty_factor", factor, "penalty_factor must not be negative")
    if given["lower"] is not None or given["upper"] is not None:
        inputs.require(lower <= inputs.LARGEST, "lower", lower, "lower must be a finite number or -inf")
        inputs.require(upper >= -inputs.LARGEST, "upper", upper, "upper must be a finite number or inf")
        j = np.argmax(lower > upper)
        inputs.require(lower <= upper, "lower", lower, f"it must not exceed upper[{j}] = {upper[j]}")
    standardize = inputs.flag("standardize", given["standardize"])
    return {"penalty_factor": factor, "lower": lower, "upper": upper, "standardize": standardize}


def _family_options(given: dict[str, Any], n: int, K: tuple[int, ...]) -> dict[str, Any]:
    family = given["family"]
    for name in ("power", "grouped", "response_scale", "strata", "ties"):
        if given[name] is not None and given[name] is not False and name not in FAMILIES[family].options:
            owners = " and ".join(other for other, loss in FAMILIES.items() if name in loss.options)
            raise InputError(f"{name} applies only to {owners}, but family is {family!r}")
    options: dict[str, Any] = {
        name: default if given[name] is None else inputs.flag(name, given[name])
        for name, default in (("intercept", family != "cox"), ("grouped", family == "mgaussian"))
    }
    if family == "tweedie":
        options["power"] = inputs.scalar("power", 1.5 if given["power"] is None else given["power"], 1.0, 2.0)
        if options["power"] in (1, 2):
            raise InputError("power must lie strictly between 1 (use family='poisson') and 2 (use family='gamma')")
    if family == "mgaussian":
        t = options["response_scale"] = inputs.filled("response_scale", given["response_scale"], 1.0, K, "one per y")
        inputs.require((t >= 1e-50) & (t <= 1e50), "response_scale", t, "it must be between 1e-50 and 1e50")
    if family == "cox":
        if given["ties"] not in (None, "breslow", "efron"):
            raise InputError(f"ties is {given['ties']!r:.60}, but must be 'breslow' or 'efron'")
        options["intercept"] = False  # The partial likelihood does not see one.
        options["ties"] = given["ties"] or "breslow"
        options["strata"] = inputs.frozen(np.zeros(n, np.intp)) if given["strata"] is None else given["strata"]
    return options
