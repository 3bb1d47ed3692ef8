"""Load a user's proposer or checker from `module:Class` or `file.py:Class`."""

import inspect
import os
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Any, cast, get_args

from planproof.llm.model import Model
from planproof.llm.task import Need, Proposer, TaskChecker
from planproof.verifier import InputError
from planproof.verifier.finding import did_you_mean


def load_proposer(spec: str, model: Model | None) -> Proposer:
    return cast(Proposer, _instance(spec, model, "a proposer", ("name", "propose")))


def load_checker(spec: str, model: Model | None) -> TaskChecker:
    checker = _instance(spec, model, "a checker", ("name", "needs", "check"))
    if isinstance(checker.needs, str) or not set(checker.needs) <= set(get_args(Need)):
        raise _refusal(spec, f"its `needs` must be a tuple of any of {', '.join(get_args(Need))}")
    return cast(TaskChecker, checker)


def _instance(spec: str, model: Model | None, what: str, members: tuple[str, ...]) -> Any:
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
        instance = make(model=model) if wanted and model else make()
    except (TypeError, ValueError) as error:
        raise _refusal(spec, str(error), "its only required parameter may be `model`") from error
    if lacking := [member for member in members if not hasattr(instance, member)]:
        raise _refusal(spec, f"it has no `{lacking[0]}`", f"{what} has {', '.join(members)}")
    return instance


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
