"""A goal is frozen only if something vouches for it. No reply here is a model's."""

import json
import os
import pty
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from planproof import plan, replay, run

READ, UNREAD = "Put the red cans into the pink tray", "The pink tray could do with the red cans"
RIGHT, WRONG = [("red", "can", "pink")], [("red", "can", "grey")]
RIGHT_GOAL, WRONG_GOAL = "Every red can is in pink_tray.", "Every red can is in grey_tray."


@pytest.fixture
def table(scene_file):
    return scene_file(
        ("pink tray", 0.5, 0.26), ("grey tray", 0.5, -0.26), ("red can", 0.4, 0), ("blue can", 0.6, 0)
    )


@pytest.fixture
def model(chat_server, script):
    return lambda rules, **judges: chat_server(script.ScriptedModel(rules, mends=False, **judges)).url


def truthful(prompt):
    return {"difference": "", "same": f"Goal: {RIGHT_GOAL}" in prompt}


def test_the_readers_goal_goes_back_to_the_model_and_then_to_the_user(chat_server, script, table):
    server, asked = chat_server(script.ScriptedModel(WRONG, mends=False)), []
    result = run(READ, scene=table, model=server.url, yes=True, vouch=lambda _, goals: asked.append(goals))
    assert (result.outcome, result.actions, asked) == ("abstained", 0, [[RIGHT_GOAL, WRONG_GOAL]])
    assert RIGHT_GOAL in script.text_of(server.requests[1]["messages"][-1])


def test_the_users_choice_is_carried_out_and_replayed(model, table, tmp_path):
    result = run(READ, scene=table, model=model(WRONG), vouch=lambda _, goals: goals[0], out=tmp_path / "run")
    assert (result.outcome, result.goal, result.vouched_by) == ("complete", RIGHT_GOAL, "user")
    assert "The user chose between 2 goals" in result.report.read_text()
    assert replay(tmp_path / "run").goal == RIGHT_GOAL


@pytest.mark.parametrize("rules", [RIGHT, WRONG])
def test_a_critic_that_approves_everything_vouches_for_nothing(model, table, tmp_path, rules):
    result = run(UNREAD, scene=table, model=model(rules), yes=True, out=tmp_path / "run")
    assert (result.outcome, result.actions, result.goal) == ("abstained", 0, None)
    head = result.report.read_text().partition("</header>")[0]
    assert "approval counts for nothing" in head


def test_a_critic_that_can_tell_is_asked_blind_and_vouches(chat_server, script, table):
    server = chat_server(script.ScriptedModel(RIGHT, goal_critic=truthful))
    result = run(UNREAD, scene=table, model=server.url, dry_run=True)
    assert (result.outcome, result.vouched_by) == ("planned", "goal critic")
    asked = [body["messages"] for body in server.requests if script.role_of(body) == "goal critic"]
    forms = {"\n".join(x for x in script.text_of(each[0]).split("\n") if x[:5] != "Goal:") for each in asked}
    assert (len(asked) > 3, len(forms), {len(each) for each in asked}) == (True, 1, {1})


def test_plan_follows_the_same_rule(model, table):
    assert plan(READ, camera="sim", scene=table, model=model(WRONG)).outcome == "abstained"
    assert plan(UNREAD, camera="sim", scene=table, model=model(RIGHT)).outcome == "abstained"
    assert plan(READ, camera="sim", scene=table, model=model(RIGHT)).vouched_by == "built-in reader"


@pytest.mark.parametrize(("terminal", "outcome"), [(True, "planned"), (False, "abstained")])
def test_only_an_answer_typed_in_a_terminal_vouches(model, table, terminal, outcome):
    program, keyboard = pty.openpty()[::-1] if terminal else os.pipe()
    os.write(keyboard, b"y\n")
    words = ["plan", UNREAD, "--camera", "sim", "--scene", table, "--model", model(RIGHT), "--json"]
    pipes = {"stdin": program, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "planproof", *words], **pipes) as process:
        said = b""
        while not said.endswith(b"[y/N] ") and (more := process.stderr.read1()):
            said += more
        os.write(keyboard, b"y\n")
        printed, _ = process.communicate(timeout=120)
    os.close(program)
    os.close(keyboard)
    assert json.loads(printed)["outcome"] == outcome
    assert (f"whether this is its goal: {RIGHT_GOAL}" in said.decode()) == terminal


@pytest.mark.parametrize("seed", [2, 5, 7, 9])
def test_each_kind_of_wrong_goal_is_stopped_and_the_right_one_is_not(seed):
    found = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/wrong_goals.py"))["outcomes"](seed)
    assert (found["was valid"], found["moved the arm"], found["refused"]) == (True, False, False)


def test_in_a_browser_a_models_run_shows_both_kinds_of_check(model, table, tmp_path, in_browser):
    result = run(UNREAD, scene=table, model=model(RIGHT, goal_critic=truthful), out=tmp_path / "run")
    script = """
    const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.innerText);
    const below = document.querySelector("#player .buttons").getBoundingClientRect().bottom - innerHeight;
    const seen = [texts(".summary .aside"), texts(".checks > .aside"), texts(".review b"), below];
    """
    remarks, sides, checkers, below = in_browser(result.report, script)
    assert remarks == ["The goal critic vouches for it."]
    assert sides == ["Symbolic checks", "Model checks, by scripted"]
    assert {"validator", "goal critic", "critic"} <= set(checkers)
    assert below <= 0
