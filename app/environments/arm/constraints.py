"""An instruction's prohibitions and order, kept from one look to the next.

They are read once, whoever proposes the plans, and each problem has those that are left.
"""

from dataclasses import replace

from planproof.domains import Pack
from planproof.domains.english.reader import constraints_in
from planproof.perception.facts import with_goal
from planproof.perception.look import Look
from planproof.verifier import Condition, Not, Problem, holds
from planproof.verifier.pddl.constraints import Constraint


class OpenConstraints:
    def __init__(self, instruction: str, pack: Pack, look: Look) -> None:
        self._pack = pack
        self._left = []
        # What is so already was not the arm's doing.
        for constraint in constraints_in(instruction, pack, look.scene):
            first = constraint.conditions[0]
            if constraint.operator == "always" and not self._holds(first, look):
                self._left.append(Constraint("at-most-once", (), (_negated(first),)))
            elif constraint.operator != "sometime-before" or not self._holds(
                first, look
            ):
                self._left.append(constraint)

    def update(self, look: Look) -> None:
        """Drop those that this look shows to be met for good.

        What was forbidden but so at first is forbidden outright once it is undone.
        """
        self._left = self._left_at(look)

    def problem(self, look: Look, goal: Condition) -> Problem:
        problem = replace(look.problem, constraints=tuple(self._left_at(look)))
        return with_goal(problem, goal, look.scene, self._pack, look.workspace)

    def _left_at(self, look: Look) -> list[Constraint]:
        left = []
        for constraint in self._left:
            last = constraint.conditions[-1]
            if constraint.operator == "always":
                left.append(constraint)
            elif constraint.operator == "at-most-once":
                if not self._holds(last, look):
                    constraint = Constraint("always", (), (_negated(last),))
                left.append(constraint)
            elif not self._holds(last, look):
                left.append(constraint)
        return left

    def _holds(self, condition: Condition, look: Look) -> bool:
        pack = self._pack
        problem = with_goal(look.problem, condition, look.scene, pack, look.workspace)
        return holds(pack.domain, problem) is True


def _negated(condition: Condition) -> Condition:
    if isinstance(condition, Not):
        return condition.part
    return Not(condition)
