"""Resolve phrases against a scene, remembering what earlier phrases named."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count, groupby

from planproof.domains.english.grammar.syntax import (
    ADVICE,
    Adjective,
    CountSense,
    Kind,
    Phrase,
    Place,
    Refusal,
    Restriction,
)
from planproof.domains.english.meaning import locating
from planproof.domains.english.meaning.ranking import narrowed
from planproof.domains.english.meaning.selection import (
    Selection,
    absent,
    close_call,
    inventory,
    label_of,
    members_of,
)
from planproof.domains.english.meaning.traits import (
    Lacks,
    Trait,
    every,
    fits,
    some,
    trait_of,
)
from planproof.domains.english.scene import Referent, SceneDescription
from planproof.domains.pack import Pack
from planproof.domains.words import listed
from planproof.verifier.finding import counted

_BY_POSITION = ("side", "extreme", "empty")
TABLE = "the table"
Pool = Sequence[Referent]


class Referents:
    def __init__(self, scene: SceneDescription, pack: Pack) -> None:
        self.scene = scene
        self.pack = pack
        self.items = tuple(thing for thing in scene.objects if not thing.holds)
        self.containers = tuple(thing for thing in scene.objects if thing.holds)
        self.variables = (
            f"?{letter}{n or ''}"
            for n in count()
            for letter in "abcdefghijklmnopqrstuvw"
        )
        self.mentioned: list[Selection] = []
        """The items spoken for so far. `The rest` is whatever they leave."""
        self.named_containers: list[Referent] = []
        self.last_categories: dict[bool, tuple[str, ...]] = {True: (), False: ()}
        """What `one` stands for, among containers (True) and among items."""
        self.topic: tuple[str, ...] = ()
        """After `sort the cans:`, the rest are cans."""
        self.sources: list[tuple[frozenset[str], Trait]] = []
        """Where this clause takes things from, and which."""
        self.destination: tuple[str, ...] = ()
        """The containers that this clause fills, or `TABLE`."""
        self.origins: set[str | None] = set()
        """The containers that this clause's things are in now, with None for the table.
        """
        self.container_words: set[str] = set()
        """How containers were named so far: `noun`, and the kinds of adjective."""

    def is_container(self, phrase: Phrase) -> bool | None:
        """None where its noun leaves that open."""
        noun = phrase.kinds[0].noun
        if noun.name:
            return any(thing.name == noun.name for thing in self.containers)
        if noun.categories:
            # A real dish holds things if it is hollow, whatever the words around its
            # name suggest.
            real = [
                thing
                for thing in self.scene.objects
                if thing.naming and fits(trait_of(phrase.kinds[0]), thing)
            ]
            if len({thing.holds for thing in real}) == 1:
                return real[0].holds
            return self.pack.categories[noun.categories[0]].holds
        if noun.stands_in:
            return None
        return False

    def select(
        self, phrase: Phrase, holds: bool = False, among: Pool | None = None
    ) -> list[Selection]:
        """One selection for each part of the phrase that must have a member."""
        if phrase.per_color:
            selections = []
            for colored in self._per_color(phrase):
                selections += self.select(colored, holds, among)
            return selections
        if holds:
            self._check_names_container(phrase)
        kinds = list(phrase.kinds)
        if among is None:
            kinds = [self._with_noun(kind, holds) for kind in kinds]
        is_count = phrase.determiner == "count"
        if is_count and phrase.count != 1 and len(kinds) > 1 and not phrase.partitive:
            raise Refusal(
                f"It is not clear whether {phrase.count} means of each kind, or in all."
            )
        if phrase.another and not self._has_antecedent(kinds, holds):
            raise Refusal("It is not clear what 'another' is in addition to.")
        chosen = self._parts(phrase, kinds, holds, among)
        if among is None:
            categories = chain.from_iterable(kind.noun.categories for kind in kinds)
            self.last_categories[holds] = tuple(dict.fromkeys(categories))
        if holds:
            self.named_containers += members_of(chosen)
        return chosen

    def _parts(
        self, phrase: Phrase, kinds: list[Kind], holds: bool, among: Pool | None
    ) -> list[Selection]:
        runs = groupby(kinds, lambda kind: _part_key(phrase, kind))
        parts = [list(run) for _, run in runs]
        total = phrase.count
        if not total or phrase.determiner == "count" or len(parts) <= 1:
            return [self._part(phrase, part, holds, among) for part in parts]
        # The number is of all the parts together, and not of each.
        uncounted = replace(phrase, count=None)
        chosen = [self._part(uncounted, part, holds, among) for part in parts]
        found = [thing.name for thing in members_of(chosen)]
        if len(found) != total:
            raise Refusal(
                f"The instruction speaks of {total}, "
                f"but there are {len(found)}: {listed(found)}."
            )
        return chosen

    def _has_antecedent(self, kinds: Sequence[Kind], holds: bool) -> bool:
        if holds:
            return bool(self.named_containers)
        if self.mentioned:
            return True
        in_place = [
            thing for thing in self.items if (thing.inside or TABLE) in self.destination
        ]
        for kind in kinds:
            if kind.noun.word and any(
                fits(trait_of(kind), thing) for thing in in_place
            ):
                return True
        return False

    def _per_color(self, phrase: Phrase) -> list[Phrase]:
        """One phrase for each colour that such things come in here."""
        (kind,) = phrase.kinds
        if phrase.restrictions or any(
            adjective.kind != "size" for adjective in kind.adjectives
        ):
            raise Refusal(
                f"It is not clear which colours 'of each colour' covers. {ADVICE}"
            )
        found = [
            thing for thing in self.items if fits(trait_of(kind), thing) is not False
        ]
        if not found:
            raise absent(label_of([kind], self.pack), self.scene, self.pack)
        if unknown := [thing.name for thing in found if thing.color is None]:
            raise Refusal(f"The colour of {listed(unknown)} could not be measured.")
        colors = dict.fromkeys(
            Adjective("color", thing.color) for thing in found if thing.color
        )
        sense = phrase.sense or "each"
        phrases = []
        for color in colors:
            colored = replace(kind, adjectives=(*kind.adjectives, color))
            phrases.append(
                replace(phrase, kinds=(colored,), per_color=False, sense=sense)
            )
        return phrases

    def _check_names_container(self, phrase: Phrase) -> None:
        """`The left` is a tray only after `the right tray`, and `the largest` after
        `the smallest tray`.
        """
        for kind in phrase.kinds:
            said = {
                adjective.kind
                for adjective in (*kind.adjectives, *phrase.trailing_adjectives)
            }
            if kind.noun.word:
                self.container_words |= {"noun", *said}
                continue
            if ranks := said & {"side", "extreme"}:
                clear = ranks <= self.container_words
            else:
                only_containers = not any(
                    fits(trait_of(kind), item) for item in self.items
                )
                clear = "noun" in self.container_words or (
                    said == {"color"} and only_containers
                )
            if not clear:
                words = " ".join(
                    adjective.value or adjective.kind for adjective in kind.adjectives
                )
                raise Refusal(
                    f"It is not clear that '{words}' stands for a container. {ADVICE}"
                )

    def _with_noun(self, kind: Kind, holds: bool) -> Kind:
        noun, earlier = kind.noun, self.last_categories[holds]
        if kind.is_bare_rest and self.topic and not holds:
            return replace(kind, noun=replace(noun, categories=self.topic))
        if (
            not noun.word
            and not earlier
            and Adjective("color", "orange") in kind.adjectives
        ):
            raise absent("category called orange", self.scene, self.pack)
        if noun.stands_in:
            return replace(kind, noun=replace(noun, categories=earlier))
        return kind

    def _part(
        self, phrase: Phrase, kinds: list[Kind], holds: bool, among: Pool | None
    ) -> Selection:
        adjectives = [*kinds[0].adjectives, *phrase.trailing_adjectives]
        label = label_of(kinds, self.pack, phrase.trailing_adjectives)
        trait = some(map(trait_of, kinds))
        pool = self._pool(holds, among)
        members = tuple(thing for thing in pool if fits(trait, thing))
        selection = Selection(label, trait, members, quantified=True)
        is_bare_count = phrase.determiner == "count" and kinds[0].noun.stands_in
        if is_bare_count and not (adjectives or holds):
            # After "two red cans", "one" and "another" are red cans too.
            selection = self._counted_class() or selection
        whole_class = phrase.is_universal(kinds[0])
        for restriction in phrase.restrictions:
            if not (restriction.is_adjective or _is_by_landmark(restriction)):
                selection = self._restricted(selection, restriction, whole_class)
        is_other = Adjective("other") in adjectives
        if is_other and holds:
            selection = self._other_containers(selection)
        elif is_other:
            selection = self._others(selection, kinds[0])

        exact = _exact_number(phrase, kinds[0], adjectives)
        if selection.members or among is not None:
            scored = [
                thing for thing in pool if thing.naming and not thing.naming.is_blank
            ]
        else:
            scored = [thing for thing in self.scene.objects if thing.naming]
        doubtful = [thing for thing in scored if fits(trait, thing) is None]
        doubtful = self._also_there(doubtful, phrase)
        for restriction in filter(_is_by_landmark, phrase.restrictions):
            selection, doubtful = self._by_landmark(
                selection, doubtful, restriction, exact
            )
        if doubtful and (exact is not None or not selection.members):
            raise close_call(selection.label, [*selection.members, *doubtful])
        if exact == 1 and not adjectives and any(t.drawer for t in selection.members):
            # After "open the top drawer", "the drawer" is that one.
            named = [t for t in self.named_containers if t in selection.members]
            selection = selection.only(named[-1:] or selection.members)
        if any(adjective.kind in _BY_POSITION for adjective in adjectives):
            selection = selection.only(
                narrowed(selection.members, adjectives, exact, self.scene, self.pack)
            )
        if not selection.members:
            if among is not None and any(fits(trait, thing) for thing in self.items):
                names = listed([thing.name for thing in among])
                raise Refusal(f"There is no {selection.label} among {names}.")
            raise absent(selection.label, self.scene, self.pack)
        if exact is not None:
            return self._exactly(selection, exact)
        return self._indefinite(phrase, kinds[0], selection)

    def landmarks(self, place: Place, previous: Pool = ()) -> list[Referent]:
        """The things that a place is `by`. They do not count as spoken for."""
        found = list(previous) if place.points_back else []
        remembered = self.last_categories[False]
        for phrase in place.things:
            for kind in phrase.kinds:
                alone = replace(phrase, kinds=(kind,))
                if len(phrase.kinds) > 1 and phrase.determiner != "count":
                    alone = replace(alone, count=None)
                (selection,) = self.select(alone, self._holds_things(alone))
                if len(selection.variables) not in (0, len(selection.members)):
                    raise Refusal(f"Say which {selection.label} is meant.")
                found += selection.members
        self.last_categories[False] = remembered or self.last_categories[False]
        wanted = 2 if place.way == "between" else 1
        if len({thing.name for thing in found}) != wanted:
            names = listed([thing.name for thing in found] or ["nothing"])
            way = place.way.replace("_", " ")
            raise Refusal(
                f"'{way.capitalize()}' needs {counted(wanted, 'thing')}, and has {names}."
            )
        return found

    def _holds_things(self, phrase: Phrase) -> bool:
        holds = self.is_container(phrase)
        if holds is None and not self.last_categories[False]:
            return bool(self.last_categories[True])
        return bool(holds)

    def _also_there(self, doubtful: list[Referent], phrase: Phrase) -> list[Referent]:
        """A doubt about a thing that is somewhere else is of no account."""
        for restriction in phrase.restrictions:
            place = restriction.test
            if doubtful and isinstance(place, Place) and place.relation in ("in", "on"):
                there, _ = self._at(place, restriction.source)
                doubtful = [
                    t for t in doubtful if (t.name in there) != restriction.negated
                ]
        return doubtful

    def _by_landmark(
        self,
        selection: Selection,
        doubtful: list[Referent],
        restriction: Restriction,
        count: int | None,
    ) -> tuple[Selection, list[Referent]]:
        """Those of each that are there. A doubtful thing competes with the sure ones."""
        place = restriction.test
        assert isinstance(place, Place), "it is by a landmark"
        landmarks = self.landmarks(place, members_of(self.mentioned[-1:]))
        candidates = [*selection.members, *doubtful]
        if restriction.negated and place.way in ("closest", "farthest"):
            count = 1
        there = locating.located(candidates, place.way, landmarks, count)
        if place.is_nearest and count and not restriction.negated:
            there = locating.located(there, "closest", landmarks, count)
        said = locating.said(place.way, landmarks)
        if restriction.negated:
            there = [each for each in candidates if each not in (*there, *landmarks)]
            said = f"not {said}"
        chosen = selection.only(each for each in selection.members if each in there)
        label = f"{selection.label} that is {said}"
        return replace(chosen, label=label), [
            each for each in doubtful if each in there
        ]

    def _pool(self, holds: bool, among: Pool | None) -> Pool:
        if among is not None:
            return among
        if holds:
            return self.containers
        return self.items

    def _indefinite(
        self, phrase: Phrase, kind: Kind, selection: Selection
    ) -> Selection:
        """Any one of the members, so many of them, or else them all."""
        if phrase.determiner == "any" and phrase.is_single(kind):
            is_restricted = any(not each.is_adjective for each in phrase.restrictions)
            if is_restricted and len(selection.members) > 1:
                raise Refusal(
                    f"'Any {selection.label}' could mean one of them or all of them."
                )
            return self._any(selection, 1, False)
        if phrase.determiner == "count":
            counted = self._any(selection, phrase.count or 1, phrase.partitive)
            return replace(counted, sense=self._sense(phrase, selection))
        return selection

    def _sense(self, phrase: Phrase, selection: Selection) -> CountSense | None:
        """`Another` is besides one spoken of, or else besides those in place."""
        if phrase.another and not any(
            earlier.names & selection.names for earlier in self.mentioned
        ):
            return "more"
        return phrase.sense

    def _restricted(
        self, selection: Selection, restriction: Restriction, whole_class: bool
    ) -> Selection:
        test, negated = restriction.test, restriction.negated
        if isinstance(test, Place):
            there, where = self._at(test, restriction.source)
            if test.relation == "table" and whole_class and not negated:
                # "All the cans on the table" are no fewer for some being done already.
                there |= {
                    thing.name
                    for thing in self.items
                    if thing.inside in self.destination
                }
            if not negated:
                self.sources.append((frozenset(where), selection.trait))
            selection = selection.only(
                t for t in selection.members if (t.name in there) != negated
            )
            said = listed(where, "or")
        elif any(
            a.kind not in ("color", "size") for kind in test for a in kind.adjectives
        ):
            raise Refusal("Say where the things are, rather than where they are not.")
        else:
            quality = some(map(trait_of, test))
            trait = every([selection.trait, Lacks(quality) if negated else quality])
            members = tuple(thing for thing in selection.members if fits(trait, thing))
            selection = replace(selection, trait=trait, members=members)
            said = label_of(test, self.pack).replace(" thing", "")
        if negated:
            said = f"not {said}"
        return replace(selection, label=f"{selection.label} that is {said}")

    def _at(self, place: Place, source: bool) -> tuple[set[str], list[str]]:
        """The things that are there now, and the places by name."""
        if place.relation == "table":
            there = {thing.name for thing in self.scene.objects if not thing.inside}
            return there, ["on the table"]
        hosts = self._hosts(place, source)
        names = [host.name for host in hosts]
        if place.relation == "under":
            there = {host.on for host in hosts if host.on}
            return there, [f"under {name}" for name in names]
        there = {
            thing.name
            for thing in self.items
            if thing.inside in names or thing.on in names
        }
        return there, [f"{'in' if host.holds else 'on'} {host.name}" for host in hosts]

    def _hosts(self, place: Place, source: bool) -> list[Referent]:
        """The things that the place is in, on or under."""
        hosts: list[Referent] = []
        if place.relation == "in-last":
            hosts += self.named_containers[-1:]
        remembered = self.last_categories[False]
        for phrase in place.things:
            holds = self.is_container(phrase)
            if holds is None:
                holds = place.relation == "in"
                if source and not any(
                    fits(trait_of(phrase.kinds[0]), each) for each in self.containers
                ):
                    holds = False
            if place.relation == "in" and not holds and not source:
                raise Refusal(
                    f"A {label_of(phrase.kinds, self.pack)} is not a container."
                )
            hosts += members_of(self.select(phrase, holds))
        self.last_categories[False] = remembered
        if not hosts:
            raise Refusal("It is not clear what 'it' stands for.")
        return hosts

    def _counted_class(self) -> Selection | None:
        """What the latest phrase chose from, if it was a count."""
        if not self.mentioned or not self.mentioned[-1].variables:
            return None
        return replace(self.mentioned[-1], variables=(), quantified=True)

    def _other_containers(self, selection: Selection) -> Selection:
        # With none named, it is the other one than the things are in.
        current = [thing for thing in self.containers if self.origins == {thing.name}]
        for named in (self.named_containers or current, self.named_containers[-1:]):
            others = [thing for thing in selection.members if thing not in named]
            if others and len(others) < len(selection.members):
                return selection.only(others)
        raise Refusal(f"It is not clear which is the {selection.label}.")

    def _others(self, selection: Selection, kind: Kind) -> Selection:
        def rest_of(whole: Selection) -> Selection:
            whole = replace(whole, is_rest=True)
            for earlier in self.mentioned:
                whole = whole.minus(earlier)
            return whole

        counted = self._counted_class()
        if counted is None or not kind.is_bare_rest or kind.noun.word == "things":
            return rest_of(selection)
        # After "two of the red cans", the rest are red cans. After "two red cans", they
        # may be.
        narrow = rest_of(replace(counted, label=f"other {counted.label}"))
        if (
            not counted.partitive
            and kind.noun.number == "many"
            and narrow.names != rest_of(selection).names
        ):
            raise Refusal(
                f"The rest could be every {narrow.label}, or every {selection.label}."
            )
        return narrow

    def _exactly(self, selection: Selection, number: int) -> Selection:
        names = [thing.name for thing in selection.members]
        taken = sum(
            len(s.variables) for s in self.mentioned if s.names & selection.names
        )
        if selection.is_rest and taken and len(names) - taken == number:
            return selection
        if len(names) == number:
            return replace(selection, quantified=False)
        if number == 1:
            raise Refusal(f"'The {selection.label}' could be {listed(names, 'or')}.")
        raise Refusal(
            f"The instruction speaks of {number}, but there are {len(names)}: "
            f"{listed(names)}."
        )

    def _any(self, selection: Selection, number: int, partitive: bool) -> Selection:
        available = len(selection.members)
        if number > available:
            verb = "is" if available == 1 else "are"
            raise Refusal(
                f"The instruction asks for {number} of '{selection.label}', but there "
                f"{verb} only {available}. {inventory(self.scene, self.pack)}"
            )
        variables = tuple(next(self.variables) for _ in range(number))
        return replace(
            selection,
            quantified=False,
            variables=variables,
            partitive=partitive,
            is_rest=False,
        )


def _is_by_landmark(restriction: Restriction) -> bool:
    return isinstance(restriction.test, Place) and restriction.test.relation == "by"


def _exact_number(
    phrase: Phrase, kind: Kind, adjectives: Sequence[Adjective]
) -> int | None:
    """How many things must fit, where the phrase is definite."""
    if phrase.is_single(kind) and phrase.determiner not in ("count", "any"):
        return 1
    # "Two leftmost cubes" are as definite as "the two leftmost cubes".
    is_ranked = any(adjective.kind == "extreme" for adjective in adjectives)
    if phrase.determiner != "count" or (is_ranked and not phrase.partitive):
        return phrase.count
    return None


def _part_key(phrase: Phrase, kind: Kind) -> object:
    """Equal for neighbours in a list that need only one member between them."""
    if phrase.partitive:
        return None
    if kind.shared is None or phrase.is_single(kind):
        return kind
    return kind.shared
