"""The things that a clause is about: lists, exceptions and pronouns."""

from collections.abc import Sequence
from dataclasses import replace

from planproof.domains.english.grammar.syntax import Phrase, Refusal, Things
from planproof.domains.english.meaning.reference import Referents
from planproof.domains.english.meaning.selection import Selection, is_plural, label_of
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
        for phrase in things.phrases:
            if self.referents.is_container(phrase):
                raise Refusal(
                    f"The arm does not move a {label_of(phrase.kinds, self.referents.pack)}."
                )
            mentioned += self.referents.select(phrase)
        mentioned[before:] = self.without(mentioned[before:], things.exceptions)
        for phrase in things.also:
            if self.referents.is_container(phrase):
                raise Refusal(
                    f"The arm does not move a {label_of(phrase.kinds, self.referents.pack)}."
                )
            mentioned += self.referents.select(phrase)
        self.latest = mentioned[before:]
        self.one_at_a_time = all(map(_is_singular_in_form, things.phrases))
        self.one_at_a_time &= len(things.phrases + things.also) == 1
        return self.latest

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
        among = list(
            {
                thing.name: thing for selection in found for thing in selection.members
            }.values()
        )
        if any(map(self.referents.is_container, phrases)):
            raise Refusal("A container cannot be an exception to what is moved.")
        try:
            return [
                selection
                for phrase in phrases
                for selection in self.referents.select(phrase, among=among)
            ]
        except Refusal:
            # "The red cans, but not the yellow ones" takes nothing away, and is still clear.
            apart = [
                selection
                for phrase in phrases
                for selection in self.referents.select(phrase)
            ]
            if any(
                thing in among for selection in apart for thing in selection.members
            ):
                raise
            return []


def _is_singular_in_form(phrase: Phrase) -> bool:
    """`Each can`, `everything` and `all the fruit` take `it`."""
    noun = phrase.kinds[0].noun
    everything = noun.word == "things" and phrase.determiner == "all"
    return (
        everything
        or phrase.determiner == "each"
        or (len(phrase.kinds) == 1 and noun.number != "many")
    )
