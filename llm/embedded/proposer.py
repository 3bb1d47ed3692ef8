"""The proposer that needs no model: the built-in reader states the goal, and pyperplan
finds the plan.
"""

from collections.abc import Sequence

from planproof.domains import Pack
from planproof.domains.english.grammar.sentences import ORDER_WORDS
from planproof.domains.english.grammar.tokens import tokenize
from planproof.domains.english.reader import left_alone
from planproof.domains.rearrangement.planner import find_plan
from planproof.llm.embedded.reader import check_wording, read_goal
from planproof.llm.task import Proposal, Task
from planproof.verifier import Abstention, Atom, Problem, Round, check_plan
from planproof.verifier.pddl.conditions import conjuncts, named_objects


class EmbeddedProposer:
    name = "built-in reader and pyperplan (no language model)"

    def screen(self, instruction: str, pack: Pack) -> Abstention | None:
        return check_wording(instruction, pack)

    def propose(
        self, task: Task, history: Sequence[Round[Proposal]] = ()
    ) -> Proposal | Abstention:
        if history:
            # The same task always gets the same plan, so another round would only
            # repeat it.
            return Abstention(
                "The planner's only plan was sent back.", history[-1].findings
            )
        goal = task.goal
        if goal is None:
            if task.scene is None:
                return Abstention(
                    "The built-in reader needs an observed scene. "
                    "For a problem alone, pass --model."
                )
            stated = read_goal(task.instruction, task.pack, task.scene)
            if isinstance(stated, Abstention):
                return stated
            goal = stated

        problem = task.problem_for(goal)
        known = problem.objects.keys() | task.pack.domain.constants.keys()
        if missing := sorted(named_objects(goal) - known):
            return Abstention(
                f"The goal is about {', '.join(missing)}, which this look did not find."
            )
        if check_plan(task.pack.domain, problem, ()).valid:
            return Proposal(goal, (), True, self.name)
        planned = find_plan(task.pack, problem, _untouchable(task, problem))
        if isinstance(planned, Abstention):
            return planned
        notes = planned.notes
        is_ordered = not ORDER_WORDS.isdisjoint(tokenize(task.instruction))
        if is_ordered and not (planned.in_goal_order or problem.constraints):
            notes += (
                "The steps are not in the instruction's order, "
                "which would not reach the goal.",
            )
        return Proposal(goal, planned.steps, False, self.name, notes)


def _untouchable(task: Task, problem: Problem) -> frozenset[str]:
    """At a later look "the rest" may read otherwise, so only what the frozen goal has
    in place counts.
    """
    if task.scene is None:
        return frozenset()
    in_place = set()
    for part, positive in conjuncts(problem.goal):
        if positive and isinstance(part, Atom):
            fact = part.ground({})
            if len(fact) > 1 and fact in problem.init:
                in_place.add(fact[1])
    return left_alone(task.instruction, task.pack, task.scene) & in_place
