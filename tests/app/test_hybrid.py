"""The closed loop with a scripted model behind a real HTTP server. No reply here is a model's."""

import json
from dataclasses import replace

import pytest

from planproof import InputError, Limits, build_method, events, replay, run, validate
from planproof.bench.judge import is_inside, misplaced
from planproof.robot.sim.scenes import TASKS
from planproof.robot.sim.simulation import Simulation

RULES = {
    "cans": [("red", "can", "pink"), ("yellow", "can", "grey")],
    "cubes-and-balls": [
        (c, k, side) for c, side in (("red", "left"), ("blue", "right")) for k in ("cube", "ball")
    ],
    "kitchen": [
        (None, "bell_pepper", "tray"),
        (None, "apple", "tray"),
        (None, "lemon", "bowl"),
        (None, "lime", "bowl"),
    ],
}
RED_CANS, RED = "Put all the red cans in the tray", [("red", "can", "tray")]


@pytest.fixture
def table(scene_file):
    return scene_file(("pink tray", 0.5, 0.26), ("red can", 0.4, 0), ("blue can", 0.6, 0))


def kinds(heard):
    rounds = [event.round for event in heard if isinstance(event, events.Proposed)]
    return {finding.kind for each in rounds for finding in each.findings}


def careless(answer):
    answer["objects"].append({"name": "purple_mug", "type": "item", "bbox_2d": [5, 5, 40, 40]})
    first, second = answer["objects"][-3:-1]
    first["bbox_2d"] = second["bbox_2d"]
    del answer["facts"][0]
    del answer["plan"][-2]
    answer["is_complete"] = True


@pytest.mark.parametrize("scene", TASKS)
def test_a_model_that_mends_only_what_the_feedback_names_finishes(chat_server, script, scene):
    server, heard = chat_server(script.ScriptedModel(RULES[scene], careless)), []
    method = build_method(model=server.url, repair=False)
    result = run(
        TASKS[scene].instruction, scene=scene, state="incomplete", method=method, limits=Limits(rounds=6),
        listeners=[heard.append],
    )  # fmt: skip
    assert (result.outcome, misplaced(TASKS[scene], result.world), result.repairs) == ("complete", [], 0)
    named = {"invented-object", "wrong-box", "wrong-fact", "missing-fact", "precondition", "false-completion"}
    assert named | {"needless-step"} <= kinds(heard)
    assert result.usage.calls == len(server.requests)


def no_place(answer):
    del answer["plan"][1::2]


def test_repair_supplies_the_plan_and_says_so(chat_server, script, table, tmp_path):
    server = chat_server(script.ScriptedModel(RED, no_place, mends=False))
    result = run(RED_CANS, scene=table, model=server.url, out=tmp_path / "run")
    assert (result.outcome, result.repairs, result.actions) == ("complete", 1, 2)
    assert "symbolic repair, for a goal from scripted" in result.report.read_text()
    # No critic is asked about a proposal that has failed, nor about a goal that the reader vouches for.
    assert [script.role_of(body) for body in server.requests] == ["planner"] * 3 + ["critic"]


@pytest.mark.parametrize(
    "judges",
    [
        {"goal_critic": {"difference": "the cans should be blue", "same": False}},
        {"goal_critic": "I would rather not say."},
        {
            "critic": {
                "objections": [{"kind": "physical", "step": 1, "reason": "it is open"}],
                "approve": False,
            }
        },
        {"critic": ""},
    ],
)
def test_repair_does_not_get_round_the_critic(chat_server, script, table, judges):
    instruction = "The tray could do with the red cans" if "goal_critic" in judges else RED_CANS
    server = chat_server(script.ScriptedModel(RED, mends=False, **judges))
    result = run(instruction, scene=table, model=server.url)
    assert (result.outcome, result.actions, result.goal) == ("abstained", 0, None)


def test_the_symbolic_method_asks_no_critic(chat_server, script, table):
    server = chat_server(script.ScriptedModel(RED))
    assert run(RED_CANS, scene=table, model=server.url, method="symbolic").outcome == "complete"
    assert [script.role_of(body) for body in server.requests] == ["planner"]


def claims_done(answer):
    answer |= {"is_complete": True, "plan": []}


def test_without_the_validator_a_false_claim_ends_the_run(chat_server, script, table):
    result = run(
        RED_CANS, scene=table, model=chat_server(script.ScriptedModel(RED, claims_done)).url, method="critic"
    )
    assert (result.outcome, is_inside(result.world[1], result.world[0])) == ("complete", False)
    assert "no goal was checked" in result.reason


