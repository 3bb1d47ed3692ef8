import json

import pytest

from planproof.llm.backend import Reply
from planproof.llm.critics import PlanCritic
from planproof.llm.model import Model
from planproof.llm.task import Proposal, Task
from planproof.methods.overruling import Overruling
from planproof.verifier import Step, read_problem

PROBLEM = """(define (problem p) (:domain tabletop) (:objects a b - item t - container)
  (:init (hand-empty) (reachable a) (reachable b) (reachable t) (fits-gripper a) (fits-gripper b)
         (on-table a) (on-table b) (= (free-slots t) 3)) (:goal (in a t)))"""
GOOD = (Step("grasp", ("a",)), Step("place", ("a", "t")))
WASTEFUL = (Step("grasp", ("b",)), Step("put-down", ("b",)), *GOOD)


def review(tabletop, objections, steps=GOOD, facts="measured", is_complete=False, frozen=True, approve=False):
    class Critic:
        name = "scripted"

        def complete(self, request):
            return Reply(json.dumps({"objections": objections, "approve": approve}))

    problem = read_problem(PROBLEM, tabletop.domain)
    task = Task("Put a in t", tabletop, problem, goal=problem.goal if frozen else None, facts=facts)
    return Overruling(PlanCritic(Model(Critic()))).check(
        task, Proposal(problem.goal, steps, is_complete, "test")
    )


@pytest.mark.parametrize(
    ("objection", "steps", "answer"),
    [
        ({"kind": "precondition", "step": 2, "fact": "(holding a)"}, GOOD, "pass"),
        ({"kind": "precondition", "step": 2}, GOOD, "pass"),
        ({"kind": "precondition", "step": 99}, GOOD, "pass"),
        ({"kind": "precondition", "step": 1, "fact": "(holding a)"}, GOOD[::-1], "fail"),
        ({"kind": "precondition", "step": 2, "fact": "(hand-empty)"}, GOOD[::-1], "fail"),
        ({"kind": "precondition", "step": 1, "fact": "(flat-top a)"}, GOOD, "fail"),
        ({"kind": "precondition", "step": 1, "fact": "(not (glued a))"}, GOOD, "fail"),
        ({"kind": "precondition", "fact": "(flat-top a)"}, GOOD, "fail"),
        ({"kind": "unfinished"}, GOOD, "pass"),
        ({"kind": "unfinished"}, GOOD[:1], "fail"),
        ({"kind": "completion"}, GOOD, "pass"),
        ({"kind": "unneeded", "step": 1}, GOOD, "pass"),
        ({"kind": "unneeded", "step": 1}, WASTEFUL, "fail"),
        ({"kind": "physical", "step": 1, "reason": "it would spill"}, GOOD, "fail"),
    ],
)
def test_only_what_the_validator_disproves_is_overruled(tabletop, objection, steps, answer):
    result = review(tabletop, [objection], steps)
    assert result.answer == answer
    assert ["overruled" in finding.details for finding in result.findings] == [answer == "pass"]


def test_one_objection_that_stands_is_enough(tabletop):
    result = review(tabletop, [{"kind": "unfinished"}, {"kind": "physical"}])
    assert (result.answer, [finding.severity for finding in result.findings]) == ("fail", ["note", "error"])


def test_a_rejection_without_a_reason_stands(tabletop):
    assert review(tabletop, []).answer == "fail"


def test_a_right_objection_to_a_false_claim_stands(tabletop):
    assert review(tabletop, [{"kind": "completion"}], (), is_complete=True).answer == "fail"


def test_unmeasured_facts_prove_nothing_against_the_critic(tabletop):
    assert review(tabletop, [{"kind": "precondition", "step": 1}], facts="unmeasured").answer == "fail"


@pytest.mark.parametrize("kind", ["unfinished", "completion", "unneeded"])
def test_a_goal_that_is_not_yet_frozen_disproves_nothing(tabletop, kind):
    assert review(tabletop, [{"kind": kind, "step": 1}], frozen=False).answer == "fail"


def test_a_physical_objection_counts_beside_an_approval(tabletop):
    assert review(tabletop, [{"kind": "physical"}], approve=True).answer == "fail"
