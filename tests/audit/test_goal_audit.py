"""A goal must be about something, free of contradiction and within reach."""

import json
from dataclasses import replace

import pytest

from planproof.audit import GoalAudit, PlanAudit, ProblemAudit, Validator


def every(guard, claim):
    return f"(forall (?x - item) (imply {guard} {claim}))"


RED_IN_PINK = every("(has-color ?x red)", "(in ?x pink_tray)")
BALLS_IN_PINK = every("(has-category ?x ball)", "(in ?x pink_tray)")


def kinds(task, proposal):
    findings = GoalAudit().check(task, proposal).findings
    json.dumps([finding.to_json() for finding in findings])
    assert all(finding.fix for finding in findings)
    return {finding.kind for finding in findings}


@pytest.mark.parametrize(
    "goal",
    [
        RED_IN_PINK,
        "(in yellow_can grey_tray)",
        "(and (on low_cube top_cube) (on red_can low_cube) (in top_cube pink_tray) (hand-empty))",
        "(and (on top_cube low_cube) (in low_cube pink_tray) (in top_cube pink_tray))",
        "(or (in far_can pink_tray) (in red_can pink_tray))",
        "(exists (?x - item) (and (has-category ?x can) (in ?x pink_tray)))",
        "(forall (?x - item) (not (in ?x pink_tray)))",
        "(and (clear low_cube) (on-table far_can))",
        "(>= (free-slots grey_tray) 4)",
        every("(or (has-category ?x ball) (has-category ?x lime))", "(in ?x pink_tray)"),
    ],
)
def test_a_sound_goal_passes_without_a_plan(task, propose, goal):
    assert kinds(task, propose(goal, "")) == set()


@pytest.mark.parametrize(
    ("goal", "kind"),
    [
        ("(and (on-table red_can) (not (on-table red_can)))", "contradictory-goal"),
        ("(and (in red_can pink_tray) (on-table red_can))", "contradictory-goal"),
        (f"(and {RED_IN_PINK} {every('(has-category ?x can)', '(in ?x grey_tray)')})", "contradictory-goal"),
        ("(and (on red_can low_cube) (clear low_cube))", "contradictory-goal"),
        ("(and (on-table red_can) (exists (?c - container) (in red_can ?c)))", "contradictory-goal"),
        ("(and (on top_cube low_cube) (on low_cube top_cube))", "contradictory-goal"),
        (
            "(and (on top_cube red_can) (on red_can low_cube) (on low_cube top_cube) (in ball_1 pink_tray))",
            "contradictory-goal",
        ),
        ("(in far_can pink_tray)", "unreachable-goal"),
        ("(on red_can ball_1)", "unreachable-goal"),
        ("(on red_can red_can)", "unreachable-goal"),
        ("(and (in red_can pink_tray) (has-color red_can blue))", "unreachable-goal"),
        ("(and)", "trivial-goal"),
        ("(has-color red_can red)", "trivial-goal"),
        ("(and (hand-empty) (has-color red_can red))", "trivial-goal"),
        ("(or (on-table red_can) (not (on-table red_can)))", "trivial-goal"),
        (every("(has-color ?x purple)", "(in ?x pink_tray)"), "empty-class"),
    ],
)
def test_a_faulty_goal_is_named(task, propose, goal, kind):
    assert kinds(task, propose(goal, "")) == {kind}


def test_a_contradiction_names_only_the_parts_that_clash(task, propose):
    goal = f"(and {BALLS_IN_PINK} {RED_IN_PINK} (in red_can grey_tray))"
    [finding] = GoalAudit().check(task, propose(goal, "")).findings
    assert finding.details["parts"] == ["(in red_can pink_tray)", "(in red_can grey_tray)"]
    assert "it must be that red_can is in" in finding.message


def test_too_little_room_counts_only_if_stacking_cannot_help(task, propose):
    tight = replace(task.problem, values={**task.problem.values, ("free-slots", "pink_tray"): 1})
    cubes = every("(has-category ?x cube)", "(in ?x pink_tray)")
    assert kinds(replace(task, problem=tight), propose(cubes, "")) == set()
    full = replace(tight, values={**tight.values, ("free-slots", "pink_tray"): 0})
    assert kinds(replace(task, problem=full), propose(cubes, "")) == {"unreachable-goal"}


def test_an_unknown_fact_is_no_reason_to_reject(task, propose):
    unknown = {("reachable", "far_can"), ("fits-gripper", "far_can"), ("has-color", "ball_1", "purple")}
    unsure = replace(task, problem=replace(task.problem, unknown=frozenset(unknown)))
    for goal in ("(in far_can pink_tray)", every("(has-color ?x purple)", "(in ?x pink_tray)")):
        assert kinds(unsure, propose(goal, "")) == set()


def test_an_invented_object_gets_the_meant_name_and_crashes_nothing(task, propose):
    proposal = propose("(in red_can_1 pink_tray)", "grasp red_can_1", objects={"red_can_1": "item"})
    [finding] = GoalAudit().check(task, proposal).findings
    assert finding.fix == "replace red_can_1 with red_can in the goal"
    claiming = replace(proposal, is_complete=True)
    assert {each().check(task, claiming).answer for each in (Validator, ProblemAudit, PlanAudit)} == {"fail"}


def test_a_goal_that_rests_on_a_wrong_type(task, propose):
    assert kinds(task, propose("(in red_can ball_1)", "", objects={"ball_1": "container"})) == {
        "ill-typed-goal"
    }


def test_a_frozen_goal_must_only_be_kept(task, propose):
    frozen = replace(task, goal=propose("(and (in far_can pink_tray) (hand-empty))").goal)
    assert kinds(frozen, propose("(and (hand-empty) (in far_can pink_tray))")) == set()
    assert kinds(frozen, propose()) == {"goal-changed"}


def test_a_goal_too_large_to_evaluate_is_sent_back(task, propose, monkeypatch):
    monkeypatch.setattr("planproof.verifier.limits.BINDINGS", 3)
    proposal = propose(RED_IN_PINK, is_complete=True)
    answers = [each().check(task, proposal).answer for each in (Validator, GoalAudit, PlanAudit)]
    assert answers == ["fail", "fail", "cannot-judge"]


def test_a_stack_cannot_be_split_between_containers(task, propose):
    goal = "(and (on ball_1 red_can) (in red_can pink_tray) (in ball_1 grey_tray))"
    assert kinds(task, propose(goal, "")) == {"contradictory-goal"}
