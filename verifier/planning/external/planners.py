"""Fast Downward, ENHSP and Tamer.

Each is run through unified-planning, in a process group of its own.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from planproof.verifier.grounding.budget import Deadline, GaveUp, Unsupported
from planproof.verifier.pddl.conditions import Fact
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Update, simple_effects
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Problem, Step
from planproof.verifier.pddl.writer import write_domain, write_problem
from planproof.verifier.planning.external.flat_types import flat_types, has_unions
from planproof.verifier.planning.external.plain_forms import plain_forms
from planproof.verifier.planning.features import (
    TOTAL_COST,
    counts_steps,
    has_action_costs,
    timing,
    updates_cost,
)
from planproof.verifier.planning.observers import (
    check_proof,
    observed,
    without_observers,
)
from planproof.verifier.semantics.task import PlanningTask

EXTERNAL = {
    "fast-downward": "up_fast_downward",
    "enhsp": "up_enhsp",
    "tamer": "up_tamer",
}
"""Each planner's Python package."""

_PROVING = ("fast-downward",)
"""Tamer's search is incomplete. ENHSP prunes steps that a plan needs, even with whole
numbers and linear conditions, as `benchmarks/proofs.py` shows.
"""

_REQUIREMENTS = frozenset({":adl", ":typing"})
"""Declared in place of the domain's own.

Readers refuse a requirement that they do not know, even if it is unused.
"""


def candidates(domain: Domain, problem: Problem) -> list[str]:
    """The planners that suit the task, the likeliest first."""
    if timing(domain, problem):
        return ["tamer"]
    for action in domain.actions.values():
        for effect in simple_effects(action.effects):
            if isinstance(effect, Update) and effect.fluent != TOTAL_COST:
                return ["enhsp", "tamer"]
    return ["fast-downward", "enhsp"]


def lacking(planner: str) -> str | None:
    """What has to be installed before the planner can run."""
    if not (find_spec("unified_planning") and find_spec(EXTERNAL[planner])):
        return "it needs pip install '.[planners]', run in planproof's source folder"
    if planner == "enhsp" and not shutil.which("java"):
        return "it needs Java, and there is no 'java' on the PATH"
    return None


def external_plan(
    planner: str, task: PlanningTask, deadline: Deadline, optimal: bool
) -> Plan | None:
    """A plan that is yet to be validated, or None if there is none.

    Raises `GaveUp` or `Unsupported`.
    """
    domain, problem = _task_for(planner, task, deadline, optimal)
    request = {
        "planner": planner,
        "optimal": optimal,
        "axioms": bool(domain.derived),
        "domain": write_domain(domain),
        "problem": write_problem(problem),
    }
    answer = _ask(request, deadline)
    if answer["status"] == "unsolvable":
        check_proof(task.domain, task.problem)
        if planner not in _PROVING:
            raise GaveUp("it found no plan, which from this planner is no proof")
        return None
    if answer["status"] == "unsupported":
        raise Unsupported(answer["reason"])
    if answer["status"] != "solved":
        raise GaveUp(answer["reason"])
    steps = tuple(Step(step["action"], tuple(step["args"])) for step in answer["steps"])
    if not timing(domain, problem):
        return without_observers(Plan(steps), task.domain)
    times = [_fraction(step["time"]) for step in answer["steps"]]
    durations = [_fraction(step["duration"]) for step in answer["steps"]]
    return Plan(steps, times=times, durations=durations)


def _fraction(decimal: str | None) -> Fraction | None:
    return None if decimal is None else Fraction(decimal)


def _task_for(
    planner: str, task: PlanningTask, deadline: Deadline, optimal: bool
) -> tuple[Domain, Problem]:
    """The task in a form that the planner takes. Raises `Unsupported`."""
    domain, problem = _without_preferences(task.domain, task.problem)
    if domain.derived and planner != "fast-downward":
        raise Unsupported("it does not support derived predicates")
    if problem.unknown:
        raise Unsupported("it cannot plan with unknown facts")
    if planner != "tamer" and (feature := timing(domain, problem)):
        raise Unsupported(f"it does not support {feature}")
    if optimal and planner not in _PROVING:
        raise Unsupported("it cannot prove a plan optimal")
    costs = has_action_costs(domain, problem)
    if optimal and not (costs or counts_steps(problem)):
        raise Unsupported(
            "it is optimal only for the number of steps, or for fixed action costs"
        )
    domain, problem = observed(PlanningTask(plain_forms(domain), problem), deadline)
    if missing := lacking(planner):
        raise Unsupported(missing)
    if costs and planner != "tamer":
        problem = replace(problem, values={("total-cost",): 0, **problem.values})
    else:
        domain, problem = _without_metric(domain, problem)
    # With derived predicates Fast Downward reads the files itself.
    if not domain.derived:
        domain, problem = _with_plain_types(planner, domain, problem)
    if planner == "tamer":
        domain = _without_empty_types(domain, problem)
        problem = _with_all_values(domain, problem)
    return replace(domain, requirements=_REQUIREMENTS), problem


