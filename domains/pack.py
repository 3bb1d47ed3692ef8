"""A domain pack: a PDDL domain, and what binds it to English, to measurements and to
skills.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from planproof.domains.bindings import OF_FIXTURES
from planproof.domains.category import Category
from planproof.domains.spatial import RELATIONS
from planproof.domains.words import fill, negated, plural
from planproof.verifier import Condition, Domain, Fact, InputError, Parameter, Step
from planproof.verifier.pddl.conditions import substitute

Source = Literal["measured", "given", "tracked", "derived"]

GOAL_TEMPLATES: dict[str, tuple[str, ...]] = {
    "put-in": ("?item", "?target"),
    "put-on": ("?item", "?target"),
    "put-down": ("?item",),
    "take-off": ("?item",),
    "to-left": ("?item",),
    "to-right": ("?item",),
    **dict.fromkeys(
        ("put-next-to", "put-left-of", "put-right-of", "put-in-front-of", "put-behind"),
        ("?item", "?landmark"),
    ),
    "put-between": ("?item", "?landmark", "?other"),
    "put-in-place-of": ("?item", "?target"),
    "line-up": ("?item",),
    "open": ("?container",),
    "close": ("?container",),
    "switch-off": ("?item",),
    "at-rest": (),
    "put-at": ("?item", "?target"),
    **dict.fromkeys(
        ("find", "go-to", "hold", "slice", "clean", "heat", "cool", "switch-on"),
        ("?item",),
    ),
}
"""The kinds of request that a pack can give a meaning to, with their variables."""


@dataclass(frozen=True)
class FactSpec:
    """A predicate or a function.

    The phrase's placeholders are its parameters' names.
    """

    phrase: str
    measure: str | None
    source: Source
    visible: bool = True
    """Whether a picture shows it.

    A model is told the others where they are known, and not asked.
    """
    meaning: str | None = None
    """For a model that reads it from a picture: what the phrase leaves unsaid."""
    folder: Path = field(default=Path(), compare=False)
    """Of the domain.toml that names the measure."""


@dataclass(frozen=True)
class ActionSpec:
    phrase: str
    skill: str | None
    folder: Path = Path()
    """Of the domain.toml that names the skill. A skill's file is found from there."""
    proves: tuple[str, ...] = ()
    """The unmeasured predicates and functions whose change the action's success is
    proof of.
    """
    other_phrases: tuple[str, ...] = ()
    """Read in plans, and never said."""


@dataclass(frozen=True)
class Group:
    """A word for several categories at once."""

    name: str
    members: tuple[str, ...]
    plural: str
    synonyms: tuple[str, ...] = ()
    uncountable: bool = False
    """Whether the singular can mean all of them, as `the fruit` does."""


@dataclass(frozen=True)
class Term:
    """A noun that an instruction may use, and the categories that it covers."""

    singular: str
    plural: str
    categories: tuple[str, ...]
    uncountable: bool = False


@dataclass(frozen=True)
class Invariant:
    """For each binding of `for_each`: how many options hold, counting each once per
    binding of `over`.
    """

    name: str
    phrase: str
    rule: Literal["exactly-one", "at-most-one", "always"]
    for_each: tuple[Parameter, ...]
    over: tuple[Parameter, ...]
    options: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Pack:
    """Every predicate, function and action of the domain has a spec, whether or not
    domain.toml lists it.
    """

    name: str
    description: str
    domain: Domain
    domain_path: Path
    object_types: Mapping[str, str]
    """The PDDL type of a perceived `item` and of a perceived `container`."""
    categories: Mapping[str, Category]
    groups: Mapping[str, Group]
    predicates: Mapping[str, FactSpec]
    functions: Mapping[str, FactSpec]
    actions: Mapping[str, ActionSpec]
    goals: Mapping[str, Condition]
    invariants: tuple[Invariant, ...]

    @property
    def action_phrases(self) -> dict[str, tuple[str, ...]]:
        """All the ways in which a plan may word each action."""
        return {
            name: (spec.phrase, *spec.other_phrases)
            for name, spec in self.actions.items()
        }

    def say_step(self, step: Step) -> str:
        """A step that does not fit the domain comes back as PDDL."""
        action = self.domain.all_actions.get(step.action)
        if action is None or len(action.parameters) != len(step.args):
            return str(step)
        return self._fill(
            self.actions[step.action].phrase, action.parameters, step.args
        )

    def say_fact(self, fact: Fact, holds: bool = True) -> str:
        """A fact or its negation as a clause, or a fluent as a noun phrase."""
        name, args = fact[0], fact[1:]
        signature = self.domain.predicates.get(name) or self.domain.functions.get(name)
        if signature is None or len(signature.parameters) != len(args):
            return f"({' '.join(fact)})" if holds else f"(not ({' '.join(fact)}))"
        phrase = (self.predicates.get(name) or self.functions[name]).phrase
        return self._fill(
            phrase if holds else negated(phrase), signature.parameters, args
        )

    def _fill(
        self, phrase: str, parameters: Sequence[Parameter], args: Sequence[str]
    ) -> str:
        spoken = {
            category.symbol: category.name for category in self.categories.values()
        }
        if self.measured_by("stands"):
            spoken |= {relation: relation.replace("_", " ") for relation in RELATIONS}
        values = {
            parameter.name[1:]: spoken.get(arg, arg)
            for parameter, arg in zip(parameters, args, strict=True)
        }
        return fill(phrase, values)

    @property
    def has_fixtures(self) -> bool:
        """Whether it measures drawers or knobs, which are looked for only then."""
        return any(spec.measure in OF_FIXTURES for spec in self.predicates.values())

    def measured_by(self, measure: str) -> str | None:
        """The predicate or function that is bound to a measurement."""
        specs = {**self.predicates, **self.functions}
        for name, spec in specs.items():
            if spec.measure == measure:
                return name
        return None

    def carried_out_by(self, skill: str) -> tuple[str, ...]:
        """The actions that are bound to a skill."""
        return tuple(name for name, spec in self.actions.items() if spec.skill == skill)

    def goal(self, template: str, *terms: str) -> Condition:
        """A goal template, with objects or variables for its `?item` and `?target`."""
        if template not in self.goals:
            message = f"the pack '{self.name}' has no goal template '{template}'"
            raise InputError.of(
                "missing-template", message, fix="add it under [goals] in domain.toml"
            )
        return substitute(
            self.goals[template],
            dict(zip(GOAL_TEMPLATES[template], terms, strict=True)),
        )

    def nouns(self) -> Iterator[Term]:
        """Each name and synonym of each category and group."""
        for name, category in self.categories.items():
            if name in self.groups:
                continue
            yield Term(name, category.plural or plural(name), (name,))
            yield from (Term(word, plural(word), (name,)) for word in category.synonyms)
        for name, group in self.groups.items():
            yield Term(name, group.plural, group.members, group.uncountable)
            for word in group.synonyms:
                yield Term(
                    word,
                    plural(word),
                    group.members,
                    group.uncountable and " of " not in word,
                )
