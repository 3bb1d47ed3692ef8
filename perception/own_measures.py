"""A user's measure: a function that is given the observation, and then a fact's
arguments."""

import inspect
import math
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from planproof.domains import FactSpec
from planproof.domains.bindings import BY_MODEL, MEASURED_FUNCTIONS, MEASURED_PREDICATES
from planproof.domains.user_code import Unusable, load_callable
from planproof.perception.scene import Scene
from planproof.verifier import Fact, InputError
from planproof.verifier.finding import counted
from planproof.verifier.pddl.conditions import form

if TYPE_CHECKING:
    from planproof.perception.frame import Frame

Function = TypeVar("Function", bound=Callable[..., Any])
REGISTERED: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Observation:
    scene: Scene
    frames: "tuple[Frame, ...]"
    """This look's pictures, each with its depth and its camera's pose."""


def register_measure(name: str) -> Callable[[Function], Function]:
    """A decorator that lets packs bind facts to a function by this name.

    The latest one of a name wins.
    """
    if not isinstance(name, str) or not name.strip() or ":" in name:
        fix = 'write @register_measure("name"), with no colon in the name'
        raise InputError.of(
            "bad-measure", f"{name!r} cannot be a measure's name", fix=fix
        )
    if name in (*MEASURED_PREDICATES, *MEASURED_FUNCTIONS, BY_MODEL):
        raise InputError.of(
            "bad-measure", f"{name!r} is a built-in measure", fix="choose another name"
        )

    def register(function: Function) -> Function:
        REGISTERED[name] = function
        return function

    return register


def is_own(measure: str) -> bool:
    return measure in REGISTERED or ":" in measure or measure.endswith(".py")


def own_measure(spec: FactSpec, arguments: int) -> Callable[..., Any]:
    """This runs the code that the pack names. Raises `Unusable`."""
    name = spec.measure or ""
    function = REGISTERED.get(name) or load_callable(name, "function", spec.folder)
    try:
        inspect.signature(function).bind(*[None] * (1 + arguments))
    except (TypeError, ValueError):
        reason = (
            f"it does not take the observation and {counted(arguments, 'argument')}"
        )
        raise Unusable(
            reason, "write it as `def measure(observation, first_argument, ...)`"
        ) from None
    return function


def reading(
    function: Callable[..., Any], fact: Fact, observation: Observation, is_number: bool
) -> bool | float | None:
    """None is unknown."""
    objects = {thing.name: thing for thing in observation.scene.objects}
    try:
        value = function(observation, *(objects.get(name, name) for name in fact[1:]))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        # The frame after this one is the measure's own.
        frame = traceback.extract_tb(error.__traceback__)[:2][-1]
        message = f"the measure of {form(*fact)} raised {type(error).__name__}: {error}"
        raise InputError.of(
            "bad-measure", message, frame.filename, frame.lineno
        ) from error
    if value is None:
        return None
    is_truth = isinstance(value, bool | np.bool_)
    if is_truth and not is_number:
        return bool(value)
    if is_number and not is_truth and isinstance(value, Real) and math.isfinite(value):
        return float(value)
    wanted = "a number" if is_number else "True or False"
    message = f"the measure of {form(*fact)} returned {str(value)[:60]!r}"
    raise InputError.of(
        "bad-measure", message, fix=f"return {wanted}, or None if it cannot be told"
    )
