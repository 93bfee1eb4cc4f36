"""The little that our pictures need of SVG: elements, axes and a page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import resources
from xml.etree.ElementTree import Element, tostring

from oracle.writing.text import printable

MOST_TICKS = 8


def element(tag: str, style: str = "", *children: Element, text: str = "", **attributes: float | str) -> Element:
    values = {
        name.replace("_", "-"): printable(value) if isinstance(value, str) else f"{round(value, 1):g}"
        for name, value in attributes.items()
    }
    node = Element(tag, values | ({"class": style} if style else {}))
    node.text = printable(text)
    node.extend(children)
    return node


def label(text: str, x: float, y: float, anchor: str = "start", style: str = "") -> Element:
    """Text whose middle is at height y."""
    return element("text", style, text=text, x=x, y=y + 4, text_anchor=anchor)


def tooltip(text: str) -> Element:
    return element("title", text=text)


def polyline(points: Iterable[tuple[float, float]], style: str) -> Element:
    return element("polyline", style, points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points))


def legend(styles: Iterable[str], x: float, y: float) -> list[Element]:
    parts = []
    for style in styles:
        parts += [element("circle", f"dot {style}", cx=x + 4, cy=y, r=4), label(style, x + 13, y)]
        x += 32 + 6.6 * len(style)
    return parts


def picture(description: str, width: int, height: int, parts: Iterable[Element]) -> str:
    """A picture that stands alone or goes inside a page, in light or dark."""
    css = resources.files("oracle.reports").joinpath("templates/plot.css").read_text(encoding="utf-8")
    paper = element("rect", "paper", width=width, height=height, rx=8)
    root = element("svg", "plot", element("style", text=css), paper, *parts, width=width, height=height)
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {height}"}
    root.attrib |= {"role": "img", "aria-label": printable(description)}
    return tostring(root, encoding="unicode")


@dataclass(frozen=True)
class Axis:
    """Maps low..high to the pixels start..end. Values beyond the range are drawn at its ends."""

    low: float
    high: float
    start: float
    end: float
    log: bool = False

    def __call__(self, value: float) -> float:
        points = (self.low, min(max(value, self.low), self.high), self.high)
        low, at, high = map(math.log10, points) if self.log else points
        return self.start + (self.end - self.start) * ((at - low) / (high - low) if high > low else 0.5)

    def ticks(self) -> list[float]:
        if self.log and self.high >= 10 * self.low:
            first, last = math.ceil(math.log10(self.low)), math.floor(math.log10(self.high))
            stride = (last - first) // MOST_TICKS + 1
            powers = [10.0**power for power in range(first, last + 1) if power % stride == 0]
            rounded = [digit * 10.0**power for power in range(first - 1, last + 1) for digit in (1, 2, 5)]
            return powers if len(powers) > 2 else [value for value in rounded if self.low <= value <= self.high]
        least = (self.high - self.low) / MOST_TICKS
        if least < 1e-300:
            return [self.low]
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * digit for digit in (1, 2, 5, 10, 20) if unit * digit >= least)
        return [step * k for k in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


def left_axis(x: Axis, y: Axis, title: str) -> list[Element]:
    parts = [label(title, 0, 0, "middle")]
    parts[0].set("transform", f"translate(14 {(y.start + y.end) / 2}) rotate(-90)")
    for tick in y.ticks():
        parts.append(element("line", "grid", x1=x.start, x2=x.end, y1=y(tick), y2=y(tick)))
        parts.append(label(f"{tick:.4g}", min(x.start, x.end) - 8, y(tick), "end"))
    return parts


def bottom_axis(x: Axis, y: Axis, title: str) -> list[Element]:
    parts = [label(title, (x.start + x.end) / 2, y.start + 36, "middle")]
    for tick in x.ticks():
        parts.append(element("line", "grid", x1=x(tick), x2=x(tick), y1=y.start, y2=y.end))
        parts.append(label(f"{tick:.5g}", x(tick), y.start + 14, "middle"))
    return parts
