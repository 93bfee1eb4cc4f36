"""Coefficient paths, and accuracy against the tolerance, as SVG."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike

from oracle.core import inputs
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.properties.records import STATUSES, Result
from oracle.reports import svg
from oracle.writing.text import one_line

WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 860, 380, 84, 40, 326
NAMED_LINES, MOST_LINES, LINE_HEIGHT = 8, 200, 14  # plot.css has a colour for each named line.
LONGEST_NAME, NAMES_WIDTH = 26, 200  # In characters, and in pixels.
SMALLEST_EXCESS, LARGEST_EXCESS = 1e-18, 1e4


def path_plot(
    lambdas: ArrayLike,
    coefs: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    given: ArrayLike | None = None,
    title: str = "Coefficient path",
) -> str:
    """`coefs`, one of shape (p,) or (p, K) for each lambda, as lines, and another solver's `given` ones as rings."""
    lams, true = inputs.floats("lambdas", lambdas), inputs.floats("coefs", coefs)
    if lams.ndim != 1 or true.ndim < 2 or len(true) != len(lams) or not true.size:
        raise InputError(f"coefs has shape {true.shape}, but must hold the coefficients at each of {lams.size} lambdas")
    inputs.require_finite("lambdas", lams)
    inputs.require_finite("coefs", true)
    other = true if given is None else inputs.shaped("given", inputs.floats("given", given), true.shape, "as coefs")
    if names is not None and len(names) != true.shape[1]:
        raise InputError(f"there are {len(names)} names for {true.shape[1]} coefficients")
    shape, order = true.shape[1:], np.argsort(-lams)
    lams, true, other = lams[order], true[order].reshape(len(lams), -1), other[order].reshape(len(lams), -1)
    size = np.fmax(np.abs(true), np.abs(other)).max(axis=0)
    shown = np.argsort(-size, kind="stable")[: min(np.count_nonzero(size), MOST_LINES)]
    if np.count_nonzero(size) > MOST_LINES:
        title += f" (the largest {MOST_LINES} of {np.count_nonzero(size):,} that leave zero)"

    x = svg.Axis(lams[-1], lams[0], WIDTH - NAMES_WIDTH, LEFT, log=bool(lams[-1] > 0))
    y = _coefficient_axis(true, other)
    parts = [svg.label(one_line(title, 110), LEFT, 18, style="strong")]
    parts += svg.left_axis(x, y, "coefficient") + svg.bottom_axis(x, y, "lambda")
    ends = []
    for rank, j in reversed(list(enumerate(shown))):  # The largest are drawn last, on top.
        name, colour = _name(np.unravel_index(j, shape), names), f"c{rank}" if rank < NAMED_LINES else "minor"
        line = svg.polyline(zip(map(x, lams), map(y, true[:, j]), strict=True), "line")
        points = zip(lams, other[:, j], strict=True) if given is not None or len(lams) == 1 else ()
        rings = [svg.element("circle", "ring", cx=x(lam), cy=y(b), r=3.2) for lam, b in points if not np.isnan(b)]
        parts.append(svg.element("g", colour, svg.tooltip(name), line, *rings))
        if rank < NAMED_LINES:
            ends.append((y(true[-1, j]), name, colour))
    return svg.picture(title, WIDTH, HEIGHT, parts + _end_labels(ends, x.start + 12))


def _name(index: tuple[np.intp, ...], names: Sequence[str] | None) -> str:
    return inputs.place("coef", index) if names is None else inputs.place(str(names[int(index[0])]), index[1:])


def _coefficient_axis(true: Array, other: Array) -> svg.Axis:
    """Wild answers are drawn at the edge, so that they do not flatten the true path."""
    reach = 3 * np.abs(true).max() or 1.0
    values = np.concatenate([true.ravel(), np.nan_to_num(other).clip(-reach, reach).ravel(), [0.0]])
    margin = 0.05 * np.ptp(values) or 1.0
    return svg.Axis(values.min() - margin, values.max() + margin, BOTTOM, TOP)


def _end_labels(ends: list[tuple[float, str, str]], x: float) -> list[Element]:
    """Each line's name beside its end, moved as little as keeps the names apart and on the page."""
    labels, previous = [], -np.inf
    for place, (height, name, colour) in enumerate(sorted(ends)):
        previous = min(max(height, previous + LINE_HEIGHT), BOTTOM - LINE_HEIGHT * (len(ends) - 1 - place))
        labels.append(svg.label(_abridged(name), x, previous, style=f"name {colour}"))
    return labels


def _abridged(name: str) -> str:
    """Both ends of a long name, since it is often a class or a number at the end that tells two lines apart."""
    line, half = one_line(name), LONGEST_NAME // 2
    return line if len(line) <= LONGEST_NAME else f"{line[:half]}…{line[1 - half :]}"


def accuracy_plot(results: Iterable[Result]) -> str:
    """Each judged answer's excess, sorted within each tolerance, under a line at that tolerance. Empty if none."""
    points = sorted(_points(results), key=lambda point: (point.tol, point.excess))
    if not points:
        return ""
    highest = max(max(point.tol, point.excess) for point in points)
    x = svg.Axis(0, len(points), LEFT, WIDTH - 24)
    y = svg.Axis(SMALLEST_EXCESS, max(min(highest, LARGEST_EXCESS / 10), 1e-8) * 10, BOTTOM, TOP, log=True)
    parts = svg.left_axis(x, y, "excess over the optimum")
    caption = f"{len(points):,} answers, by tolerance and then by excess"
    parts.append(svg.label(caption, WIDTH / 2, BOTTOM + 28, "middle"))
    shown = {point.status for point in points}
    parts += svg.legend([status for status in STATUSES if status in shown], LEFT, 18)
    parts += _tolerance_steps([point.tol for point in points], x, y)
    # One dot to a pixel and status: thousands of results would otherwise bloat the page.
    dots = {(round(x(i + 0.5)), round(y(point.excess)), point.status): point for i, point in enumerate(points)}
    for (cx, cy, status), point in dots.items():
        tip = svg.tooltip(f"{point.id}: {point.excess:.1e}")
        parts.append(svg.element("circle", f"dot {status}", tip, cx=cx, cy=cy, r=2.6))
    return svg.picture("Accuracy reached against the tolerance", WIDTH, HEIGHT - 10, parts)


class _Point(NamedTuple):
    id: str
    status: str
    tol: float
    excess: float


def _points(results: Iterable[Result]) -> Iterator[_Point]:
    """The proved side of each interval: a pass is at most this far from optimal, and a wrong answer at least."""
    for result in results:
        if result.excess is not None and result.tol is not None:
            low, high = result.excess
            excess = high if result.status in ("pass", "undecided") else low
            yield _Point(result.id, result.status, result.tol, np.nan_to_num(excess, nan=np.inf))


def _tolerance_steps(tolerances: list[float], x: svg.Axis, y: svg.Axis) -> list[Element]:
    parts = []
    for tol, first, count in zip(*np.unique(tolerances, return_index=True, return_counts=True), strict=True):
        left, right = x(first), x(first + count)
        parts.append(svg.element("line", "rule", x1=left, x2=right, y1=y(tol), y2=y(tol)))
        if right - left > 36:
            name = f"tolerance {tol:.0e}" if right - left > 110 else f"{tol:.0e}"
            parts.append(svg.label(name, left + 2, y(tol) - 11, style="strong"))
    return parts
