"""How far a word reaches in a list: `red cubes and balls`, `red and blue cubes`,
`X and Y from the tray`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from planproof.domains.english.grammar.syntax import Adjective, Kind, Noun, Phrase
from planproof.domains.pack import Pack

NO_NOUN = Noun(number="mass", stands_in=True)


@dataclass(frozen=True)
class ListItem:
    """One member of a list, as it was said."""

    adjectives: tuple[Adjective, ...]
    noun: Noun | None


def share_adjectives(
    items: tuple[ListItem, ...], pack: Pack
) -> Iterable[tuple[Kind, ...]]:
    """Each way to spell the list out in full: none if it makes no sense, two if it
    could go either way.
    """
    if any(_clashes(item.adjectives) for item in items):
        return
    # Each run pairs all its adjective lists with all its nouns: "red and blue cubes and
    # balls".
    runs: list[tuple[list[tuple[Adjective, ...]], list[Noun]]] = []
    for item in items:
        if runs and item.noun is None and item is items[-1] and runs[-1][0] == [()]:
            return  # "The cubes, red ..." goes on to say more about the cubes.
        if runs and not runs[-1][1]:
            if not item.adjectives:
                return
            runs[-1][0].append(item.adjectives)
        elif (
            item.adjectives or not runs or not _can_share(runs[-1][0], item.noun, pack)
        ):
            runs.append(([item.adjectives], []))
        if item.noun:
            runs[-1][1].append(item.noun)
    for (first, *others), _ in runs:
        # Alternatives are of one kind: "red and blue", but not "red and small".
        if any(_sorts(first).isdisjoint(_sorts(other)) for other in others):
            return

    for leading_is_shared in (True, False):
        yield _spell_out(runs, leading_is_shared)
    # In "lemons, red apples and peppers" the peppers may be of any colour.
    if len(runs) > 1 and len(runs[0][1]) == 1:
        apart = [runs[0]]
        for adjectives, nouns in runs[1:]:
            apart.append((adjectives, nouns[:1]))
            for noun in nouns[1:]:
                apart.append(([()], [noun]))
        yield _spell_out(apart, True)


def _spell_out(
    runs: list[tuple[list[tuple[Adjective, ...]], list[Noun]]], leading_is_shared: bool
) -> tuple[Kind, ...]:
    kinds: list[Kind] = []
    for alternatives, nouns in runs:
        for adjectives in alternatives:
            if leading_is_shared:
                # "Small red and blue cubes" may or may not mean small blue ones.
                own = _sorts(adjectives)
                adjectives = (
                    tuple(a for a in alternatives[0] if a.kind not in own) + adjectives
                )
            shared = len(kinds) if adjectives and len(nouns) > 1 else None
            for noun in nouns or [NO_NOUN]:
                # "The red and blue cubes" may be just one of each.
                if len(alternatives) > 1 and noun.number == "many":
                    noun = replace(noun, number="mass")
                kinds.append(Kind(adjectives, noun, shared))
    return tuple(kinds)


def _sorts(adjectives: tuple[Adjective, ...]) -> set[str]:
    """`color`, `size` and so on."""
    return {adjective.kind for adjective in adjectives}


def _clashes(adjectives: tuple[Adjective, ...]) -> bool:
    return len(_sorts(adjectives)) < len(adjectives)


def _can_share(
    alternatives: list[tuple[Adjective, ...]], noun: Noun | None, pack: Pack
) -> bool:
    """`Red apples and lemons` does not ask for red lemons."""
    if noun is None or noun.name:
        return False
    colors: set[str] = set()
    for adjectives in alternatives:
        colors.update(each.value for each in adjectives if each.kind == "color")
    usual = [pack.categories[name].usual_colors for name in noun.categories]
    if not colors or not usual:
        return True
    return any(not known or colors & set(known) for known in usual)


def scopes(phrases: tuple[Phrase, ...]) -> Iterable[tuple[Phrase, ...]]:
    """Each way to read a list of phrases whose last member has words after its noun."""
    for before, after in pairwise(phrases):
        # Without an article of its own, it belongs to the list inside the phrase
        # before.
        if (
            after.determiner == "none"
            and not before.restrictions
            and _takes_a_list(before)
        ):
            return
        # "Not red and blue" is more likely neither than the sum of two lists.
        if after.kinds[0].noun == NO_NOUN and any(
            restriction.negated for restriction in before.restrictions
        ):
            return
    phrases = _borrow_nouns(phrases)
    wide = list(phrases)
    for index in reversed(range(len(wide) - 1)):
        if not wide[index].restrictions:
            wide[index] = replace(
                wide[index], restrictions=wide[index + 1].restrictions
            )
    yield tuple(wide)
    if not any(
        restriction.source for phrase in phrases for restriction in phrase.restrictions
    ):
        yield phrases


def _takes_a_list(phrase: Phrase) -> bool:
    return (
        phrase.determiner != "count"
        and phrase.count is None
        and phrase.kinds[0].noun.word != "things"
    )


def _borrow_nouns(phrases: tuple[Phrase, ...]) -> tuple[Phrase, ...]:
    """In `the red and the blue cubes`, and `two red and three blue cubes`, the first
    noun is the second.
    """
    filled = list(phrases)
    for index in reversed(range(len(filled) - 1)):
        if all(kind.noun == NO_NOUN for kind in filled[index].kinds):
            nouns = dict.fromkeys(kind.noun for kind in filled[index + 1].kinds)
            kinds = []
            for number, kind in enumerate(filled[index].kinds):
                shared = number if len(nouns) > 1 else None
                kinds += [Kind(kind.adjectives, noun, shared) for noun in nouns]
            filled[index] = replace(filled[index], kinds=tuple(kinds))
    return tuple(filled)
