"""Which actions enable which: what each makes possible, and what each needs."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from planproof.verifier.analysis.action_parts import branches, moments
from planproof.verifier.pddl.conditions import (
    Arithmetic,
    Atom,
    Compare,
    Condition,
    Exists,
    Expression,
    Fluent,
    Forall,
    Parameter,
    children,
    fluents_in,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.effects import Change, Update
from planproof.verifier.semantics.arithmetic import COMPARISONS

Variables = Mapping[str, Parameter]

UP, DOWN = 1, -1
_EITHER = (UP, DOWN)


class EnablingLink(NamedTuple):
    """An action's bearing on a fact."""

    action: str
    fact: str
    """A predicate, `not` and a predicate, or a function."""
    args: tuple[str | Parameter, ...]
    """Constants, and variables with their types."""
    through: str | None = None
    """The derived predicate by way of which the fact is needed."""
    direction: int = 0
    """In which a function is moved, or has to move."""
    value: float | None = None
    """The number that is assigned."""
    test: tuple[Compare, bool] | None = None
    """The need, where it compares the function with a number."""

    @property
    def label(self) -> str:
        if self.direction:
            return f"{'more' if self.direction == UP else 'less'} {self.fact}"
        return self.fact


class EnablingGraph:
    """Only what lets an action run is a need. The condition of a `when` is not."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        made: list[EnablingLink] = []
        needed: list[EnablingLink] = []
        guarding: list[EnablingLink] = []
        for action in domain.all_actions.values():
            outer = {each.name: each for each in action.parameters}
            for condition, effects in moments(action):
                needed += self._needs(action.name, condition, True, outer)
                for branch in branches(effects):
                    inner = outer | {each.name: each for each in branch.variables}
                    for guard in branch.conditions:
                        guarding += self._needs(action.name, guard, True, inner)
                    for effect in branch.effects:
                        made += _made(action.name, effect, inner)
        by_label: dict[str, list[EnablingLink]] = {}
        for link in dict.fromkeys(needed):
            by_label.setdefault(link.label, []).append(link)
        self._pairs = []
        for cause in dict.fromkeys(made):
            for need in by_label.get(cause.label, ()):
                if self._enables(cause, need):
                    self._pairs.append((cause, need))
        self.made = list(dict.fromkeys(cause for cause, _ in self._pairs))
        met = {need for _, need in self._pairs}
        self.needed = [link for link in dict.fromkeys(needed) if link in met]
        linked = {link.fact for link in self.made}
        self.given = sorted({link.fact for link in needed} - linked)
        """Needed, and brought about by no action."""
        read = {link.fact for link in (*needed, *guarding)}
        self.results = sorted(
            {link.fact for link in made if " " not in link.fact} - read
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
            for fluent, direction in _helpful_moves(condition, positive):
                if fluent.function in self._domain.functions:
                    args = _typed(fluent.args, variables)
                    link = EnablingLink(
                        action, fluent.function, args, through, direction
                    )
                    if condition.left == fluent and isinstance(condition.right, float):
                        link = link._replace(test=(condition, positive))
                    yield link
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
        found: dict[str, dict[str, list[str]]] = {
            name: {} for name in self._domain.all_actions
        }
        for cause, need in self._pairs:
            facts = found[cause.action].setdefault(need.action, [])
            if cause.fact not in facts:
                facts.append(cause.fact)
        return found

    def _enables(self, cause: EnablingLink, need: EnablingLink) -> bool:
        if cause.value is not None and need.test:
            comparison, positive = need.test
            holds = COMPARISONS[comparison.operator](cause.value, comparison.right)
            if holds != positive:
                return False
        return all(map(self._may_meet, cause.args, need.args))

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


def _made(
    action: str, effect: Change | Update, variables: Variables
) -> Iterator[EnablingLink]:
    if isinstance(effect, Change):
        fact = _signed(effect.atom.predicate, effect.value)
        yield EnablingLink(action, fact, _typed(effect.atom.args, variables))
        return
    args = _typed(effect.fluent.args, variables)
    value = None
    if effect.operator == "assign" and isinstance(effect.amount, float):
        value = effect.amount
    for direction in _directions(effect):
        yield EnablingLink(action, effect.fluent.function, args, None, direction, value)


def _directions(update: Update) -> tuple[int, ...]:
    amount = update.amount
    match update.operator:
        case "increase":
            return _signs(amount)
        case "decrease":
            return tuple(-sign for sign in _signs(amount))
        case "scale-up" | "scale-down" if isinstance(amount, float) and amount > 0:
            return (UP,) if (amount > 1) == (update.operator == "scale-up") else (DOWN,)
        case "assign" if isinstance(amount, Arithmetic):
            if amount.operands[:-1] == (update.fluent,) and amount.operator in "+-":
                operator = "increase" if amount.operator == "+" else "decrease"
                return _directions(Update(operator, update.fluent, amount.operands[1]))
    return _EITHER


def _signs(expression: Expression) -> tuple[int, ...]:
    """Those that it may have. A function's value is taken for a positive amount."""
    if isinstance(expression, Fluent):
        return (UP,)
    if not isinstance(expression, Arithmetic):
        if expression == 0:
            return ()
        return (UP,) if expression > 0 else (DOWN,)
    signs = {sign for operand in expression.operands for sign in _signs(operand)}
    if expression.operator != "-" and signs <= {UP}:
        return (UP,)
    if expression.operator == "-" and len(expression.operands) == 1:
        return tuple(-sign for sign in signs)
    return _EITHER


def _helpful_moves(comparison: Compare, positive: bool) -> Iterator[tuple[Fluent, int]]:
    """Each fluent, with a direction in which it brings the comparison nearer to hold."""
    if comparison.operator == "=":
        for fluent in fluents_in(comparison.left, comparison.right):
            yield from ((fluent, direction) for direction in _EITHER)
        return
    direction = UP if (">" in comparison.operator) == positive else DOWN
    yield from _moves(comparison.left, direction)
    yield from _moves(comparison.right, -direction)


def _moves(expression: Expression, direction: int) -> Iterator[tuple[Fluent, int]]:
    """How each fluent must move for the expression to move in this direction."""
    if isinstance(expression, Fluent):
        yield expression, direction
    if not isinstance(expression, Arithmetic):
        return
    operator, operands = expression.operator, expression.operands
    for index, operand in enumerate(operands):
        is_inverted = operator in "-/" and index == len(operands) - 1
        factors = [UP]
        if operator in "*/":
            for other in (*operands[:index], *operands[index + 1 :]):
                factors = [each * sign for each in factors for sign in _signs(other)]
        for factor in set(factors):
            yield from _moves(operand, direction * factor * (-1 if is_inverted else 1))


def _typed(args: tuple[str, ...], variables: Variables) -> tuple[str | Parameter, ...]:
    return tuple(variables.get(arg, arg) for arg in args)


def _signed(predicate: str, positive: bool) -> str:
    return predicate if positive else f"not {predicate}"
