"""Send an object to another process, even a closure, a notebook's function or one from a test module."""

import inspect
import pickle
import sys
import threading
import traceback
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

import cloudpickle

from oracle.core.errors import InputError

WAY_OUT = (
    "Create what cannot be pickled, such as a lock or a ctypes library, inside the function, "
    "or move the function to a module of its own, or pass isolate=False"
)

_REGISTRY = threading.Lock()  # cloudpickle's list of modules to pickle by value belongs to the whole process.


class Parcel:
    """Plain pickle can carry it. It is packed only when it travels, and unpacked only where `content` is read."""

    def __init__(self, content: Any) -> None:
        self.content = content

    @cached_property
    def content(self) -> Any:
        path, files, (*preferred, last) = self.packed
        sys.path.extend(folder for folder in path if folder not in sys.path)
        sys.meta_path.append(_SendersModules(files))
        for pickled in preferred:
            with suppress(Exception):
                return pickle.loads(pickled)
        return pickle.loads(last)

    @cached_property
    def packed(self) -> tuple[list[str], dict[str, str | None], list[bytes]]:
        modules = {name: module for name, module in sys.modules.copy().items() if type(module) is ModuleType}
        files = {name: vars(module).get("__file__") for name, module in modules.items()}
        return list(sys.path), files, _pickles(self.content)

    def __getstate__(self) -> dict[str, Any]:
        return {"packed": self.packed}


class _SendersModules:
    """The import system's last resort: modules that the sender loaded straight from their files, as pytest may."""

    def __init__(self, files: Mapping[str, str | None]) -> None:
        self.files = files

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.files:
            return None
        file = self.files[name]
        return spec_from_file_location(name, file) if file else ModuleSpec(name, None, is_package=True)


def _running() -> set[str]:
    """The modules whose top-level code led here. To import one of them would start the whole run again."""
    frames = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()) if frame.f_code.co_name == "<module>")
    return {frame.f_globals.get("__name__", "") for frame in frames}


def _is_test(name: str) -> bool:
    stem = name.rpartition(".")[2]
    return stem.startswith("test_") or stem.endswith("_test") or stem == "conftest"


def _pickles(content: Any) -> list[bytes]:
    """The ways to rebuild it, best first.

    A test module's functions travel with their globals, which tests change. If only an import can make those globals,
    as with a handle on a C library, the far side imports the module instead.
    """
    pickles = []
    for by_value in (_running() | set(filter(_is_test, list(sys.modules))), _running()):
        try:
            pickles.append(_dumps(content, by_value))
        except Exception as error:
            failure = error
    if not pickles:
        raise InputError(f"the solver cannot be sent to a worker process ({failure}). {WAY_OUT}") from failure
    return list(dict.fromkeys(pickles))


def _dumps(content: Any, by_value: set[str]) -> bytes:
    with _REGISTRY, ExitStack() as registered:
        for name in by_value - cloudpickle.list_registry_pickle_by_value():
            module = sys.modules.get(name)
            if isinstance(module, ModuleType) and module.__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return bytes(cloudpickle.dumps(content))
