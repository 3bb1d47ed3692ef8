"""The audit of the objects, boxes and facts that a proposer states."""

from collections.abc import Iterator
from dataclasses import replace

from planproof.audit.boxes import box_faults, shared_boxes
from planproof.audit.facts import fact_faults, ill_typed_facts, value_faults
from planproof.audit.objects import grounded_boxes, object_faults
from planproof.audit.relevance import Relevance
from planproof.audit.review import review_of
from planproof.domains import broken_invariants
from planproof.llm.task import Need, Proposal, Task
from planproof.verifier import Finding, Problem, Review


class ProblemAudit:
    """Is the stated problem the one that was measured?

    With only a photograph: is it one that can be?
    """

    name = "problem audit"
    needs: tuple[Need, ...] = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        stated = proposal.stated
        if stated is None:
            return review_of(self.name, ())
        findings = [*object_faults(task, proposal, stated)]
        if task.has("facts"):
            real = {
                name: box
                for name, box in proposal.boxes.items()
                if name in task.problem.objects
            }
            findings += box_faults(real, grounded_boxes(task))
            truth = task.problem_of(proposal)
            findings += fact_faults(task, stated, truth)
            findings += value_faults(task, stated, truth)
            # A difference has an exact fix. The invariants that it breaks would only
            # say it again, vaguely.
            if not findings:
                findings += _impossible_guesses(task, stated, truth)
            relevance = Relevance(task.pack, truth, proposal.steps)
            findings = [relevance.weighed(finding) for finding in findings]
        else:
            findings += box_faults(proposal.boxes, grounded_boxes(task))
            findings += shared_boxes(proposal.boxes, grounded_boxes(task), stated)
            findings += ill_typed_facts(task.pack, stated)
            findings += broken_invariants(task.pack, stated)
        return review_of(self.name, findings)


def _impossible_guesses(
    task: Task, stated: Problem, truth: Problem
) -> Iterator[Finding]:
    """Invariants broken by what the model says of unknown facts.

    It cannot mend those that the measurements break.
    """
    if guesses := stated.init & truth.unknown:
        excused = {finding.message for finding in broken_invariants(task.pack, truth)}
        guessed = replace(
            truth, init=truth.init | guesses, unknown=truth.unknown - guesses
        )
        for finding in broken_invariants(task.pack, guessed):
            if finding.message not in excused:
                yield finding
