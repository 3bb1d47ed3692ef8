"""Write demands as a PDDL goal, through the pack's goal templates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from planproof.domains.english.grammar.syntax import NoSkill
from planproof.domains.english.meaning.demands import (
    Demand,
    Hold,
    InRow,
    Operated,
    Pile,
    PutBy,
    PutDown,
    PutIn,
    PutOn,
    Stay,
    TakeOff,
    ToSide,
    Vacate,
)
from planproof.domains.english.meaning.selection import Selection
from planproof.domains.english.meaning.traits import (
    Has,
    Is,
    Lacks,
    Trait,
    every,
    joined,
    written,
)
from planproof.domains.english.scene import Referent
from planproof.domains.loader import load_pack
from planproof.domains.locate import built_in_packs
from planproof.domains.pack import Pack
from planproof.verifier import And, Condition, Exists, Forall, Imply, Not, Or, Parameter
from planproof.verifier.pddl.conditions import conjuncts, free_variables, substitute

X, Y = "?x", "?y"


@dataclass(frozen=True)
class _Choice:
    """One object of a count."""

    variable: str
    among: Selection
    containers: frozenset[str]


def goal_of(demands: Sequence[Demand], pack: Pack, at_rest: bool = True) -> Condition:
    writer = _Writer(pack)
    choices = _choices(demands)
    conditions = []
    for demand in demands:
        conditions += writer.conditions(demand)
    is_holding = any(isinstance(demand, Hold) for demand in demands)
    empties = any(isinstance(demand, Vacate | TakeOff) for demand in demands)
    if at_rest and empties and not is_holding:
        # A thing in the gripper is in no container and on nothing, yet the job is not
        # done.
        conditions.append(writer.goal("at-rest"))
    guards = {}
    for index, choice in enumerate(choices):
        distinct = [
            Lacks(Is(term)) for term in _rivals(choice, choices[:index], demands)
        ]
        guards[choice.variable] = written(
            every([choice.among.trait, *distinct]), choice.variable, pack
        )
    return joined(And, writer.nested(guards, conditions))


def conditions_of(demand: Demand, pack: Pack) -> list[Condition]:
    """One for each thing that it is about now, where it is about definite things."""
    things = demand.things
    has_choice = isinstance(demand, PutOn) and bool(demand.bases.variables)
    if things.variables or has_choice or isinstance(demand, Pile):
        return [goal_of([demand], pack, at_rest=False)]
    named = replace(demand, things=things.only(things.members))
    return _Writer(pack).conditions(named)


def _choices(demands: Sequence[Demand]) -> list[_Choice]:
    choices: dict[str, _Choice] = {}
    for demand in demands:
        selections = [demand.things]
        containers: frozenset[str] = frozenset()
        if isinstance(demand, PutOn):
            selections.insert(0, demand.bases)
        elif isinstance(demand, Pile):
            selections.insert(0, demand.foot)
        elif isinstance(demand, PutIn):
            containers = frozenset(each.name for each in demand.containers)
        for selection in selections:
            for variable in selection.variables:
                choices.setdefault(variable, _Choice(variable, selection, containers))
    # A variable's class may name an earlier variable, so they are declared in the order
    # they were made.
    return sorted(
        choices.values(),
        key=lambda choice: (len(choice.variable), choice.variable[2:], choice.variable),
    )


def _rivals(
    choice: _Choice, earlier: Sequence[_Choice], demands: Sequence[Demand]
) -> Iterator[str]:
    """What it must differ from. Things in different containers differ anyway."""
    for other in earlier:
        apart = (
            choice.containers
            and other.containers
            and not choice.containers & other.containers
        )
        if choice.among.names & other.among.names and not apart:
            yield other.variable
    for demand in demands:
        named = not demand.things.variables and not demand.things.quantified
        if (
            named
            and isinstance(demand, PutIn)
            and choice.containers & {c.name for c in demand.containers}
        ):
            yield from sorted(demand.things.names & choice.among.names)


class _Writer:
    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.types = (pack.object_types.get("item", "object"),)

    def goal(self, template: str, *terms: str) -> Condition:
        if template in self.pack.goals:
            return self.pack.goal(template, *terms)
        message = (
            f"The pack '{self.pack.name}' has no '{template}' under [goals], "
            "which this needs."
        )
        able = [name for name in built_in_packs() if template in load_pack(name).goals]
        if able:
            message += f" Try --domain {able[-1]}."
        raise NoSkill(message)

    def conditions(self, demand: Demand) -> list[Condition]:
        things, goal = demand.things, self.goal
        match demand:
            case PutIn(_, containers, False):
                return self._each(
                    things, joined(Or, [goal("put-in", X, c.name) for c in containers])
                )
            case PutIn(_, containers):
                return self._each(things, self._in_own_color(containers))
            case PutOn(_, bases) if len(bases.terms) == 1 or bases.variables:
                return self._each(
                    things,
                    joined(Or, [goal("put-on", X, base) for base in bases.terms]),
                )
            case PutOn(_, bases):
                return self._each(things, self._on_one_of(bases.taken))
            case PutDown():
                return self._each(things, goal("put-down", X))
            case TakeOff():
                return self._each(things, goal("take-off", X))
            case ToSide(_, side):
                return self._each(things, goal(f"to-{side}", X))
            case PutBy(_, relation, landmarks):
                template = f"put-{relation.replace('_', '-')}"
                names = [landmark.name for landmark in landmarks]
                return self._each(things, goal(template, X, *names))
            case InRow():
                return self._each(things, goal("line-up", X))
            case Hold():
                return self._each(replace(things, quantified=False), goal("hold", X))
            case Operated(_, how):
                return self._each(things, goal(how, X))
            case Vacate(_, container):
                return self._each(things, Not(goal("put-in", X, container.name)))
            case Pile(_, foot):
                above = every([things.trait, Lacks(Is(foot.variables[0]))])
                return [self._forall(above, self._on_one_of(things.trait))]
            case Stay():
                return [self._stay(thing, things.trait) for thing in things.members]
            case _:
                assert_never(demand)

    def _in_own_color(self, containers: Sequence[Referent]) -> Condition:
        options = []
        for container in containers:
            if container.color:
                has_color = written(Has("color", container.color), X, self.pack)
                options.append(And((has_color, self.goal("put-in", X, container.name))))
        return joined(Or, options)

    def _stay(self, thing: Referent, trait: Trait) -> Condition:
        if thing.on:
            place = self.goal("put-on", thing.name, thing.on)
        elif thing.inside:
            place = self.goal("put-in", thing.name, thing.inside)
        else:
            place = self.goal("put-down", thing.name)
        # Whether it is one of "the rest" can depend on which things a count takes.
        open_parts = []
        for part, sign in conjuncts(written(trait, thing.name, self.pack)):
            if free_variables(part):
                open_parts.append(part if sign else Not(part))
        if not open_parts:
            return place
        return Imply(joined(And, open_parts), place)

    def _on_one_of(self, bases: Trait) -> Condition:
        on = joined(And, [written(bases, Y, self.pack), self.goal("put-on", X, Y)])
        return Exists((Parameter(Y, self.types),), on)

    def _each(self, things: Selection, condition: Condition) -> list[Condition]:
        if things.quantified:
            return [self._forall(things.trait, condition)]
        return [substitute(condition, {X: term}) for term in things.terms]

    def _forall(self, trait: Trait, condition: Condition) -> Condition:
        guard = written(trait, X, self.pack)
        if guard != And():
            condition = Imply(guard, condition)
        return Forall((Parameter(X, self.types),), condition)

    def nested(
        self, guards: dict[str, Condition], conditions: list[Condition]
    ) -> list[Condition]:
        """Each condition goes right inside the last variable that it needs, so that
        evaluation prunes.
        """
        for variable in reversed(guards):
            inner = [
                condition
                for condition in conditions
                if variable in free_variables(condition)
            ]
            position = conditions.index(inner[0]) if inner else len(conditions)
            conditions = [
                condition for condition in conditions if condition not in inner
            ]
            inner.sort(key=lambda condition: isinstance(condition, Exists | Forall))
            body = joined(And, [guards[variable], *inner])
            conditions.insert(
                position, Exists((Parameter(variable, self.types),), body)
            )
        return conditions
