"""Where the table is in a text file: its delimiter, its width, and the titles above it."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise

from oracle.core.errors import InputError
from oracle.files.numerals import is_number

DELIMITERS = ("\t", ";", ",", "|")  # On a tie the earlier wins, since a comma may be a decimal mark.
QUOTED = re.compile(r'"[^"]*"')
HEAD, HEAD_CHARACTERS = 50, 10**6  # How much is searched for the layout.


@dataclass(frozen=True)
class Row:
    """A record that takes up lines[start:stop], the first of which is line `number` of the file."""

    cells: list[str]
    start: int
    stop: int
    number: int

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def could_be_header(self) -> bool:
        return not (self.cells[0] and any(map(is_number, self.cells)))


@dataclass(frozen=True)
class Layout:
    """`first` is the table's first row, header or not, and `names` is that row with one cell for each column."""

    titles: list[str]
    first: Row
    names: list[str]


def clean(cell: str) -> str:
    """A cell without its padding. Its quotation marks are still there if a space came before them."""
    cell = cell.strip()
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def find_delimiter(lines: list[str]) -> str | None:
    """The character that cuts most lines into the same number of cells, or None if only spaces can."""
    head = [QUOTED.sub("", line) for line in lines[: _head_size(lines)]]

    def agreement(delimiter: str) -> int:
        return max(Counter(line.count(delimiter) for line in head if delimiter in line).values(), default=0)

    if not any(delimiter in head[0] for delimiter in DELIMITERS) and all(is_number(line.strip()) for line in head[1:]):
        return None  # One column, in which any comma is a decimal mark.
    best = max(DELIMITERS, key=agreement)
    return best if 2 * agreement(best) > len(head) or best in head[-1] else None


def find_layout(source: str, lines: list[str], numbers: list[int], delimiter: str) -> Layout:
    reader = csv.reader(lines, delimiter=delimiter)
    rows: list[Row] = []
    for record in islice(reader, _head_size(lines)):
        start = rows[-1].stop if rows else 0
        rows.append(Row([clean(cell) for cell in record] or [""], start, reader.line_num, numbers[start]))
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]  # On a tie, titles lose.
    used = max(len(row.filled) for row in rows if len(row.cells) == width)
    top = _after_preamble(rows)
    while top + 1 < len(rows) and _is_title(rows[top], rows[top + 1], width, used):
        top += 1
    titles = [" ".join(row.filled) for row in rows[:top]]
    return Layout(titles, rows[top], _one_per_column(source, rows[top], rows[top + 1 :], width))


def _head_size(lines: list[str]) -> int:
    """Three long lines are as telling as many short ones."""
    return sum(total < HEAD_CHARACTERS for total in accumulate(map(len, lines[:HEAD]))) + 3


def _after_preamble(rows: list[Row]) -> int:
    """Details of an export, such as 'Rows,120', can look like the table. A gap and then a row of names ends them."""
    for i, (above, below) in enumerate(pairwise(rows[:-1]), start=1):
        if sum(map(is_number, above.cells)) > 1 or is_number(above.cells[0]):
            break
        has_gap = below.number - above.number > below.start - above.start
        if has_gap and below.could_be_header and all(below.cells[1:]):
            return i
    return 0


def _is_title(row: Row, below: Row, width: int, used: int) -> bool:
    """`width` is the usual number of cells in a row, and `used` the most that any row fills."""
    if all(map(is_number, row.filled)):
        return False
    if len(row.cells) == width - 1:  # A header that R's write.table wrote has data right below it.
        return len(below.cells) != width or below.could_be_header
    if len(row.cells) < width:
        return True
    if len(row.filled) > width:
        return width == 1 or len(below.cells) != width or below.could_be_header
    # A spreadsheet pads a title with empty cells. Over two columns, a header with one name looks the same.
    is_padded = 2 * len(row.filled) <= used and (bool(row.cells[0]) or len(row.filled) < used - 1)
    return is_padded and (used > 2 or below.could_be_header)


def _one_per_column(source: str, first: Row, below: list[Row], width: int) -> list[str]:
    cells = [first.cells[0].removeprefix("# "), *first.cells[1:]]  # numpy.savetxt makes a comment of its header.
    while len(cells) > width and not cells[-1]:
        cells.pop()
    if len(cells) == width - 1 and not all(map(is_number, first.filled)):
        # Either the rows end in a delimiter, or they start with row names, for which R writes no heading.
        return ["", *cells] if any(row.cells[-1] for row in below) else [*cells, ""]
    if len(cells) != width:
        raise InputError(f"{source}, line {first.number} has {len(cells)} cells, but the lines below have {width}")
    return cells
