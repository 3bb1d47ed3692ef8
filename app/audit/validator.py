"""The check with the veto."""

from planproof.llm.task import Need, Proposal, Task
from planproof.verifier import InputError, Review, check_plan
from planproof.verifier.explanation.phrases import in_english


class Validator:
    """Does the plan run from the facts, and reach the goal?"""

    name = "validator"
    needs: tuple[Need, ...] = ()

    def check(self, task: Task, proposal: Proposal) -> Review:
        try:
            verdict = check_plan(
                task.pack.domain, task.problem_of(proposal), proposal.steps
            )
        except InputError as error:
            # A goal with too many quantifiers to evaluate is the proposer's fault, not
            # the user's.
            return Review(self.name, "fail", (error.finding,))
        return Review(
            self.name,
            "pass" if verdict.valid else "fail",
            in_english(verdict.findings, task.pack),
        )
