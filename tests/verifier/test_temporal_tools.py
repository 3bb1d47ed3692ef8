"""Tracing, stepping, repairing, trimming and solving in time."""

import json
from pathlib import Path

import pytest

import planproof
from planproof.cli import main
from planproof.verifier import read_domain, read_plan, read_problem, repair, solve, validate
from planproof.verifier.pddl.writer import plan_lines
from planproof.verifier.trim import trim

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
ROVER = [(EXAMPLES / "rover" / name).read_text() for name in ("domain.pddl", "problem.pddl")]
KETTLE = [(EXAMPLES / "kettle" / name).read_text() for name in ("domain.pddl", "problem.pddl")]
GOOD = [
    "0: (drive r1 base ridge) [2.667]",
    "2.668: (photograph r1 ridge) [2]",
    "4.669: (drive r1 ridge crater) [5]",
    "9.67: (photograph r1 crater) [2]",
]
UNTIMED = [line[line.index("(") : line.index(")") + 1] for line in GOOD]
CELLAR = (
    """(define (domain cellar) (:requirements :durative-actions :timed-initial-literals)
  (:predicates (match) (light) (mended) (inside) (unlocked))
  (:durative-action enter :duration (= ?duration 10)
    :condition (at start (unlocked)) :effect (at end (inside)))
  (:durative-action strike :duration (= ?duration 3) :condition (at start (match))
    :effect (and (at start (not (match))) (at start (light)) (at end (not (light)))))
  (:durative-action mend :duration (= ?duration 2)
    :condition (and (at start (inside)) (over all (light))) :effect (at end (mended))))""",
    "(define (problem p) (:domain cellar) (:init (match) (at 5 (unlocked))) (:goal (mended)))",
)


def parsed(task, lines=()):
    domain = read_domain(task[0])
    problem = read_problem(task[1], domain)
    return domain, problem, read_plan("\n".join(lines), domain, problem.objects)


def repaired(task, lines):
    result = repair(*parsed(task, lines))
    assert result.status == "repaired", result.reason
    assert validate(*task, plan_lines(result.plan)).valid
    return plan_lines(result.plan), [edit.kind for edit in result.edits]


def test_a_trace_has_each_happening_and_each_flow(capsys):
    files = [str(EXAMPLES / "kettle" / name) for name in ("domain.pddl", "problem.pddl", "late.txt")]
    assert main(["validate", *files, "--trace", "--json"]) == 1
    trace = json.loads(capsys.readouterr().out)["trace"]
    assert [(each["time"], each["kind"], each["step"]) for each in trace["steps"]] == [
        (0, "step", 1),
        (0, "flow", None),
        (40, "event", None),
        (40, "flow", None),
        (70, "start", 2),
        (70, "flow", None),
    ]
    assert trace["steps"][1]["values"] == {"(heat)": {"from": 20, "to": 100}}
    assert trace["stopped"] == 2


@pytest.mark.parametrize("lines", [GOOD, UNTIMED])
def test_stepping_in_time(lines):
    state = planproof.load(*ROVER).start()
    assert state.apply(lines[1]).step == 1
    assert state.apply(lines[0]) is None
    branch = state.copy()
    assert [state.apply(line) for line in lines[1:]] == [None] * 3
    assert (state.holds(), state.time, state.verdict().valid) == (True, 11.67, True)
    assert (branch.holds("(at r1 ridge)"), len(branch.steps)) == (True, 1)
    assert not state.at(5).holds("(exists (?s - site) (at r1 ?s))")
    assert state.holds("(daylight)")
    assert state.wait(25) is None
    assert not state.holds("(daylight)")
    assert "(daylight) is false" in state.apply(UNTIMED[-1]).message


def test_a_step_may_start_inside_another():
    state = planproof.load(*CELLAR).start()
    assert [state.apply(line) for line in ("6: (enter)", "16: (strike)", "16.5: (mend)")] == [None] * 3
    assert state.holds()


