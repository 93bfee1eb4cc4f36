"""Values that any JSON reader takes. Doubles round-trip; those that JSON lacks are the strings in NON_FINITE."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

NON_FINITE = ("NaN", "Infinity", "-Infinity")


def plain(value: Any) -> Any:
    """`value` as strict JSON. Anything that JSON has no form for, such as an odd setting, becomes its repr."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biuf" and value.dtype.itemsize <= 8 and np.isfinite(value).all():
            return value.tolist()
        return plain(value.astype(float).tolist() if value.dtype.kind == "f" else value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else json.dumps(value)
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, str | int) else repr(value)


def numbers(value: Any) -> Any:
    """Undo `plain` on a value that holds numbers, not users' text."""
    if isinstance(value, list):
        return [item if isinstance(item, float) else numbers(item) for item in value]
    if isinstance(value, dict):
        return {key: numbers(item) for key, item in value.items()}
    return float(value) if value in NON_FINITE else value
