"""Plans are valid and as short as a person's, and where there is none, the real cause is named."""

import re
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from planproof.audit import PlanAudit
from planproof.domains import load_pack, read_back
from planproof.llm.embedded import EmbeddedProposer, read_goal
from planproof.llm.task import Task
from planproof.verifier import Abstention, Problem, Step, check_plan

CANS = "pink tray, grey tray, red can, red can, yellow can, blue cube in pink_tray"
RED_TO_PINK = "put the red cans in the pink tray"
REDS = "grasp red_can_1, place red_can_1 pink_tray, grasp red_can_2, place red_can_2 pink_tray"


def plan(table, instruction, goal=None, **facts):
    proposal = table.propose(instruction, goal, **facts)
    assert not isinstance(proposal, Abstention), proposal.reason
    problem = replace(table.problem(**facts), goal=proposal.goal)
    assert check_plan(table.pack.domain, problem, proposal.steps).valid
    assert proposal.is_complete == (not proposal.steps)
    return [str(step)[1:-1] for step in proposal.steps]


@pytest.mark.parametrize(
    ("instruction", "places", "facts", "steps"),
    [
        (RED_TO_PINK, {}, {}, REDS),
        (RED_TO_PINK, {"red_can_1": "pink_tray"}, {}, "grasp red_can_2, place red_can_2 pink_tray"),
        (RED_TO_PINK, {"red_can_1": "pink_tray", "red_can_2": "hand"}, {}, "place red_can_2 pink_tray"),
        (RED_TO_PINK, {"yellow_can": "hand"}, {}, f"put-down yellow_can, {REDS}"),
        (RED_TO_PINK, {"yellow_can": "red_can_1"}, {}, f"grasp yellow_can, put-down yellow_can, {REDS}"),
        (
            RED_TO_PINK,
            {},
            {"add": [("obstructs", "yellow_can", "red_can_1")]},
            f"grasp yellow_can, put-down yellow_can, {REDS}",
        ),
        (RED_TO_PINK, {}, {"slots": 2}, f"grasp blue_cube, put-down blue_cube, {REDS}"),
        (
            f"first put the yellow can in the grey tray, then {RED_TO_PINK}",
            {},
            {},
            f"grasp yellow_can, place yellow_can grey_tray, {REDS}",
        ),
        (
            "put a red can in the pink tray",
            {},
            {"drop": [("reachable", "red_can_1")]},
            "grasp red_can_2, place red_can_2 pink_tray",
        ),
        (
            "put a red can in the pink tray",
            {"red_can_1": "grey_tray"},
            {},
            "grasp red_can_2, place red_can_2 pink_tray",
        ),
        ("empty the pink tray", {}, {}, "grasp blue_cube, put-down blue_cube"),
    ],
)
def test_plans(table, instruction, places, facts, steps):
    assert plan(table(CANS).moved(places), instruction, **facts) == steps.split(", ")


def test_a_finished_scene_needs_no_step(table):
    done = table(CANS).moved({"red_can_1": "pink_tray", "red_can_2": "pink_tray"})
    assert plan(done, RED_TO_PINK) == []
    assert "no language model" in done.propose(RED_TO_PINK).proposer


def test_an_exchange_between_full_trays_parks_one_thing(table):
    full = table("pink tray, grey tray, red can in grey_tray, blue cube in pink_tray")
    steps = plan(full, "the can goes in the pink tray and the cube in the grey tray", slots=1)
    assert (len(steps), sum(step.startswith("put-down") for step in steps)) == (6, 1)


def test_large_counts_move_each_thing_once(table):
    crowd = table("pink tray, grey tray, " + ", ".join(["red can", "blue cube"] * 8))
    assert len(plan(crowd, "put seven things in the pink tray and everything else in the grey tray")) == 32


def test_a_ball_goes_on_top(table):
    assert plan(table("red ball, red cube, blue cube"), "stack everything")[-1].startswith("stack red_ball")


def fewest_moves(start, is_done):
    """Breadth-first over who stands on whom."""
    names, layer, moves = list(start), {tuple(start.values())}, 0
    while not any(is_done(dict(zip(names, state, strict=True))) for state in layer):
        layer = {
            (*state[:index], base, *state[index + 1 :])
            for state in layer
            for index, name in enumerate(names)
            for base in ["table", *names]
            if name not in state and base != name and (base == "table" or base not in state)
        }
        moves += 1
    return moves


@pytest.mark.parametrize("seed", range(8))
def test_towers_take_the_fewest_moves(table, seed):
    cubes, random = table("red cube, green cube, blue cube, white cube"), Random(seed)
    names = random.sample([thing.name for thing in cubes.scene.objects], 4)
    start = {top: random.choice([base, base, "table"]) for base, top in pairwise(["table", *names])}
    pairs = list(pairwise(random.sample(names, 4)))
    ordered = "stack " + " and ".join(f"{top} on {base}" for top, base in pairs)
    for instruction, is_done in [
        (ordered, lambda state: all(state[top] == base for top, base in pairs)),
        ("stack the cubes", lambda state: list(state.values()).count("table") == 1),
    ]:
        assert len(plan(cubes.moved(start), instruction)) == 2 * fewest_moves(start, is_done)


