"""What planners print in place of a plan."""

import re

from planproof.verifier.finding import InputError

_SIGNS = {
    "the planner could not read the task": (
        r"critical errors? encountered|syntax error in (?:line|domain|problem)"
        r"|pddl syntax error|translate exit code: 3\d|parse ?error|type problem in"
        r"|undeclared (?:predicate|variable|type|symbol)|unknown constant"
        r"|does not fully support adl|unsupported_problem"
    ),
    "the planner crashed": (
        r"segmentation fault|core dumped|traceback \(most recent call last\)"
        r"|exception in thread|terminate called|internal_error"
    ),
    "the planner ran out of time or memory": (
        r"(?:time|memory) limit (?:has been |was )?(?:reached|exceeded)|\bmemout\b"
        r"|max time exceeded|out of memory|bad_alloc|^killed$|status\W+(?:\w+\.)?timeout"
        r"|search exit code: 2[234]|timeout has been reached"
    ),
    "the planner found no plan": (
        r"problem (?:is |proven |detected as )?unsolvable|deemed\sunsolvable"
        r"|unsolvable problem|plan was unsolvable|provably unsolvable"
        r"|unsolvable_(?:proven|incompletely)|goal can be simplified to false"
        r"|search stopped without finding a solution|search space empty"
        r"|completely explored state space|no relaxed solution"
        r"|goals of the planning problem can ?not be reached"
        r"|no solution (?:could be |was )?found|^[; ]*no solution[.! ]*$|no se ha encontrado plan"
        r"|plan not found|no plan (?:was |could be )?found"
    ),
}


def check_not_a_failed_run(text: str, source: str) -> None:
    """For a text without steps. Raises `InputError`, quoting the planner's own word."""
    for cause, sign in _SIGNS.items():
        if found := re.search(sign, text, re.IGNORECASE | re.MULTILINE):
            number = text.count("\n", 0, found.start()) + 1
            line = text.split("\n")[number - 1].strip("; \t")
            message = f"{cause}: {line[:200]}"
            fix = "'planproof lint' checks the task, and 'planproof solve' may say why"
            raise InputError.of("no-plan", message, source, number, fix=fix)
