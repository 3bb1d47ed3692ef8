"""Running pyperplan.

It is GPL software, so it gets a process of its own and is never imported.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from planproof.verifier.grounding.budget import Deadline, GaveUp
from planproof.verifier.planning.strips.task import Operator, Strips, bits

# Unlike that of FF, the additive heuristic's value does not depend on how ties are
# broken, which pyperplan leaves to the order of sets of objects. So a task always gets
# the same plan.
_GREEDY = ("--search", "gbf", "--heuristic", "hadd")
_SHORTEST = ("--search", "astar", "--heuristic", "lmcut")
_COMMAND = ("-P", "-m", "pyperplan", "--loglevel", "warning")
_EXHAUSTED = "No solution could be found"


def search(
    task: Strips, deadline: Deadline, shortest: bool = False
) -> list[Operator] | None:
    """A plan, or None if every reachable state was searched in vain."""
    if not task.goal & ~task.init:
        return []
    with tempfile.TemporaryDirectory(prefix="planproof-") as name:
        folder = Path(name)
        domain, problem = _pddl(task)
        (folder / "domain.pddl").write_text(domain, encoding="ascii")
        (folder / "problem.pddl").write_text(problem, encoding="ascii")
        # pyperplan runs any program called `validate` that it finds on the PATH.
        environment = {**os.environ, "PYTHONHASHSEED": "0", "PATH": name}
        command = [sys.executable, *_COMMAND, *(_SHORTEST if shortest else _GREEDY)]
        try:
            process = subprocess.run(
                [*command, folder / "domain.pddl", folder / "problem.pddl"],
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=min(deadline.left(), 1e6),
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise deadline.passed() from None
        solution = folder / "problem.pddl.soln"
        if solution.exists():
            numbers = re.findall(r"\d+", solution.read_text(encoding="ascii"))
            return [task.operators[int(number)] for number in numbers]
    if process.returncode == 0 and _EXHAUSTED in process.stdout:
        return None
    complaint = (
        process.stderr.strip().rpartition("\n")[2]
        or f"exit status {process.returncode}"
    )
    raise GaveUp(f"pyperplan failed: {complaint}")


def _pddl(task: Strips) -> tuple[str, str]:
    """Only numbers are written, so no name from a user's file reaches the planner."""

    def atoms(mask: int, pattern: str = "(p{})") -> str:
        return " ".join(map(pattern.format, bits(mask)))

    used = task.init | task.goal
    actions = []
    for number, (_, needs, adds, deletes) in enumerate(task.operators):
        used |= needs | adds | deletes
        effect = f"{atoms(adds)} {atoms(deletes, '(not (p{}))')}"
        actions.append(
            f"(:action o{number} :parameters ()"
            f" :precondition (and {atoms(needs)}) :effect (and {effect}))"
        )
    domain = "\n".join(
        [
            f"(define (domain d) (:requirements :strips) (:predicates {atoms(used)})",
            *actions,
            ")",
        ]
    )
    problem = (
        f"(define (problem p) (:domain d) (:init {atoms(task.init)})"
        f" (:goal (and {atoms(task.goal)})))"
    )
    return domain, problem
