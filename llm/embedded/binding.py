"""Turn the clauses of one reading into demands on the objects of one scene."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from planproof.domains import Pack, listed
from planproof.llm.embedded.demands import (
    Demand,
    PutDown,
    PutIn,
    PutOn,
    Stay,
    TakeOff,
    Vacate,
    check_consistent,
)
from planproof.llm.embedded.reference import Referents
from planproof.llm.embedded.selection import Selection, label_of
from planproof.llm.embedded.syntax import (
    Clause,
    Empty,
    Keep,
    Move,
    Phrase,
    Place,
    Reading,
    Refusal,
    Take,
    Things,
    Tower,
    Unstack,
)
from planproof.llm.embedded.targets import Site, Targets
from planproof.llm.embedded.towers import merged, tower
from planproof.llm.embedded.traits import Every, every, some
from planproof.perception.scene import Scene


def bind(reading: Reading, scene: Scene, pack: Pack) -> tuple[Demand, ...]:
    """Raises Refusal where the scene does not bear the reading out."""
    binder = _Binder(Referents(scene, pack))
    for clause, following in zip(reading, [*reading[1:], None], strict=True):
        binder.add(clause, following)
    demands = binder.finish()
    check_consistent(demands)
    return demands


class _Binder:
    def __init__(self, referents: Referents) -> None:
        self.referents = referents
        self.targets = Targets(referents)
        self.demands: list[Demand] = []
        self.subject: list[Selection] = []
        """What `it` and `them` stand for."""
        self.excepted: list[Selection] = []
        """What `which` stands for."""

    def add(self, clause: Clause, following: Clause | None) -> None:
        goes_on = isinstance(following, Move | Tower) and following.things is not None
        goes_on = goes_on and getattr(following, "things").pronoun in ("it", "them")  # noqa: B009
        match clause:
            case Move():
                self._move(clause)
            case Take(things, out):
                taken = self._things(things)
                if not goes_on:
                    self._take_out(taken, out)
            case Keep(things):
                self._keep(things)
            case Empty():
                self._empty(clause, goes_on)
            case Tower():
                previous = self.subject
                pool = self._things(clause.things) if clause.things else []
                sites = self.targets.resolve(clause.place, previous) if clause.place else []
                self.demands += tower(self.referents, pool, clause.levels, _one_site(sites))
            case Unstack(things):
                self.demands += map(TakeOff, self._things(things))
            case _:
                assert_never(clause)

    def _things(self, things: Things) -> list[Selection]:
        if things.pronoun:
            found = self.excepted if things.pronoun == "which" else self.subject
            if not found or (things.pronoun == "it" and _is_plural(found)):
                raise Refusal(f"It is not clear what '{things.pronoun}' stands for.")
            self.subject = found
            return found
        found, mentioned = [], self.referents.mentioned
        before = len(mentioned)
        for phrase in things.phrases:
            if self.referents.is_container(phrase):
                raise Refusal(f"The arm does not move a {label_of(phrase.kinds, self.referents.pack)}.")
            selections = self.referents.select(phrase)
            found += selections
            mentioned += selections
        self.subject = mentioned[before:] = self._except(found, things.exceptions)
        return self.subject

    def _except(self, found: list[Selection], exceptions: Sequence[Phrase]) -> list[Selection]:
        among = list({thing.name: thing for s in found for thing in s.members}.values())
        whole = some(selection.trait for selection in found)
        self.excepted = []
        for exception in (s for phrase in exceptions for s in self.referents.select(phrase, among=among)):
            if exception.variables:
                raise Refusal(f"Say which {exception.label} is the exception.")
            self.excepted.append(replace(exception, trait=every([whole, exception.trait])))
            found = [selection.minus(exception) for selection in found]
        for selection in found:
            if len(selection.members) < max(1, len(selection.variables)):
                raise Refusal(f"The exceptions leave no {selection.label} to move.")
        return found

    def _move(self, move: Move) -> None:
        previous, earlier = self.subject, list(self.demands)
        things = self._things(move.things)
        if move.exceptions_trail:
            self._check_reach_of_exceptions(move, earlier)
        if move.place.relation == "under":
            if _is_plural(things) or len(move.place.things) != 1:
                raise Refusal("Only one thing can be directly under another.")
            top = _one_site(self.targets.resolve(Place("on", move.place.things), previous))
            if top is None or top.base is None or _is_plural([top.base]):
                raise Refusal("Only one item can be directly on top of another.")
            self.demands.append(PutOn(top.base, things[0]))
            return
        sites = self.targets.resolve(move.place, previous)
        if move.respectively:
            if len(things) != len(sites):
                raise Refusal(f"'Respectively' pairs {len(things)} kinds of thing with {len(sites)} places.")
            for selection, site in zip(things, sites, strict=True):
                self._put([selection], site)
        elif len(sites) > 1 and all(selection.variables for selection in things):
            # "A cube in each tray" takes a cube for every tray.
            self._put(things, sites[0])
            for site in sites[1:]:
                self._put(self._things(move.things), site)
        elif only := _one_site(sites):
            self._put(things, only)

    def _check_reach_of_exceptions(self, move: Move, earlier: Sequence[Demand]) -> None:
        """In `cubes in A and balls in B, except the red ones`, red cubes may or may not be meant."""
        among = [thing for demand in earlier if isinstance(demand, PutIn) for thing in demand.things.members]
        for phrase in move.things.exceptions if among else ():
            try:
                also = self.referents.select(phrase, among=among)
            except Refusal:
                continue
            if not any(selection.is_rest for selection in self.subject):
                raise Refusal(
                    f"It is not clear whether the exception also covers {listed(sorted(also[0].names))}."
                )

    def _put(self, things: list[Selection], site: Site) -> None:
        if site.base is not None:
            if not _is_plural(things):
                self.demands.append(PutOn(replace(things[0], quantified=False), site.base))
            elif _is_plural([site.base]):
                self.demands.append(PutOn(merged(things), site.base))
            else:
                self.demands += tower(self.referents, things, (), site)
            return
        if site.unspecified and len(site.containers) > 1 and _is_plural(things):
            names = listed([container.name for container in site.containers], "or")
            raise Refusal(f"It is not clear whether they all go into the same one of {names}.")
        for selection in things:
            colors = {container.color for container in site.containers}
            if site.matching and (odd := [t.name for t in selection.members if t.color not in colors]):
                raise Refusal(f"No container has the same colour as {listed(odd, 'or')}.")
            self.demands.append(
                PutIn(selection, site.containers, site.matching) if site.containers else PutDown(selection)
            )

    def _take_out(self, taken: list[Selection], out: bool) -> None:
        if not out:
            raise Refusal(f"The instruction does not say where to put the {taken[0].label}.")
        for selection in taken:
            lifted = [thing for thing in selection.members if thing.inside or thing.on]
            if len(lifted) < max(1, len(selection.variables)):
                raise Refusal(
                    f"No {selection.label} is in a container, and the instruction names no place for it."
                )
            bound = Selection.of(selection.label, lifted)
            self.demands.append(PutDown(replace(bound, variables=selection.variables)))

    def _keep(self, things: Things) -> None:
        # Containers never move, and there may well be nothing else to leave alone.
        phrases = tuple(phrase for phrase in things.phrases if not self.referents.is_container(phrase))
        if things.phrases and not phrases:
            return
        try:
            kept = self._things(replace(things, phrases=phrases))
        except Refusal:
            if (
                all(any(a.kind == "other" for a in kind.adjectives) for p in phrases for kind in p.kinds)
                and phrases
            ):
                return
            raise
        if any(selection.variables for selection in kept):
            raise Refusal(f"Say which {kept[0].label} is to stay where it is.")
        self.demands += map(Stay, kept)

    def _empty(self, clause: Empty, goes_on: bool) -> None:
        containers = [t for p in clause.containers for s in self.referents.select(p, True) for t in s.members]
        names = [container.name for container in containers]
        inside = [thing for thing in self.referents.items if thing.inside in names]
        contents = [Selection.of(f"thing in {listed(names, 'or')}", inside)] if inside else []
        self.subject = self._except(contents, clause.exceptions)
        self.referents.mentioned += self.subject
        if clause.place and (site := _one_site(self.targets.resolve(clause.place, []))) and self.subject:
            self._put(self.subject, site)
        if goes_on and not inside:
            raise Refusal(f"There is nothing in {listed(names, 'or')}.")
        anything = Selection("thing", Every(()), self.referents.items, quantified=True)
        for exception in self.excepted:
            anything = anything.minus(Selection.of(exception.label, exception.members))
        self.demands += [Vacate(anything, container) for container in containers]

    def finish(self) -> tuple[Demand, ...]:
        """A clause gives way to what is to stay; `the rest` also to later clauses; emptying, to filling."""
        finished: list[Demand] = []
        for index, demand in enumerate(self.demands):
            things = demand.things
            for other_index, other in enumerate(self.demands):
                if other.things is not demand.things and _gives_way(demand, other, other_index > index):
                    reduced = things.minus(other.things)
                    # If nothing is left, the clauses contradict each other, which is reported as such.
                    things = reduced if reduced.members or isinstance(demand, Vacate) else things
            if things.is_rest and len({id(d.things) for d in self.demands}) < 2:
                raise Refusal(f"It is not clear what the {things.label} is other than.")
            finished.append(replace(demand, things=things))
        if not finished:
            raise Refusal("The instruction asks for nothing to be moved.")
        return tuple(finished)


def _gives_way(demand: Demand, other: Demand, other_is_later: bool) -> bool:
    if isinstance(demand, Vacate):
        return isinstance(other, Stay) or (
            isinstance(other, PutIn) and other.containers == (demand.container,)
        )
    if isinstance(other, Vacate) or other.things.is_rest:
        return False
    if demand.things.is_rest:
        return other_is_later
    return isinstance(other, Stay) and isinstance(demand, PutIn | PutDown | TakeOff)


def _is_plural(selections: Sequence[Selection]) -> bool:
    return sum(len(selection.terms) for selection in selections) > 1


def _one_site(sites: Sequence[Site]) -> Site | None:
    if len(sites) > 1:
        raise Refusal("The instruction names several places, but not which thing goes to which.")
    return sites[0] if sites else None
