"""A world as a site for the cycle. Its state is read after every step."""

from collections.abc import Iterator
from dataclasses import replace

from planproof import events
from planproof.domains import Pack
from planproof.goal import FrozenGoal
from planproof.llm.task import Task
from planproof.looking import Look
from planproof.perception.scene import Scene
from planproof.robot.arm import Halted
from planproof.robot.executor import Attempt, Tally, Unchecked, check_cleared, meaningless
from planproof.robot.handler import SkillFailed
from planproof.verifier import And, Approved, Condition, InputError, Problem, Step, holds, state_after
from planproof.verifier.pddl.conditions import Forall
from planproof.verifier.planning.features import timing
from planproof.worlds.readings import joined, measured_names
from planproof.worlds.world import World


def check_runnable(pack: Pack, problem: Problem) -> None:
    if feature := timing(pack.domain, problem):
        message = f"the loop takes one step at a time, and this task has {feature}"
        raise InputError.of("unsupported", message, fix="use 'planproof solve' and 'planproof validate'")
    for constraint in (*pack.domain.constraints, *problem.constraints):
        # Each new plan starts from a fresh look, and would know nothing of the states before it.
        if constraint.operator != "always":
            message = f"the loop cannot keep a '{constraint.operator}' constraint from one plan to the next"
            raise InputError.of(
                "unsupported", message, fix="use 'always', or a fact that records what happened"
            )


class WorldSite:
    actor = "the world"
    holding = None

    def __init__(self, world: World, pack: Pack, problem: Problem) -> None:
        self._world, self._pack, self._remembered = world, pack, replace(problem, goal=And(), warnings=())
        self.is_simulated, self.tally = world.simulated, Tally()
        self.given_goal = None if problem.goal == And() else problem.goal
        self._number = 0
        self._look: Look | None = None

    @property
    def eyes(self) -> "WorldSite":
        return self

    def glance(self) -> Look:
        self._number += 1
        problem = joined(self._pack, self._remembered, self._world.read())
        for constraint in (*self._pack.domain.constraints, *problem.constraints):
            if (
                holds(self._pack.domain, problem, Forall(constraint.variables, *constraint.conditions))
                is False
            ):
                raise Halted(f"look {self._number} shows that the constraint {constraint} is broken")
        self._look = Look(self._number, (), Scene(()), problem, time=self._world.clock())
        return self._look

    def look_closer(self) -> Look:
        return self._look or self.glance()

    def settle(self) -> None:
        pass

    def track(self, expected: Problem) -> None:
        self._remembered = replace(expected, goal=And())

    def problem(self, look: Look, goal: Condition) -> Problem:
        return replace(look.problem, goal=goal, name=f"look-{look.number}")

    def task(self, instruction: str, look: Look, goal: Condition | None) -> Task:
        return Task(instruction, self._pack, look.problem, goal=goal, facts="given")

    def picture(self, look: Look) -> None:
        return None

    def freeze(self, goal: Condition, look: Look) -> FrozenGoal:
        return FrozenGoal(goal, self._pack, look, objects_are_given=True)

    def advance(self, plan: Approved | Unchecked, problem: Problem, look: Look) -> Iterator[Attempt]:
        check_cleared(plan, problem, self.is_simulated)
        step, began = plan.steps[0], self._world.clock()
        if isinstance(plan, Unchecked) and (reason := meaningless(step, plan.domain, problem)):
            yield self.tally.end(Attempt(step, began, "refused", reason))
            return
        self.tally.begin(step, began)
        try:
            self._world.do(step)
        except SkillFailed as failure:
            yield self.tally.end(Attempt(step, began, str(failure.kind), str(failure)))
            return
        if self._shows_nothing(step, problem):
            yield self.tally.end(
                Attempt(step, began, "no-effect", "it reports success, but none of its effects show")
            )
        else:
            yield self.tally.end(Attempt(step, began))

    def _shows_nothing(self, step: Step, before: Problem) -> bool:
        """Were such a step believed, its unseen effects would be tracked though they never happened."""
        try:
            expected = state_after(self._pack.domain, before, [step])
        except InputError:
            return False
        measured, now = measured_names(self._pack), joined(self._pack, self._remembered, self._world.read())
        facts = {fact for fact in expected.init ^ before.init if fact[0] in measured} - now.unknown
        fluents = {
            f for f, value in expected.values.items() if f[0] in measured and value != before.values.get(f)
        }
        unmoved = [now.values.get(fluent) == before.values.get(fluent) for fluent in fluents - now.unknown]
        unmoved += [(fact in now.init) == (fact in before.init) for fact in facts]
        return bool(unmoved) and all(unmoved)

    def rehearse(self, plan: Approved | Unchecked, look: Look) -> Iterator[events.Rehearsed]:
        return (events.Rehearsed(number, step, ()) for number, step in enumerate(plan.steps, 1))

    def stop(self) -> None:
        self._world.stop()
