"""The tabletop pack's invariants catch impossible states, and its actions keep them."""

from dataclasses import replace
from random import Random

import pytest

from planproof.domains import broken_invariants, load_pack
from planproof.domains.invariants import exclusive_groups
from planproof.verifier import And, Step, check_plan, read_problem, read_text, state_after

PACK = load_pack("tabletop")
CANS = read_problem(read_text(PACK.domain_path.parent / "examples" / "sort-cans.pddl"), PACK.domain)


def broken(add=(), drop=(), unknown=()):
    problem = replace(CANS, init=(CANS.init | set(add)) - set(drop), unknown=frozenset(unknown))
    return {finding.details["invariant"] for finding in broken_invariants(PACK, problem)}


@pytest.mark.parametrize(
    ("add", "drop", "invariant"),
    [
        ([("in", "red_can_1", "pink_tray")], [], "one-place"),
        ([], [("on-table", "red_can_1")], "one-place"),
        ([("in", "yellow_can", "grey_tray")], [], "one-container"),
        ([("holding", "red_can_1")], [("on-table", "red_can_1")], "one-gripper"),
        ([], [("hand-empty",)], "one-gripper"),
        ([("on", "yellow_can", "red_can_1")], [], "stacked-means-on"),
        ([("on", "yellow_can", "red_can_1"), ("on", "red_can_2", "red_can_1")], [], "one-on-top"),
    ],
)
def test_an_impossible_state_is_caught(add, drop, invariant):
    assert invariant in broken(add, drop)


def test_unknown_facts_break_nothing():
    assert broken(drop=[("on-table", "red_can_1")], unknown=[("on-table", "red_can_1")]) == set()
    assert broken(unknown=[("in", "red_can_1", "pink_tray"), ("holding", "red_can_2")]) == set()


def test_a_finding_says_the_rule_and_the_facts():
    first, *_ = broken_invariants(PACK, replace(CANS, init=CANS.init | {("stacked", "red_can_1")}))
    assert first.message == (
        "it must be that red_can_1 is in exactly one place\n"
        "(on-table red_can_1) and (stacked red_can_1) hold together"
    )


def test_no_walk_breaks_an_invariant_or_a_group():
    items = [name for name, kind in CANS.objects.items() if kind == "item"]
    steps = [Step(action, (item,)) for action in ("grasp", "put-down") for item in items]
    steps += [Step("stack", (top, base)) for top in items for base in items]
    steps += [Step("place", (item, tray)) for item in items for tray in ("pink_tray", "grey_tray")]
    state = replace(CANS, init=CANS.init | {("flat-top", item) for item in items}, goal=And())
    groups, random = exclusive_groups(PACK, state), Random(0)
    assert {("hand-empty",), *(("holding", item) for item in items)} in groups
    for _ in range(150):
        step = random.choice([step for step in steps if check_plan(PACK.domain, state, [step]).valid])
        state = state_after(PACK.domain, state, [step])
        assert broken_invariants(PACK, state) == ()
        assert all(len(group & state.init) <= 1 for group in groups)
