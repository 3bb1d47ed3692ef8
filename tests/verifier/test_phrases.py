"""Failing facts in a pack's English."""

import pytest

from planproof.verifier import validate
from planproof.verifier.explanation.phrases import with_phrases

CLAUSES = {
    ("free",): "the hand is free",
    ("held", "mug"): "the hand holds mug",
    ("at", "mug", "top"): "mug is up",
}


@pytest.mark.parametrize(
    ("plan", "line"),
    [
        ("(take mug desk) (take pen desk)", "the hand must be free: (free) is false"),
        ("(drop mug)", "it must be that the hand holds mug: (held mug) is false"),
        ("", "goal not met: mug must be up: (at mug top) is false (for ?i = mug)"),
        ("(drop pen)", "(held pen) is false"),
    ],
)
def test_a_fact_is_said_where_it_has_a_phrase(domain, problem, plan, line):
    finding = validate(domain, problem, [plan]).findings[0]
    said = with_phrases(finding, lambda fact: CLAUSES.get(fact, f"({' '.join(fact)})"))
    assert line in said.message.splitlines()
