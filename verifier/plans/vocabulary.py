"""The names by which a step is told from prose, and a pack's English phrases."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from planproof.verifier.pddl.conditions import Parameter
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Phrases
from planproof.verifier.pddl.problem import Step

_NAME_WORDS = 5
_SENTENCE_WORDS = 40
_FILLERS = ("first", "then", "next", "now", "finally", "lastly", "and")
_CONNECTORS = (
    "the", "from", "to", "on", "onto", "in", "into", "inside", "at", "with", "using",
    "off", "out", "of", "and", "for", "by", "via", "through", "toward", "towards",
)  # fmt: skip
_SENTENCE_END = r"[.;!](?:\s|$)|,?\s(?:and\s)?then\s"


class PlanVocabulary:
    def __init__(
        self, domain: Domain, objects: Container[str], phrases: Phrases | None
    ) -> None:
        self.actions: dict[str, Sequence[Parameter]] = {}
        for actions in (domain.actions, domain.durative_actions):
            for name, action in actions.items():
                self.actions[name] = action.parameters
        self.predicates = domain.predicates
        self.objects = objects
        self._types = domain.types
        self._phrases = phrases
        self.reads_connected = False
        """Whether `Lift c1 from floor` is a step, and not a remark on one."""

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

    def connected(self, text: str) -> tuple[Step, ...]:
        """Steps as an action's name and its arguments, with small words between them."""
        if not self.reads_connected:
            return ()
        steps = []
        for sentence in filter(str.strip, re.split(_SENTENCE_END, text)):
            if (step := self._connected_step(sentence)) is None:
                return ()
            steps.append(step)
        return tuple(steps)

    def _connected_step(self, sentence: str) -> Step | None:
        words = re.sub(r"\btop of\b|,", " ", sentence).split()
        action, rest = self._opening_action(words)
        if action is None:
            return None
        count = len(self.actions[action])
        args: list[str] = []
        links: dict[str, int] = {}
        for before, word, after in zip(
            ["", *rest], rest, [*rest[1:], ""], strict=False
        ):
            is_type = word in self._types and (
                after in self.objects or before in self.objects
            )
            # `from the table` says nothing new once all arguments are there.
            is_scenery = before == "the" and not after and len(args) == count
            if word in self.objects:
                args.append(word)
            elif word in _CONNECTORS and after:
                links[word] = len(args)
            elif not (is_type or is_scenery):
                return None
        if len(args) != count:
            return None
        # `to b from a` and `from a to b` say the same.
        source, target = links.get("from", -1), links.get("to", -1)
        if 0 <= target < source < count and self.actions[action][target].name != "?to":
            args[target], args[source] = args[source], args[target]
        return Step(action, tuple(args))

    def _opening_action(self, words: list[str]) -> tuple[str | None, list[str]]:
        """The longest that they start with, as `pick up` for `pick-up`; and the rest."""
        for length in range(min(_NAME_WORDS, len(words)), 0, -1):
            for joint in "-_":
                if (name := joint.join(words[:length])) in self.actions:
                    return name, words[length:]
        return None, words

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
        patterns = []
        for name, given in (self._phrases or {}).items():
            if name in self.actions:
                for phrase in [given] if isinstance(given, str) else given:
                    patterns.append((name, self._words(phrase.lower())))
        return patterns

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
