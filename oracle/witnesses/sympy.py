"""Formulas that sympy derives. Only the losses and the penalty are typed in: the rest is differentiated and solved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import Any, TypeAlias

import sympy as sp

from oracle.core.errors import InputError

Expr: TypeAlias = Any

eta, u, c, c1, c2, rho = sp.symbols("eta u c c1 c2 rho", real=True)
y = sp.Symbol("y", real=True)
A, power = sp.symbols("A power", positive=True)
lam, alpha = sp.symbols("lambda alpha", nonnegative=True)


def _normal_cdf(x: Expr) -> Expr:
    return sp.erfc(-x / sp.sqrt(2)) / 2


LOSSES = {
    "gaussian": (y - eta) ** 2 / 2,
    "binomial": sp.log(1 + sp.exp(eta)) - y * eta,
    "poisson": sp.exp(eta) - y * eta,
    "gamma": y * sp.exp(-eta) + eta,
    "tweedie": y * sp.exp((1 - power) * eta) / (power - 1) + sp.exp((2 - power) * eta) / (2 - power),
    "probit": -y * sp.log(_normal_cdf(eta)) - (1 - y) * sp.log(_normal_cdf(-eta)),
}


def loss(family: str) -> Expr:
    """L in the symbols `y` and `eta`, and `power` for tweedie."""
    if family not in LOSSES:
        raise InputError(f"family is {family!r:.60}, but the losses of one row are {', '.join(LOSSES)}")
    return LOSSES[family]


def gradient(family: str) -> Expr:
    """
    >>> gradient("poisson")
    -y + exp(eta)
    """
    return loss(family).diff(eta)


def curvature(family: str) -> Expr:
    return loss(family).diff(eta, 2)


@cache
def working_response(family: str) -> Expr:
    """The z at which the loss's second-order Taylor polynomial about eta is least.

    >>> sp.expand(working_response("poisson"))
    eta + y*exp(-eta) - 1
    """
    z, L = sp.Dummy(), sp.Function("L")(eta)
    taylor = sp.Add(*(L.diff(eta, k) * (z - eta) ** k / sp.factorial(k) for k in range(3)))
    (least,) = sp.solve(taylor.diff(z), z)
    return least.subs({L.diff(eta, 2): curvature(family), L.diff(eta): gradient(family)})


@cache
def link(family: str) -> Expr:
    """The eta at which the loss is least, for y inside its range.

    >>> link("gamma")
    log(y)
    """
    slope = gradient(family)
    if family == "probit":
        slope = slope.rewrite(sp.erf)
    elif family == "tweedie":  # Dividing by something positive moves no root, and leaves an equation that sympy solves.
        slope = sp.expand(sp.simplify(slope * sp.exp((power - 1) * eta)))
    (root,) = sp.solve(sp.factor(slope), eta)
    return root


def saturated(family: str) -> Expr:
    """The least value of the loss, for y inside its range. At the ends, take the limit."""
    return loss(family).subs(eta, link(family))


@cache
def conjugate(family: str) -> Expr:
    """L*(u), the greatest value of u eta - L(eta), where it is attained. For tweedie, at power 3/2.

    >>> sp.expand(conjugate("gaussian"))
    u**2/2 + u*y
    """
    if family == "probit":
        raise InputError("the probit loss has no conjugate in closed form")
    gain = u * eta - loss(family).subs(power, sp.Rational(3, 2))
    slope, probe = gain.diff(eta), {y: sp.S.Half, u: sp.Rational(1, 4)}  # Squaring adds false roots: try each.
    (best,) = (root for root in sp.solve(slope, eta) if slope.subs(eta, root).subs(probe).equals(0))
    return gain.subs(eta, best)


@dataclass(frozen=True)
class Coefficient:
    """An unknown with its bounds, and the weight of its absolute value in the objective."""

    symbol: Expr
    l1: Expr
    lower: Expr = -sp.oo
    upper: Expr = sp.oo

    def pieces(self) -> list[tuple[Expr, Expr]]:
        """The points (t, t) and the open intervals that make up the range. The objective is smooth on each."""
        kink = [sp.S.Zero] if self.l1 != 0 and self.lower < 0 < self.upper else []
        knots = sorted({self.lower, *kink, self.upper})
        return [(knot, knot) for knot in knots if knot.is_finite] + list(pairwise(knots))


@dataclass(frozen=True)
class Regime:
    """`point` minimises the objective if each of `inside` is positive and none of `rates` is negative."""

    point: tuple[Expr, ...]
    inside: tuple[Expr, ...]  # The distances to the ends of the intervals.
    rates: tuple[tuple[Expr, Expr], ...]  # (symbol, the objective's one-sided derivative) for each allowed move.

    @property
    def condition(self) -> Expr:
        return sp.And(*(gap > 0 for gap in self.inside), *(rate >= 0 for _, rate in self.rates))


def regimes(smooth: Expr, unknowns: Sequence[Coefficient]) -> Iterator[Regime]:
    """Minimise a convex quadratic plus sum l1 |b| by cases: on each piece, set the derivatives to zero and solve."""
    symbols = [b.symbol for b in unknowns]
    slopes = [smooth.diff(symbol) for symbol in symbols]
    for pieces in product(*(b.pieces() for b in unknowns)):
        cases = list(zip(unknowns, slopes, pieces, strict=True))
        equations = [
            b.symbol - low if low == high else slope + b.l1 * (1 if low >= 0 else -1) for b, slope, (low, high) in cases
        ]
        for point in sp.linsolve(equations, symbols):
            if point.has(*symbols):  # A whole line of solutions.
                continue
            values, inside, rates = dict(zip(symbols, point, strict=True)), [], []
            for b, slope, (low, high) in cases:
                if low != high:
                    inside += [side * (values[b.symbol] - end) for side, end in ((1, low), (-1, high)) if end.is_finite]
                    rates.append((b.symbol, sp.S.Zero))
                    continue
                for side, bound in ((1, b.upper), (-1, b.lower)):
                    if low != bound:
                        lasso = b.l1 if side * low >= 0 else -b.l1
                        rates.append((b.symbol, sp.expand(side * slope.xreplace(values) + lasso)))
            yield Regime(tuple(point), tuple(inside), tuple(rates))


def minimiser(gram: Any, association: Sequence[Expr], mix: Expr = alpha) -> tuple[Expr, ...]:
    """The b that minimises b' gram b / 2 - association . b + lam (mix |b|_1 + (1 - mix) |b|^2 / 2).

    That is the Gaussian objective on centred data, with gram = X'WX and association = X'Wy.
    """
    b = sp.Matrix([sp.Dummy(real=True) for _ in association])
    smooth = b.dot(sp.Matrix(gram) * b) / 2 - b.dot(sp.Matrix(association)) + lam * (1 - mix) * b.dot(b) / 2
    found = list(regimes(smooth, [Coefficient(symbol, lam * mix) for symbol in b]))
    return tuple(sp.Piecewise(*((regime.point[j], regime.condition) for regime in found)) for j in range(len(b)))


@cache
def coordinate_update() -> Expr:
    """The minimiser in one coordinate, of curvature `A` and association `c`. An orthogonal design has one a column.

    >>> coordinate_update().subs({A: 4, c: sp.S("12/5"), lam: sp.S("1/2"), alpha: sp.S("3/5")})
    1/2
    """
    return minimiser([[A]], [c])[0]


@cache
def two_predictors() -> tuple[Expr, ...]:
    """The coefficients of two standardised predictors with correlation `rho` and associations `c1` and `c2`."""
    return minimiser([[1, rho], [rho, 1]], [c1, c2])


def ridge(gram: Any, association: Sequence[Expr]) -> tuple[Expr, ...]:
    """
    >>> ridge([[A]], [c])
    (c/(A + lambda),)
    """
    return minimiser(gram, association, mix=sp.S.Zero)


@cache
def lambda_max() -> Expr:
    """The least lambda at which a coefficient of association `c` stays at zero.

    >>> lambda_max().subs({c: -3, alpha: sp.S.Half})
    6
    """
    (stays,) = (condition for value, condition in coordinate_update().args if value == 0)
    return sp.Max(*(sp.solve(side.lhs - side.rhs, lam)[0] for side in stays.args))
