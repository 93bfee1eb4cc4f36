"""Versioned files of strict JSON, and the checked reading of their fields."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from oracle.core.errors import InputError
from oracle.writing.text import one_line

Location: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")

FORMAT_VERSION = 1
LARGEST_FILE = 2**29  # Bytes. A run in which the whole catalogue fails takes a small fraction of this.


def dumps(kind: str, body: Mapping[str, Any]) -> str:
    """A document of plain values, with one field or record to a line so that it can be read and diffed."""
    lines = []
    for key, value in ({"format": f"enet-oracle {kind}", "format_version": FORMAT_VERSION} | dict(body)).items():
        if value and isinstance(value, list) and isinstance(value[0], dict):
            records = ",\n".join(json.dumps(record, allow_nan=False) for record in value)
            lines.append(f'"{key}": [\n{records}\n]')
        else:
            lines.append(f'"{key}": {json.dumps(value, allow_nan=False)}')
    return "{" + ",\n".join(lines) + "}\n"


def load(path: Location, kind: str, decode: Callable[[Any], T]) -> T:
    """Read a document of this kind, or say why the file is not one."""
    try:
        return decode(_recognised(_parse(Path(path)), kind))
    except OSError as error:
        cause = str(error.strerror)
    except (InputError, OverflowError, RecursionError) as error:
        cause = str(error)
    raise InputError(f"{one_line(str(path), 1000)} cannot be read as a saved {kind}: {one_line(cause)}")


def _parse(path: Path) -> Any:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"it is over the limit of {LARGEST_FILE // 2**20} MiB")
    with path.open("rb") as file:
        content = file.read(LARGEST_FILE)  # A pipe has no size to look at first.
    try:
        return json.loads(content, parse_constant=str)  # A bare NaN reads as the string that we would have written.
    except ValueError as error:
        raise InputError(f"it is cut short or is not JSON ({error})") from None


def _recognised(document: Any, kind: str) -> Any:
    found = document.get("format") if isinstance(document, dict) else None
    if found != f"enet-oracle {kind}":
        ours = isinstance(found, str) and found.startswith("enet-oracle ")
        raise InputError(f"it is an {found} file" if ours else "enet-oracle did not write it")
    if (version := take(document, "format_version", int)) > FORMAT_VERSION:
        raise InputError(f"it is in format {version}, and this release stops at {FORMAT_VERSION}: upgrade enet-oracle")
    return document


def take(record: Any, name: str, kind: Any) -> Any:
    """A field of a JSON object, which must be there and be of this type."""
    if not isinstance(record, dict) or name not in record:
        raise InputError(f"the field {name!r} is missing")
    if not isinstance(record[name], kind):
        raise InputError(f"the field {name!r} has the wrong type: it is {record[name]!r:.60}")
    return record[name]


def take_list(record: Any, name: str, kind: Any) -> tuple[Any, ...]:
    return tuple(take({name: item}, name, kind) for item in take(record, name, list))
