"""The numbers that an option takes, written out or in a file."""

from pathlib import Path

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.files.grid import read_grid
from oracle.files.names import Names
from oracle.files.numerals import is_number
from oracle.files.table import Dialect


def read_numbers(option: str, text: str, dialect: Dialect) -> list[float]:
    """Numbers separated by commas or spaces, or the name of a file that has one row or column of them."""
    words = text.replace(",", " ").split()
    if words and all(map(is_number, words)):
        return [float(word.replace("\N{MINUS SIGN}", "-")) for word in words]
    if not text or not Path(text).exists():
        raise InputError(f"{option}: {text!r:.60} is neither a number, numbers separated by commas, nor a file")
    values = read_grid(Path(text), dialect, Names([], "")).values
    if min(values.shape) > 1:
        raise InputError(f"{option}: {text} must have one row or one column of numbers, but has shape {values.shape}")
    return [float(value) for value in values.ravel()]


def per_predictor(option: str, texts: list[str], default: float, predictors: Names, dialect: Dialect) -> Array:
    """One number for all, one for each, NAME=VALUE pairs, or a file. Later ones override earlier ones."""
    values = np.full(len(predictors.names), default)
    for text in texts:
        for item in _items(text, predictors, dialect):
            name, named, rest = item.rpartition("=")
            numbers = read_numbers(option, rest, dialect)
            which = [predictors.find(name, option)] if named else slice(None)
            if len(numbers) not in (1, len(values[which])):
                raise InputError(f"{option} has {len(numbers)} values, but there are {len(values)} predictors")
            values[which] = numbers
    return values


def _items(text: str, predictors: Names, dialect: Dialect) -> list[str]:
    """The NAME=VALUE pairs of a list or of a file that names its rows, or else the text as it is."""
    if "=" in text:
        items = [text] if predictors.matches(text.rpartition("=")[0]) else text.split(",")
        if not all("=" in item for item in items[1:]) or "," in items[0].rpartition("=")[2]:
            raise InputError(f"in {text!r:.60}, only the first value may go without a name")
        return items
    if all(map(is_number, text.replace(",", " ").split())) or not Path(text).exists():
        return [text]
    grid = read_grid(Path(text), dialect, predictors)
    grid = grid.transposed() if len(grid.numerals) == 1 else grid
    if grid.rows is None or grid.numerals.shape[1] > 1 or all(map(str.isdigit, grid.rows)):
        return [text]
    return [f"{name}={value}" for name, (value,) in zip(grid.rows, grid.numerals, strict=True)]