@pytest.mark.parametrize(
    "lines",
    [
        UNTIMED,
        [f"0: {step} [1]" for step in UNTIMED],
        [f"{4 - n}: {step} [1]" for n, step in enumerate(UNTIMED)],
        [f"{50 * n}: {step}" for n, step in enumerate(UNTIMED)],
    ],
    ids=["none", "all-at-once", "backwards", "after-dark"],
)
def test_where_only_the_times_are_wrong_the_steps_stay(lines):
    plan, kinds = repaired(ROVER, lines)
    assert [line.split(": ")[1].split(" [")[0] for line in plan] == UNTIMED
    assert set(kinds) == {"retime"}


def test_times_that_work_are_kept():
    assert repaired(ROVER, [*GOOD[:3], "9: (photograph r1 crater) [2]"]) == (GOOD, ["retime"])


def test_an_earlier_step_is_moved_so_that_two_overlap():
    plan, _ = repaired(CELLAR, ["0: (enter) [10]", "1: (strike) [3]", "2: (mend) [2]"])
    assert plan[0] == "5.001: (enter) [10]"


def test_steps_are_put_in_and_taken_out():
    plan, kinds = repaired(ROVER, [GOOD[0], GOOD[1], "5: (fly r1) [1]", GOOD[3]])
    assert (plan, kinds) == (GOOD, ["replace"])


def test_a_step_is_moved_to_when_a_process_allows_it():
    assert repaired(KETTLE, ["0: (switch-on)", "10: (brew) [30]"])[0] == ["0: (switch-on)", "40: (brew) [30]"]


def test_trimming_keeps_the_other_steps_times():
    roads = "(road base ridge) (road ridge base) (= (distance ridge base) 3)"
    task = ROVER[0], ROVER[1].replace("(road base ridge)", roads)
    lines = [
        "0: (photograph r1 base) [2]",
        "2.1: (drive r1 base ridge) [2.667]",
        "5: (drive r1 ridge base) [1]",
    ]
    lines += ["6.1: (drive r1 base ridge) [2.667]", "9: (photograph r1 ridge) [2]"]
    lines += ["11.1: (drive r1 ridge crater) [5]", "17: (photograph r1 crater) [2]"]
    result = trim(*parsed(task, lines))
    assert plan_lines(result.plan) == [lines[1], *lines[4:]]
    assert [(step.number, step.kind) for step in result.removed] == [
        (1, "unused"),
        (3, "recovery"),
        (4, "recovery"),
    ]


def test_a_temporal_task_is_solved_without_a_temporal_planner():
    solution = solve(*parsed(ROVER)[:2], planner="sequential")
    assert list(map(str, solution.steps)) == UNTIMED
    assert solve(*parsed(CELLAR)[:2], planner="sequential").status == "gave-up"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(= (distance base ridge) 8)", "", "(distance base ridge) has no value in :init"),
        ("(road base ridge)", "", "(road ?from ridge) is not in :init, and no action adds it"),
        ("(daylight) (at 20", "(at 20", "(photograph ?r ridge) needs (daylight); (daylight) is not in :init"),
    ],
)
def test_solve_names_the_goal_and_the_fact_that_blocks_it(old, new, said):
    solution = solve(*parsed((ROVER[0], ROVER[1].replace(old, new)))[:2], planner="auto")
    assert solution.status == "unsolvable"
    assert solution.reason.startswith("nothing can reach the goal (pictured ridge)")
    assert said in solution.reason


def test_a_step_that_may_last_no_time_is_no_proof():
    task = (
        ROVER[0].replace("(= ?duration 2)", "(>= ?duration 0)"),
        ROVER[1].replace("(daylight) (at 20", "(at 20"),
    )
    assert validate(*task, ["0: (photograph r1 ridge) [0]", "0: (photograph r1 crater) [0]"]).valid
    assert solve(*parsed(task)[:2], planner="sequential").status != "unsolvable"


def test_one_wrong_time_in_a_long_plan_costs_one_edit():
    task = ROVER[0], ROVER[1].replace("(at 20", "(at 9999")
    lines = [f"{3 * n}: (photograph r1 base) [2]" for n in range(300)]
    lines += ["900: (drive r1 base ridge) [2.667]"]
    lines += [f"{902 + 3 * n}: (photograph r1 ridge) [2]" for n in range(300)]
    lines += ["1802: (drive r1 ridge crater) [5]", "1808: (photograph r1 crater) [2]"]
    plan, kinds = repaired(task, lines)
    assert (plan[301], kinds) == ("902.668: (photograph r1 ridge) [2]", ["retime"])
