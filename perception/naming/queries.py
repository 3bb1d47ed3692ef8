"""The phrases of `observe --find`: a noun, perhaps after a colour."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planproof.domains import COLORS, Category, Pack
from planproof.domains.category import NO_SIZE, Mention
from planproof.domains.english.grammar.tokens import SPELLINGS
from planproof.domains.words import singular
from planproof.perception.naming.vocabulary import category_name, with_categories
from planproof.perception.scene import Scene
from planproof.verifier import InputError

ARTICLES = ("the", "a", "an", "some", "all", "any", "my")
ANYTHING = ("thing", "object", "item", "one")


@dataclass(frozen=True)
class Query:
    text: str
    color: str | None
    noun: str

    @classmethod
    def of(cls, text: str) -> "Query":
        words = [
            SPELLINGS.get(word, word)
            for word in text.casefold().replace("_", " ").strip(" .,!?").split()
        ]
        while len(words) > 1 and words[0] in ARTICLES:
            words.pop(0)
        if not words:
            raise InputError.of(
                "bad-option",
                "a phrase to find is empty",
                fix='write it as --find "red bowl"',
            )
        color = None
        if len(words) > 1 and words[0] in COLORS and words[1] not in ("and", "juice"):
            color = words.pop(0)
        if "of" not in words:
            words[-1] = singular(words[-1])
        return cls(text, color, " ".join(words))

    def answer(self, scene: Scene, pack: Pack) -> tuple[str, ...]:
        """The objects that it surely means."""
        categories = [
            name
            for name, each in pack.categories.items()
            if each.phrase == self.noun and each.mention
        ]
        if not categories:
            for term in pack.nouns():
                if term.singular == self.noun:
                    categories += term.categories
        found = []
        for thing in scene.objects:
            is_one = (
                self.noun in ANYTHING
                or any(thing.is_a(name) for name in categories)
                or (self.noun == "container" and thing.holds)
            )
            if is_one and (self.color is None or thing.has_color(self.color)):
                found.append(thing.name)
        return tuple(found)


def for_queries(pack: Pack, queries: Sequence[Query]) -> Pack:
    """The pack with a category for each noun."""
    taught: set[str] = set()
    for category in pack.categories.values():
        if category.pictures:
            taught.update(category.synonyms)
    added: dict[str, Category] = {}
    for noun in dict.fromkeys(query.noun for query in queries):
        if noun in ANYTHING or noun in taught:
            continue
        if noun in pack.categories:
            added[noun] = replace(pack.categories[noun], mention=Mention(noun))
            continue
        name = category_name(noun, pack) or "thing"
        while name in added or (
            name in pack.categories and pack.categories[name].phrase != noun
        ):
            name += " too"
        added[name] = Category(name, "unknown", NO_SIZE, mention=Mention(noun))
    return with_categories(pack, added)
