"""Rewriting what unified-planning's reader lacks into what it has, or naming what cannot be rewritten."""

from dataclasses import replace

from planproof.verifier.grounding.budget import Unsupported
from planproof.verifier.pddl.conditions import Arithmetic, Compare, Expression
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.durative import DURATION, START, Bound, DurativeAction
from planproof.verifier.pddl.effects import Effect, ForEach, Update, When

_SCALING = {"scale-up": "*", "scale-down": "/"}
_SHORTEST, _LONGEST = 0.01, 1_000_000
"""For a duration with a bound missing: the reader wants both."""


def plain_forms(domain: Domain) -> Domain:
    """The domain without scaling, open durations, or `?duration` in effects. Raises `Unsupported`."""
    return replace(
        domain,
        actions={
            name: replace(a, effects=_effects(a.effects, None))
            for name, a in domain.actions.items()
        },
        durative_actions={
            name: _durative(a, domain) for name, a in domain.durative_actions.items()
        },
    )


def _durative(action: DurativeAction, domain: Domain) -> DurativeAction:
    if action.delayed:
        raise Unsupported(
            f"it does not support conditional effects, which '{action.name}' has"
        )
    limits: dict[str, Expression] = {}
    for moment, comparison in action.duration:
        if moment != START and not domain.is_static(Compare("=", 0, comparison.right)):
            raise Unsupported(
                f"it does not support an 'at end' duration constraint, as in '{action.name}'"
            )
        if (
            comparison.operator in limits
            or "=" in limits
            or (limits and comparison.operator == "=")
        ):
            raise Unsupported(
                f"it takes one duration or one range, and '{action.name}' has more bounds"
            )
        limits[comparison.operator] = comparison.right
    fixed = limits.get("=")
    if fixed is None:
        limits = {">=": _SHORTEST, "<=": _LONGEST, **limits}
    # By the end of the step, a duration that reads a changing fluent may no longer equal its expression.
    lasting = (
        fixed
        if fixed is not None and domain.is_static(Compare("=", 0, fixed))
        else None
    )
    plain = replace(
        action,
        duration=tuple(
            Bound(START, Compare(sign, DURATION, limit))
            for sign, limit in limits.items()
        ),
        start_effects=_effects(action.start_effects, fixed),
        end_effects=_effects(action.end_effects, lasting),
    )
    if any(
        str(DURATION) in str(part).replace(")", " ").split()
        for part in (plain.condition, *plain.effects)
    ):
        raise Unsupported(
            f"it does not support ?duration in a condition, or in an effect when the duration can vary,"
            f" as in '{action.name}'"
        )
    return plain


def _effects(
    effects: tuple[Effect, ...], duration: Expression | None
) -> tuple[Effect, ...]:
    return tuple(_effect(effect, duration) for effect in effects)


def _effect(effect: Effect, duration: Expression | None) -> Effect:
    if isinstance(effect, When | ForEach):
        return replace(effect, effects=_effects(effect.effects, duration))
    if not isinstance(effect, Update):
        return effect
    amount = (
        effect.amount if duration is None else _with_duration(effect.amount, duration)
    )
    if effect.operator in _SCALING:
        return Update(
            "assign",
            effect.fluent,
            Arithmetic(_SCALING[effect.operator], (effect.fluent, amount)),
        )
    return Update(effect.operator, effect.fluent, amount)


def _with_duration(expression: Expression, duration: Expression) -> Expression:
    if isinstance(expression, Arithmetic):
        return Arithmetic(
            expression.operator,
            tuple(_with_duration(e, duration) for e in expression.operands),
        )
    return duration if expression == DURATION else expression
