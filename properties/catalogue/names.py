"""Which named cases each kind of check is run on.

A solver is only given the options that it takes. So a case uses as few options as will make its point, and comes in
several settings: a lasso with no intercept, or a ridge with one, must still meet a searching test.
"""

from itertools import combinations, product

from oracle.fixtures.cases.designs import LARGE, ORDINARY

COMMON_FAMILIES = ("gaussian", "binomial", "poisson")

OPTIONS = ("weights", "offset", "factors", "unpenalised", "standardize", "bounds", "non-negative")
FAMILY_OPTIONS = {
    "tweedie": ("low-power",),
    "multinomial": ("grouped",),
    "mgaussian": ("ungrouped", "response-scale"),
    "cox": ("efron", "strata", "start-stop"),
}
_RIVALS = ({"factors", "unpenalised"}, {"bounds", "non-negative"})  # They set the same argument.

_RARER_OPTIONS = ("lower-bounds", "upper-bounds", "non-positive", "bounds-exclude-zero", "extreme-weights")
_RESPONSES = {
    "gaussian": ("constant-response", "one-row"),
    "binomial": ("proportions", "near-separation", "rare-class"),
    "probit": ("proportions", "near-separation", "rare-class"),
    "poisson": ("fractional-counts", "constant-response", "large-response"),
    "gamma": ("large-response",),
    "tweedie": ("high-power", "large-response"),
    "multinomial": ("two-classes", "four-classes"),
    "mgaussian": ("constant-response",),
    "cox": ("no-ties",),
}
_TINY = {"gaussian": 30, "binomial": 8, "poisson": 8, "cox": 16}  # How many of each family; 3 of the others.

# The options that a law needs, or that it treats in a way of their own.
_LAW_OPTIONS = {
    "scale-column": ("factors", "standardize"),
    "scale-weights": ("weights",),
    "scale-factors": ("factors",),
    "shift-offset": ("offset",),
    "offset-in-y": ("offset",),
    "integer-weights": ("integer-weights",),
    "zero-weight": ("weights", "weights+standardize"),
    "standardize-by-hand": ("standardize", "weights+standardize"),
    "alpha-at-zero-lambda": ("zero-lambda",),
}


def optimal(family: str) -> list[str]:
    every, usual = settings(family), _usual_settings(family)
    main = [name for name in every if name in ("lasso+no-intercept", "mixed", "ridge")]
    options = OPTIONS + FAMILY_OPTIONS.get(family, ())
    pairs = ["+".join(pair) for pair in combinations(options, 2) if set(pair) not in _RIVALS]
    designs = [design for design in ORDINARY if design != "basic"]
    tiny = [f"tiny-{number}" for number in range(_TINY.get(family, 3))]
    names = [
        *_join("basic", every, ("", "large-lambda", *options)),
        *_join("basic", usual, ("small-lambda", "huge-lambda", "zero-weights", *pairs)),
        *_join("basic", ("lasso", "mixed"), _everything(family)),
        *_join("basic", "lasso", ("zero-lambda", "tiny-lambda", *_RARER_OPTIONS)),
        *_join("basic", ("almost-lasso", "almost-ridge")),
        *_join("basic", usual, _RESPONSES[family]),
        *_join(designs, every if family in COMMON_FAMILIES else usual),
        *_join(("wide", "correlated", "chain", "constant-columns"), main),
        *_join("basic", "lasso", "large-lambda+tight-bounds"),
        *_join(("collinear", "very-wide", "mixed-units"), usual[:2]),
        *_join(("zero-column", "constant-columns"), "lasso", ("standardize", "zero-weights+standardize")),
        *("large-means+lasso", "mixed-units+lasso+standardize"),
        *_join("wide", "lasso", ("weights", "non-negative")),
        *_join(tiny, [name for name in every if name.startswith("lasso")], "efron" if family == "cox" else ""),
        *_join(tiny[:3], ("lasso", "mixed", "ridge")),
    ]
    if family in ("gaussian", "mgaussian"):
        names += _join("basic", ("lasso", "ridge"), "large-response-mean")
        names += _join("huge-means", "lasso", "standardize")
    if family in COMMON_FAMILIES:
        names += _join("basic", "lasso", "large-offset")
        names += _join(tuple(LARGE), ("lasso", "lasso+no-intercept") if family == "gaussian" else "lasso")
        names += _join("basic", ("ridge", "lasso+no-intercept"), "zero-lambda")
        names += _join("constant-columns", "lasso+no-intercept", "standardize")
    return names


def laws(family: str, law: str) -> list[str]:
    """Candidates: the catalogue keeps those that meet the law's conditions."""
    options = _LAW_OPTIONS.get(law, ("",))
    if family not in COMMON_FAMILIES:
        return _join("basic", "mixed" if law == "duplicate-columns" else "lasso", options[-1])
    names = _join("basic", settings(family) if family == "gaussian" else _usual_settings(family), options)
    return names + (_join("basic", "mixed", _everything(family)[0]) if law not in _LAW_OPTIONS else [])


