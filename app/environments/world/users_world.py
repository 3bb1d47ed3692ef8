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
"""The facts that hold; or facts and fluents, each with its value. None means that it is not known."""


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
        """Raises `SkillFailed` if the step did not work, and `Halted` if a person is needed."""

    def stop(self) -> None: ...


class UsersWorld:
    """An object with `read()`, and a `do_ACTION(*objects)` for each action or one `do(action, *objects)`."""

    def __init__(self, given: object, pack: Pack, problem: Problem) -> None:
        """`given` is the object, its class, or `file.py:Class`. A class may have a parameter `problem`."""
        self._label = (
            given
            if isinstance(given, str)
            else getattr(given, "__name__", type(given).__name__)
        )
        made: Any = self._loaded(given) if isinstance(given, str) else given
        # Checked on the class where there is one, before its constructor opens any device.
        self._check(made, pack)
        if inspect.isclass(made):
            wanted = (
                {"problem": problem}
                if "problem" in inspect.signature(made).parameters
                else {}
            )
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
            method = _method(name) if hasattr(world, _method(name)) else "do"
            skill = getattr(world, method, None)
            if not callable(skill):
                near = suggest(
                    _method(name),
                    [each for each in dir(world) if each.startswith("do_")],
                )
                fix = f"add `{_method(name)}`" + (
                    f", or rename `{near}`" if near else ""
                )
                raise self._refusal(f"it has no skill for the action '{name}'", fix)
            lazy = (
                inspect.iscoroutinefunction,
                inspect.isgeneratorfunction,
                inspect.isasyncgenfunction,
            )
            if any(test(skill) for test in lazy):
                raise self._refusal(
                    f"calling `{method}` would do nothing",
                    "write it without `async` or `yield`",
                )
            unbound = inspect.isclass(world) and inspect.isfunction(
                inspect.getattr_static(world, method)
            )
            count = len(action.parameters) + (method == "do")
            try:
                inspect.signature(skill).bind(*[""] * (count + unbound))
            except TypeError:
                given = " ".join(each.name for each in action.parameters) or "none"
                reason = f"`{method}` does not take {counted(count, 'argument')}"
                raise self._refusal(
                    reason, f"the parameters of '{name}' are {given}"
                ) from None
            except ValueError:
                continue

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
            return readings if isinstance(readings, Mapping) else list(readings)

        try:
            return self._call("`read`", whole)
        except SkillFailed as failure:
            raise Halted(f"the state cannot be read: {failure}") from None

    def do(self, step: Step) -> None:
        skill = getattr(self._world, _method(step.action), None)
        arguments = step.args if skill else (step.action, *step.args)
        result = self._call(
            f"the skill for {step}", lambda: (skill or self._world.do)(*arguments)
        )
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
            frames = [
                each
                for each in traceback.extract_tb(error.__traceback__)
                if each.filename != __file__
            ]
            message = f"{self._label}: {what} raised {type(error).__name__}: {error}"
            where = (frames[0].filename, frames[0].lineno) if frames else (None, None)
            raise InputError.of("bad-world", message, *where) from error

    def _refusal(self, reason: str, fix: str | None = None) -> InputError:
        return InputError.of(
            "bad-world", f"{self._label} cannot be used as a world: {reason}", fix=fix
        )


def _method(action: str) -> str:
    return "do_" + "".join(letter if letter.isalnum() else "_" for letter in action)
