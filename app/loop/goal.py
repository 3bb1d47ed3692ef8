"""The frozen goal, and what it takes to call it reached."""

from collections.abc import Sequence, Set
from dataclasses import replace

from planproof.domains import GoalClass, Pack, goal_classes, read_back
from planproof.domains.bindings import BY_MODEL
from planproof.domains.unmeasured import changes
from planproof.domains.words import listed
from planproof.perception.look import Look
from planproof.verifier import (
    Condition,
    Fact,
    Finding,
    InputError,
    Problem,
    Step,
    holds,
    state_after,
)
from planproof.verifier.finding import counted
from planproof.verifier.grounding.grounder import goal_facts
from planproof.verifier.pddl.conditions import form, named_objects
from planproof.verifier.pddl.constraints import Constraint

PROBLEM_FILE = "problem file"
GIVEN_GOAL = Finding(
    "given-goal",
    "the goal is the problem file's, and nothing has compared it with the instruction",
    fix="write (:goal (and)) to have it stated",
    severity="warning",
)


class FrozenGoal:
    """A goal over a class also holds when its members have vanished, so this keeps
    count of them.
    """

    def __init__(
        self,
        condition: Condition,
        pack: Pack,
        look: Look,
        objects_are_given: bool = False,
        believed: Sequence[Step] = (),
        constraints: Sequence[Constraint] = (),
    ) -> None:
        """Given objects need no counting.

        `believed` is the environment's own list, which grows.
        """
        self.condition = condition
        self._pack = pack
        self._counts = not objects_are_given
        self._believed = believed
        self.english = read_back(pack, condition, constraints)
        self._named = named_objects(condition) & look.problem.objects.keys()
        self._most_seen: dict[str, int] = {}
        self._unproved: dict[Fact, Step] = {}
        """The unmeasured facts that a step should have changed, and whose change
        nothing proves.
        """
        self.count_members(look)

    def follow(self, problem: Problem, steps: Sequence[Step]) -> None:
        """Note what these steps, which reported success, should have changed."""
        specs = {**self._pack.predicates, **self._pack.functions}
        for step in steps:
            before = problem
            try:
                problem = state_after(self._pack.domain, before, [step])
            except InputError:
                # What an unchecked step did against its precondition, the domain cannot
                # say.
                return
            for fact in changes(self._pack, before, problem):
                if fact[0] in self._pack.actions[step.action].proves:
                    self._unproved.pop(fact, None)
                elif specs[fact[0]].source in ("tracked", "given"):
                    self._unproved[fact] = step

    def _classes(self, look: Look) -> Sequence[GoalClass]:
        if not self._counts:
            return ()
        return goal_classes(self._pack, replace(look.problem, goal=self.condition))

    def count_members(self, look: Look) -> None:
        for each in self._classes(look):
            self._most_seen[each.description] = max(
                len(each.members), self._most_seen.get(each.description, 0)
            )

    def missing(self, look: Look) -> list[Finding]:
        """Objects that the goal names, and that are gone or can no longer be told from
        another.
        """
        messages = []
        for name in sorted(self._named - look.problem.objects.keys()):
            messages.append(f"{name} can no longer be seen")
        for thing in look.scene.objects:
            if thing.mistakable and thing.name in self._named:
                messages.append(
                    f"{thing.name} and a look-alike both moved, "
                    "and cannot be told apart"
                )
        return [Finding("lost-object", message) for message in messages]

    def has_new_members(self, look: Look) -> bool:
        classes = self._classes(look)
        return any(
            len(each.members) > self._most_seen.get(each.description, 0)
            for each in classes
        )

    def is_plainly_met(self, look: Look, problem: Problem) -> bool:
        """Whether it is about named things only, and holds with each in full view.

        No further view could then change that.
        """
        if self._classes(look) or self.missing(look) or self.doubts(look):
            return False
        for thing in look.scene.objects:
            is_plain = thing.presence != "hidden" and not thing.doubtful
            if thing.name in self._named and (not is_plain or thing.lacks_depth):
                return False
        return bool(self._named) and holds(self._pack.domain, problem) is True

    def doubts(self, look: Look) -> list[Finding]:
        """Why a goal that holds on this look's facts still cannot be called reached."""
        classes = self._classes(look)
        findings = self._unmeasured(look)
        for each in classes:
            before = self._most_seen.get(each.description, 0)
            now = len(each.members)
            if now < before:
                message = (
                    f"{counted(before, each.description)} had been seen, "
                    f"and the last look shows {now}"
                )
                findings.append(Finding("lost-object", message))
            elif not now and each.required:
                findings.append(
                    Finding("empty-class", f"no {each.description} was ever seen")
                )
        if classes:
            for x, y in look.scene.blind_spots:
                message = (
                    f"no view shows the table at ({x:.2f}, {y:.2f}), "
                    "where an object could be"
                )
                findings.append(Finding("blind-spot", message))
        return findings

    def _unmeasured(self, look: Look) -> list[Finding]:
        """The facts that nothing measured, and that the goal is not known to hold
        without.
        """

        def holds_without(facts: Set[Fact]) -> bool:
            problem = replace(
                look.problem, goal=self.condition, unknown=look.problem.unknown | facts
            )
            return holds(self._pack.domain, problem) is True

        doubtful = self._unproved.keys() | look.assumed
        if not doubtful or holds_without(doubtful):
            return []
        spared: set[Fact] = set()
        findings = []
        for fact in sorted(doubtful):
            if holds_without(spared | {fact}):
                spared.add(fact)
            else:
                findings.append(self._unmeasured_fact(fact, look))
        return findings

    def _unmeasured_fact(self, fact: Fact, look: Look) -> Finding:
        if fact[0] in self._pack.functions:
            what = self._pack.say_fact(fact)
        else:
            what = "that " + self._pack.say_fact(fact, fact in look.problem.init)
        message = f"nothing has measured {what}"
        fix = f"have '{fact[0]}' read"
        if self._counts:
            fix = f"in domain.toml, give '{fact[0]}' a measure"
        if step := self._unproved.get(fact):
            fix += (
                f', or add proves = ["{fact[0]}"] to the action '
                f"'{step.action}' if its success is proof"
            )
        else:
            fix += ", or state the fact with --given"
        return Finding(
            "unmeasured-fact", message, fix=fix, details={"fact": form(*fact)}
        )

    def grounds(self, look: Look) -> str:
        """What a completion rests on."""
        facts = goal_facts(
            self._pack.domain, replace(look.problem, goal=self.condition)
        )
        specs = {**self._pack.predicates, **self._pack.functions}
        remembered = {thing.name for thing in look.scene.objects if thing.tracked}
        tracked = []
        for fact in sorted(facts & look.problem.init):
            is_unmeasured = specs[fact[0]].source in ("tracked", "given")
            if is_unmeasured or remembered.intersection(fact[1:]):
                tracked.append(self._pack.say_fact(fact))
        by_model = {fact[0] for fact in facts if specs[fact[0]].measure == BY_MODEL}
        steps = [self._pack.say_step(step) for step in dict.fromkeys(self._believed)]
        if len(steps) > 4:
            steps = [*steps[:3], f"{len(steps) - 3} more"]

        reason = f"the goal holds on a fresh observation (look {look.number})"
        if tracked:
            reason += f"; it rests on tracked facts: {listed(tracked)}"
        if by_model:
            reason += f"; a model read {listed(sorted(by_model))} from the picture"
        if steps:
            reason += f"; no reading confirmed these steps: {listed(steps)}"
        return reason