def extreme_laws(family: str) -> list[tuple[str, str, float]]:
    """A law, a case and an amount, for changes of units that meet any absolute cut-off or tolerance."""
    plain = _join("basic", ("lasso", "lasso+no-intercept", "ridge"))
    return [
        *product(["scale-x"], plain, [1e-5, 1e6]),
        *product(["scale-x"], ["basic+lasso+standardize"], [1e-8, 1e8]),
        *product(["scale-y"], plain if family == "gaussian" else [], [1e-4, 1e6]),
        *product(["scale-weights"], ["basic+lasso+weights"], [1e-6, 1e6]),
    ]


def forms(family: str, form: str) -> list[str]:
    design = "counts" if form == "integer" else "basic"
    if family not in COMMON_FAMILIES:
        names = _join(design, "lasso") if form in ("fortran", "float32", "csc") else []
        return names + (_join(("basic", "constant-columns"), "mixed", "weights+standardize") if form == "csc" else [])
    names = _join(design, _usual_settings(family)) + _join(design, "lasso", ("weights", "offset"))
    if form in ("csc", "csr"):
        names += _join("basic", "lasso", OPTIONS)
        names += _join("basic", "mixed", ("weights", "zero-weights", "weights+standardize", *_everything(family)))
    if form == "csc":
        names += sparse_entry_points(family)
        designs = ("wide", "dummies", "zero-column", "constant-columns")
        names += _join(designs, "lasso", ("", "no-intercept", "standardize"))
    return names


def one_option_at_a_time(family: str) -> list[str]:
    """For the checks of lambda_max and grids, which tend to forget an option that the fit honours."""
    options = OPTIONS + FAMILY_OPTIONS.get(family, ())
    names = _join("basic", settings(family)) + _join("basic", "lasso", options)
    if family in COMMON_FAMILIES:
        names += _join("basic", "lasso", ("non-positive", "weights+offset", "weights+standardize"))
        names += _join("basic", "lasso+no-intercept", ("weights", "offset", "standardize"))
    return names + _join("basic", "mixed", _everything(family)[1])


def thresholds(family: str) -> list[str]:
    names = [name for name in few(family) if "ridge" not in name]
    return names + (_join("basic", "lasso", OPTIONS) if family == "gaussian" else [])


def sweeps(family: str) -> list[str]:
    """On the way down each coefficient leaves zero, and then meets its bound."""
    return _join("basic", [*_usual_settings(family)[:2], "lasso+tight-bounds"])


def sparse_entry_points(family: str) -> list[str]:
    """Whether a constant column's variance rounds to zero depends on the number of rows."""
    if family not in COMMON_FAMILIES:
        return ["basic+lasso"]
    constants = _join(("tiny-0", "tiny-1", "tiny-2"), "lasso+with-constants+standardize")
    return _join("basic", "lasso", ("", "no-intercept", "weights", "standardize")) + constants


def paths(family: str) -> list[tuple[str, str]]:
    """The name of a list of lambdas, and a case."""
    chosen = [("fine", "basic+lasso"), *(("coarse", name) for name in few(family))]
    if family in COMMON_FAMILIES:
        chosen += [("lone", name) for name in _join("basic", _usual_settings(family))]
        chosen += [("coarse", name) for name in _join("basic", "lasso", OPTIONS)]
    if family == "gaussian":
        chosen += product(["fine"], _join(("basic", "suppressor", "chain"), _usual_settings(family)))
        chosen += product(["to-saturation"], _join("wide", ("lasso", "lasso+no-intercept")))
    return chosen


def warm_starts(family: str) -> list[str]:
    """A start that is not zero on a column which the data say nothing about, or that is scaled with its column."""
    if family not in COMMON_FAMILIES:
        return []
    degenerate = _join(("zero-column", "constant-columns"), "lasso", ("", "no-intercept", "standardize"))
    return degenerate + _join("basic", "lasso", OPTIONS)


def predictions(family: str) -> list[str]:
    options = ("offset", "standardize", "weights+offset", *FAMILY_OPTIONS.get(family, ()))
    return few(family) + _join("basic", "lasso", options)


def descents(family: str) -> list[str]:
    """Large counts and near-separation are where a full Newton step overshoots."""
    overshooting = {"poisson": ("large-response", "large-offset"), "binomial": ("near-separation", "large-offset")}
    return few(family) + _join("correlated", "lasso") + _join("basic", "lasso", overshooting.get(family, ()))


def few(family: str) -> list[str]:
    """For the checks that take several fits."""
    if family not in COMMON_FAMILIES:
        return ["basic+lasso"]
    return _join("basic", _usual_settings(family)) + _join("basic", "mixed", _everything(family)[0])


def settings(family: str) -> list[str]:
    return _join(("lasso", "mixed", "ridge"), "" if family == "cox" else ("", "no-intercept"))


def _usual_settings(family: str) -> list[str]:
    if family in COMMON_FAMILIES:
        return ["lasso", "lasso+no-intercept", "mixed", "ridge", *(["mixed+no-intercept"] * (family == "gaussian"))]
    return ["lasso"]


def _everything(family: str) -> list[str]:
    own = "+".join(FAMILY_OPTIONS.get(family, ()))
    return _join(("weights+offset+factors+standardize+bounds", "zero-weights+offset+unpenalised+standardize"), own)


def _join(*parts: str | list[str] | tuple[str, ...]) -> list[str]:
    """Every name that takes one choice from each part. The choice "" adds nothing."""
    choices = [(part,) if isinstance(part, str) else part for part in parts]
    return ["+".join(filter(None, chosen)) for chosen in product(*choices)]
