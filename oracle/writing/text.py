"""Keep other people's text inert, and word our own."""

import re
from collections.abc import Sequence

# Control characters, lone surrogates, non-characters and the marks that reorder a line. Tab and newline are kept.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` with whatever could drive a terminal or break XML spelled out as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= width else line[: width - 3] + "..."


def clipped(text: str, most_lines: int) -> str:
    """The start of a text, with no line so long that it would fill a screen."""
    lines = [line if len(line) <= 1000 else line[:997] + "..." for line in text.splitlines()]
    rest = [f"... and {plural(len(lines) - most_lines, 'more line')}"] if len(lines) > most_lines else []
    return "\n".join(lines[:most_lines] + rest)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Columns of text. The first `left` are flush left, and the rest flush right."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = (cell.ljust(widths[i]) if i < left else cell.rjust(widths[i]) for i, cell in enumerate(row))
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)
