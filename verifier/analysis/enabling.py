"""Which actions enable which: what each makes possible, and what each needs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from planproof.verifier.analysis.action_parts import branches, moments
from planproof.verifier.pddl.conditions import (
    Atom,
    Compare,
    Condition,
    Exists,
    Forall,
    Parameter,
    children,
    fluents_in,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Change, Update

Variables = Mapping[str, Parameter]


class EnablingLink(NamedTuple):
    """An action's bearing on a fact."""

    action: str
    fact: str
    """A predicate, `not` and a predicate, or a function."""
    args: tuple[str | Parameter, ...]
    """Constants, and variables with their types."""
    through: str | None = None
    """The derived predicate by way of which the fact is needed."""


class EnablingGraph:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        made: list[EnablingLink] = []
        needed: list[EnablingLink] = []
        for action in domain.all_actions.values():
            outer = {each.name: each for each in action.parameters}
            for condition, effects in moments(action):
                needed += self._needs(action.name, condition, True, outer)
                for branch in branches(effects):
                    inner = outer | {each.name: each for each in branch.variables}
                    for guard in branch.conditions:
                        needed += self._needs(action.name, guard, True, inner)
                    for effect in branch.effects:
                        made.append(_made(action.name, effect, inner))
        shared = {link.fact for link in made} & {link.fact for link in needed}
        self.made = [link for link in dict.fromkeys(made) if link.fact in shared]
        self.needed = [link for link in dict.fromkeys(needed) if link.fact in shared]
        self.given = sorted({link.fact for link in needed} - shared)
        """Needed, and brought about by no action."""
        self.results = sorted(
            {link.fact for link in made if " " not in link.fact} - shared
        )
        """Brought about, and needed by no action."""

    def _needs(
        self,
        action: str,
        condition: Condition,
        positive: bool,
        variables: Variables,
        path: tuple[str, ...] = (),
    ) -> Iterator[EnablingLink]:
        through = path[0] if path else None
        if isinstance(condition, Atom) and condition.predicate in self._domain.derived:
            if condition.predicate in path:
                return
            for parameters, body in self._domain.derived[condition.predicate]:
                inner = {each.name: each for each in parameters}
                yield from self._needs(
                    action, body, positive, inner, (*path, condition.predicate)
                )
        elif isinstance(condition, Atom):
            args = _typed(condition.args, variables)
            yield EnablingLink(
                action, _signed(condition.predicate, positive), args, through
            )
        elif isinstance(condition, Compare):
            for fluent in fluents_in(condition.left, condition.right):
                if fluent.function in self._domain.functions:
                    args = _typed(fluent.args, variables)
                    yield EnablingLink(action, fluent.function, args, through)
        elif isinstance(condition, Exists | Forall):
            variables = {
                **variables,
                **{each.name: each for each in condition.variables},
            }
        for part, sign in children(condition, positive):
            yield from self._needs(action, part, sign, variables, path)

    def feeds(self) -> dict[str, dict[str, list[str]]]:
        """For each action, those that it enables, and through which facts.

        The arguments' types must agree.
        """
        by_fact: dict[str, list[EnablingLink]] = {}
        for link in self.needed:
            by_fact.setdefault(link.fact, []).append(link)
        found: dict[str, dict[str, list[str]]] = {
            name: {} for name in self._domain.all_actions
        }
        for made in self.made:
            for needed in by_fact[made.fact]:
                if all(map(self._may_meet, made.args, needed.args)):
                    facts = found[made.action].setdefault(needed.action, [])
                    if made.fact not in facts:
                        facts.append(made.fact)
        return found

    def _may_meet(self, one: str | Parameter, other: str | Parameter) -> bool:
        domain = self._domain
        if isinstance(one, str):
            if isinstance(other, str):
                return one == other
            return domain.fits(domain.constants[one], other)
        if isinstance(other, str):
            return domain.fits(domain.constants[other], one)
        return any(
            domain.fits(name, one) and domain.fits(name, other) for name in domain.types
        )


def _made(action: str, effect: Change | Update, variables: Variables) -> EnablingLink:
    if isinstance(effect, Change):
        fact = _signed(effect.atom.predicate, effect.value)
        return EnablingLink(action, fact, _typed(effect.atom.args, variables))
    fluent = effect.fluent
    return EnablingLink(action, fluent.function, _typed(fluent.args, variables))


def _typed(args: tuple[str, ...], variables: Variables) -> tuple[str | Parameter, ...]:
    return tuple(variables.get(arg, arg) for arg in args)


def _signed(predicate: str, positive: bool) -> str:
    return predicate if positive else f"not {predicate}"
