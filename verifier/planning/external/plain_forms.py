"""Rewriting what unified-planning's reader lacks into what it has.

What cannot be rewritten is named.
"""

from dataclasses import replace

from planproof.verifier.grounding.budget import Unsupported
from planproof.verifier.pddl.conditions import (
    Arithmetic,
    Compare,
    Expression,
    replaced_in,
)
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.durative import DURATION, START, Bound, DurativeAction
from planproof.verifier.pddl.effects import Effect, ForEach, Update, When

_SCALING = {"scale-up": "*", "scale-down": "/"}
_SHORTEST, _LONGEST = 0.01, 1_000_000
"""For a duration with a bound missing: the reader wants both."""


def plain_forms(domain: Domain) -> Domain:
    """The domain without scaling, open durations, or `?duration` in effects.

    Raises `Unsupported`.
    """
    actions = {
        name: replace(action, effects=_effects(action.effects, None))
        for name, action in domain.actions.items()
    }
    durative_actions = {
        name: _durative(action, domain)
        for name, action in domain.durative_actions.items()
    }
    return replace(domain, actions=actions, durative_actions=durative_actions)


def _durative(action: DurativeAction, domain: Domain) -> DurativeAction:
    if action.continuous:
        raise Unsupported(
            f"it does not support continuous effects, which '{action.name}' has"
        )
    if action.delayed:
        raise Unsupported(
            f"it does not support conditional effects, which '{action.name}' has"
        )
    limits = _duration_limits(action, domain)
    fixed = limits.get("=")
    # By the end of the step, a duration that reads a changing fluent may no longer
    # equal its expression.
    lasting = None
    if fixed is not None and _is_static(fixed, domain):
        lasting = fixed
    plain = replace(
        action,
        duration=tuple(
            Bound(START, Compare(sign, DURATION, limit))
            for sign, limit in limits.items()
        ),
        start_effects=_effects(action.start_effects, fixed),
        end_effects=_effects(action.end_effects, lasting),
    )
    for part in (plain.condition, *plain.effects):
        if str(DURATION) in str(part).replace(")", " ").split():
            raise Unsupported(
                "it does not support ?duration in a condition,"
                f" or in an effect when the duration can vary, as in '{action.name}'"
            )
    return plain


def _duration_limits(action: DurativeAction, domain: Domain) -> dict[str, Expression]:
    """By operator: one exact duration, or a lower and an upper bound."""
    limits: dict[str, Expression] = {}
    for moment, comparison in action.duration:
        if moment != START and not _is_static(comparison.right, domain):
            raise Unsupported(
                "it does not support an 'at end' duration constraint,"
                f" as in '{action.name}'"
            )
        operator = comparison.operator
        if operator in limits or "=" in limits or (limits and operator == "="):
            raise Unsupported(
                "it takes one duration or one range,"
                f" and '{action.name}' has more bounds"
            )
        limits[operator] = comparison.right
    if "=" in limits:
        return limits
    return {">=": _SHORTEST, "<=": _LONGEST, **limits}


def _is_static(expression: Expression, domain: Domain) -> bool:
    return domain.is_static(Compare("=", 0, expression))


def _effects(
    effects: tuple[Effect, ...], duration: Expression | None
) -> tuple[Effect, ...]:
    return tuple(_effect(effect, duration) for effect in effects)


def _effect(effect: Effect, duration: Expression | None) -> Effect:
    if isinstance(effect, When | ForEach):
        return replace(effect, effects=_effects(effect.effects, duration))
    if not isinstance(effect, Update):
        return effect
    amount = effect.amount
    if duration is not None:
        amount = replaced_in(amount, {DURATION: duration})
    if effect.operator in _SCALING:
        return Update(
            "assign",
            effect.fluent,
            Arithmetic(_SCALING[effect.operator], (effect.fluent, amount)),
        )
    return Update(effect.operator, effect.fluent, amount)
