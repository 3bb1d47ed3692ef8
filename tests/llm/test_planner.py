"""The model planner's prompt, schema and reading, on scripted replies."""

import json
import re
from dataclasses import replace

import jsonschema
import pytest
from PIL import Image

from planproof.domains import load_pack, read_back
from planproof.llm.backend import Reply
from planproof.llm.model import Model
from planproof.llm.planner import ModelProposer
from planproof.llm.task import Picture, Task
from planproof.verifier import Abstention, Finding, Review, Round, Step, holds, read_problem, state_after

PROBLEM = """(define (problem p) (:domain tabletop) (:objects a b - item t - container)
  (:init (hand-empty) (reachable a) (reachable b) (reachable t) (fits-gripper a) (fits-gripper b)
         (on-table a) (on-table b) (has-color a red) (has-color b red) (= (free-slots t) 3)) (:goal (and)))"""
BOXES = {"a": [10, 10, 90, 90], "b": [110, 10, 190, 90], "t": [400, 400, 800, 800]}
GOOD = {
    "objects": [
        {"name": n, "type": "container" if n == "t" else "item", "bbox_2d": b} for n, b in BOXES.items()
    ],
    "facts": ["(on-table a)", "(on-table b)", "(has-color a red)", "(has-color b red)"],
    "goal": ["(in a t)"],
    "is_complete": False,
    "plan": [
        {"step": "(grasp a)", "bbox_2d": [BOXES["a"]]},
        {"step": "(place a t)", "bbox_2d": [BOXES["a"], BOXES["t"]]},
    ],
    "remark": "",
}
ASKED = GOOD | {"objects": list(BOXES), "plan": [{"step": each["step"]} for each in GOOD["plan"]]}
"""What the schema asks for where the scene is measured. `GOOD` is read there too."""


class Fixed:
    name = "scripted"

    def __init__(self, reply):
        self.reply, self.requests = reply, []

    def complete(self, request):
        self.requests.append(request)
        return self.reply if isinstance(self.reply, Reply) else Reply(json.dumps(self.reply))


@pytest.fixture
def task(tabletop):
    image = Image.new("RGB", (8, 8))
    picture = Picture(image, image, {name: tuple(box) for name, box in BOXES.items()})
    return Task("Put a in t", tabletop, read_problem(PROBLEM, tabletop.domain), picture=picture)


def propose(task, reply, history=()):
    backend = Fixed(reply)
    return ModelProposer(Model(backend)).propose(task, history), backend.requests[0]


def test_what_the_model_writes_and_what_it_is_told_make_the_whole_problem(task):
    proposal, request = propose(task, GOOD)
    assert (proposal.faults, proposal.stated) == ((), task.problem_of(proposal))
    assert proposal.steps == (Step("grasp", ("a",)), Step("place", ("a", "t")))
    assert proposal.step_boxes[1] == {"a": (10, 10, 90, 90), "t": (400, 400, 800, 800)}
    prompt = request.messages[1].text
    assert "(reachable a)" in prompt and "(on-table a)" not in prompt
    jsonschema.validate(ASKED, request.schema)


def test_on_a_measured_scene_only_the_objects_that_matter_are_stated(task):
    short = ASKED | {"objects": ["a", "t"], "facts": ["(on-table a)", "(has-color a red)"]}
    proposal, _ = propose(task, short)
    whole = propose(task, GOOD)[0].stated
    assert (proposal.faults, proposal.stated.objects) == ((), whole.objects)
    assert proposal.stated.init == whole.init


@pytest.mark.parametrize(
    "change",
    [
        {"facts": ["(on-table t)"]},
        {"facts": ["(reachable a)"]},
        {"goal": ["(in a shelf)"]},
        {"goal": [{"how_many": "all", "type": "item", "which": ["(on-table ?x)"], "must": ["(in ?x t)"]}]},
        {"plan": [{"step": "(place t a)"}]},
        {"objects": ["ghost"]},
    ],
)
def test_the_schema_admits_only_what_fits_the_pack_and_the_scene(task, change):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(ASKED | change, propose(task, GOOD)[1].schema)


def red(how_many):
    return {"how_many": how_many, "type": "item", "which": ["(has-color ?x red)"], "must": ["(in ?x t)"]}


@pytest.mark.parametrize(
    ("entry", "english", "truths"),
    [
        (red("all"), "Every red item is in t.", [False, False, True]),
        (red(1), "red item is in t.", [False, True, True]),
        (red(2), "two red items are in t.", [False, False, True]),
        ({"pddl": "(or (in a t) (in b t))"}, "a is in t", [False, True, True]),
    ],
)
def test_goals_over_classes_and_counts(task, entry, english, truths):
    proposal, request = propose(task, GOOD | {"goal": [entry]})
    jsonschema.validate(ASKED | {"goal": [entry]}, request.schema)
    steps = [Step(action, args) for x in "ab" for action, args in (("grasp", (x,)), ("place", (x, "t")))]
    domain, problem = task.pack.domain, task.problem_of(proposal)
    assert [holds(domain, state_after(domain, problem, steps[:n])) for n in (0, 2, 4)] == truths
    assert english.lower() in read_back(task.pack, proposal.goal).lower()


