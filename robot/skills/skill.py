"""A skill: a function that is given the situation, and then an action's arguments."""

import inspect
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass

from planproof.domains.user_code import Unusable
from planproof.perception.scene import Scene, SceneObject
from planproof.robot.arm import Halted, MotionRefused, Reflex
from planproof.robot.skills.handler import Handler, SkillFailed
from planproof.verifier import Fact, InputError, Step

_SHAPE = "write it as `def skill(situation, first_argument, ...)`"


@dataclass(frozen=True)
class Situation:
    handler: Handler
    scene: Scene
    wanted: Collection[Fact] = ()
    """The facts that the goal is about."""
    failures: int = 0
    """How often this step has failed before. A skill then tries another way."""


@dataclass(frozen=True)
class Skill:
    function: Callable[..., None]
    fewest: int
    most: int | None
    """How many of an action's arguments it takes. None for all of them."""
    needs_objects: tuple[int, ...] = ()
    """The arguments that are annotated as `SceneObject`, which a constant's name will not do for."""

    @classmethod
    def of(cls, function: Callable[..., None]) -> "Skill":
        """Raises `Unusable` for what could not be called as a skill, or would do nothing when called."""
        lazy = (
            inspect.iscoroutinefunction,
            inspect.isgeneratorfunction,
            inspect.isasyncgenfunction,
        )
        if (
            not callable(function)
            or inspect.isclass(function)
            or any(test(function) for test in lazy)
        ):
            raise Unusable(
                "it is not a plain function", f"{_SHAPE}, without `async` or `yield`"
            )
        try:
            parameters = inspect.signature(function).parameters.values()
        except ValueError:
            raise Unusable("its parameters cannot be read", _SHAPE) from None
        if named := [
            p.name
            for p in parameters
            if p.kind == p.KEYWORD_ONLY and p.default is p.empty
        ]:
            raise Unusable(
                f"nothing would fill its keyword parameter {named[0]!r}",
                "give it a default",
            )
        positional = [
            p
            for p in parameters
            if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
        ]
        takes_all = any(p.kind == p.VAR_POSITIONAL for p in parameters)
        if not positional and not takes_all:
            raise Unusable("it has no parameter for the situation", _SHAPE)
        arguments = positional[1:]
        return cls(
            function,
            sum(p.default is p.empty for p in arguments),
            None if takes_all else len(arguments),
            tuple(
                i
                for i, p in enumerate(arguments)
                if p.annotation in (SceneObject, SceneObject.__name__)
            ),
        )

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
