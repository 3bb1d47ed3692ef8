"""Load a user's proposer or checker from `module:Class` or `file.py:Class`."""

import inspect
from typing import Any

from planproof.domains.user_code import Unusable, load_callable
from planproof.llm.model import Model
from planproof.verifier import InputError


def load_plug_in(spec: str, model: Model | None) -> Any:
    """A class with a parameter called `model` is given the model."""
    try:
        make = load_callable(spec, "class")
    except Unusable as fault:
        raise _refusal(spec, str(fault), fault.fix) from fault
    try:
        wanted = inspect.signature(make).parameters.get("model")
        if wanted and model is None and wanted.default is wanted.empty:
            raise _refusal(spec, "it needs a model", "add --model")
        if wanted and model:
            return make(model=model)
        return make()
    except InputError:
        raise
    except Exception as error:
        fix = None
        if isinstance(error, TypeError):
            fix = "its only required parameter may be `model`"
        raise _refusal(spec, f"{type(error).__name__}: {error}", fix) from error


def takes_a_model(spec: str) -> bool:
    """For a plug-in that has been loaded."""
    return "model" in inspect.signature(load_callable(spec, "class")).parameters


def _refusal(spec: str, reason: str, fix: str | None = None) -> InputError:
    return InputError.of("bad-plug-in", f"{spec} cannot be used: {reason}", fix=fix)
