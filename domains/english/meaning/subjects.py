"""The things that a clause is about: lists, exceptions and pronouns."""

from collections.abc import Sequence
from dataclasses import replace

from planproof.domains.english.grammar.syntax import Phrase, Refusal, Things
from planproof.domains.english.meaning.reference import Pool, Referents
from planproof.domains.english.meaning.selection import (
    Selection,
    is_plural,
    label_of,
    members_of,
)
from planproof.domains.english.meaning.traits import every, some


class Subjects:
    def __init__(self, referents: Referents) -> None:
        self.referents = referents
        self.latest: list[Selection] = []
        """What `it` and `them` stand for."""
        self.one_at_a_time = False
        """After `each can`, `it` is every one of them."""
        self.excepted: list[Selection] = []
        """What `which` stands for."""

    def resolve(self, things: Things) -> list[Selection]:
        mentioned = self.referents.mentioned
        if things.pronoun:
            found = {"which": self.excepted, "base": mentioned[-1:]}.get(
                things.pronoun, self.latest
            )
            if not found or (
                things.pronoun == "it" and is_plural(found) and not self.one_at_a_time
            ):
                raise Refusal(f"It is not clear what '{things.pronoun}' stands for.")
            self.latest = self.without(found, things.exceptions)
            return self.latest
        before = len(mentioned)
        self._mention(things.phrases)
        mentioned[before:] = self.without(mentioned[before:], things.exceptions)
        self._mention(things.also)
        self.latest = mentioned[before:]
        self.one_at_a_time = all(map(_is_singular_in_form, things.phrases))
        self.one_at_a_time &= len(things.phrases + things.also) == 1
        return self.latest

    def _mention(self, phrases: Sequence[Phrase]) -> None:
        for phrase in phrases:
            if self.referents.is_container(phrase):
                label = label_of(phrase.kinds, self.referents.pack)
                raise Refusal(f"The arm does not move a {label}.")
            self.referents.mentioned.extend(self.referents.select(phrase))

    def without(
        self, found: list[Selection], exceptions: Sequence[Phrase]
    ) -> list[Selection]:
        whole = some(selection.trait for selection in found)
        self.excepted = []
        for exception in self._exceptions(found, exceptions):
            if exception.variables:
                raise Refusal(f"Say which {exception.label} is the exception.")
            self.excepted.append(
                replace(exception, trait=every([whole, exception.trait]))
            )
            found = [selection.minus(exception) for selection in found]
        for selection in found:
            if len(selection.members) < max(1, len(selection.variables)):
                raise Refusal(f"The exceptions leave no {selection.label} to move.")
        return found

    def _exceptions(
        self, found: list[Selection], phrases: Sequence[Phrase]
    ) -> list[Selection]:
        among = list({thing.name: thing for thing in members_of(found)}.values())
        if any(map(self.referents.is_container, phrases)):
            raise Refusal("A container cannot be an exception to what is moved.")
        try:
            return self._select_all(phrases, among)
        except Refusal:
            # "The red cans, but not the yellow ones" takes nothing away, and is still
            # clear.
            apart = self._select_all(phrases, among=None)
            if any(thing in among for thing in members_of(apart)):
                raise
            return []

    def _select_all(
        self, phrases: Sequence[Phrase], among: Pool | None
    ) -> list[Selection]:
        selections = []
        for phrase in phrases:
            selections += self.referents.select(phrase, among=among)
        return selections


def _is_singular_in_form(phrase: Phrase) -> bool:
    """`Each can`, `everything` and `all the fruit` take `it`."""
    noun = phrase.kinds[0].noun
    everything = noun.word == "things" and phrase.determiner == "all"
    return (
        everything
        or phrase.determiner == "each"
        or (len(phrase.kinds) == 1 and noun.number != "many")
    )
