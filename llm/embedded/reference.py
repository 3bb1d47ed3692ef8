"""Resolve phrases against a scene, remembering what earlier phrases named."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, groupby

from planproof.domains import Pack, listed
from planproof.llm.embedded.ranking import extreme, on_side
from planproof.llm.embedded.selection import Selection, absent, inventory, label_of
from planproof.llm.embedded.syntax import Adjective, Kind, Phrase, Place, Refusal, Restriction
from planproof.llm.embedded.traits import Has, Is, Lacks, Trait, every, fits, some
from planproof.perception.scene import Scene, SceneObject

_BY_POSITION = ("side", "extreme", "empty")


class Referents:
    def __init__(self, scene: Scene, pack: Pack) -> None:
        self.scene, self.pack = scene, pack
        self.items = tuple(thing for thing in scene.objects if not thing.holds)
        self.containers = tuple(thing for thing in scene.objects if thing.holds)
        self.mentioned: list[Selection] = []
        """The items spoken for so far. `The rest` is whatever they leave."""
        self.named_containers: list[SceneObject] = []
        self.last_categories: dict[bool, tuple[str, ...]] = {True: (), False: ()}
        """What `one` stands for, among containers (True) and among items."""
        self.variables = (f"?{letter}{n or ''}" for n in count() for letter in "abcdefghijklmnopqrstuvw")

    def is_container(self, phrase: Phrase) -> bool | None:
        """None where its noun leaves that open."""
        noun = phrase.kinds[0].noun
        if noun.name:
            return any(thing.name == noun.name for thing in self.containers)
        if noun.categories:
            return self.pack.categories[noun.categories[0]].holds
        return None if noun.stands_in else False

    def select(
        self, phrase: Phrase, holds: bool = False, among: Sequence[SceneObject] | None = None
    ) -> list[Selection]:
        """One selection for each part of the phrase that must have a member."""
        pool = among if among is not None else self.containers if holds else self.items
        kinds = [self._with_noun(kind, holds, among is not None) for kind in phrase.kinds]
        if (
            phrase.count not in (None, 1)
            and phrase.determiner == "count"
            and len(kinds) > 1
            and not phrase.partitive
        ):
            raise Refusal(f"It is not clear whether {phrase.count} means of each kind, or in all.")
        parts = [list(run) for _, run in groupby(kinds, lambda kind: self._part_key(phrase, kind))]
        total = phrase.count if phrase.determiner != "count" and len(parts) > 1 else None
        chosen = [
            self._part(replace(phrase, count=None) if total else phrase, part, pool, holds) for part in parts
        ]
        found = [thing.name for selection in chosen for thing in selection.members]
        if total and len(found) != total:
            raise Refusal(f"The instruction speaks of {total}, but there are {len(found)}: {listed(found)}.")
        if among is None:
            self.last_categories[holds] = tuple(dict.fromkeys(c for k in kinds for c in k.noun.categories))
        if holds:
            self.named_containers += [thing for selection in chosen for thing in selection.members]
        return chosen

    @staticmethod
    def _part_key(phrase: Phrase, kind: Kind) -> object:
        if phrase.partitive:
            return None
        return kind if kind.shared is None or _is_single(phrase, kind) else kind.shared

    def _with_noun(self, kind: Kind, holds: bool, within: bool) -> Kind:
        noun = kind.noun
        if kind.adjectives == (Adjective("other"),) and noun.word == "things" and self.mentioned:
            # In "two of the cubes ... and the rest", the rest are cubes.
            noun = replace(noun, stands_in=self.mentioned[-1].partitive)
        if not noun.stands_in or within:
            return kind
        if (
            not noun.word
            and not self.last_categories[holds]
            and Adjective("color", "orange") in kind.adjectives
        ):
            raise Refusal(f"There is no category called orange. {inventory(self.scene, self.pack)}")
        return replace(kind, noun=replace(noun, categories=self.last_categories[holds]))

    def _part(self, phrase: Phrase, kinds: list[Kind], pool: Sequence[SceneObject], holds: bool) -> Selection:
        restrictions = [r for r in phrase.restrictions if not _is_adjective(r)]
        trailing = [
            r.test[0].adjectives[0]
            for r in phrase.restrictions
            if _is_adjective(r) and isinstance(r.test, tuple)
        ]
        adjectives = [*kinds[0].adjectives, *trailing]
        label = label_of(kinds, self.pack, trailing)
        trait = some(self._trait(kind) for kind in kinds)
        by_position = any(adjective.kind in _BY_POSITION for adjective in adjectives)
        for restriction in restrictions:
            if isinstance(restriction.test, Place):
                there, where = self._at(restriction.test, restriction.source)
                pool = [thing for thing in pool if (thing.name in there) != restriction.negated]
                label += f" that is {'not ' * restriction.negated}{where}"
                by_position = True
            elif any(a.kind not in ("color", "size") for kind in restriction.test for a in kind.adjectives):
                raise Refusal("Say where the things are, rather than where they are not.")
            else:
                test = some(self._trait(kind) for kind in restriction.test)
                trait = every([trait, Lacks(test) if restriction.negated else test])
                label += f" that is {'not ' * restriction.negated}{label_of(restriction.test, self.pack).removesuffix(' things').removesuffix(' thing')}"
        selection = Selection(label, trait, tuple(thing for thing in pool if fits(trait, thing)), True)
        if Adjective("other") in adjectives:
            selection = self._others(selection, holds)

        single = _is_single(phrase, kinds[0]) and phrase.determiner not in ("count", "any")
        # "Two leftmost cubes" are as definite as "the two leftmost cubes".
        ranked = any(a.kind == "extreme" for a in adjectives) and not phrase.partitive
        exact = 1 if single else phrase.count if phrase.determiner != "count" or ranked else None
        if by_position:
            members = self._narrow(list(selection.members), adjectives, exact)
            selection = replace(Selection.of(label, members), is_rest=selection.is_rest)
        if not selection.members:
            raise absent(label, self.scene, self.pack)
        if exact is not None:
            return self._exactly(selection, exact)
        if phrase.determiner == "any" and _is_single(phrase, kinds[0]):
            if restrictions and len(selection.members) > 1:
                raise Refusal(f"'Any {label}' could mean one of them or all of them.")
            return self._any(selection, 1, False)
        if phrase.determiner == "count":
            return self._any(selection, phrase.count or 1, phrase.partitive)
        return selection

    def _trait(self, kind: Kind) -> Trait:
        traits: list[Trait] = []
        for adjective in kind.adjectives:
            match adjective.kind:
                case "color" | "size":
                    traits.append(Has(adjective.kind, adjective.value))
                case "not-color":
                    traits.append(Lacks(Has("color", adjective.value)))
        if kind.noun.categories:
            traits.append(some(Has("category", name) for name in kind.noun.categories))
        if kind.noun.name:
            traits.append(Is(kind.noun.name.replace("gray", "grey")))
        return every(traits)

    def _others(self, selection: Selection, holds: bool) -> Selection:
        if holds:
            for named in (self.named_containers, self.named_containers[-1:]):
                if named and (others := [thing for thing in selection.members if thing not in named]):
                    return Selection.of(selection.label, others)
            raise Refusal(f"It is not clear which is the {selection.label}.")
        selection = replace(selection, is_rest=True)
        for earlier in self.mentioned:
            selection = selection.minus(earlier)
        return selection

    def _narrow(
        self, things: list[SceneObject], adjectives: list[Adjective], exact: int | None
    ) -> list[SceneObject]:
        kinds = {adjective.kind: adjective.value for adjective in adjectives}
        if "empty" in kinds:
            things = [t for t in things if t.holds and all(item.inside != t.name for item in self.items)]
        if "side" in kinds:
            things = on_side(things, kinds["side"], single=exact == 1 and "extreme" not in kinds)
        if "extreme" in kinds:
            things = extreme(things, kinds["extreme"], exact, self.pack)
        return things

    def _exactly(self, selection: Selection, number: int) -> Selection:
        names = [thing.name for thing in selection.members]
        if len(names) == number:
            return replace(selection, quantified=False)
        if selection.is_rest and (
            chosen := [s for s in self.mentioned if s.variables and s.names & selection.names]
        ):
            if len(names) - sum(len(s.variables) for s in chosen) == number:
                return selection
        if number == 1:
            raise Refusal(f"'The {selection.label}' could be {listed(names, 'or')}.")
        raise Refusal(
            f"The instruction speaks of {number} ({selection.label}), but there are {len(names)}: {listed(names)}."
        )

    def _any(self, selection: Selection, number: int, partitive: bool) -> Selection:
        if number > len(selection.members):
            raise Refusal(
                f"The instruction asks for {number} ({selection.label}), but the table has only "
                f"{len(selection.members)}. {inventory(self.scene, self.pack)}"
            )
        variables = tuple(next(self.variables) for _ in range(number))
        return replace(selection, quantified=False, variables=variables, partitive=partitive, is_rest=False)

    def _at(self, place: Place, source: bool) -> tuple[set[str], str]:
        """The things that are there now, and how to say it."""
        if place.relation == "table":
            return {thing.name for thing in self.scene.objects if not thing.inside}, "on the table"
        if place.relation == "in-last":
            if not self.named_containers:
                raise Refusal("It is not clear what 'it' stands for.")
            hosts = self.named_containers[-1:]
        else:
            remembered = self.last_categories[False]
            hosts = []
            for phrase in place.things:
                holds = self.is_container(phrase)
                holds = place.relation == "in" if holds is None else holds
                if place.relation == "in" and not holds and not source:
                    raise Refusal(f"Nothing can be in a {label_of(phrase.kinds, self.pack)}.")
                hosts += [thing for selection in self.select(phrase, holds) for thing in selection.members]
            self.last_categories[False] = remembered
        names = [host.name for host in hosts]
        if place.relation == "under":
            return {host.on for host in hosts if host.on}, f"under {listed(names, 'or')}"
        there = {thing.name for thing in self.items if thing.inside in names or thing.on in names}
        return there, f"{'in' if hosts[0].holds else 'on'} {listed(names, 'or')}"


def _is_single(phrase: Phrase, kind: Kind) -> bool:
    if phrase.count == 1:
        return True
    ranked = kind.noun.number == "mass" and any(a.kind == "extreme" for a in kind.adjectives)
    return (
        (kind.noun.number == "one" or ranked)
        and phrase.determiner not in ("all", "each")
        and not phrase.count
    )


def _is_adjective(restriction: Restriction) -> bool:
    """Whether it is one said after the noun: `the tray on the left`."""
    test = restriction.test
    return (
        isinstance(test, tuple)
        and not restriction.negated
        and any(a.kind in (*_BY_POSITION, "matching") for a in test[0].adjectives)
    )
