"""Find what `module:name` or `file.py:name` stands for. This runs the user's code."""

import inspect
import os
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from planproof.verifier.finding import did_you_mean

_LOADED: dict[tuple[Path, bytes], ModuleType] = {}
"""So that all that comes from one file shares its state, until the file is changed."""


class Unusable(Exception):
    """Why the code cannot be used, and perhaps how to mend that."""

    def __init__(self, reason: str, fix: str | None = None) -> None:
        super().__init__(reason)
        self.fix = fix


def load_callable(
    spec: str, kind: Literal["class", "function"], folder: Path = Path()
) -> Callable[..., Any]:
    """A file's path is taken from `folder`. Raises `Unusable`."""
    where, _, name = spec.rpartition(":")
    is_one: Callable[[object], bool]
    if kind == "class":
        plural, example, is_one = "classes", "Class", inspect.isclass
    else:
        plural, example, is_one = "functions", "function", inspect.isfunction
    if not where or not name.isidentifier():
        raise Unusable(
            f"it names no {kind}", f"write module:{example} or file.py:{example}"
        )
    try:
        module = _module(where, folder)
    except (Exception, SystemExit) as error:
        raise Unusable(f"{type(error).__name__}: {error}") from error
    found: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(found):
        names = [key for key, value in vars(module).items() if is_one(value)]
        raise Unusable(
            f"{where} has no {kind} {name!r}", did_you_mean(name, names, plural)
        )
    return found


def _module(where: str, folder: Path) -> ModuleType:
    if where.endswith(".py"):
        return _from_file(folder / where)
    return _by_name(where)


def _by_name(name: str) -> ModuleType:
    # A console script does not search the current folder. Last, so that it shadows
    # nothing.
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return import_module(name)


def _from_file(path: Path) -> ModuleType:
    path, source = path.resolve(), path.read_bytes()
    if (path, source) not in _LOADED:
        name = f"planproof plug-in {path}"
        spec = spec_from_file_location(name, path)
        assert spec, "a .py file always has a loader"
        module = sys.modules[name] = module_from_spec(spec)
        # Compiled here, since cached bytecode misses a change made within the same
        # second.
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        _LOADED[path, source] = module
    return _LOADED[path, source]