def _with_plain_types(
    planner: str, domain: Domain, problem: Problem
) -> tuple[Domain, Problem]:
    text = write_domain(domain) + str(problem.goal)
    unions = "(either " in text or has_unions(domain)
    if planner != "tamer" and not unions:
        return domain, problem
    if "(forall" in text or "(exists" in text:
        reason = "it does not support 'forall' or 'exists'"
        if planner != "tamer":
            reason += " in a task with 'either' types or types of several parents"
        raise Unsupported(reason)
    return flat_types(domain, problem)


def _without_empty_types(domain: Domain, problem: Problem) -> Domain:
    """Tamer crashes on whatever has a parameter for which there is no object."""
    task = PlanningTask(domain, problem)
    tables: dict[str, Any] = {}
    for name in ("predicates", "functions", "actions", "durative_actions"):
        declared = getattr(domain, name).items()
        tables[name] = {
            key: each for key, each in declared if task.combinations(each.parameters)
        }
    return replace(domain, **tables)


def _with_all_values(domain: Domain, problem: Problem) -> Problem:
    """Tamer crashes on a fluent without a value, even if it is unused.

    A plan that reads one fails validation.
    """
    task = PlanningTask(domain, problem)
    zeros: dict[Fact, float] = {}
    for name, signature in domain.functions.items():
        members = [task.members(each.types) for each in signature.parameters]
        for objects in product(*members):
            zeros[name, *objects] = 0
    return replace(problem, values={**zeros, **problem.values})


def _without_preferences(domain: Domain, problem: Problem) -> tuple[Domain, Problem]:
    """None of these planners reads them, and a plan is valid with or without them."""
    domain = replace(
        domain,
        actions={
            name: replace(a, preferences=()) for name, a in domain.actions.items()
        },
        durative_actions={
            name: replace(a, preferences=())
            for name, a in domain.durative_actions.items()
        },
        preferences=(),
    )
    return domain, replace(problem, preferences=(), soft_goals=())


def _without_metric(domain: Domain, problem: Problem) -> tuple[Domain, Problem]:
    """Planners refuse most metrics.

    They take a cost that no metric names for a numeric fluent, so that goes too.
    """
    actions = {}
    for name, action in domain.actions.items():
        effects = tuple(each for each in action.effects if not updates_cost(each))
        actions[name] = replace(action, effects=effects)
    costless = replace(domain, actions=actions)
    problem = replace(problem, metric=None)
    # A cost that a condition or an effect reads is a fluent like any other. One mention
    # declares it.
    texts = write_domain(costless), str(problem.goal)
    if sum(text.count(str(TOTAL_COST)) for text in texts) > 1:
        return domain, replace(problem, values={("total-cost",): 0, **problem.values})
    functions = dict(domain.functions)
    functions.pop("total-cost", None)
    values = dict(problem.values)
    values.pop(("total-cost",), None)
    return replace(costless, functions=functions), replace(problem, values=values)


def _ask(request: dict[str, Any], deadline: Deadline) -> Any:
    deadline.left()
    script = Path(__file__).with_name("worker.py")
    with tempfile.TemporaryDirectory(
        prefix="planproof-", ignore_cleanup_errors=True
    ) as name:
        folder = Path(name)
        (folder / "request.json").write_text(json.dumps(request), encoding="ascii")
        with open(folder / "log", "wb") as log:
            status = run_group(
                [sys.executable, "-P", str(script)], folder, log.fileno(), deadline
            )
        if status == 0 and (folder / "answer.json").exists():
            return json.loads((folder / "answer.json").read_text(encoding="ascii"))
        complaint = last_line(folder / "log")
    raise GaveUp(f"it failed: {complaint or f'exit status {status}'}")


def last_line(log: Path) -> str:
    """Where a program that failed says why."""
    return log.read_text(errors="replace").strip().rpartition("\n")[2][:300]


def run_group(command: list[str], folder: Path, output: int, deadline: Deadline) -> int:
    """Run a command in the folder. However it ends, nothing it started outlives it."""
    environment = {**os.environ, "TMPDIR": str(folder), "PYTHONHASHSEED": "0"}
    # The pipe carries nothing. It closes if this process is killed, which is the
    # worker's cue to stop.
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        start_new_session=True,
    ) as process:
        try:
            return process.wait(min(deadline.left(), 1e6))
        except subprocess.TimeoutExpired:
            raise deadline.passed() from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
