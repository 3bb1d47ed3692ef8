"""The stated objects, boxes and facts are held to the measurements, or else to the invariants."""

import json
from dataclasses import replace

import pytest

from planproof.audit import ProblemAudit
from planproof.audit.review import MOST_OF_A_KIND


def fixes(task, proposal):
    review = ProblemAudit().check(task, proposal)
    assert review.answer == ("fail" if any(f.severity == "error" for f in review.findings) else "pass")
    json.dumps([finding.to_json() for finding in review.findings])
    return [(finding.kind, finding.fix) for finding in review.findings]


@pytest.fixture
def photo(task):
    nothing = replace(task.problem, objects={}, init=frozenset(), values={})
    return replace(task, facts="unmeasured", problem=nothing, picture=replace(task.picture, boxes={}))


def test_the_true_problem_passes_and_so_does_none(task, photo, propose):
    assert fixes(task, propose()) == fixes(photo, propose()) == fixes(task, propose(stated=None)) == []


def test_facts_are_compared_both_ways(task, propose):
    assert fixes(task, propose(add=["in red_can pink_tray"], drop=["on-table red_can"])) == [
        ("wrong-fact", "remove (in red_can pink_tray)"),
        ("missing-fact", "add (on-table red_can)"),
    ]


def test_unknown_and_derived_facts_contradict_nothing(task, propose):
    unsure = replace(task, problem=replace(task.problem, unknown=frozenset({("has-color", "ball_1", "red")})))
    assert fixes(unsure, propose(add=["has-color ball_1 red", "clear red_can"])) == []


def test_a_guess_at_an_unknown_fact_is_held_to_the_invariants(task, propose):
    unsure = replace(task, problem=replace(task.problem, unknown=frozenset({("in", "ball_1", "pink_tray")})))
    assert {kind for kind, _ in fixes(unsure, propose(add=["in ball_1 pink_tray"]))} == {"invariant"}


def test_a_renamed_object_is_known_by_its_box(task, propose):
    proposal = propose(
        objects={"ball_1": None, "orb": "item"}, boxes={"orb": (202, 598, 251, 661)}, add=["on-table orb"]
    )
    assert fixes(task, proposal) == [
        ("invented-object", "remove the object orb"),
        ("missed-object", "add the object ball_1 - item at [200, 600, 250, 660]"),
        ("missing-fact", "add (has-category ball_1 ball)"),
        ("missing-fact", "add (on-table ball_1)"),
    ]
    assert ProblemAudit().check(task, proposal).findings[0].details["meant"] == "ball_1"


def test_a_difference_that_bears_on_neither_the_goal_nor_the_plan_is_a_note(task, propose):
    review = ProblemAudit().check(task, propose(add=["has-color ball_1 green"]))
    assert (review.answer, {finding.severity for finding in review.findings}) == ("pass", {"note"})
    assert ProblemAudit().check(task, propose(add=["in ball_1 pink_tray", "holding ball_1"])).findings


def test_a_wrong_type(task, propose):
    assert fixes(task, propose(objects={"grey_tray": "item"})) == [("wrong-type", "its type is container")]


def test_a_value_may_be_the_one_told_or_the_one_for_the_goal(task, propose):
    def room(slots):
        return {**task.problem.values, ("free-slots", "pink_tray"): slots}

    def stating(slots):
        return propose(stated=replace(task.problem, values=room(slots)))

    measured = replace(task, measure=lambda goal: replace(task.problem, goal=goal, values=room(2)))
    assert fixes(measured, stating(4)) == fixes(measured, stating(2)) == []
    assert fixes(measured, stating(9)) == [("wrong-value", "set (free-slots pink_tray) to 2")]


@pytest.mark.parametrize(
    ("name", "box", "kind", "under"),
    [
        ("yellow_can", (700, 100, 950, 400), "wrong-box", "grey_tray"),
        ("grey_tray", (790, 210, 850, 290), "wrong-box", "yellow_can"),
        ("ball_1", (245, 600, 297, 660), "wrong-box", "ball_2"),
        ("yellow_can", (710, 110, 770, 190), "wrong-box", None),
        ("red_can", (0, 0, 1000, 1000), "wrong-box", None),
        ("red_can", (460, 580, 400, 500), "bad-box", None),
        ("red_can", (400, 500, 400, 580), "bad-box", None),
    ],
)
def test_a_misplaced_box(task, propose, name, box, kind, under):
    [finding] = ProblemAudit().check(task, propose(boxes={name: box})).findings
    assert (finding.kind, finding.details.get("lies_on")) == (kind, under)
    assert finding.fix == f"its box is {list(task.picture.boxes[name])}"


@pytest.mark.parametrize(
    "boxes",
    [
        {"ball_1": (215, 610, 265, 670)},
        {"low_cube": (503, 694, 553, 755)},
        {"yellow_can": (775, 195, 865, 305)},
    ],
)
def test_jitter_is_tolerated_beside_under_and_inside_others(task, propose, boxes):
    assert fixes(task, propose(boxes=boxes)) == []


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"drop": ["stacked top_cube"]}, "add (stacked top_cube), or remove (on top_cube low_cube)"),
        ({"add": ["in red_can pink_tray"]}, "keep only one of (in red_can pink_tray) and (on-table red_can)"),
        ({"add": ["on-table pink_tray"]}, "remove (on-table pink_tray)"),
        (
            {"boxes": {"ball_2": (201, 600, 250, 661)}},
            "remove the object ball_2, or give it a box of its own",
        ),
    ],
)
def test_on_a_photograph_the_problem_must_be_possible(photo, propose, change, expected):
    assert expected in [fix for _, fix in fixes(photo, propose(**change))]


def test_on_a_photograph_objects_may_be_added_but_not_left_out(photo, propose):
    def detecting(name):
        return replace(photo, problem=replace(photo.problem, objects={name: "item"}))

    assert fixes(detecting("red_can"), propose()) == []
    assert fixes(detecting("lime_1"), propose()) == [("missed-object", "add the object lime_1 - item")]


def test_a_flood_is_capped(task, propose):
    ghosts = {f"ghost_{number}": "item" for number in range(MOST_OF_A_KIND + 7)}
    *shown, rest = ProblemAudit().check(task, propose(objects=ghosts)).findings
    assert (len(shown), rest.details) == (MOST_OF_A_KIND, {"kind": "invented-object", "count": 7})


def test_doing_only_what_the_fixes_say_gives_the_true_problem(task, propose):
    objects, facts, boxes = {"sponge": "item", "pink_tray": "item"}, {("on-table", "sponge")}, {}
    for _ in range(3):
        stated = replace(task.problem, objects=dict(objects), init=frozenset(facts))
        for finding in ProblemAudit().check(task, propose(stated=stated)).findings:
            match (finding.fix or "").translate(str.maketrans("", "", "()[],")).split():
                case ["add", "the", "object", name, "-", kind, "at", *edges]:
                    objects[name], boxes[name] = kind, tuple(map(int, edges))
                case ["remove", "the", "object", name]:
                    del objects[name]
                    facts = {fact for fact in facts if name not in fact}
                case ["its", "type", "is", kind]:
                    objects[finding.details["object"]] = kind
                case ["add", *fact]:
                    facts.add(tuple(fact))
    assert (objects, facts) == (task.problem.objects, task.problem.init)
    assert boxes.items() <= task.picture.boxes.items()
