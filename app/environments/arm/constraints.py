"""An instruction's prohibitions and order, kept from one look to the next.

They are read once, whoever proposes the plans, and each problem has those that are left.
"""

from dataclasses import replace

from planproof.domains import Pack
from planproof.domains.english.reader import constraints_in
from planproof.perception.facts import with_goal
from planproof.perception.look import Look
from planproof.verifier import Condition, Problem, holds
from planproof.verifier.pddl.constraints import Constraint


class OpenConstraints:
    def __init__(self, instruction: str, pack: Pack, look: Look) -> None:
        self._pack = pack
        self._left = constraints_in(instruction, pack, look.scene)
        # What is so already was not the arm's doing.
        self._left = [each for each in self._left if not self._is_moot(each, look)]

    def update(self, look: Look) -> None:
        """Drop those that this look shows to be met for good."""
        self._left = self._left_at(look)

    def problem(self, look: Look, goal: Condition) -> Problem:
        problem = replace(look.problem, constraints=tuple(self._left_at(look)))
        return with_goal(problem, goal, look.scene, self._pack, look.workspace)

    def _left_at(self, look: Look) -> list[Constraint]:
        return [each for each in self._left if not self._is_met(each, look)]

    def _is_moot(self, constraint: Constraint, look: Look) -> bool:
        first = self._holds(constraint.conditions[0], look)
        if constraint.operator == "always":
            return not first
        return constraint.operator == "sometime-before" and first

    def _is_met(self, constraint: Constraint, look: Look) -> bool:
        if constraint.operator == "always":
            return False
        return self._holds(constraint.conditions[-1], look)

    def _holds(self, condition: Condition, look: Look) -> bool:
        pack = self._pack
        problem = with_goal(look.problem, condition, look.scene, pack, look.workspace)
        return holds(pack.domain, problem) is True
