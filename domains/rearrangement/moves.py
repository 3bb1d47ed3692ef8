"""What it takes to make some ground facts true: which items move, by which steps, and what is in the way.

The pack's predicates and actions are found through the measurements and skills that they are bound to.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from planproof.domains.english.read_back.goal import read_back
from planproof.domains.pack import Pack
from planproof.domains.words import listed
from planproof.verifier import Atom, Fact, Problem, Step
from planproof.verifier.explanation.unmet import Miss, misses
from planproof.verifier.grounding.formula import Literal
from planproof.verifier.semantics.state import TRUE, State
from planproof.verifier.semantics.task import PlanningTask

PICK, TO_TABLE = "pick", "place-on-table"
PLACING = {"inside": "place-in", "rests-on": "place-on", "rests-on-table": TO_TABLE}
"""The skill that brings about each measurement."""
PUSH, PUSH_ASIDE = "push", "push-aside"
_SIDES = {"left-side": "left", "right-side": "right"}


class Moves:
    def __init__(
        self,
        pack: Pack,
        problem: Problem,
        untouchable: Collection[str] = (),
        push_aside: bool = False,
    ) -> None:
        """With `push_aside`, a neighbour that can be pushed out of the way is not picked up for that."""
        self.pack, self.problem, self.untouchable = pack, problem, untouchable
        self.state = State(PlanningTask(pack.domain, problem))
        self._stuck: dict[str, list[str]] = {}
        self._faults: dict[tuple[str, ...], list[str]] = {}
        calls = [
            (PUSH_ASIDE, *fact[1:]) for fact in self.facts("in-the-way") if push_aside
        ]
        self.asides = [call for call in calls if not self._push_faults(call)]

    def measure(self, fact: Fact) -> str | None:
        return self.pack.predicates[fact[0]].measure

    def facts(self, measure: str) -> list[Fact]:
        name = self.pack.measured_by(measure)
        return sorted(fact for fact in self.state.facts if fact[0] == name)

    def is_met(self, literal: Literal) -> bool:
        truth = self.state.fact(literal.fact)
        return (truth if literal.positive else TRUE - truth) == TRUE

    @cached_property
    def held(self) -> list[str]:
        return [fact[1] for fact in self.facts("held")]

    @cached_property
    def blocks(self) -> dict[str, list[Fact]]:
        """For each item, the facts whose first object has to go before it can be picked up."""
        blocks: dict[str, list[Fact]] = {}
        for fact in self.facts("rests-on") + self.facts("in-the-way"):
            if (PUSH_ASIDE, *fact[1:]) not in self.asides:
                blocks.setdefault(fact[2], []).append(fact)
        return blocks

    @cached_property
    def slot_of(self) -> dict[str, str]:
        """The container in which each item takes up room. One that is stacked takes up none."""
        stacked = {fact[1] for fact in self.facts("rests-on")}
        return {
            fact[1]: fact[2] for fact in self.facts("inside") if fact[1] not in stacked
        }

    def placing(self, literal: Literal) -> tuple[str, ...] | None:
        """The skill that makes the literal true, and its arguments."""
        skill = PLACING.get(self.measure(literal.fact) or "")
        return (skill, *literal.fact[1:]) if skill and literal.positive else None

    def pushes(self, literals: Iterable[Literal]) -> list[tuple[str, ...]]:
        """For each item that is on the wrong side, the skill that takes it across, and its arguments."""
        return [
            (PUSH, literal.fact[1], side)
            for literal in literals
            if (side := _SIDES.get(self.measure(literal.fact) or ""))
            and literal.positive
            and not self.is_met(literal)
            and self.pack.carried_out_by(PUSH)
        ]

    def movers(
        self, literals: Iterable[Literal], also: Iterable[str] = ()
    ) -> list[str]:
        """The items to pick up: those that are out of place, and those that have to make way."""
        movers = [*self.held, *also]
        for literal in literals:
            if self.pushes([literal]):
                movers += self._load(literal.fact[1])
            elif len(literal.fact) > 1 and not self.is_met(literal):
                movers.append(literal.fact[1])
                if literal.positive and self.measure(literal.fact) == "rests-on":
                    movers += self._load(literal.fact[2])
        movers = list(dict.fromkeys(movers))
        for name in movers:
            movers += [
                fact[1] for fact in self.blocks.get(name, ()) if fact[1] not in movers
            ]
        return movers

    def _load(self, name: str) -> list[str]:
        return [
            fact[1]
            for fact in self.blocks.get(name, ())
            if self.measure(fact) == "rests-on"
        ]

    def obstacles(
        self, literals: Sequence[Literal], movers: Sequence[str]
    ) -> list[str]:
        """Whatever no order of steps can get around, in English."""
        found: list[str] = []
        for name in movers:
            found += self.why_stuck(name)
        for literal in literals:
            if (placing := self.placing(literal)) and placing[1] in movers:
                found += self._static_faults(placing)
        pushes = self.pushes(literals)
        for push in pushes:
            found += self._push_faults(push)
        for fact in self.facts("bars-way") if pushes else ():
            _, other, item, side = fact
            if (
                (PUSH, item, side) in pushes
                and (PUSH, other, side) not in pushes
                and other not in movers
            ):
                found.append(self.pack.say_fact(fact))
        return list(dict.fromkeys(found + self._split_stacks(literals)))

    def _split_stacks(self, literals: Sequence[Literal]) -> list[str]:
        """A stack stands in one place, so its items cannot be sent to different ones."""
        wanted: dict[str | None, dict[str, Fact]] = {measure: {} for measure in PLACING}
        for fact, positive in literals:
            if positive and self.measure(fact) in PLACING:
                wanted[self.measure(fact)][fact[1]] = fact
        bases, places, found = (
            wanted["rests-on"],
            wanted["rests-on-table"] | wanted["inside"],
            [],
        )
        for name in bases.keys() & wanted["inside"].keys():
            below, seen = name, set()
            while below in bases and below not in seen:
                seen.add(below)
                below = bases[below][2]
                if below in places and places[below][2:] != places[name][2:]:
                    both = listed(
                        [
                            self.pack.say_fact(places[name]),
                            self.pack.say_fact(places[below]),
                        ]
                    )
                    found.append(f"{name} cannot be above {below} while {both}")
        return sorted(found)

    def why_stuck(self, name: str) -> list[str]:
        if name in self.held:
            return []
        if name in self.untouchable:
            return [f"{name} would have to move, but the instruction says to leave it"]
        if name not in self._stuck:
            boxed_in = [ring] if (ring := self.ring(name)) else []
            self._stuck[name] = self._static_faults((PICK, name)) + boxed_in
        return self._stuck[name]

    def _push_faults(self, call: tuple[str, ...]) -> list[str]:
        """The first is enough: what does not slide has no way either."""
        return (
            self.why_stuck(call[1])
            if call[1] in self.untouchable
            else self._static_faults(call)[:1]
        )

    def ring(self, name: str) -> str | None:
        """In English, the items that each wait for another to go first, if this is one of them."""
        paths: list[list[Fact]] = [[fact] for fact in self.blocks.get(name, ())]
        seen = set()
        for path in paths:
            blocker = path[-1][1]
            if blocker == name:
                ring = sorted(path, key=lambda fact: fact[2])
                return f"{ring[0][2]} is boxed in: {listed([self.pack.say_fact(fact) for fact in ring])}"
            if blocker not in seen:
                seen.add(blocker)
                paths += ([*path, fact] for fact in self.blocks.get(blocker, ()))
        return None

    def shortfalls(
        self, literals: Iterable[Literal], movers: Collection[str]
    ) -> dict[str, tuple[int, float]]:
        """For each container that is too full: how many slots are needed, and how many there are."""
        placings = [
            placing
            for literal in literals
            if (placing := self.placing(literal)) and placing[1] in movers
        ]
        stacked = {
            placing[1] for placing in placings if placing[0] == PLACING["rests-on"]
        }
        entering = [
            p[2] for p in placings if p[0] == PLACING["inside"] and p[1] not in stacked
        ]
        room, found = self.pack.measured_by("room"), {}
        for container in dict.fromkeys(entering):
            if room and (room, container) in self.problem.values:
                free = self.problem.values[room, container] + sum(
                    self.slot_of.get(m) == container for m in movers
                )
                if entering.count(container) > free:
                    found[container] = (entering.count(container), free)
        return found

    def _static_faults(self, call: tuple[str, ...]) -> list[str]:
        """The preconditions that fail for good, if they do for every action that has this skill."""
        if call not in self._faults:
            faults = [
                self._faults_of(Step(action, call[1:]))
                for action in self.pack.carried_out_by(call[0])
            ]
            self._faults[call] = min(faults, key=len, default=[])
        return self._faults[call]

    def _faults_of(self, step: Step) -> list[str]:
        domain = self.pack.domain
        parameters = domain.actions[step.action].parameters
        if len(parameters) != len(step.args):
            return []
        binding = {
            parameter.name: arg
            for parameter, arg in zip(parameters, step.args, strict=True)
        }
        found = misses(self.state, domain.actions[step.action].precondition, binding)
        return [
            self._say(miss)
            for miss in found
            if domain.is_static(miss.condition) or miss.unknown
        ]

    def _say(self, miss: Miss) -> str:
        condition = miss.condition if miss.unknown else miss.literal
        if isinstance(miss.condition, Atom):
            text = self.pack.say_fact(
                miss.condition.ground({}), miss.unknown or not miss.wanted
            )
            return f"it is not known whether {text}" if miss.unknown else text
        text = read_back(self.pack, condition).removesuffix(".")
        return f"it is not {'known whether' if miss.unknown else 'so that'} {text[0].lower()}{text[1:]}"
