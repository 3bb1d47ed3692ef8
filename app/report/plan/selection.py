"""Which steps of a long plan the page shows."""

from collections.abc import Iterable

from planproof.verifier import Finding, Verdict

SHOWN = 400
"""A browser labours under more rows than this, and nobody reads them."""
_AFTER_FAILURE = 20
_CONTEXT = 2


def steps_named(finding: Finding) -> list[int]:
    """Its own step, those that it blames, and those that its fix touches."""
    details = finding.details
    edit = details.get("edit") or {}
    numbers = [finding.step, details.get("caused_by"), details.get("interferes_with")]
    numbers += [miss.get("caused_by") for miss in details.get("unmet", ())]
    numbers += [edit.get("remove"), edit.get("before")]
    return list(dict.fromkeys(filter(None, numbers)))


def shown_positions(
    order: list[int], reached: int, verdict: Verdict, also: Iterable[int | None] = ()
) -> list[int]:
    """Those around where the run ended, and around each step that the verdict names.

    `order` has the steps' indices, and `reached` is a position in it.
    """
    end = min(len(order), max(SHOWN, reached + _AFTER_FAILURE))
    shown = set(range(max(0, end - SHOWN), end))
    named = {verdict.step, *also}
    for finding in verdict.findings:
        named.update(steps_named(finding))
    for position, index in enumerate(order):
        if index + 1 in named:
            shown.update(
                range(
                    max(0, position - _CONTEXT),
                    min(len(order), position + _CONTEXT + 1),
                )
            )
    return sorted(shown)
