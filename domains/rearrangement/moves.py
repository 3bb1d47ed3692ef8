"""What it takes to make some ground facts true.

Which items move, by which steps, and what is in the way? The pack's predicates and
actions are found through the measurements and skills that they are bound to.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from planproof.domains.english.read_back.goal import read_back
from planproof.domains.pack import Pack
from planproof.domains.words import listed
from planproof.verifier import Atom, Fact, Problem, Step
from planproof.verifier.explanation.unmet import Miss, misses
from planproof.verifier.grounding.formula import Literal
from planproof.verifier.semantics.state import FALSE, TRUE, State
from planproof.verifier.semantics.task import PlanningTask

PICK, TO_TABLE = "pick", "place-on-table"
PLACING = {
    "inside": "place-in",
    "rests-on": "place-on",
    "rests-on-table": TO_TABLE,
    "stands": "place-by",
    "between": "place-between",
    "in-place-of": "place-in-place-of",
    "in-row": "place-in-row",
}
"""The skill that brings about each measurement."""
PUSH, PUSH_ASIDE = "push", "push-aside"
DISPLACING = (PICK, PUSH, PUSH_ASIDE)
"""The skills that take an item from where it is."""
OPERATING = {
    "open": "open-drawer",
    "closed": "close-drawer",
    "knob-on": "turn-on",
    "knob-off": "turn-off",
}
"""The skill that brings about each measurement of a thing that stays where it is."""
_SIDES = {"left-side": "left", "right-side": "right"}


class Moves:
    def __init__(
        self,
        pack: Pack,
        problem: Problem,
        untouchable: Collection[str] = (),
        push_aside: bool = False,
    ) -> None:
        """With `push_aside`, a neighbour is pushed out of the way if it can be.

        Otherwise it is picked up.
        """
        self.pack = pack
        self.problem = problem
        self.untouchable = untouchable
        self.state = State(PlanningTask(pack.domain, problem))
        self._stuck: dict[str, list[str]] = {}
        self._faults: dict[tuple[str, ...], list[str]] = {}
        calls = []
        if push_aside:
            calls = [(PUSH_ASIDE, *fact[1:]) for fact in self.facts("in-the-way")]
        self.asides = [call for call in calls if not self._push_faults(call)]

    def measure(self, fact: Fact) -> str | None:
        return self.pack.predicates[fact[0]].measure

    def facts(self, measure: str) -> list[Fact]:
        name = self.pack.measured_by(measure)
        return sorted(fact for fact in self.state.facts if fact[0] == name)

    def is_met(self, literal: Literal) -> bool:
        wanted = TRUE if literal.positive else FALSE
        return self.state.fact(literal.fact) == wanted

    @cached_property
    def held(self) -> list[str]:
        return [fact[1] for fact in self.facts("held")]

    @cached_property
    def blocks(self) -> dict[str, list[Fact]]:
        """For each item, the facts whose first object must go before it is picked."""
        blocks: dict[str, list[Fact]] = {}
        for fact in self.facts("rests-on") + self.facts("in-the-way"):
            if (PUSH_ASIDE, *fact[1:]) not in self.asides:
                blocks.setdefault(fact[2], []).append(fact)
        return blocks

    @cached_property
    def slot_of(self) -> dict[str, str]:
        """The container in which each item takes up room. A stacked one takes none."""
        stacked = {fact[1] for fact in self.facts("rests-on")}
        return {
            fact[1]: fact[2] for fact in self.facts("inside") if fact[1] not in stacked
        }

    def placing(self, literal: Literal) -> tuple[str, ...] | None:
        """The skill that makes the literal true, and its arguments."""
        skill = PLACING.get(self.measure(literal.fact) or "")
        if skill and literal.positive:
            return (skill, *literal.fact[1:])
        return None

    def placings(
        self, literals: Iterable[Literal], movers: Collection[str]
    ) -> list[tuple[str, ...]]:
        """The placings that put one of the movers where the literals want it."""
        found = []
        for literal in literals:
            placing = self.placing(literal)
            if placing and placing[1] in movers:
                found.append(placing)
        return found

    def pushes(self, literals: Iterable[Literal]) -> list[tuple[str, ...]]:
        """The skill, with its arguments, that takes each item to the side wanted."""
        found: list[tuple[str, ...]] = []
        for literal in literals:
            side = _SIDES.get(self.measure(literal.fact) or "")
            if not side or not literal.positive or self.is_met(literal):
                continue
            if self.pack.carried_out_by(PUSH):
                found.append((PUSH, literal.fact[1], side))
        return found

    def operations(self, literals: Iterable[Literal]) -> list[tuple[str, ...]]:
        """Those that the literals ask for, and the opening of a drawer that is used."""
        found: list[tuple[str, ...]] = []
        inside = {fact[1]: fact[2] for fact in self.facts("inside")}
        is_open = {fact[1] for fact in self.facts("open")}
        for literal in literals:
            measure = self.measure(literal.fact) or ""
            # A knob that looks off is turned back all the same.
            is_done = self.is_met(literal) and measure != "knob-off"
            if is_done or not self.pack.has_fixtures:
                continue
            if measure in OPERATING and literal.positive:
                found.append((OPERATING[measure], literal.fact[1]))
            used = [inside.get(name) for name in literal.fact[1:2]]
            if measure == "inside":
                used.append(literal.fact[2])
            found += [(OPERATING["open"], n) for n in used if n and n not in is_open]
        return list(dict.fromkeys(found))

    def in_the_way_of(self, operations: Collection[tuple[str, ...]]) -> list[Fact]:
        facts = self.facts("blocks-drawer")
        return [fact for fact in facts if (OPERATING["open"], fact[2]) in operations]

    def is_item(self, name: str) -> bool:
        return self.problem.objects.get(name) == self.pack.object_types.get("item")

    def movers(
        self, literals: Sequence[Literal], also: Iterable[str] = ()
    ) -> list[str]:
        """The items to pick up: those out of place, and those that must make way."""
        movers = [*self.held, *also]
        fixed = {
            each.fact[1] for each in literals if self.measure(each.fact) in OPERATING
        }
        blocking = self.in_the_way_of(self.operations(literals))
        movers += [fact[1] for fact in blocking if self.is_item(fact[1])]
        followers: dict[str, list[str]] = {}
        for literal in literals:
            measure = self.measure(literal.fact)
            if literal.positive and measure in ("stands", "between"):
                for landmark in literal.fact[2:]:
                    followers.setdefault(landmark, []).append(literal.fact[1])
            elif literal.positive and measure == "in-place-of":
                there = self.facts(measure)
                movers += [
                    f[1] for f in there if f[2] == literal.fact[2] and f != literal.fact
                ]
            if len(literal.fact) == 2 and literal.fact[1] in fixed:
                continue
            if self.pushes([literal]):
                movers += self._load(literal.fact[1])
            elif len(literal.fact) > 1 and not self.is_met(literal):
                movers.append(literal.fact[1])
                is_stacking = literal.positive and measure == "rests-on"
                if is_stacking and not self.has_wide_top(literal.fact[2]):
                    movers += self._load(literal.fact[2])
        movers = list(dict.fromkeys(movers))
        for name in movers:
            blockers = [fact[1] for fact in self.blocks.get(name, ())]
            for other in (*blockers, *followers.get(name, ())):
                if other not in movers:
                    movers.append(other)
        return movers

    def has_wide_top(self, name: str) -> bool:
        return (self.pack.measured_by("wide-top"), name) in self.state.facts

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
        for placing in self.placings(literals, movers):
            found += self._static_faults(placing)
        operations = self.operations(literals)
        for operation in operations:
            found += self._static_faults(operation)
        for fact in self.in_the_way_of(operations):
            if not self.is_item(fact[1]) or self.why_stuck(fact[1]):
                found.append(self.pack.say_fact(fact))
        pushes = self.pushes(literals)
        for push in pushes:
            found += self._push_faults(push)
        if pushes:
            found += self._barred_ways(pushes, movers)
        return list(dict.fromkeys(found + self._split_stacks(literals)))

    def _barred_ways(
        self, pushes: Collection[tuple[str, ...]], movers: Sequence[str]
    ) -> list[str]:
        """What stands in the way of a push, and stays there."""
        found = []
        for fact in self.facts("bars-way"):
            _, other, item, side = fact
            if (
                (PUSH, item, side) in pushes
                and (PUSH, other, side) not in pushes
                and other not in movers
            ):
                found.append(self.pack.say_fact(fact))
        return found

    def _split_stacks(self, literals: Sequence[Literal]) -> list[str]:
        """A stack stands in one place, so its items cannot go to different ones."""
        wanted: dict[str | None, dict[str, Fact]] = {measure: {} for measure in PLACING}
        for fact, positive in literals:
            if positive and self.measure(fact) in PLACING:
                wanted[self.measure(fact)][fact[1]] = fact
        bases = wanted["rests-on"]
        places = wanted["rests-on-table"] | wanted["inside"]
        found = []
        for name in bases.keys() & wanted["inside"].keys():
            below = name
            seen = set()
            while below in bases and below not in seen:
                seen.add(below)
                below = bases[below][2]
                if below in places and places[below][2:] != places[name][2:]:
                    facts = places[name], places[below]
                    both = listed([self.pack.say_fact(fact) for fact in facts])
                    found.append(f"{name} cannot be above {below} while {both}")
        return sorted(found)

    def why_stuck(self, name: str) -> list[str]:
        if name in self.held:
            return []
        if name in self.untouchable:
            return [f"{name} would have to move, but the instruction says to leave it"]
        if name not in self._stuck:
            reasons = list(self._static_faults((PICK, name)))
            if ring := self.ring(name):
                reasons.append(ring)
            self._stuck[name] = reasons
        return self._stuck[name]

    def _push_faults(self, call: tuple[str, ...]) -> list[str]:
        """The first is enough: what does not slide has no way either."""
        if call[1] in self.untouchable:
            return self.why_stuck(call[1])
        return self._static_faults(call)[:1]

    def ring(self, name: str) -> str | None:
        """In English, the items that each wait for another, if this is one of them."""
        paths: list[list[Fact]] = [[fact] for fact in self.blocks.get(name, ())]
        seen = set()
        for path in paths:
            blocker = path[-1][1]
            if blocker == name:
                ring = sorted(path, key=lambda fact: fact[2])
                said = listed([self.pack.say_fact(fact) for fact in ring])
                return f"{ring[0][2]} is boxed in: {said}"
            if blocker not in seen:
                seen.add(blocker)
                paths += ([*path, fact] for fact in self.blocks.get(blocker, ()))
        return None

    def shortfalls(
        self, literals: Iterable[Literal], movers: Collection[str]
    ) -> dict[str, tuple[int, float]]:
        """For each container that is too full: the slots it needs, and those it has."""
        placings = self.placings(literals, movers)
        stacked = {call[1] for call in placings if call[0] == PLACING["rests-on"]}
        entering = []
        for call in placings:
            if call[0] == PLACING["inside"] and call[1] not in stacked:
                entering.append(call[2])
        room = self.pack.measured_by("room")
        found = {}
        for container in dict.fromkeys(entering):
            if room and (room, container) in self.problem.values:
                leaving = sum(self.slot_of.get(name) == container for name in movers)
                free = self.problem.values[room, container] + leaving
                needed = entering.count(container)
                if needed > free:
                    found[container] = (needed, free)
        return found

    def _static_faults(self, call: tuple[str, ...]) -> list[str]:
        """The preconditions that fail for good, if no action of the skill can run."""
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
        clause = text[0].lower() + text[1:]
        if miss.unknown:
            return f"it is not known whether {clause}"
        return f"it is not so that {clause}"
