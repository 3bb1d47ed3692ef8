"""A skill: a function that is given the situation, and then an action's arguments."""

import inspect
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from inspect import Parameter

from planproof.domains.user_code import Unusable
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.subject import Asked
from planproof.robot.arm import Halted, MotionRefused, Reflex
from planproof.robot.skills.handler import Handler, SkillFailed
from planproof.verifier import Fact, InputError, Step

_SHAPE = "write it as `def skill(situation, first_argument, ...)`"
_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


@dataclass(frozen=True)
class Situation:
    handler: Handler
    scene: Scene
    wanted: Collection[Fact] = ()
    """The facts that the goal is about."""
    failures: int = 0
    """How often this step has failed before. A skill then tries another way."""
    asked: Asked = field(default_factory=dict)
    """The arguments of the `wanted` facts, by the names of their measurements."""


@dataclass(frozen=True)
class Skill:
    function: Callable[..., None]
    fewest: int
    most: int | None
    """How many of an action's arguments it takes. None for all of them."""
    needs_objects: tuple[int, ...] = ()
    """The arguments annotated as `SceneObject`, for which a constant will not do."""

    @classmethod
    def of(cls, function: Callable[..., None]) -> "Skill":
        """Raises `Unusable` for what is no callable skill, or would do nothing."""
        if not _is_plain_function(function):
            raise Unusable(
                "it is not a plain function", f"{_SHAPE}, without `async` or `yield`"
            )
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            raise Unusable("its parameters cannot be read", _SHAPE) from None
        positional = []
        takes_all = False
        for parameter in parameters:
            if parameter.kind in _POSITIONAL:
                positional.append(parameter)
            elif parameter.kind == Parameter.VAR_POSITIONAL:
                takes_all = True
            elif parameter.kind == Parameter.KEYWORD_ONLY and _is_required(parameter):
                fault = f"nothing would fill its keyword parameter {parameter.name!r}"
                raise Unusable(fault, "give it a default")
        if not positional and not takes_all:
            raise Unusable("it has no parameter for the situation", _SHAPE)
        arguments = positional[1:]
        fewest = sum(map(_is_required, arguments))
        most = None if takes_all else len(arguments)
        needs_objects = []
        for index, parameter in enumerate(arguments):
            if parameter.annotation in (SceneObject, SceneObject.__name__):
                needs_objects.append(index)
        return cls(function, fewest, most, tuple(needs_objects))

    def subjects(self, step: Step, scene: Scene) -> list[SceneObject]:
        """The objects whose poses its motions rest on."""
        return [
            each
            for each in self._arguments(step, scene)
            if isinstance(each, SceneObject)
        ]

    def carry_out(self, step: Step, situation: Situation) -> None:
        arguments = self._arguments(step, situation.scene)
        for index, argument in enumerate(arguments):
            if index in self.needs_objects and isinstance(argument, str):
                raise SkillFailed(
                    "refused", f"{argument} is not an object on the table"
                )
        try:
            self.function(situation, *arguments)
        except (SkillFailed, MotionRefused, Reflex, Halted, InputError):
            raise
        except (Exception, SystemExit) as error:
            if getattr(self.function, "__module__", "").startswith(f"{__package__}."):
                raise
            # The frame after this one is the skill's own.
            frame = traceback.extract_tb(error.__traceback__)[:2][-1]
            message = f"the skill for {step} raised {type(error).__name__}: {error}"
            raise InputError.of(
                "bad-skill", message, frame.filename, frame.lineno
            ) from error

    def _arguments(self, step: Step, scene: Scene) -> list[SceneObject | str]:
        objects = {thing.name: thing for thing in scene.objects}
        return [objects.get(name, name) for name in step.args[: self.most]]


def _is_plain_function(function: object) -> bool:
    return callable(function) and not (
        inspect.isclass(function)
        or inspect.iscoroutinefunction(function)
        or inspect.isgeneratorfunction(function)
        or inspect.isasyncgenfunction(function)
    )


def _is_required(parameter: Parameter) -> bool:
    return parameter.default is Parameter.empty
