"""The names by which a step is told from prose, and a pack's English phrases."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from planproof.verifier.pddl.conditions import Parameter
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.problem import Step

_NAME_WORDS = 5
_SENTENCE_WORDS = 40
_FILLERS = ("first", "then", "next", "now", "finally", "lastly", "and")
_SENTENCE_END = r"[.;!](?:\s|$)|,?\s(?:and\s)?then\s"


class PlanVocabulary:
    def __init__(
        self, domain: Domain, objects: Container[str], phrases: Mapping[str, str] | None
    ) -> None:
        self.actions: dict[str, Sequence[Parameter]] = {}
        for actions in (domain.actions, domain.durative_actions):
            for name, action in actions.items():
                self.actions[name] = action.parameters
        self.predicates = domain.predicates
        self.objects = objects
        self._phrases = phrases

    def are_objects(self, names: Sequence[str]) -> bool:
        return all(name in self.objects for name in names)

    def names_action(self, text: str) -> bool:
        return not self.actions.keys().isdisjoint(re.findall(r"[\w-]+", text))

    def arranged(self, action: str, named: Mapping[str, str]) -> tuple[str, ...]:
        """Arguments given by name.

        They are put in the action's order if those are its parameters or their types.
        """
        parameters = self.actions.get(action, ())
        given = {name.lstrip("?"): value for name, value in named.items()}
        for names in (
            [p.name.lstrip("?") for p in parameters],
            [p.type for p in parameters],
        ):
            if sorted(names) == sorted(given) and len(given) == len(named):
                return tuple(given[name] for name in names)
        return tuple(named.values())

    def phrased(self, text: str) -> tuple[Step, ...]:
        """The steps that these sentences say, if each has exactly one reading."""
        if self._phrases is None or not self._patterns:
            return ()
        steps = []
        for sentence in re.split(_SENTENCE_END, text):
            clauses = [sentence]
            if not self._step(sentence):
                clauses = re.split(r",\s|\sand\s", sentence)
            for clause in filter(self._words, clauses):
                step = self._step(clause)
                if step is None:
                    return ()
                steps.append(step)
        return tuple(steps)

    @cached_property
    def _patterns(self) -> list[tuple[str, list[str]]]:
        phrases = (self._phrases or {}).items()
        return [
            (name, self._words(phrase.lower()))
            for name, phrase in phrases
            if name in self.actions
        ]

    def _words(self, text: str) -> list[str]:
        """Without articles, and without the fillers that it starts with."""
        words: list[str] = []
        for word in re.findall(r"\{[^{}]*+\}|[\w-]++", text):
            is_article = word in ("the", "a", "an") and word not in self.objects
            is_filler = not words and word in _FILLERS
            if not is_article and not is_filler:
                words.append(word)
        return words

    def _step(self, sentence: str) -> Step | None:
        words = self._words(sentence)
        if len(words) > _SENTENCE_WORDS:
            return None
        readings = set()
        for action, pattern in self._patterns:
            names = ["{" + each.name.lstrip("?") + "}" for each in self.actions[action]]
            for binding in self._bindings(pattern, words):
                if binding.keys() >= set(names):
                    readings.add(Step(action, tuple(binding[name] for name in names)))
        if len(readings) != 1:
            return None
        return readings.pop()

    def _bindings(
        self, pattern: list[str], words: list[str]
    ) -> Iterator[dict[str, str]]:
        """A placeholder takes an object's name, perhaps with spaces: `red can 1`."""
        if not pattern or not words:
            if not pattern and not words:
                yield {}
        elif pattern[0][0] != "{":
            if pattern[0] == words[0]:
                yield from self._bindings(pattern[1:], words[1:])
        else:
            for length in range(1, min(_NAME_WORDS, len(words)) + 1):
                for name in {joint.join(words[:length]) for joint in ("_", "-", "")}:
                    if name in self.objects:
                        for rest in self._bindings(pattern[1:], words[length:]):
                            if rest.setdefault(pattern[0], name) == name:
                                yield rest
