"""The plan that symbolic repair supplies when a proposer's rounds have run out."""

from difflib import SequenceMatcher

from planproof.domains.rearrangement.planner import TIME_LIMIT, find_plan
from planproof.llm.task import Proposal, Task
from planproof.verifier import Abstention, repair
from planproof.verifier.finding import counted
from planproof.verifier.planning.shorten import drop_needless


def repaired(task: Task, basis: Proposal) -> Proposal | Abstention:
    """The basis's goal with a valid plan, which keeps what it can of its steps."""
    domain = task.pack.domain
    problem = task.problem_of(basis)
    mended = repair(domain, problem, basis.steps, time_limit=TIME_LIMIT)
    if mended:
        steps = drop_needless(domain, problem, mended.steps)
    elif isinstance(planned := find_plan(task.pack, problem), Abstention):
        return Abstention(
            f"the rounds ran out, and repair cannot help. {planned.reason}",
            planned.findings,
        )
    else:
        steps = planned.steps
    keeping = ""
    if basis.steps:
        matcher = SequenceMatcher(None, basis.steps, steps, autojunk=False)
        kept = sum(block.size for block in matcher.get_matching_blocks())
        keeping = f" with {kept} of the proposer's {counted(len(basis.steps), 'step')}"
    is_unmeasured = task.facts == "unmeasured"
    return Proposal(
        problem.goal,
        steps,
        not steps,
        f"symbolic repair, for a goal from {basis.proposer}",
        notes=(f"The rounds ran out, and repair made this plan{keeping}.",),
        stated=basis.stated if is_unmeasured else None,
        boxes=basis.boxes if is_unmeasured else {},
        is_repair=True,
    )
