"""A real model drives `run` and `plan` to an outcome through each back end. It is too small to plan well."""

import json

import pytest

from planproof import validate
from planproof.cli import main

# Short prompts of one's own keep these tests short, and are a feature under test too.
PROMPTS = {
    "planner_rules.txt": "Plan for a robot, in JSON.",
    "planner.txt": "{% for it in marked %}{{ it.name }} is at {{ it.box }}. {% endfor %}{{ instruction }}",
    "critic_rules.txt": "Review a robot's plan, in JSON.",
    "critic.txt": "{{ instruction }}: {{ steps | map(attribute='pddl') | join(' ') }}",
}
PROBLEM = """(define (problem p) (:domain tabletop) (:objects a - item t - container)
  (:init (hand-empty) (on-table a) (reachable a) (reachable t) (fits-gripper a) (= (free-slots t) 1))
  (:goal (in a t)))"""


@pytest.fixture(params=["smolvlm", "llama_server"])
def command(request, tmp_path, capsys):
    (tmp_path / "prompts").mkdir()
    for name, text in PROMPTS.items():
        (tmp_path / "prompts" / name).write_text(text)
    model = ["--model", request.getfixturevalue(request.param), "--prompts", str(tmp_path / "prompts")]

    def call(name, *arguments):
        """The result, which a replay must give again, and the recorded replies."""
        out = tmp_path / "out"
        status = main([name, *map(str, arguments), *model, "--rounds", "1", "--out", str(out), "--json"])
        result = json.loads(capsys.readouterr().out)
        assert status in (0, 1), result
        assert main([name, "--replay", str(out), "--json"]) == status
        assert json.loads(capsys.readouterr().out) == result | {"report": None}
        for plan in out.rglob("plan.txt"):
            assert validate(out / "domain.pddl", plan.with_name("problem.pddl"), plan).valid
        return result, [json.loads(line) for line in (out / "replies.jsonl").read_text().splitlines()]

    return call


def test_run(command, scene_file):
    scene = scene_file(("pink tray", 0.5, 0.26), ("red can", 0.4, 0))
    result, replies = command(
        "run", "Put the red can in the tray", "--scene", scene, "--cycles", 1, "--max-tokens", 1500
    )
    assert "SmolVLM-256M" in result["proposer"]
    assert (replies[0]["purpose"], replies[0]["cut_off"]) == ("planner", False)
    text = replies[0]["reply"]
    answer = json.loads(text[text.index("{") : text.rindex("}") + 1])
    assert set(answer["objects"]) <= {"pink_tray", "red_can_1"}


def test_plan(command, tmp_path):
    (tmp_path / "problem.pddl").write_text(PROBLEM)
    arguments = ("--problem", tmp_path / "problem.pddl", "--method", "symbolic", "--max-tokens", 80)
    result, replies = command("plan", "Put a in t", *arguments)
    assert (result["outcome"], result["plan"], len(replies)) == ("planned", ["(grasp a)", "(place a t)"], 1)
