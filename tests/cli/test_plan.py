"""`planproof plan`, with scripted replies behind a real HTTP server."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

from planproof import validate
from planproof.cli import main

PROBLEM = """(define (problem p) (:domain tabletop) (:objects a - item t - container)
  (:init (hand-empty) (on-table a) (reachable a) (reachable t) (fits-gripper a) (= (free-slots t) 1))
  (:goal (in a t)))"""
CAN, TRAY = [100, 100, 200, 300], [500, 500, 900, 900]
FACTS = [
    "(hand-empty)",
    "(on-table can_1)",
    "(reachable can_1)",
    "(reachable tray_1)",
    "(fits-gripper can_1)",
]
FROM_A_PHOTOGRAPH = {
    "objects": [
        {"name": "can_1", "type": "item", "bbox_2d": CAN},
        {"name": "tray_1", "type": "container", "bbox_2d": TRAY},
    ],
    "facts": [*FACTS, "(has-color can_1 red)", "(= (free-slots tray_1) 4)"],
    "goal": ["(in can_1 tray_1)"],
    "is_complete": False,
    "plan": [
        {"step": "(grasp can_1)", "bbox_2d": [CAN]},
        {"step": "(place can_1 tray_1)", "bbox_2d": [CAN, TRAY]},
    ],
}
PLUG_INS = """
from planproof.llm.task import Proposal
from planproof.verifier import Finding, Review, Step

class Mine:
    name = "my planner"
    def propose(self, task, history):
        return Proposal(task.goal, (Step("grasp", ("a",)), Step("place", ("a", "t"))), False, self.name)

class NoGrasping:
    name, needs = "house rules", ()
    def check(self, task, proposal):
        return Review(self.name, "fail", (Finding("house-rule", "no grasping today"),))

class Looks(NoGrasping):
    needs = ("picture",)

class Misspells(NoGrasping):
    def check(self, task, proposal):
        return Review(self.name, "failed")

class Raises(NoGrasping):
    def check(self, task, proposal):
        return 1 / 0

class Strings(Mine):
    def propose(self, task, history):
        return Proposal(task.goal, ("(grasp a)",), False, self.name)

class Asks(Mine):
    def __init__(self, model):
        self.model = model
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("problem.pddl").write_text(PROBLEM)
    Path("plug_ins.py").write_text(PLUG_INS)
    Path("lamps.pddl").write_text(
        "(define (problem p) (:domain lamps) (:init) (:goal (and)) (:constraints (sometime (lit))))"
    )
    lamps = "(define (domain lamps) (:requirements :durative-actions :constraints) (:predicates (lit)) {})"
    timed = "(:durative-action on :parameters () :duration (= ?duration 1) :effect (at end (lit)))"
    Path("timed.pddl").write_text(lamps.format(timed))
    Path("untimed.pddl").write_text(lamps.format("(:action on :parameters () :effect (lit))"))
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned by a quarter, so upright it is 2000 wide and 3000 high.
    Image.new("RGB", (3000, 2000), "grey").save("photo.jpg", exif=exif)


@pytest.fixture
def plan(capsys):
    def call(*arguments):
        status = main(["plan", "--json", *arguments])
        return status, json.loads(capsys.readouterr().out)

    return call


@pytest.fixture
def serve(chat_server, script):
    def start(answer, **judges):
        judges.setdefault(
            "fact_check", lambda prompt: {"answer": "no" if "can_1 is in " in prompt else "yes"}
        )
        judges.setdefault("goal_critic", script.approving_one_goal())
        return chat_server(script.ScriptedModel([], lambda _: answer, mends=False, **judges))

    return start


def test_a_photograph_gives_a_problem_and_plan_marked_unmeasured(plan, serve, script):
    server = serve(FROM_A_PHOTOGRAPH)
    status, result = plan(
        "Put the can in the tray", "--image", "photo.jpg", "--model", server.url, "--out", "out"
    )
    assert (status, result["outcome"], result["validated"]) == (0, "planned", True)
    assert {fact["source"] for fact in result["facts"]} == {"unmeasured"}
    assert result["steps"][0]["boxes"] == {"can_1": [200, 300, 400, 900]}
    assert validate("out/domain.pddl", "out/problem.pddl", "out/plan.txt").valid
    asked = [
        script.text_of(body["messages"][0])
        for body in server.requests
        if script.role_of(body) == "fact check"
    ]
    questions = [re.search(r"show that (.*)\?", prompt)[1] for prompt in asked]
    assert sorted(questions) == ["can_1 is in tray_1", "can_1 is on the table", "can_1 is red"]
    server.stop()
    assert plan("--replay", "out") == (0, result | {"report": None})