@pytest.mark.parametrize(
    "steps",
    [
        ["(place red_can_1 pink_tray)"],
        ["(grasp red_can_1)", "(grasp blue_can_1)"],
        ["(grasp teapot)"],
        ["(grasp pink_tray)"],
        ["(juggle red_can_1)"],
        ["(grasp red_can_1)", "(stack red_can_1 red_can_1)"],
    ],
)
def test_the_simulator_survives_an_unchecked_plan(chat_server, script, table, steps):
    model = script.ScriptedModel(
        RED, lambda answer: answer | {"plan": [script.step(answer, s) for s in steps]}
    )
    heard = []
    result = run(
        RED_CANS, scene=table, model=chat_server(model).url, method="critic", limits=Limits(cycles=1),
        listeners=[heard.append],
    )  # fmt: skip
    assert result.outcome == "failed"
    assert [event.attempt.outcome for event in heard if isinstance(event, events.Acted)][-1] == "refused"


@pytest.mark.parametrize(
    ("spoil", "outcome", "actions"),
    [(no_place, "failed", 0), (claims_done, "failed", 0), (None, "complete", 2)],
)
def test_on_hardware_the_veto_stays_on(
    arm_loop, chat_server, script, tabletop, table, spoil, outcome, actions
):
    cell = Simulation(table, tabletop.categories).cell
    cell.arm.is_simulated = False
    method = build_method("critic", chat_server(script.ScriptedModel(RED, spoil)).url)
    ending = arm_loop(RED_CANS, cell, method=method).run()
    assert (ending.outcome, ending.actions, "vetoed" in ending.reason) == (
        outcome,
        actions,
        outcome == "failed",
    )


def test_a_disturbed_run_is_replayed_exactly_with_the_server_gone(chat_server, script, table, tmp_path):
    server = chat_server(script.ScriptedModel(RED, no_place))
    first = run(RED_CANS, scene=table, model=server.url, disturb=["slip"], seed=4, out=tmp_path / "a")
    server.stop()
    again = replay(tmp_path / "a", out=tmp_path / "b")
    assert (first.outcome, first.cycles) == ("complete", 2)
    assert replace(again, report=None).to_json() == replace(first, report=None).to_json()
    for name in ("events.jsonl", "replies.jsonl", "motion.json"):
        assert (tmp_path / "a" / name).read_text() == (tmp_path / "b" / name).read_text()
    folder = tmp_path / "a"
    assert validate(
        folder / "domain.pddl", folder / "cycles/01/round2.pddl", folder / "cycles/01/plan.txt"
    ).valid


def test_a_server_that_fails_midway_leaves_a_whole_record(chat_server, script, table, tmp_path):
    model = script.ScriptedModel(RED)
    server = chat_server(lambda body: model(body) if script.role_of(body) == "planner" else (401, {}))
    with pytest.raises(InputError, match="key"):
        run(RED_CANS, scene=table, model=server.url, out=tmp_path / "run")
    last = json.loads((tmp_path / "run/events.jsonl").read_text().splitlines()[-1])
    assert (last["outcome"], last["actions"]) == ("failed", 0)
    assert (tmp_path / "run/report.html").exists()


def test_a_critic_cannot_be_worn_down(chat_server, script, table):
    answers = iter([{"objections": [{"kind": "physical", "reason": "it will spill"}], "approve": False}])
    model = script.ScriptedModel(RED, mends=False, critic=lambda _: next(answers, script.APPROVING))
    result = run(RED_CANS, scene=table, model=chat_server(model).url)
    assert (result.outcome, result.actions) == ("abstained", 0)
    assert "it will spill" in result.findings[0].message


@pytest.mark.parametrize(("start", "moved_to"), [((0.4, 0), (0.6, -0.2)), ((0.5, 0.26), (0.4, 0))])
def test_the_table_may_change_while_the_model_thinks(
    arm_loop, chat_server, script, tabletop, scene_file, start, moved_to
):
    simulation = Simulation(scene_file(("pink tray", 0.5, 0.26), ("red can", *start)), tabletop.categories)
    moves = [moved_to]

    def meddle(event):
        if isinstance(event, events.GoalFrozen):
            simulation.world.set_down(1, moves.pop(), 0)

    def knows_the_start(answer):
        if moves and start == (0.5, 0.26):
            facts = [fact.replace("on-table red_can_1", "in red_can_1 pink_tray") for fact in answer["facts"]]
            answer |= {"facts": facts, "is_complete": True, "plan": []}

    method = build_method(model=chat_server(script.ScriptedModel(RED, knows_the_start)).url)
    ending = arm_loop(RED_CANS, simulation.cell, meddle, method=method).run()
    tray, can = simulation.world.truth()
    assert (ending.outcome, ending.actions, is_inside(can, tray)) == ("complete", 2, True)
