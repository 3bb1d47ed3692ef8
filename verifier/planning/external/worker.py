"""The script that runs one planner through unified-planning.

It reads `request.json` and writes `answer.json`. It leads a process group of its own,
and imports nothing of ours.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_TOLERATED = {"UNDEFINED_INITIAL_NUMERIC", "REAL_NUMBERS_IN_ACTIONS_COST"}
"""Most tasks leave unread values unset, and every PDDL function reads as real.

A planner that minds fails.
"""


class _InThisGroup(subprocess.Popen[Any]):
    """unified-planning starts each planner in a new session.

    Killing this group would miss it there.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(
            *args,
            **{**options, "start_new_session": False, "stdin": subprocess.DEVNULL},
        )


def _end_with_parent() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    from unified_planning.environment import get_environment
    from unified_planning.io import PDDLReader

    environment = get_environment()
    environment.credits_stream = None
    environment.error_used_name = False
    try:
        problem = PDDLReader().parse_problem_string(
            request["domain"], request["problem"]
        )
    except Exception as error:
        # The library has no one type for what it does not support.
        return {
            "status": "unsupported",
            "reason": f"unified-planning cannot take the task: {_gist(error)}",
        }

    with _engine(
        environment.factory, request["planner"], request["optimal"], problem.kind
    ) as engine:
        supported = engine.supported_kind().features
        if beyond := problem.kind.features - supported - _TOLERATED:
            names = ", ".join(sorted(name.lower().replace("_", " ") for name in beyond))
            return {"status": "unsupported", "reason": f"it does not support {names}"}
        engine.skip_checks = True
        result = engine.solve(problem)
    if result.plan is not None:
        return {"status": "solved", "steps": _steps(result.plan)}
    status = result.status.name
    if status == "UNSOLVABLE_PROVEN":
        return {"status": "unsolvable"}
    if status == "UNSUPPORTED_PROBLEM":
        return {"status": "unsupported", "reason": "it refused the task"}
    reasons = {"MEMOUT": "it ran out of memory", "INTERNAL_ERROR": "it crashed"}
    return {
        "status": "gave-up",
        "reason": reasons.get(status, "it stopped with neither a plan nor a proof"),
    }


def _answer_with_axioms(request: dict[str, Any]) -> dict[str, Any]:
    """Call Fast Downward's own driver: unified-planning reads no derived predicates."""
    spec = find_spec("up_fast_downward")
    assert spec and spec.origin
    for name in ("domain", "problem"):
        Path(name).write_text(request[name], encoding="utf-8")
    options = ["--alias", "lama-first", "domain", "problem"]
    if request["optimal"]:
        options = ["domain", "problem", "--search", "astar(blind())"]
    driver = Path(spec.origin).parent / "downward" / "fast-downward.py"
    status = subprocess.call(
        [sys.executable, str(driver), "--plan-file", "plan", *options]
    )
    if status in (10, 11):
        return {"status": "unsolvable"}
    if status in (31, 34):
        return {"status": "unsupported", "reason": "it refused the task"}
    if not Path("plan").exists():
        return {"status": "gave-up", "reason": f"it stopped with exit status {status}"}
    lines = Path("plan").read_text(encoding="utf-8").splitlines()
    steps = [line.strip("()").split() for line in lines if line.startswith("(")]
    return {
        "status": "solved",
        "steps": [{"action": words[0], "args": words[1:]} for words in steps],
    }


def _engine(factory: Any, planner: str, optimal: bool, kind: Any) -> Any:
    if not optimal:
        return factory.OneshotPlanner(name=planner)
    # LM-cut refuses conditional effects, and the axioms that quantifiers and
    # disjunctions can become.
    hard = {
        "CONDITIONAL_EFFECTS",
        "DISJUNCTIVE_CONDITIONS",
        "EXISTENTIAL_CONDITIONS",
        "UNIVERSAL_CONDITIONS",
    }
    search = "astar(blind())" if kind.features & hard else "astar(lmcut())"
    return factory.OneshotPlanner(
        name=planner, params={"fast_downward_search_config": search}
    )


def _steps(plan: Any) -> list[dict[str, Any]]:
    if hasattr(plan, "timed_actions"):
        timed = sorted(plan.timed_actions, key=lambda entry: entry[0])
    else:
        timed = [(None, action, None) for action in plan.actions]
    return [
        {
            "action": instance.action.name,
            "args": [str(argument) for argument in instance.actual_parameters],
            "time": _decimal(time),
            "duration": _decimal(duration),
        }
        for time, instance, duration in timed
    ]


def _decimal(number: Any) -> str | None:
    """Rounded here, so that the plan that is validated is the plan that is printed."""
    return None if number is None else f"{float(number):.6f}"


def _gist(error: Exception) -> str:
    """Without the line and column, which are of a file that the user never sees."""
    text = re.split(
        r"(?i)error in expression|found at line|from line|\(at char|line: ?\d",
        str(error),
    )[0]
    return " ".join(text.split())[:200] or type(error).__name__


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    warnings.simplefilter("ignore")
    vars(subprocess)["Popen"] = _InThisGroup
    asked = json.loads(Path("request.json").read_text(encoding="ascii"))
    try:
        answer = _answer_with_axioms(asked) if asked["axioms"] else _answer(asked)
    except Exception as error:
        # Whatever a planner raises, the next one may still find a plan.
        answer = {"status": "gave-up", "reason": f"it crashed, saying: {_gist(error)}"}
    Path("answer.json").write_text(json.dumps(answer), encoding="ascii")
