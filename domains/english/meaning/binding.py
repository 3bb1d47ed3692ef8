"""Turn the clauses of one reading into demands on the objects of one scene."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import assert_never

from planproof.domains.english.grammar.arranging import EVERYTHING, is_everything
from planproof.domains.english.grammar.sentences import AS_LISTED
from planproof.domains.english.grammar.syntax import (
    ADVICE,
    Clause,
    CountSense,
    Empty,
    Forbid,
    Keep,
    LineUp,
    MoveClause,
    Operate,
    Order,
    Phrase,
    Place,
    PushClause,
    Reading,
    Refusal,
    Swap,
    Take,
    Things,
    Topic,
    Tower,
    Unclear,
    Unstack,
)
from planproof.domains.english.meaning.arranging import (
    in_place_of,
    lined_up,
    put_by,
    swapped,
    together,
)
from planproof.domains.english.meaning.constraints import (
    Meaning,
    Stage,
    sparing,
    undone,
)
from planproof.domains.english.meaning.counts import with_counts_settled
from planproof.domains.english.meaning.demands import (
    Demand,
    Hold,
    InRow,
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
from planproof.domains.english.meaning.operating import operated
from planproof.domains.english.meaning.precedence import reconciled
from planproof.domains.english.meaning.reference import Referents
from planproof.domains.english.meaning.selection import Selection, is_plural, members_of
from planproof.domains.english.meaning.subjects import Subjects
from planproof.domains.english.meaning.targets import (
    Destination,
    Targets,
    only_destination,
)
from planproof.domains.english.meaning.towers import merged, set_down, tower
from planproof.domains.english.meaning.traits import Every, fits
from planproof.domains.english.scene import Referent, SceneDescription
from planproof.domains.pack import Pack
from planproof.domains.words import listed


def bind(reading: Reading, scene: SceneDescription, pack: Pack) -> Meaning:
    """Raises Refusal where the scene does not bear the reading out."""
    binder = _Binder(Referents(scene, pack))
    turns = _turns(reading)
    clauses = [clause for clause in reading if not isinstance(clause, Order)]
    turn_of: list[float] = []
    for clause, following, turn in zip(
        clauses, [*clauses[1:], None], turns, strict=True
    ):
        if _is_a_heading(clause, following):
            continue
        binder.add(clause, goes_on=_refers_back(following))
        turn_of += [turn] * (len(binder.demands) - len(turn_of))
    if AS_LISTED in reading:
        turn_of = list(range(len(binder.demands)))
    check_kept(binder.limited, binder.demands)
    said = sparing(binder.demands, binder.forbidden)
    stages = tuple(
        tuple(demand for demand, own in zip(said, turn_of, strict=True) if own == turn)
        for turn in sorted(set(turn_of))
    )
    on_the_way = undone(stages)
    demands = reconciled([demand for demand in said if demand not in on_the_way])
    check_consistent(demands)
    return Meaning(
        demands,
        tuple(binder.forbidden),
        _as_reconciled(stages, demands),
        tuple(on_the_way),
    )


def _turns(reading: Reading) -> list[float]:
    """For each clause but the words of order, a number that is less for an earlier one."""
    turns = []
    count = 0
    turn = 0.0
    is_operated = False
    for clause in reading:
        if not isinstance(clause, Order):
            # "Open it, put that in, and close it" has an order that no word gives.
            if isinstance(clause, Operate):
                if is_operated and abs(turn) < inf:
                    turn = count = count + 1
                is_operated = True
            turns.append(turn)
            continue
        count += clause.when == "then"
        turn = {"first": -inf, "last": inf}.get(clause.when, count)
    return turns


def _as_reconciled(
    stages: Sequence[Stage], demands: Sequence[Demand]
) -> tuple[Stage, ...]:
    """Without the things that a demand has given up to another."""
    result = []
    for stage in stages:
        result.append(tuple(_reconciled_form(demand, demands) for demand in stage))
    return tuple(result)


def _reconciled_form(demand: Demand, demands: Sequence[Demand]) -> Demand:
    for other in demands:
        is_same = replace(other, things=demand.things) == demand
        if is_same and other.things.label == demand.things.label:
            return other
    return demand


def _is_a_heading(clause: Clause, following: Clause | None) -> bool:
    """In `tidy up: put everything in the tray`, what follows says how."""
    if not (isinstance(clause, MoveClause) and isinstance(following, MoveClause)):
        return False
    is_vague = clause.place.relation == "away"
    return is_vague and is_everything(following.things) and is_everything(clause.things)


def _refers_back(clause: Clause | None) -> bool:
    """Whether it says what to do with `it` or `them`."""
    said: Sequence[Things | None] = ()
    if isinstance(clause, MoveClause | Tower | PushClause | LineUp | Take):
        said = [clause.things]
    elif isinstance(clause, Swap):
        said = clause.things
    return any(things and things.pronoun in ("it", "them") for things in said)


def _filled_by(demands: Sequence[Demand]) -> list[Referent]:
    containers: list[Referent] = []
    for demand in demands:
        if isinstance(demand, PutIn):
            containers += demand.containers
    return containers


class _Binder:
    def __init__(self, referents: Referents) -> None:
        self.referents = referents
        self.subjects = Subjects(referents)
        self.targets = Targets(referents)
        self.demands: list[Demand] = []
        self.limited: list[Vacate] = []
        """What `only`, `exactly` and `all but` keep out."""
        self.forbidden: list[Demand] = []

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
            case Take(things):
                taken = self.subjects.resolve(things)
                if goes_on:
                    return
                self._take(taken, clause)
            case Swap(both):
                pair = [
                    each for things in both for each in self.subjects.resolve(things)
                ]
                self.demands += swapped(pair, self.referents.scene)
            case LineUp():
                self._line_up(clause)
            case Operate():
                self.demands += operated(clause, self.subjects)
            case Forbid():
                self._forbid(clause)
            case Order():
                pass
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
        if not isinstance(clause, Keep | Forbid):
            self._check_sources(earlier, self.demands[len(earlier) :])
        self.referents.sources.clear()
        self.referents.origins = set()
        filled = _filled_by(self.demands[len(earlier) :])
        for limit in limited:
            if limit.container in filled:
                raise Refusal(
                    f"The instruction limits what goes in {limit.container.name}, "
                    f"and then adds to it. {ADVICE}"
                )

    def _check_sources(
        self, earlier: Sequence[Demand], added: Sequence[Demand]
    ) -> None:
        """`The things in the tray` are those of the first look.

        Were those put there since meant too?
        """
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
                            f"It is not clear whether {thing.name} "
                            "is to be moved twice."
                        )

    def _move(self, move: MoveClause) -> None:
        previous = self.subjects.latest
        things = self._things_to_move(move)
        is_limited = bool(spared(move) or move.limit)
        if move.place.relation == "under" and not is_limited:
            self._put_under(things, move.place, previous)
            return
        if move.place.relation == "by":
            if is_limited or move.respectively:
                raise Refusal(f"It is not clear which things go there. {ADVICE}")
            self._put_by(things, move.place, previous)
            return
        destinations = self.targets.resolve(move.place, previous)
        if is_limited:
            self._limit(move, things, destinations)
        is_for_each = move.place.things and move.place.things[0].determiner == "each"
        if move.respectively:
            if len(things) != len(destinations):
                raise Refusal(
                    f"'Respectively' pairs {len(things)} kinds of thing "
                    f"with {len(destinations)} places."
                )
            for selection, destination in zip(things, destinations, strict=True):
                self._put([selection], destination)
        elif is_for_each and _are_counts(move.things):
            self._put(things, destinations[0])
            for destination in destinations[1:]:
                self._put(self.subjects.resolve(move.things), destination)
        else:
            destination = only_destination(destinations)
            base = destination.base
            says_each = any(
                phrase.determiner == "each" for phrase in move.things.phrases
            )
            if base and base.variables and says_each:
                # In "each can on a cube", every can has a cube of its own.
                bases = replace(base, variables=(), quantified=True)
                self.referents.mentioned[-1] = bases
                self.demands.append(PutOn(merged(things), bases))
            else:
                self._put(things, destination)

    def _things_to_move(self, move: MoveClause) -> list[Selection]:
        self.referents.destination = self.targets.foreseen(move.place)
        if spare := spared(move):
            (whole,) = self.subjects.resolve(replace(move.things, exceptions=()))
            things = self.subjects.latest = [all_but(self.referents, whole, spare)]
            self.referents.mentioned[-1:] = things
        else:
            things = self.subjects.resolve(move.things)
        self.referents.destination = ()
        self.referents.origins = {thing.inside for thing in members_of(things)}
        if move.exceptions_trail and not any(selection.is_rest for selection in things):
            self._check_reach_of_exceptions(move)
        return things

    def _put_by(
        self, things: list[Selection], place: Place, previous: list[Selection]
    ) -> None:
        if place.points_back and self.targets.last and self.targets.last.containers:
            raise Unclear("It is not clear what 'it' stands for. Name it.")
        landmarks = self.referents.landmarks(place, members_of(previous))
        if place.way != "in_place_of":
            self.demands += put_by(things, place.way, landmarks)
            return
        members = members_of(things)
        if len(members) != 1 or landmarks[0].holds or members[0] == landmarks[0]:
            raise Refusal(f"That cannot go where {landmarks[0].name} is.")
        self.demands.append(in_place_of(members[0], landmarks[0], self.referents.scene))

    def _line_up(self, clause: LineUp) -> None:
        if any(isinstance(demand, InRow) for demand in self.demands):
            raise Refusal("The built-in reader can ask for only one row.")
        said = clause.things
        if said.pronoun == "them" and not self.subjects.latest:
            said = replace(EVERYTHING, exceptions=said.exceptions)
        things = self.subjects.resolve(said)
        if clause.is_pair:
            self.demands += together(things)
        else:
            self.demands += lined_up(things, clause.direction)

    def _forbid(self, clause: Forbid) -> None:
        """What it names is not thereby spoken for."""
        if clause.place.relation not in ("in", "on", "in-last", "there", "table"):
            raise Refusal(f"Say where it should go, rather than where not. {ADVICE}")
        latest, mentioned = self.subjects.latest, list(self.referents.mentioned)
        last = self.targets.last
        phrases = tuple(map(_as_a_class, clause.things.phrases))
        things = self.subjects.resolve(replace(clause.things, phrases=phrases))
        place = replace(
            clause.place, things=tuple(map(_as_a_class, clause.place.things))
        )
        for destination in self.targets.resolve(place, latest):
            for selection in things:
                selection = replace(selection, variables=())
                if destination.base is None:
                    self.forbidden.append(set_down(selection, destination))
                else:
                    self.forbidden.append(PutOn(selection, destination.base))
        self.referents.mentioned[:] = mentioned
        self.targets.last = last

    def _put_under(
        self, things: list[Selection], place: Place, previous: list[Selection]
    ) -> None:
        destinations = self.targets.resolve(Place("on", place.things), previous)
        top = only_destination(destinations).base
        if top is None or is_plural([top]) or is_plural(things):
            raise Refusal("Only one item can be directly under another.")
        self.demands.append(PutOn(top, things[0]))

    def _limit(
        self, move: MoveClause, things: list[Selection], destinations: list[Destination]
    ) -> None:
        """Keep all else out of the container."""
        if move.place.relation == "under":
            destinations = []
        limit = kept_out(self.referents, move, things, destinations)
        if limit.container in _filled_by(self.demands):
            raise Refusal(
                f"The instruction fills {limit.container.name}, "
                f"and then limits it. {ADVICE}"
            )
        self.demands.append(limit)
        self.limited.append(limit)

    def _check_reach_of_exceptions(self, move: MoveClause) -> None:
        """In `cubes in A and balls in B, except the red ones`, red cubes may or may not
        be meant.
        """
        among = members_of(
            demand.things for demand in self.demands if isinstance(demand, PutIn)
        )
        if not among:
            return
        for phrase in move.things.exceptions:
            try:
                also = sorted(self.referents.select(phrase, among=among)[0].names)
            except Refusal:
                continue
            raise Refusal(
                f"It is not clear whether the exception also covers {listed(also)}."
            )

    def _put(self, things: list[Selection], destination: Destination) -> None:
        if destination.base is not None:
            if not is_plural(things):
                self.demands.append(
                    PutOn(replace(things[0], quantified=False), destination.base)
                )
            elif is_plural([destination.base]):
                self.demands.append(PutOn(merged(things), destination.base))
            else:
                self.demands += tower(self.referents, things, (), destination)
            return
        if destination.unspecified and is_plural(things):
            names = listed(
                [container.name for container in destination.containers], "or"
            )
            raise Refusal(f"It is not clear which of them goes into {names}.")
        colors = {container.color for container in destination.containers}
        for selection in things:
            if destination.matching:
                odd = [
                    each.name for each in selection.members if each.color not in colors
                ]
                if odd:
                    raise Refusal(
                        f"No container has the same colour as {listed(odd, 'or')}."
                    )
            self.demands.append(set_down(selection, destination))

    def _tower(self, clause: Tower) -> None:
        previous = self.subjects.latest
        pool: list[Selection] = []
        if clause.things:
            pool = self.subjects.resolve(clause.things)
        could_be_several = len(pool) > 1 and all(len(each.terms) > 1 for each in pool)
        if could_be_several and not clause.said_to_be_one:
            raise Refusal(
                "It is not clear whether they make one stack, or one for each kind."
            )
        destination = None
        if clause.place:
            destination = only_destination(self.targets.resolve(clause.place, previous))
            if destination.base and is_plural([destination.base]):
                raise Refusal("A tower can stand on only one thing.")
        if len(pool) == 1 and _lists_its_members(clause):
            (whole,) = pool
            members = self._listed_members(clause, whole)
            if len(members) < len(whole.members):
                mentioned = self.referents.mentioned
                mentioned[:] = [each for each in mentioned if each is not whole]
                pool = self.subjects.latest = [whole.only(members)]
        self.demands += tower(
            self.referents, pool, clause.levels, destination, clause.by_size
        )

    def _listed_members(self, clause: Tower, whole: Selection) -> list[Referent]:
        names: set[str] = set()
        for level in clause.levels:
            for selection in self.referents.select(level.phrase, among=whole.members):
                names |= selection.names
        return [thing for thing in whole.members if thing.name in names]

    def _take(self, taken: list[Selection], clause: Take) -> None:
        if not clause.out:
            if clause.is_pointed_out or is_plural(taken):
                raise Refusal(
                    f"The instruction does not say where to put the {taken[0].label}."
                )
            self.demands.append(Hold(taken[0]))
            return
        for selection in taken:
            lifted = [thing for thing in selection.members if thing.inside or thing.on]
            if len(lifted) < max(1, len(selection.variables)):
                raise Refusal(
                    f"No {selection.label} is in or on anything "
                    "that it could be taken from."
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
        containers: list[Referent] = []
        for phrase in clause.containers:
            containers += members_of(self.referents.select(phrase, holds=True))
        container_names = [container.name for container in containers]
        names = listed(container_names, "or")
        inside = [
            item for item in self.referents.items if item.inside in container_names
        ]
        if goes_on and not inside:
            raise Refusal(f"There is nothing in {names}.")
        contents = [Selection.of(f"thing in {names}", inside)] if inside else []
        self.subjects.latest = contents = self.subjects.without(
            contents, clause.exceptions
        )
        self.referents.mentioned += contents
        if clause.place:
            self._put(
                contents, only_destination(self.targets.resolve(clause.place, []))
            )
        anything = Selection("thing", Every(()), self.referents.items, quantified=True)
        for exception in self.subjects.excepted:
            anything = anything.minus(Selection.of(exception.label, exception.members))
        self.demands += [Vacate(anything, container) for container in containers]


def _as_a_class(phrase: Phrase) -> Phrase:
    """After `not`, `a cube` and `any cube` are every cube."""
    if phrase.determiner == "any" or (
        phrase.determiner == "count" and phrase.count == 1
    ):
        return replace(phrase, determiner="all", count=None)
    if phrase.determiner == "count":
        raise Refusal(f"A prohibition cannot have a count. {ADVICE}")
    return phrase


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
    """In `the cubes from bottom to top: red, green, blue`, the list says which cubes.

    Not so with `all`.
    """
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
