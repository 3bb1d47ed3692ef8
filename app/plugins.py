"""Load a user's proposer or checker from `module:Class` or `file.py:Class`."""

import inspect
import os
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any

from planproof.llm.model import Model
from planproof.verifier import InputError
from planproof.verifier.finding import did_you_mean


def load_plug_in(spec: str, model: Model | None) -> Any:
    """A class with a parameter called `model` is given the model."""
    where, _, name = spec.rpartition(":")
    if not where or not name.isidentifier():
        raise _refusal(spec, "it names no class", "write module:Class or file.py:Class")
    try:
        module = _module(where)
    except Exception as error:
        raise _refusal(spec, f"{type(error).__name__}: {error}") from error
    if not callable(make := getattr(module, name, None)):
        classes = [key for key, value in vars(module).items() if inspect.isclass(value)]
        raise _refusal(spec, f"{where} has no class {name!r}", did_you_mean(name, classes, "classes"))
    try:
        wanted = inspect.signature(make).parameters.get("model")
        if wanted and model is None and wanted.default is wanted.empty:
            raise _refusal(spec, "it needs a model", "add --model")
        return make(model=model) if wanted and model else make()
    except InputError:
        raise
    except Exception as error:
        fix = "its only required parameter may be `model`" if isinstance(error, TypeError) else None
        raise _refusal(spec, f"{type(error).__name__}: {error}", fix) from error


def _module(where: str) -> ModuleType:
    if not where.endswith(".py"):
        # A console script does not search the current folder. Last, so that it shadows nothing.
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        return import_module(where)
    name = f"planproof plug-in {os.path.abspath(where)}"
    spec = spec_from_file_location(name, where)
    assert spec and spec.loader, "a .py file always has a loader"
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _refusal(spec: str, reason: str, fix: str | None = None) -> InputError:
    return InputError.of("bad-plug-in", f"{spec} cannot be used: {reason}", fix=fix)
