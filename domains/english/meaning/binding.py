"""Turn the clauses of one reading into demands on the objects of one scene."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from planproof.domains.english.grammar.syntax import (
    ADVICE,
    Clause,
    CountSense,
    Empty,
    Keep,
    MoveClause,
    Place,
    PushClause,
    Reading,
    Refusal,
    Take,
    Things,
    Topic,
    Tower,
    Unstack,
)
from planproof.domains.english.meaning.counts import with_counts_settled
from planproof.domains.english.meaning.demands import (
    Demand,
    PutDown,
    PutIn,
    PutOn,
    Stay,
    TakeOff,
    ToSide,
    Vacate,
    check_consistent,
    places,
)
from planproof.domains.english.meaning.exclusions import (
    all_but,
    check_kept,
    kept_out,
    spared,
)
from planproof.domains.english.meaning.precedence import reconciled
from planproof.domains.english.meaning.reference import Referents
from planproof.domains.english.meaning.selection import Selection, is_plural
from planproof.domains.english.meaning.subjects import Subjects
from planproof.domains.english.meaning.targets import Destination, Targets, only_site
from planproof.domains.english.meaning.towers import merged, tower
from planproof.domains.english.meaning.traits import Every, fits
from planproof.domains.english.scene import SceneDescription
from planproof.domains.pack import Pack
from planproof.domains.words import listed


def bind(reading: Reading, scene: SceneDescription, pack: Pack) -> tuple[Demand, ...]:
    """Raises Refusal where the scene does not bear the reading out."""
    binder = _Binder(Referents(scene, pack))
    for clause, following in zip(reading, [*reading[1:], None], strict=True):
        sequel = (
            following.things
            if isinstance(following, MoveClause | Tower | PushClause)
            else None
        )
        binder.add(
            clause, goes_on=sequel is not None and sequel.pronoun in ("it", "them")
        )
    check_kept(binder.limited, binder.demands)
    demands = reconciled(binder.demands)
    check_consistent(demands)
    return demands


class _Binder:
    def __init__(self, referents: Referents) -> None:
        self.referents = referents
        self.subjects, self.targets = Subjects(referents), Targets(referents)
        self.demands: list[Demand] = []
        self.limited: list[Vacate] = []
        """What `only`, `exactly` and `all but` keep out."""

    def add(self, clause: Clause, goes_on: bool) -> None:
        """`goes_on` if the next clause says what to do with `it` or `them`."""
        earlier, limited = list(self.demands), list(self.limited)
        match clause:
            case Topic(noun):
                self.referents.topic = self.referents.last_categories[False] = (
                    noun.categories
                )
                if clause.names_containers:
                    self.referents.container_words.add("noun")
            case MoveClause():
                self._move(clause)
            case Take(things, out):
                taken = self.subjects.resolve(things)
                if goes_on:
                    return
                self._take_out(taken, out)
            case Keep(things):
                self._keep(things)
            case Empty():
                self._empty(clause, goes_on)
            case Tower():
                self._tower(clause)
            case Unstack(things):
                self.demands += map(TakeOff, self.subjects.resolve(things))
            case PushClause(things, side):
                self.demands += [
                    ToSide(each, side) for each in self.subjects.resolve(things)
                ]
            case _:
                assert_never(clause)
        if isinstance(clause, MoveClause | PushClause):
            added = self.demands[len(earlier) :]
            self.demands[len(earlier) :] = with_counts_settled(
                added, earlier, _count_sense(clause)
            )
        if not isinstance(clause, Keep):
            self._check_sources(earlier, self.demands[len(earlier) :])
        self.referents.sources.clear()
        self.referents.origins = set()
        filled = [
            c
            for d in self.demands[len(earlier) :]
            if isinstance(d, PutIn)
            for c in d.containers
        ]
        if again := [
            limit.container.name for limit in limited if limit.container in filled
        ]:
            raise Refusal(
                f"The instruction limits what goes in {again[0]}, and then adds to it. {ADVICE}"
            )

    def _check_sources(
        self, earlier: Sequence[Demand], added: Sequence[Demand]
    ) -> None:
        """`The things in the tray` are those of the first look. Were those put there since meant too?"""
        for source, trait in self.referents.sources:
            for demand in earlier:
                for thing in demand.things.members:
                    now = places(Stay(demand.things), thing)
                    arrives = (
                        places(demand, thing) & source
                        and not now & source
                        and fits(trait, thing)
                    )
                    # In an exchange, they clearly were not.
                    if arrives and not any(
                        now & places(other, thing) for other in added
                    ):
                        raise Refusal(
                            f"It is not clear whether {thing.name} is to be moved twice."
                        )

    def _move(self, move: MoveClause) -> None:
        previous = self.subjects.latest
        self.referents.destination = self.targets.foreseen(move.place)
        if spare := spared(move):
            (whole,) = self.subjects.resolve(replace(move.things, exceptions=()))
            things = self.subjects.latest = [all_but(self.referents, whole, spare)]
            self.referents.mentioned[-1:] = things
        else:
            things = self.subjects.resolve(move.things)
        self.referents.destination = ()
        self.referents.origins = {
            thing.inside for selection in things for thing in selection.members
        }
        if move.exceptions_trail and not any(selection.is_rest for selection in things):
            self._check_reach_of_exceptions(move)
        if move.place.relation == "under" and not (spare or move.limit):
            top = only_site(
                self.targets.resolve(Place("on", move.place.things), previous)
            ).base
            if top is None or is_plural([top]) or is_plural(things):
                raise Refusal("Only one item can be directly under another.")
            self.demands.append(PutOn(top, things[0]))
            return
        sites = self.targets.resolve(move.place, previous)
        if spare or move.limit:
            limit = kept_out(
                self.referents,
                move,
                things,
                [] if move.place.relation == "under" else sites,
            )
            if any(
                isinstance(d, PutIn) and limit.container in d.containers
                for d in self.demands
            ):
                raise Refusal(
                    f"The instruction fills {limit.container.name}, and then limits it. {ADVICE}"
                )
            self.demands.append(limit)
            self.limited.append(limit)
        if move.respectively:
            if len(things) != len(sites):
                raise Refusal(
                    f"'Respectively' pairs {len(things)} kinds of thing with {len(sites)} places."
                )
            for selection, site in zip(things, sites, strict=True):
                self._put([selection], site)
        elif (
            move.place.things
            and move.place.things[0].determiner == "each"
            and _are_counts(move.things)
        ):
            self._put(things, sites[0])
            for site in sites[1:]:
                self._put(self.subjects.resolve(move.things), site)
        else:
            site = only_site(sites)
            if (
                site.base
                and site.base.variables
                and any(p.determiner == "each" for p in move.things.phrases)
            ):
                # In "each can on a cube", every can has a cube of its own.
                self.referents.mentioned[-1] = bases = replace(
                    site.base, variables=(), quantified=True
                )
                self.demands.append(PutOn(merged(things), bases))
            else:
                self._put(things, site)

    def _check_reach_of_exceptions(self, move: MoveClause) -> None:
        """In `cubes in A and balls in B, except the red ones`, red cubes may or may not be meant."""
        among = [
            thing
            for d in self.demands
            if isinstance(d, PutIn)
            for thing in d.things.members
        ]
        for phrase in move.things.exceptions if among else ():
            try:
                also = sorted(self.referents.select(phrase, among=among)[0].names)
            except Refusal:
                continue
            raise Refusal(
                f"It is not clear whether the exception also covers {listed(also)}."
            )

    def _put(self, things: list[Selection], site: Destination) -> None:
        if site.base is not None:
            if not is_plural(things):
                self.demands.append(
                    PutOn(replace(things[0], quantified=False), site.base)
                )
            elif is_plural([site.base]):
                self.demands.append(PutOn(merged(things), site.base))
            else:
                self.demands += tower(self.referents, things, (), site)
            return
        if site.unspecified and is_plural(things):
            names = listed([container.name for container in site.containers], "or")
            raise Refusal(f"It is not clear which of them goes into {names}.")
        for selection in things:
            colors = {container.color for container in site.containers}
            if site.matching and (
                odd := [t.name for t in selection.members if t.color not in colors]
            ):
                raise Refusal(
                    f"No container has the same colour as {listed(odd, 'or')}."
                )
            inside = PutIn(selection, site.containers, site.matching)
            self.demands.append(inside if site.containers else PutDown(selection))

    def _tower(self, clause: Tower) -> None:
        previous = self.subjects.latest
        pool = self.subjects.resolve(clause.things) if clause.things else []
        if (
            not clause.said_to_be_one
            and len(pool) > 1
            and all(len(s.terms) > 1 for s in pool)
        ):
            raise Refusal(
                "It is not clear whether they make one stack, or one for each kind."
            )
        site = (
            only_site(self.targets.resolve(clause.place, previous))
            if clause.place
            else None
        )
        if site and site.base and is_plural([site.base]):
            raise Refusal("A tower can stand on only one thing.")
        if len(pool) == 1 and _lists_its_members(clause):
            among = pool[0].members
            named = [
                s
                for level in clause.levels
                for s in self.referents.select(level.phrase, among=among)
            ]
            members = [
                thing for thing in among if any(thing.name in s.names for s in named)
            ]
            if len(members) < len(among):
                self.referents.mentioned[:] = [
                    s for s in self.referents.mentioned if s is not pool[0]
                ]
                pool = self.subjects.latest = [pool[0].only(members)]
        self.demands += tower(self.referents, pool, clause.levels, site, clause.by_size)

    def _take_out(self, taken: list[Selection], out: bool) -> None:
        if not out:
            raise Refusal(
                f"The instruction does not say where to put the {taken[0].label}."
            )
        for selection in taken:
            lifted = [thing for thing in selection.members if thing.inside or thing.on]
            if len(lifted) < max(1, len(selection.variables)):
                raise Refusal(
                    f"No {selection.label} is in or on anything that it could be taken from."
                )
            bound = Selection.of(selection.label, lifted)
            self.demands.append(PutDown(replace(bound, variables=selection.variables)))

    def _keep(self, things: Things) -> None:
        # Containers never move anyway.
        phrases = tuple(
            phrase
            for phrase in things.phrases
            if not self.referents.is_container(phrase)
        )
        if things.phrases and not phrases:
            return
        try:
            kept = self.subjects.resolve(replace(things, phrases=phrases))
        except Refusal:
            # There may well be nothing else to leave alone.
            kinds = [kind for phrase in phrases for kind in phrase.kinds]
            if (
                kinds
                and not things.exceptions
                and all(kind.is_bare_rest for kind in kinds)
            ):
                return
            raise
        if any(selection.variables for selection in kept):
            raise Refusal(f"Say which {kept[0].label} is to stay where it is.")
        self.demands += map(Stay, kept)

    def _empty(self, clause: Empty, goes_on: bool) -> None:
        containers = [
            t
            for p in clause.containers
            for s in self.referents.select(p, True)
            for t in s.members
        ]
        names = listed([container.name for container in containers], "or")
        inside = [
            item
            for item in self.referents.items
            if any(item.inside == c.name for c in containers)
        ]
        if goes_on and not inside:
            raise Refusal(f"There is nothing in {names}.")
        contents = [Selection.of(f"thing in {names}", inside)] if inside else []
        self.subjects.latest = contents = self.subjects.without(
            contents, clause.exceptions
        )
        self.referents.mentioned += contents
        if clause.place:
            self._put(contents, only_site(self.targets.resolve(clause.place, [])))
        anything = Selection("thing", Every(()), self.referents.items, quantified=True)
        for exception in self.subjects.excepted:
            anything = anything.minus(Selection.of(exception.label, exception.members))
        self.demands += [Vacate(anything, container) for container in containers]


def _count_sense(clause: MoveClause | PushClause) -> CountSense | None:
    if isinstance(clause, PushClause):
        return None
    if clause.limit or spared(clause):
        return "in all"
    if clause.sense is None and any(
        phrase.determiner == "each" for phrase in clause.place.things
    ):
        return "each"
    return clause.sense


def _lists_its_members(clause: Tower) -> bool:
    """In `the cubes from bottom to top: red, green, blue`, the list says which cubes. Not so with `all`."""
    phrases = clause.things.phrases if clause.things else ()
    loose = bool(phrases) and all(
        p.determiner in ("the", "none") and not p.count for p in phrases
    )
    return loose and any(level.ends_list for level in clause.levels)


def _are_counts(things: Things) -> bool:
    """`A cube in each tray` takes a cube for every tray."""
    return bool(things.phrases) and all(
        p.determiner == "count" for p in things.phrases + things.also
    )
