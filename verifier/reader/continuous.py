"""Reading effects that act all the time, at a rate: `(increase (level) (* #t 2))`."""

from collections.abc import Iterable

from planproof.verifier.pddl.conditions import Arithmetic, Expression
from planproof.verifier.pddl.durative import ELAPSED
from planproof.verifier.pddl.effects import Effect, Update, simple_effects
from planproof.verifier.reader.formulas import Formulas
from planproof.verifier.reader.scope import Variables
from planproof.verifier.reader.syntax import Node


def mentions_elapsed(item: Node | str) -> bool:
    if isinstance(item, str):
        return item == ELAPSED.function
    return any(map(mentions_elapsed, item))


def read_continuous(
    outer: Formulas, parent: Node, index: int, variables: Variables
) -> tuple[Effect, ...]:
    formulas = outer.with_word(ELAPSED)
    effects = formulas.effects(parent, index, variables)
    if wrong := next(iter(_not_continuous(effects)), None):
        message = f"{wrong} is no continuous effect"
        fix = "write (increase FLUENT (* #t RATE)); what happens at once belongs in an event"
        source = formulas.source
        source.report(source.error("not-continuous", message, parent, index, fix))
        return ()
    return effects


def _not_continuous(effects: Iterable[Effect]) -> Iterable[Effect]:
    for effect in simple_effects(effects):
        adds = isinstance(effect, Update) and effect.operator in (
            "increase",
            "decrease",
        )
        if not (adds and isinstance(effect, Update) and _degree(effect.amount) == 1):
            yield effect


def _degree(amount: Expression) -> int | None:
    """The power of `#t` that the amount is in proportion to, if there is one."""
    if not isinstance(amount, Arithmetic):
        return int(amount == ELAPSED)
    degrees = [_degree(operand) for operand in amount.operands]
    known = [degree for degree in degrees if degree is not None]
    if len(known) < len(degrees):
        return None
    if amount.operator == "*":
        return sum(known)
    if amount.operator == "/":
        return known[0] - known[1]
    if len(set(known)) == 1:
        return known[0]
    return None
