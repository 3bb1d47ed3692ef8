import re

import pytest

from planproof import plan, run
from planproof.domains import load_pack
from planproof.evaluation.suites.alfred_problems import KINDS, read_alfred_tasks
from planproof.llm.papers.tiger.examples import EXAMPLES
from planproof.llm.papers.tiger.legs import goal_of, plan_in_turn, targets
from planproof.llm.papers.tiger.subgoals import grounded, lasts, read_subgoal
from planproof.verifier import check_plan
from planproof.verifier.frozen import replace

KITCHEN = """(define (problem kitchen) (:domain household)
  (:objects table - place oven - heater fridge - cooler basin - sink egg_1 egg_2 spoon - item)
  (:init (robot-at table) (hand-empty) (has-door fridge) (closed fridge)
         (at egg_1 fridge) (at egg_2 fridge) (at spoon table))
  (:goal (and)))"""
WARM_EGG = ["Find(egg)", "Pick(egg)", "Heat(egg)", "Find(sink)", "Put(egg, sink)"]


@pytest.fixture
def kitchen(tmp_path):
    (tmp_path / "kitchen.pddl").write_text(KITCHEN)
    return {"domain": "household", "problem": tmp_path / "kitchen.pddl", "method": "tiger"}


def tiger(scripted, subgoals, counts, rankings, fits=lambda prompt: True):
    return scripted(
        keyword_extractor={"type": "heat", "keywords": [{"word": w, "count": n} for w, n in counts.items()]},
        subgoal_planner={"subgoals": subgoals},
        ranker=lambda prompt: {"ranking": rankings[re.search('meant by "(.*?)"', prompt)[1]]},
        target_judge=lambda prompt: {"fits": fits(prompt)},
    )


def test_there_is_one_example_for_each_type_of_task():
    assert sorted(EXAMPLES) == sorted(KINDS.values())


def test_subgoals_are_written_blind_and_the_judge_passes_over_a_wrong_candidate(scripted, kitchen):
    rankings = {"egg": ["spoon", "egg_2", "egg_1"], "sink": ["basin"]}
    model = tiger(scripted, WARM_EGG, {"egg": 1, "sink": 1}, rankings, lambda prompt: "spoon" not in prompt)
    result = plan("Put a warm egg in the sink", model=model, **kitchen)
    assert str(result.problem.goal) == "(and (hot egg_2) (at egg_2 basin))"
    assert [step.action for step in result.steps] == [
        "go-to",
        "open",
        "pick-up",
        "go-to",
        "heat",
        "go-to",
        "put-down",
    ]
    [prompt] = model.backend.prompts("subgoal_planner")
    assert [each.instruction in prompt for each in EXAMPLES.values()].count(True) == 1
    assert EXAMPLES["heat"].instruction in prompt
    assert "fridge" not in prompt + model.backend.prompts("keyword_extractor")[0]
    assert "oven" not in model.backend.prompts("ranker")[0].split("These objects")[1].replace("at oven", "")


def test_after_failures_the_same_subgoals_are_planned_without_the_model(scripted, kitchen):
    model = tiger(scripted, WARM_EGG, {"egg": 2, "sink": 1}, {"egg": ["egg_1", "egg_2"], "sink": ["basin"]})
    result = run("Put two warm eggs in the sink", model=model, fail_rate=0.2, seed=1, **kitchen)
    assert (result.outcome, result.truly_complete) == ("complete", True)
    assert result.cycles > 2
    assert (len(model.backend.prompts("subgoal_planner")), len(model.backend.prompts("ranker"))) == (1, 2)


def test_a_keyword_that_fits_nothing_ends_in_an_abstention(scripted, kitchen):
    model = tiger(scripted, WARM_EGG, {"egg": 1, "sink": 1}, {"egg": ["spoon", "ghost"]}, lambda _: False)
    result = plan("Put a warm egg in the sink", model=model, **kitchen)
    assert (result.outcome, result.findings[0].message) == ("abstained", "no object fits the keyword 'egg'")


def test_on_the_table_each_candidate_is_judged_on_its_own_crop(scripted, scene_file):
    scene = scene_file(
        ("pink tray", 0.5, 0.26), ("red can", 0.4, 0), ("blue can", 0.6, 0), ("red can", 0.5, -0.2)
    )

    def is_red_or_the_tray(prompt):
        return "close view of blue_can" not in prompt

    rankings = {"red can": ["red_can_1", "blue_can_1", "red_can_2"], "tray": ["pink_tray"]}
    subgoals = ["Find(red can)", "Pick(red can)", "Find(tray)", "Put(red can, tray)"]
    model = tiger(scripted, subgoals, {"red can": "all", "tray": 1}, rankings, is_red_or_the_tray)
    result = run("Put the red cans in the tray", scene=scene, method="tiger", model=model)
    assert (result.outcome, result.actions) == ("complete", 4)
    crops = [
        request.messages[0].images[0] for role, _, request in model.backend.requests if role == "target_judge"
    ]
    middles = [crop.convert("RGB").getpixel((crop.width // 2, crop.height // 2)) for crop in crops[:3]]
    assert [red > blue for red, _, blue in middles] == [True, False, True]


@pytest.mark.parametrize(
    ("written", "lasting"),
    [
        (EXAMPLES["carry"].subgoals, ["Put(whisk, basket)", "Put(basket, bench)"]),
        (EXAMPLES["examine"].subgoals, ["Pick(postcard)", "Toggle(reading lamp)"]),
        (
            "Pick(knife); Slice(egg); Heat(egg); Cool(egg); Put(egg, a); Put(egg, b)",
            ["Slice(egg)", "Cool(egg)", "Put(egg, b)"],
        ),
    ],
)
def test_only_what_is_not_undone_lasts(written, lasting):
    subgoals = [read_subgoal(each) for each in written.split(";")]
    assert [str(each) for index, each in enumerate(subgoals) if lasts(subgoals, index)] == lasting


def test_every_alfred_task_is_planned_and_validated_from_its_true_subgoals(shared):
    pack, alfred_tasks = load_pack("household"), read_alfred_tasks(shared / "alfred")
    assert len(alfred_tasks) == 251
    for each in alfred_tasks:
        problem = each.problem(pack)
        wanted = targets(pack, problem, grounded(each.subgoals, each.members))
        legs = plan_in_turn(pack, replace(problem, goal=goal_of(wanted)), wanted)
        assert not check_plan(pack.domain, problem, []).valid
        assert check_plan(pack.domain, problem, [step for leg in legs for step in leg.steps]).valid, each


def test_a_subgoal_is_not_passed_over_because_a_later_one_holds(scripted, kitchen):
    kitchen["problem"].write_text(KITCHEN.replace("(hand-empty)", "(hand-empty) (cold spoon)"))
    model = tiger(scripted, ["Pick(spoon)", "Heat(spoon)", "Cool(spoon)"], {"spoon": 1}, {})
    assert [step.action for step in plan("Temper it", model=model, **kitchen).steps][2::2] == ["heat", "cool"]


def test_two_keywords_of_one_subgoal_are_two_things(scripted, goalless):
    model = tiger(
        scripted,
        ["on(block, other block)"],
        {"block": 1, "other block": 1},
        {"block": ["a", "b"], "other block": ["a", "b"]},
    )
    assert str(plan("Stack them", method="tiger", model=model, **goalless).problem.goal) == "(on a b)"
