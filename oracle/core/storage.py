"""Write files whole or not at all."""

import os
import uuid
from pathlib import Path


def write_text(path: str | os.PathLike[str], text: str) -> Path:
    """Replace the file in one step, making its folder if need be, so that no reader ever sees half of it."""
    path = Path(path)
    if path.is_char_device() or path.is_fifo():  # /dev/stdout and its like are written to, not replaced.
        path.write_text(text, encoding="utf-8")
        return path
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return path
