"""What the loop needs of a world, and a user's class made into one."""

import inspect
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Protocol, TypeVar

from planproof.domains import Pack
from planproof.domains.user_code import Unusable, load_callable
from planproof.robot.arm import Halted
from planproof.robot.skills.handler import SkillFailed
from planproof.verifier import Fact, InputError, Problem, Step
from planproof.verifier.finding import counted, suggest

Result = TypeVar("Result")
Readings = Iterable[Fact | str] | Mapping[Fact | str, bool | float | None]
"""The facts that hold; or facts and fluents, each with its value.

None means that it is not known.
"""


class World(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def simulated(self) -> bool: ...

    @property
    def patience(self) -> float:
        """Seconds to wait for a reading to show an effect, or to become known."""

    def clock(self) -> float: ...

    def read(self) -> Readings: ...

    def do(self, step: Step) -> None:
        """Raises `SkillFailed` if the step did not work, and `Halted` if a person is
        needed.
        """

    def stop(self) -> None: ...


class UsersWorld:
    """An object with `read()`, and a `do_ACTION(*objects)` for each action or one
    `do(action, *objects)`.
    """

    def __init__(self, given: object, pack: Pack, problem: Problem) -> None:
        """`given` is the object, its class, or `file.py:Class`.

        A class may have a parameter `problem`.
        """
        made: Any
        if isinstance(given, str):
            self._label = given
            made = self._loaded(given)
        else:
            self._label = getattr(given, "__name__", type(given).__name__)
            made = given
        # Checked on the class where there is one, before its constructor opens any
        # device.
        self._check(made, pack)
        if inspect.isclass(made):
            wanted = {}
            if "problem" in inspect.signature(made).parameters:
                wanted["problem"] = problem
            made = self._call("its constructor", partial(made, **wanted))
        self._world: Any = made
        self.name = str(getattr(made, "name", self._label))
        self.simulated = getattr(made, "simulated", False) is True
        self.patience = float(getattr(made, "patience", 0 if self.simulated else 2))
        self._began = time.monotonic()

    def _loaded(self, spec: str) -> Callable[..., object]:
        try:
            found = load_callable(spec, "class")
        except Unusable as fault:
            raise self._refusal(str(fault), fault.fix) from fault
        if not inspect.isclass(found):
            raise self._refusal("it is not a class")
        return found

    def _check(self, world: object, pack: Pack) -> None:
        if not callable(getattr(world, "read", None)):
            raise self._refusal(
                "it has no method `read`", "add one that returns the facts that hold"
            )
        for name, action in pack.domain.actions.items():
            parameters = [each.name for each in action.parameters]
            self._check_skill(world, name, parameters)

    def _check_skill(self, world: object, action: str, parameters: list[str]) -> None:
        own_method = _method(action)
        method = own_method if hasattr(world, own_method) else "do"
        skill = getattr(world, method, None)
        if not callable(skill):
            fix = f"add `{own_method}`"
            skills = [each for each in dir(world) if each.startswith("do_")]
            if near := suggest(own_method, skills):
                fix += f", or rename `{near}`"
            raise self._refusal(f"it has no skill for the action '{action}'", fix)
        if _is_lazy(skill):
            reason = f"calling `{method}` would do nothing"
            raise self._refusal(reason, "write it without `async` or `yield`")

        count = len(parameters)
        if method == "do":
            count += 1  # It is given the action's name first.
        if not _can_take(world, method, count):
            reason = f"`{method}` does not take {counted(count, 'argument')}"
            listed = " ".join(parameters) or "none"
            raise self._refusal(reason, f"the parameters of '{action}' are {listed}")

    def clock(self) -> float:
        return time.monotonic() - self._began

    def read(self) -> Readings:
        def whole() -> Readings:
            readings = self._world.read()
            if isinstance(readings, str) or not isinstance(readings, Iterable):
                raise self._refusal(
                    f"`read` returned {type(readings).__name__}",
                    "return a list or a dict",
                )
            if isinstance(readings, Mapping):
                return readings
            return list(readings)

        try:
            return self._call("`read`", whole)
        except SkillFailed as failure:
            raise Halted(f"the state cannot be read: {failure}") from None

    def do(self, step: Step) -> None:
        skill = getattr(self._world, _method(step.action), None)

        def call_skill() -> object:
            if skill:
                return skill(*step.args)
            return self._world.do(step.action, *step.args)

        result = self._call(f"the skill for {step}", call_skill)
        if inspect.isawaitable(result) or inspect.isgenerator(result):
            raise self._refusal(
                f"the skill for {step} returned work that nothing runs",
                "finish it in the skill",
            )
        # Only a truth value counts, numpy's too: to many drivers 0 means success.
        if type(result).__name__ in ("bool", "bool_") and not result:
            raise SkillFailed("failed", "its skill returned False")

    def stop(self) -> None:
        if callable(stop := getattr(self._world, "stop", None)):
            self._call("`stop`", stop)

    def _call(self, what: str, function: Callable[[], Result]) -> Result:
        try:
            return function()
        except (SkillFailed, Halted, InputError):
            raise
        except (Exception, SystemExit) as error:
            message = f"{self._label}: {what} raised {type(error).__name__}: {error}"
            raise InputError.of("bad-world", message, *_origin(error)) from error

    def _refusal(self, reason: str, fix: str | None = None) -> InputError:
        return InputError.of(
            "bad-world", f"{self._label} cannot be used as a world: {reason}", fix=fix
        )


def _is_lazy(skill: object) -> bool:
    return (
        inspect.iscoroutinefunction(skill)
        or inspect.isgeneratorfunction(skill)
        or inspect.isasyncgenfunction(skill)
    )


def _can_take(world: object, method: str, count: int) -> bool:
    """Whether the method can be called with that many arguments."""
    if inspect.isclass(world) and inspect.isfunction(
        inspect.getattr_static(world, method)
    ):
        count += 1  # For `self`, which is not bound yet.
    try:
        inspect.signature(getattr(world, method)).bind(*[""] * count)
    except TypeError:
        return False
    except ValueError:
        pass  # It has no signature to go by.
    return True


def _origin(error: BaseException) -> tuple[str | None, int | None]:
    """The file and the line at which the user's code was entered."""
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename != __file__:
            return frame.filename, frame.lineno
    return None, None


def _method(action: str) -> str:
    return "do_" + "".join(letter if letter.isalnum() else "_" for letter in action)
