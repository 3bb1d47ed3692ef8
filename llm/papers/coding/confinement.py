"""Run a model's Python in Monty, an interpreter that has no access to files, the
network or this process.
"""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

Cause = Literal["syntax", "forbidden", "exception", "memory", "time", "steps"]
_LONGEST = 50_000
_FORBIDDEN = frozenset(("open", "exec", "eval", "compile", "__import__", "breakpoint"))
_GRACE = 5.0
"""Seconds after the time limit at which the interpreter's process is killed, should it
not have stopped.
"""


@dataclass(frozen=True)
class Caps:
    seconds: float = 5.0
    bytes: int = 128 << 20
    steps: int = 2000


class Stopped(Exception):
    """The code did not run to its end."""

    def __init__(self, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.cause = cause

    @property
    def outcome(self) -> Literal["error", "time-out"]:
        """Code that acts for ever runs out of steps before it runs out of time."""
        return "time-out" if self.cause in ("time", "steps") else "error"


def parsed(code: str) -> ast.Module:
    if len(code) > _LONGEST:
        raise Stopped("syntax", f"the code is longer than {_LONGEST:,} characters")
    try:
        return ast.parse(code)
    except SyntaxError as error:
        raise Stopped(
            "syntax", f"{error.msg}, in `{(error.text or '').strip()[:100]}`"
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise Stopped(
            "syntax", "the code is nested too deeply, or is not text"
        ) from None


def run_confined(
    tree: ast.Module, functions: Mapping[str, Callable[..., Any]], caps: Caps
) -> None:
    """`functions` are all that the code can reach outside itself, and each call to one
    is a step.
    """
    import pydantic_monty as monty

    # Monty would refuse these too, or give stand-ins. Refusing here names the cause.
    forbidden = _FORBIDDEN - _defined(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            raise Stopped(
                "forbidden", f"no import is allowed: `{ast.unparse(node)[:100]}`"
            )
        if isinstance(node, ast.Name) and node.id in forbidden:
            raise Stopped("forbidden", f"`{node.id}` is not allowed")
    limits: monty.ResourceLimits = {
        "max_feed_duration_secs": caps.seconds,
        "max_memory": caps.bytes,
        "max_suspensions": caps.steps,
        "max_total_sleep_secs": 0,
    }
    try:
        code = ast.unparse(tree) + "\nNone"
        with (
            monty.Monty(max_processes=1, request_timeout=caps.seconds + _GRACE) as pool,
            pool.checkout(limits=limits) as session,
        ):
            session.feed_run(
                code, external_lookup=dict(functions), print_callback=lambda *_: None
            )
    except (RecursionError, monty.MontySyntaxError) as error:
        raise Stopped("syntax", str(error)[:300]) from None
    except monty.MontyCrashedError as error:
        cause: Cause = "time" if error.timed_out else "memory"
        raise Stopped(cause, "the interpreter had to be ended") from None
    except monty.MontyError as error:
        raise _stopped(error.exception(), caps) from None


def _defined(tree: ast.Module) -> set[str]:
    """A device may well have an action called `open`."""
    return {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}


def _stopped(error: BaseException, caps: Caps) -> Stopped:
    if isinstance(error, TimeoutError):
        return Stopped("time", f"it ran for more than {caps.seconds:g} s")
    if isinstance(error, MemoryError):
        return Stopped("memory", f"it needs more than {caps.bytes >> 20} MB")
    if isinstance(error, RuntimeError) and "suspension limit" in str(error):
        return Stopped("steps", f"it takes more than {caps.steps:,} steps")
    cause: Cause = "forbidden" if isinstance(error, PermissionError) else "exception"
    return Stopped(cause, f"{type(error).__name__}: {str(error)[:300]}")