@pytest.mark.parametrize(
    ("change", "judges", "kind"),
    [
        ({}, {"fact_check": {"answer": "no"}}, "contradicted-fact"),
        ({}, {"fact_check": "Sure!"}, "unconfirmed-fact"),
        ({"facts": [*FROM_A_PHOTOGRAPH["facts"], "(holding can_1)"]}, {}, "invariant"),
    ],
)
def test_repair_does_not_build_on_facts_that_failed(plan, serve, change, judges, kind):
    server = serve(FROM_A_PHOTOGRAPH | change, **judges)
    status, result = plan("Put the can in the tray", "--image", "photo.jpg", "--model", server.url)
    assert (status, result["outcome"], result["plan"]) == (1, "abstained", [])
    assert kind in {finding["kind"] for finding in result["findings"]}


def test_repair_mends_a_plan_on_facts_that_passed(plan, serve):
    server = serve(FROM_A_PHOTOGRAPH | {"plan": FROM_A_PHOTOGRAPH["plan"][:1]})
    arguments = ("Put the can in the tray", "--image", "photo.jpg", "--model", server.url, "--rounds", "1")
    _, result = plan(*arguments)
    assert (result["plan"], result["proposer"][:15]) == (
        ["(grasp can_1)", "(place can_1 tray_1)"],
        "symbolic repair",
    )
    assert plan(*arguments, "--no-repair")[1]["outcome"] == "abstained"


def test_a_problem_needs_neither_a_model_nor_an_instruction(plan):
    status, result = plan("--problem", "problem.pddl")
    assert (status, result["plan"], result["source"]) == (0, ["(grasp a)", "(place a t)"], "given")


def test_a_camera_gives_measured_facts(plan, chat_server, script, scene_file):
    scene = scene_file(("pink tray", 0.5, 0.26), ("red can", 0.4, 0))
    server = chat_server(script.ScriptedModel([("red", "can", "tray")]))
    status, result = plan(
        "Red cans in the tray", "--camera", "sim", "--scene", str(scene), "--model", server.url
    )
    assert (status, result["goal"], result["source"]) == (0, "Every red can is in pink_tray.", "measured")


def test_the_critic_can_be_another_model(plan, serve, chat_server, script, tmp_path):
    planner = serve({"is_complete": False, "plan": ["(grasp a)", "(place a t)"]})
    objection = {"kind": "precondition", "step": 1, "fact": "(hand-empty)", "reason": "it is full"}
    critic = chat_server(
        lambda _: json.dumps({"objections": [objection], "approve": False}), models=["judge"]
    )
    status, result = plan(
        "--problem", "problem.pddl", "--model", planner.url, "--critic-model", critic.url, "--out", "o"
    )
    assert (status, result["critic"], len(planner.requests), len(critic.requests)) == (0, "judge", 1, 1)
    assert "The validator disproves 1 objection" in Path("o/report.html").read_text()
    assert plan("--replay", "o")[1]["critic"] == "judge"


def test_a_models_text_stays_text(serve, capsys):
    hostile = "</pre><script>alert(1)</script>\x1b[2J\n(grasp a)"
    critic = {"objections": [{"kind": "unneeded", "reason": hostile}], "approve": True}
    server = serve(
        {"is_complete": False, "plan": ["(grasp a)", "(place a t)"], "remark": hostile}, critic=critic
    )
    assert main(["plan", hostile, "--problem", "problem.pddl", "--model", server.url, "--out", "out"]) == 0
    shown = capsys.readouterr()
    assert "\x1b" not in shown.out + shown.err
    assert shown.out.splitlines().count("(grasp a)") == 1
    assert "<script>alert" not in Path("out/report.html").read_text()


