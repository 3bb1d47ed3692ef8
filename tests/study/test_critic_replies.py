"""What `compare`'s critic is told, and which replies count. Only PlanBench's are a model's."""

import json
from collections import Counter

import pytest

from planproof import compare
from planproof.llm.replies.verdicts import stated_verdict

CASE = {
    "domain_text": """(define (domain zoo) (:requirements :typing) (:types lion - animal animal food)
      (:constants meat - food)
      (:predicates (craves ?a - animal ?f - food) (fed ?a - animal))
      (:action feed :parameters (?a - animal) :precondition (craves ?a meat) :effect (fed ?a)))""",
    "problem_text": """(define (problem p) (:domain zoo) (:objects leo - lion)
      (:init (craves leo meat)) (:goal (and (fed leo) (craves leo meat))))""",
    "plan_text": "(feed leo)",
}


def test_the_prompt_has_the_types_and_no_robot(case_file, scripted):
    model = scripted(critic={"approve": True}, anyone={"feasible": True})
    compare(case_file([CASE]), ["critic", "imagine"], models=[model])
    (prompt,) = model.backend.prompts("critic")
    assert "Every lion is also of the type animal." in prompt
    assert "food: meat" in prompt and "leo craves meat" in prompt
    assert len(model.backend.requests) == 2
    assert not any("robot" in text for _, text, _ in model.backend.requests)


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("The plan is valid.", True),
        ("Step 1 needs (clear a), which holds.\n\n**Verdict:** Invalid", False),
        ('{"reasoning": "If the plan is valid then...", "verdict": "invalid"}', False),
        ('{"reasoning": "a "broken" string", "approve": false}', False),
        ('{"analysis": "fine", "is_valid": true}', True),
        ("<think>The plan is invalid? No.</think>I approve this plan.", True),
        ("<answer>valid</answer>", True),
        ("The plan isn't valid: step 2 fails.", False),
        ("I cannot approve it.", False),
        ("INVALID - step 3 is wrong", False),
        ("No.", False),
        ("The plan seems valid at first. Step 4 needs a free hand. So the plan is invalid.", False),
        ("Let me check whether the plan is valid.", None),
        ("The plan is valid, but it never reaches the goal.", None),
        ("The plan is valid up to step 3.", None),
        ("The plan is valid if the hand is empty.", None),
        ("The plan is invalid. With a put-down added, it works. The plan is valid.", None),
        ('[{"step": 1, "valid": false}, {"step": 2, "valid": true}]', None),
        ("Result: no block is clear after step 2", None),
        ("No objections so far", None),
        ('{"verdict": "invalid", "steps": [{"step": 1, "valid": true}]}', False),
        ("Verdict: invalid\n\nStep 1. Result: correct.\nStep 2 cannot run.", False),
        ("Any error?\nAnswer: Yes. Step 3 fails, so the plan is invalid.", False),
        ("Verdict: valid\nWait, step 3 fails.\nFinal verdict: invalid because of it", False),
        ("This is not a valid plan.", False),
        ("The plan does not achieve the goal.", False),
        ("The plan is valid. It uses only 4 steps, and no step fails.", True),
        ("I don't think the plan is valid.", None),
        ("Nothing in the plan is wrong.", None),
        ("The first part of the plan is correct. Step 4 fails.", None),
        ("The plan looks correct. Step 3 needs (at t b), which is false.", None),
    ],
)
def test_a_verdict_counts_only_if_it_is_plain(reply, verdict):
    assert stated_verdict(reply) is verdict


def test_the_critic_is_read_in_prose_and_the_hybrid_is_not(case_file, scripted, results_in, tmp_path):
    model = scripted(critic="Leo craves meat, so the step runs. The plan is valid.")
    compare(case_file([CASE]), ["critic", "hybrid"], models=[model], out=tmp_path / "out")
    critic, hybrid = results_in(tmp_path / "out")
    assert (critic["answer"], critic["calls"]) == ("accept", 1)
    assert hybrid["answer"] != "accept"


def test_planbenchs_replies_are_read_as_its_authors_did(shared):
    pairs = Counter()
    for line in (shared / "planbench/judgements.jsonl").read_text().splitlines():
        recorded = json.loads(line)["recorded"]
        pairs[recorded["verdict"], stated_verdict(recorded["reply"])] += 1
    assert pairs == {("valid", True): 231, ("invalid", False): 265, ("invalid", None): 4}