@pytest.mark.parametrize(
    ("change", "kind", "readable"),
    [
        ({"facts": ["(on-tabel a)"]}, "bad-fact", True),
        ({"facts": ["(in a)"]}, "bad-fact", True),
        ({"facts": ["(on-table ghost)"]}, "bad-fact", True),
        ({"facts": ["(on-table a)) (:goal (and)"]}, "bad-fact", True),
        ({"objects": [*GOOD["objects"], {"name": "x) (y", "type": "item"}]}, "bad-name", True),
        ({"objects": [*GOOD["objects"], {"name": "orange", "type": "item"}]}, "bad-name", True),
        ({"objects": [*GOOD["objects"], {"name": "x", "type": "mug"}]}, "unknown-type", True),
        ({"plan": ["take the can, please!"]}, "garbled-step", True),
        ({"goal": ["(in ghost t)"]}, "bad-goal", False),
        ({"goal": ["(in a t"]}, "bad-goal", False),
        ({"goal": [red("all") | {"type": "item) (?y"}]}, "bad-goal", False),
        ({"goal": [red("all") | {"must": ["(in ?x t)) (and"]}]}, "bad-goal", False),
        ({"goal": [red(10**6)]}, "off-schema", False),
        ({"goal": [{"must": ["(in ?x t)"]}]}, "off-schema", False),
        ({"is_complete": "no"}, "off-schema", False),
        ({"plan": None}, "off-schema", False),
    ],
)
def test_a_reply_that_ignores_the_schema_becomes_findings(task, change, kind, readable):
    proposal, _ = propose(task, GOOD | change)
    assert ([fault.kind for fault in proposal.faults], proposal.readable) == ([kind], readable)


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"objects": [*GOOD["objects"], GOOD["objects"][0]]}, "repeated-object"),
        ({"plan": ["(grasp a)"]}, "missing-box"),
    ],
)
def test_on_a_photograph_each_object_is_listed_once_and_has_its_box(task, change, kind):
    nothing = replace(task.problem, objects={}, init=frozenset(), values={})
    photo = replace(task, facts="unmeasured", problem=nothing, picture=replace(task.picture, boxes={}))
    assert [fault.kind for fault in propose(photo, GOOD | change)[0].faults] == [kind]


def test_the_planner_is_told_the_last_failure_and_whose_left_is_meant(task):
    prompt = propose(replace(task, last_failure="(grasp a) failed: it slipped"), GOOD)[1].messages[1].text
    assert "(grasp a) failed: it slipped" in prompt
    assert "Left and right are the robot's" in prompt


def test_other_spellings_of_facts_and_steps_are_read(task):
    facts = [
        "on-table a",
        "(ON-TABLE B)",
        "has-color(a, red)",
        "(has-color b red)",
        "(not (in a t))",
        "(clear a)",
    ]
    plan = [GOOD["plan"][0] | {"step": "grasp(a)"}, GOOD["plan"][1] | {"step": "Place a t"}]
    proposal, _ = propose(task, GOOD | {"facts": facts, "plan": plan})
    assert replace(proposal, reply=None) == replace(propose(task, GOOD)[0], reply=None)


def test_only_errors_are_fed_back(task):
    first, _ = propose(task, Reply('{"objects": [' + "1, " * 900, cut_off=True))
    findings = (*first.faults, Finding("critic-physical", "overruled", severity="note"))
    _, request = propose(task, GOOD, [Round(1, first, (Review("reader", "fail", findings),))])
    *_, reply, feedback = (message.text for message in request.messages)
    assert len(reply) <= 600
    assert re.findall("^- .*", feedback, re.M) == [f"- {first.faults[0].message}. Fix: {first.faults[0].fix}"]


def test_a_model_may_decline(task):
    answer, _ = propose(task, GOOD | {"goal": [], "plan": [], "remark": "There is no mug."})
    assert answer == Abstention("The model states no goal, and says: There is no mug.")


def test_a_frozen_goal_is_told_and_not_asked(task):
    frozen = propose(task, GOOD)[0].goal
    proposal, request = propose(replace(task, goal=frozen), GOOD | {"goal": ["(on-table a)"]})
    assert (proposal.goal, "goal" in request.schema["properties"]) == (frozen, False)


def test_a_new_domain_needs_no_code(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        "(define (domain lamps) (:predicates (lit ?l) (powered))"
        " (:action power :parameters () :effect (powered))"
        " (:action light :parameters (?l) :precondition (powered) :effect (lit ?l)))"
    )
    pack = load_pack(tmp_path)
    problem = read_problem(
        "(define (problem p) (:domain lamps) (:objects l1) (:init) (:goal (and)))", pack.domain
    )
    reply = {
        "goal": ["(lit l1)"],
        "is_complete": False,
        "plan": [{"step": "(power)"}, {"step": "(light l1)"}],
    }
    proposal, request = propose(Task("Light {{ l1 }}", pack, problem, facts="given"), reply)
    jsonschema.validate(reply | {"remark": ""}, request.schema)
    assert (proposal.faults, proposal.stated, len(proposal.steps)) == ((), None, 2)
    assert "Light {{ l1 }}" in request.messages[1].text