@pytest.mark.parametrize("where", ["plug_ins", "plug_ins.py"])
def test_plug_ins(plan, where):
    mine = ("--problem", "problem.pddl", "--proposer", f"{where}:Mine")
    assert plan(*mine)[1]["proposer"] == "my planner"
    assert plan(*mine, "--checker", f"{where}:NoGrasping")[1]["findings"][0]["kind"] == "house-rule"
    assert plan(*mine, "--checker", f"{where}:Looks")[1]["error"] == "unmet-need"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["go"], "nothing to plan from"),
        (["go", "--image", "photo.jpg"], "add --model"),
        (["go", "--image", "photo.jpg", "--camera", "sim"], "cannot be combined"),
        (["--problem", "problem.pddl", "--image", "problem.pddl"], "not a picture"),
        (["--problem", "problem.pddl", "--method", "hybrid"], "needs a model"),
        (["--problem", "problem.pddl", "--method", "simbolic"], "did you mean 'symbolic'"),
        (["--problem", "problem.pddl", "--proposer", "plug_ins:Mnie"], "did you mean 'Mine'"),
        (["--problem", "problem.pddl", "--proposer", "plug_ins:Asks"], "needs a model"),
        (["--problem", "problem.pddl", "--proposer", "absent:Mine"], "No module named 'absent'"),
        (["--problem", "problem.pddl", "--checker", "plug_ins:Mine"], "has no `needs`"),
        (["--problem", "problem.pddl", "--checker", "plug_ins:Misspells"], "it answered 'failed'"),
        (["--problem", "problem.pddl", "--checker", "plug_ins:Raises"], "raised ZeroDivisionError"),
        (["--problem", "problem.pddl", "--proposer", "plug_ins:Strings"], "not a tuple of Step"),
        (["--problem", "lamps.pddl"], "name its domain with --domain"),
        (["--problem", "lamps.pddl", "--domain", "timed.pddl"], "have no times"),
        (["--replay", ".", "--seed", "3"], "takes --seed from the record"),
        (["--replay", "."], "no such file"),
    ],
)
def test_what_cannot_be_used_says_why(plan, arguments, words):
    status, result = plan(*arguments)
    assert status == 2
    assert words in "{message} {fix}".format(**result["findings"][0])


@pytest.mark.parametrize(
    ("goal", "fact", "answer", "outcome"),
    [
        ("(on-table can_1)", "is on the table", "yes", "complete"),
        ("(on-table can_1)", "is on the table", "cannot tell", "abstained"),
        ("(not (in can_1 tray_1))", "is in tray_1", "yes", "abstained"),
    ],
)
def test_a_photograph_is_complete_only_if_it_shows_the_goal(plan, serve, goal, fact, answer, outcome):
    claim = FROM_A_PHOTOGRAPH | {"goal": [goal], "is_complete": True, "plan": []}
    server = serve(claim, fact_check=lambda prompt: {"answer": answer if fact in prompt else "yes"})
    assert plan("Make it nice", "--image", "photo.jpg", "--model", server.url)[1]["outcome"] == outcome


def test_a_replay_needs_its_checkers_and_finds_its_files(plan, monkeypatch, tmp_path):
    checker = ("--checker", f"{tmp_path}/plug_ins.py:NoGrasping")
    assert plan("--problem", "problem.pddl", *checker, "--out", "out")[0] == 1
    monkeypatch.chdir("out")
    assert "house rules" in plan("--replay", ".")[1]["findings"][0]["message"]
    assert plan("--replay", ".", *checker)[1]["outcome"] == "abstained"


def test_an_instruction_beside_a_given_goal_is_warned_of(plan):
    assert [each["kind"] for each in plan("Do nothing", "--problem", "problem.pddl")[1]["findings"]] == [
        "given-goal"
    ]


def test_constraints_are_planned_for_and_shown(plan, serve, script):
    Path("lamps.pddl").write_text(
        Path("lamps.pddl").read_text().replace("(:goal (and))", "(:goal (or (lit) (not (lit))))")
    )
    task = ("--problem", "lamps.pddl", "--domain", "untimed.pddl")
    assert plan(*task)[1]["plan"] == ["(on)"]
    server = serve({"is_complete": False, "plan": ["(on)"]})
    assert plan(*task, "--model", server.url)[1]["proposer"] == "scripted"
    assert all("(sometime (lit))" in script.text_of(body["messages"][1]) for body in server.requests)
