"""The renaming under which two structures that differ have the most in common.

Finding the best is NP-hard. With few names, all are tried. Otherwise a guess grows from
the surest pairs, and is bettered by swaps.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, combinations, permutations, product

from planproof.verifier.difference.isomorphism import Preference, refinements
from planproof.verifier.difference.likeness import likeness
from planproof.verifier.difference.structure import Link, Renaming, Structure

_ALL_TRIED = 5040
_ROUNDS = 6
_SWAP_WORK = 150_000
_UNMATCHED = "\0"


def resemblance(source: Structure, target: Structure) -> Preference:
    """By how far around them two names' links agree, and then by the names."""
    rounds = [
        each
        for _, each in zip(range(_ROUNDS), refinements([source, target]), strict=False)
    ]

    @cache
    def prefer(name: str, other: str) -> float:
        return sum(ours[name] == theirs[other] for ours, theirs in rounds) + likeness(
            name, other
        )

    return prefer


def closest(
    source: Structure,
    target: Structure,
    weights: Mapping[str, int],
    starts: Iterable[Renaming] = (),
) -> Renaming:
    """One to one, for as many names as the smaller side has.

    A link counts by the weight of its part, 1 by default. Like names break ties.
    """
    search = _RenamingSearch(source, target, weights)
    guesses = [*starts, search.grown(resemblance(source, target)), search.by_names()]
    best = max(
        [*map(search.swapped, guesses), *search.all_within_types()], key=search.worth
    )
    return {name: other for name, other in best.items() if other[0] != _UNMATCHED}


class _RenamingSearch:
    def __init__(
        self, source: Structure, target: Structure, weights: Mapping[str, int]
    ) -> None:
        self._source = source
        self._target = target
        self._weights = {
            label: weights.get(label.partition(" ")[0], 1) for label, _ in source.links
        }

    def worth(self, renaming: Renaming) -> tuple[int, float]:
        alike = sum(likeness(*pair) for pair in renaming.items())
        return self._shared(self._source.links, renaming), round(alike, 9)

    def _shared(self, links: Iterable[Link], renaming: Renaming) -> int:
        theirs = self._target.links
        rename = renaming.__getitem__
        return sum(
            self._weights[label]
            for label, args in links
            if (label, tuple(map(rename, args))) in theirs
        )

    def _completed(self, renaming: Renaming) -> Renaming:
        return {
            name: renaming.get(name, _UNMATCHED + name) for name in self._source.names
        }

    def by_names(self) -> Renaming:
        renaming: Renaming = {}
        taken = set()
        pairs = product(self._source.names, self._target.names)
        for name, other in sorted(pairs, key=lambda pair: -likeness(*pair)):
            if name not in renaming and other not in taken:
                renaming[name] = other
                taken.add(other)
        return renaming

    def grown(self, prefer: Preference) -> Renaming:
        """Each pair that is chosen speaks for the pairs that its links would join."""
        scores = {
            pair: prefer(*pair)
            for pair in product(self._source.names, self._target.names)
        }
        renaming: Renaming = {}
        while scores:
            name, other = max(scores, key=scores.__getitem__)
            renaming[name] = other
            for each in self._target.names:
                scores.pop((name, each), None)
            for each in self._source.names:
                scores.pop((each, other), None)
            alike = defaultdict(list)
            for label, args in self._target.links_of[other]:
                alike[label, args.index(other)].append(args)
            for label, args in self._source.links_of[name]:
                for theirs in alike[label, args.index(name)]:
                    for pair in zip(args, theirs, strict=True):
                        if pair in scores:
                            scores[pair] += (
                                2 * _ROUNDS / len(alike[label, args.index(name)])
                            )
        return renaming

    def swapped(self, start: Renaming) -> Renaming:
        """Until no swap of two partners helps, or the work is used up."""
        renaming = self._completed(start)
        # A name of the target's that has no partner is held by one without links.
        for other in set(self._target.names) - set(start.values()):
            renaming[_UNMATCHED + other] = other
        links_of = self._source.links_of
        work = _SWAP_WORK
        has_gained = True
        while has_gained and work > 0:
            has_gained = False
            for first, second in combinations(sorted(renaming), 2):
                links = {*links_of[first], *links_of[second]}
                work -= len(links) + 1
                if work < 0:
                    break
                before = self._local_worth(links, renaming, first, second)
                renaming[first], renaming[second] = renaming[second], renaming[first]
                if self._local_worth(links, renaming, first, second) > before:
                    has_gained = True
                else:
                    renaming[first], renaming[second] = (
                        renaming[second],
                        renaming[first],
                    )
        return {name: renaming[name] for name in self._source.names}

    def _local_worth(
        self, links: Iterable[Link], renaming: Renaming, *names: str
    ) -> tuple[int, float]:
        alike = sum(
            likeness(name, renaming[name])
            for name in names
            if _UNMATCHED not in (name[0], renaming[name][0])
        )
        return self._shared(links, renaming), round(alike, 9)

    def all_within_types(self) -> Iterator[Renaming]:
        """None if there are too many, or the types' numbers differ."""
        ours, theirs = _by_type(self._source), _by_type(self._target)
        sizes = [
            Counter({kind: len(names) for kind, names in side.items()})
            for side in (ours, theirs)
        ]
        if (
            sizes[0] != sizes[1]
            or math.prod(map(math.factorial, sizes[0].values())) > _ALL_TRIED
        ):
            return
        names = list(chain.from_iterable(ours.values()))
        for choice in product(*(permutations(theirs[kind]) for kind in ours)):
            yield dict(zip(names, sum(choice, ()), strict=True))


def _by_type(structure: Structure) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in structure.names:
        labels = [
            label for label, _ in structure.links_of[name] if label.startswith("type ")
        ]
        found[min(labels, default="")].append(name)
    return found