MUTUAL = [("obstructs", "yellow_can", "red_can_1"), ("obstructs", "red_can_1", "yellow_can")]


@pytest.mark.parametrize(
    ("scene", "instruction", "facts", "cause"),
    [
        (CANS, RED_TO_PINK, {"drop": [("reachable", "red_can_1")]}, "red_can_1 is not within reach"),
        (CANS, RED_TO_PINK, {"drop": [("reachable", "pink_tray")]}, "pink_tray is not within reach"),
        (CANS, RED_TO_PINK, {"drop": [("fits-gripper", "red_can_2")]}, "red_can_2 does not fit the gripper"),
        (CANS, RED_TO_PINK, {"slots": 1}, "no room in pink_tray: it needs 2 free slots and has 1"),
        (CANS, f"{RED_TO_PINK} and don't touch the cube", {"slots": 2}, "no room in pink_tray"),
        (CANS, RED_TO_PINK, {"add": MUTUAL}, "red_can_1 is boxed in"),
        (
            CANS,
            RED_TO_PINK,
            {"add": MUTUAL[:1], "drop": [("fits-gripper", "yellow_can")]},
            "yellow_can does not fit the gripper; yellow_can leaves the fingers no room around red_can_1",
        ),
        (f"{CANS}, ?", RED_TO_PINK, {}, "may cover object, whose category and colour could not be measured"),
        (f"{CANS}, ?", "put everything in the grey tray", {}, "not known whether object fits the gripper"),
        ("red cube, red ball", "put the cube on the ball", {}, "red_ball does not have a flat top"),
        (
            "pink tray, red can, blue cube on red_can",
            "put the can in the tray without touching the cube",
            {},
            "blue_cube would have to move",
        ),
        (
            CANS,
            "put the yellow can in the grey tray, the cube in the pink tray and the cube on the yellow can",
            {},
            "blue_cube cannot be above yellow_can",
        ),
    ],
)
def test_the_cause_is_named(table, scene, instruction, facts, cause):
    assert cause in table(scene).propose(instruction, **facts).reason


def test_a_frozen_goal_is_only_planned_for(table):
    first = table("pink tray, grey tray, red can, blue cube in grey_tray")
    instruction = "move the cube from the grey tray to the left tray and leave the rest alone"
    goal = first.read(instruction)
    dropped = table("grey tray, pink tray, red can, blue cube")
    assert plan(dropped, instruction, goal=goal) == ["grasp blue_cube", "place blue_cube pink_tray"]
    assert "about blue_cube" in table("pink tray, red can").propose(instruction, goal=goal).reason


def test_without_a_scene_there_is_nothing_to_read_against(table, pack):
    assert "--model" in EmbeddedProposer().propose(Task(RED_TO_PINK, pack, table(CANS).problem()), []).reason


def test_the_packs_own_names_are_not_known_to_the_code(table, pack, tmp_path):
    names = {
        name: f"z{index}" for index, name in enumerate([*pack.predicates, *pack.functions, *pack.actions])
    }
    for file in ("domain.pddl", "domain.toml"):
        text = pack.domain_path.with_name(file).read_text()
        text = re.sub(
            r"(?<=\()[\w-]+|(?<=:action )[\w-]+|^[\w-]+(?= = \{ phrase)",
            lambda m: names.get(m[0], m[0]),
            text,
            flags=re.MULTILINE,
        )
        (tmp_path / file).write_text(text)
    renamed, cans = load_pack(tmp_path), table(CANS).moved({"yellow_can": "red_can_1"})
    old = cans.problem()
    facts = frozenset((names[name], *args) for name, *args in old.init)
    values = {(names[name], *args): value for (name, *args), value in old.values.items()}
    task = Task(
        RED_TO_PINK, renamed, Problem("p", "tabletop", old.objects, facts, values, old.goal), cans.scene
    )
    proposal = EmbeddedProposer().propose(task, [])
    assert read_back(renamed, read_goal(RED_TO_PINK, renamed, cans.scene)) == "Every red can is in pink_tray."
    assert list(map(renamed.say_step, proposal.steps)) == list(
        map(pack.say_step, cans.propose(RED_TO_PINK).steps)
    )


def test_the_audit_finds_a_needless_move_under_a_large_count(table):
    crowd = table("pink tray, " + ", ".join(["red can"] * 12))
    proposal = crowd.propose("put seven cans in the tray")
    task = Task("", crowd.pack, crowd.problem(), crowd.scene)
    assert PlanAudit().check(task, proposal).answer == "pass"
    moved = {step.args[0] for step in proposal.steps}
    other = next(thing.name for thing in crowd.scene.objects if not thing.holds and thing.name not in moved)
    longer = (*proposal.steps, Step("grasp", (other,)), Step("place", (other, "pink_tray")))
    findings = PlanAudit().check(task, replace(proposal, steps=longer)).findings
    assert [finding.kind for finding in findings] == ["needless-step"] * 2
