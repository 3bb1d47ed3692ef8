"""Plans and PDDL as robot stacks, libraries and models print them."""

import json
from pathlib import Path

import pytest

from planproof.cli import main
from planproof.verifier import InputError, read_domain, read_problem, validate

CASES = {
    case["id"]: case
    for case in map(json.loads, Path(__file__).with_name("reported.jsonl").read_text().splitlines())
}
PATROL = CASES["rounded-duration"]["domain_text"], CASES["rounded-duration"]["problem_text"]
SHELVING = CASES["connecting-words"]["domain_text"], CASES["connecting-words"]["problem_text"]
TIMED = ["0: (go r1 dock gate) [0.667]", "0.668: (check r1 gate) [5]"]
STEPS = ["(lift c1 floor)", "(drop c1 top)"]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_reported_case(case):
    verdict = validate(case["domain_text"], case["problem_text"], [case["plan_text"]])
    assert verdict.differences(case["expected"]) == []


@pytest.mark.parametrize(
    ("duration", "is_valid"),
    [
        ("0.67", True),
        ("0.6667", True),
        ("0.666666667", True),
        ("0.666", False),
        ("0.670", False),
        ("0.6670", False),
        ("0.7", False),
    ],
)
def test_a_duration_is_right_to_the_digits_that_it_has(duration, is_valid):
    assert validate(*PATROL, f"0: (go r1 dock gate) [{duration}]\n1: (check r1 gate) [5]").valid == is_valid


def test_with_no_tolerance_nothing_is_rounded():
    assert validate(*PATROL, "\n".join(TIMED), tolerance=0).step == 1


@pytest.mark.parametrize("gap", [2, 1.9999, 1.7, 10.1234])
def test_rounded_starts_and_durations_do_not_add_up_to_a_clash(gap):
    problem = PATROL[1].replace("dock gate) 2)", f"dock gate) {gap}) (= (gap gate dock) {gap})")
    places = ["dock gate", "gate dock"] * 20 + ["dock gate"]
    lines = [f"{n * (gap / 3 + 0.001):.3f}: (go r1 {each}) [{gap / 3:.3f}]" for n, each in enumerate(places)]
    assert validate(PATROL[0], problem, [*lines, "999: (check r1 gate) [5]"]).valid
    lines[1] = f"{gap / 3 - 0.002:.3f}: (go r1 gate dock) [{gap / 3:.3f}]"
    assert validate(PATROL[0], problem, [*lines, "999: (check r1 gate) [5]"]).step == 2


def dispatch(name, duration, time, indent="", **parameters):
    pairs = "".join(f"  - key: {key}\n    value: {value}\n" for key, value in parameters.items())
    text = f"action_id: 0\nname: {name}\nparameters:\n{pairs}duration: {duration}\ndispatch_time: {time}"
    return text.replace("\n", f"\n{indent}")


GO = {"name": "go", "duration": "0.666999995708", "time": "0.0", "to": "gate", "a": "r1", "from": "dock"}
CHECK = {"name": "check", "duration": "5.0", "time": "0.667999982834", "a": "r1", "p": "gate"}
COMPLETE = f"plan:\n- {dispatch(**GO, indent='  ')}\n- {dispatch(**CHECK, indent='  ')}\n---\n"
POPF = "0.000: (go r1 dock gate)  [0.667]\n0.668: (check r1 gate)  [5.000]\n"


@pytest.mark.parametrize(
    "text",
    [
        COMPLETE,
        COMPLETE + COMPLETE,
        f"$ rostopic echo /rosplan_parsing_interface/complete_plan -n 1\n{COMPLETE}",
        f"{dispatch(**GO)}\n---\n{dispatch(**CHECK)}\n---\n",
        "nodes:\n"
        + "".join(
            f"- node_type: {kind}\n  action:\n    {dispatch(**step, indent='    ')}\n"
            for step in (GO, CHECK)
            for kind in (0, 1)
        ),
        "items:\n- time: 0.0\n  action: (go r1 dock gate)\n  duration: 0.6669999957084656\n"
        "- time: 0.6679999828338623\n  action: (check r1 gate)\n  duration: 5.0\n---",
        'data: "Number of literals: 4\\n;;;; Solution Found\\n0.000: (go r1 dock gate)  '
        "[0.667]\\n0.668: (check\\\n"
        '  \\ r1 gate)  [5.000]\\n"\n---',
        "> get plan\nplan: \n0\t(go r1 dock gate)\t0.667\n0.668\t(check r1 gate)\t5\n> ",
        "; Plan found with metric 9\n0: (go r1 dock gate) [0.667]\n4: (check r1 gate) [5]\n;;;; "
        f"Solution Found\n{POPF}",
        f"Number of literals: 4\n; Plan found with metric 5.668\n{POPF}b (4.0 | 2.0);;;; Solution "
        f"Found\n{POPF}",
        "> get plan\nplan:\n0 (go r1 dock gate) 0.667\n0.668 (check r1 gate) 5\n> run\n> quit",
        "1. 0.000: (go r1 dock gate) [0.667]\n2. 0.668: (check r1 gate) [5]",
        "t=0: (go r1 dock gate) [0.667]\nt=0.668: (check r1 gate) [5]",
        "0 - 0.667: (go r1 dock gate)\n0.668 - 5.668: (check r1 gate)",
        "| Start | End | Action |\n|-|-|-|\n| 0 | 0.667 | (go r1 dock gate) |\n| 0.668 | 5.668 | "
        "(check r1 gate) |",
        "[(Fraction(0, 1), go(r1, dock, gate), Fraction(667, 1000)), (Fraction(167, 250), "
        "check(r1, gate), Fraction(5, 1))]",
        "items=[PlanItem(time=0.0, action='(go r1 dock gate)', duration=0.667), "
        "PlanItem(time=0.668, action='(check r1 gate)', duration=5.0)]",
        "plan:\n0:\t(go r1 dock gate)\t[0.667]\n0.668:\t(check r1 gate)\t[5]",
        "0       (go r1 dock gate)   0.667\n0.668   (check r1 gate)     5",
        "1. (go r1 dock gate) [0, 0.667]\n2. (check r1 gate) [0.668, 5.668]",
        "[0, 0.667]: (go r1 dock gate)\n[0.668, 5.668]: (check r1 gate)",
        "TimeTriggeredPlan([(Fraction(0, 1), go(r1, dock, gate), Fraction(667, 1000)), "
        "(Fraction(167, 250), check(r1, gate), Fraction(5, 1))])",
        "TimeTriggeredPlan:\n    0.0: go(r1, dock, gate) [0.667]\n    0.668: check(r1, gate) [5.0]",
        "Post filtering unreachable actions:  [10%]Pruning (go r1 gate gate) - never appeared in "
        f"initial RPG\n{POPF}",
        f"; Plan found with metric 5.668\n{POPF}\nPruning (check r1 dock) - never appeared in initial RPG\n",
        "".join(f"[plansys2_node-1] {line}\n" for line in POPF.splitlines()),
        "".join(f"[ INFO] [1594914411.30, 11.71]: {line}\n" for line in POPF.splitlines()),
    ],
)
def test_a_timed_form(text):
    verdict = validate(*PATROL, [text])
    assert (verdict.verdict, verdict.to_json()["steps"]) == ("valid", TIMED)


def test_a_message_that_is_cut_or_changes_is_refused():
    assert validate(*PATROL, [COMPLETE.rsplit("  dispatch_time", 1)[0]]).code == "cut-off"
    assert validate(*PATROL, [COMPLETE.replace("value: gate", "value: dock") + COMPLETE]).code == "ambiguous"


@pytest.mark.parametrize(
    "text",
    [
        "PlanGenerationResult(status=<PlanGenerationResultStatus.SOLVED_SATISFICING: 1>, "
        "plan=SequentialPlan([lift(c1, floor), drop(c1, top)]), engine_name='Fast Downward')",
        "The plan is SequentialPlan([lift(c1, floor),\n drop(c1, top)])",
        "lift(c1:default,floor:default)\ndrop(c1:default,top:default)",
        "(lift c1:crate floor:rack)\n(drop c1:crate top:rack)",
        "(lift c1 - crate floor - rack)\n(drop c1 - crate top - rack)",
        "Here is the plan:\n- Lift the crate c1 from the floor.\n- Drop c1 onto top.",
        "Lift c1 from floor, then drop c1 on top.",
        "Step 1: lift c1 off floor\nStep 2: drop c1 top",
        "analysisPerhaps (lift c2 floor)? No.assistantfinal(lift c1 floor)\n(drop c1 top)",
        "<|channel|>analysis<|message|>(drop c2 top)<|end|><|start|>assistant<|channel|>final "
        '<|constrain|>json<|message|>["lift c1 floor", "drop c1 top"]',
        "Only c1 has to move.\n####\n(lift c1 floor)\n(drop c1 top)",
        "So it takes two steps. #### lift c1 floor, drop c1 top",
        "#### Plan\n(lift c1 floor)\n(drop c1 top)",
    ],
)
def test_a_form_without_time(text):
    verdict = validate(*SHELVING, [text])
    assert (verdict.verdict, verdict.to_json()["steps"]) == ("valid", STEPS)


def test_an_analysis_channel_alone_is_no_answer():
    assert (
        validate(*SHELVING, ["<|channel|>analysis<|message|>(lift c1 floor)\n(drop c1 top)"]).code
        == "cut-off"
    )


def test_small_words_that_change_the_meaning_are_not_dropped():
    assert not validate(*SHELVING, ["Lift c1 from floor\nDrop c1 under top"]).valid
    assert not validate(*SHELVING, ["Lift c1 from floor\nDrop c1 not on top"]).valid
    verdict = validate(*PATROL, ["0: Go r1 to gate from dock [0.667]\n0.668: Check r1 at gate [5]"])
    assert verdict.to_json()["steps"] == TIMED


@pytest.mark.parametrize(
    ("after", "steps"),
    [
        ("To recap, the key step is:\n(drop c1 top)", STEPS),
        ("It all depends on this:\n(lift c1 floor)", STEPS),
        ("In summary, the plan ends with:\n```\n(drop c1 top)\n```", STEPS),
        ("Actually, this is enough:\n(drop c1 top)", STEPS[1:]),
        ("The steps that actually matter are:\n(drop c1 top)", STEPS),
        ("No shorter plan exists, because this is needed:\n(lift c1 floor)\n...", STEPS),
        ("We can do it in one step:\n(drop c1 top)", STEPS[1:]),
        ("The first move is idle. Dropping it gives:\n(drop c1 top)", STEPS[1:]),
        ("Final plan:\n(lift c1 floor)", STEPS[:1]),
        ("Note another way:\n(lift c2 floor)", ["(lift c2 floor)"]),
    ],
)
def test_the_last_plan_is_no_recap(after, steps):
    reply = "Here is the plan:\n" + "\n".join(STEPS) + f"\n\n{after}\n"
    assert validate(*SHELVING, [reply], extract="last").to_json()["steps"] == steps


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (";; Problem unsolvable!\n; Time 0.00\n", "found no plan"),
        (
            "Number of literals: 4\nPruning (lift c1 top) - never appeared in initial RPG\n;; "
            "Problem unsolvable!",
            "found no plan",
        ),
        (
            "A problem has been encountered, and the problem has been deemed unsolvable\nThe goal "
            "fact:\n(at c1 top)",
            "found no plan",
        ),
        (
            "ff: parsing domain file\nff: goal can be simplified to FALSE. No plan will solve it",
            "found no plan",
        ),
        (
            "[t=0.01s, 9 KB] Search time: 0.0s\nSearch stopped without finding a solution.\nsearch "
            "exit code: 12",
            "found no plan",
        ),
        ("Time limit has been reached.\nsearch exit code: 23", "ran out of time"),
        ("Critical Errors Encountered in Domain/Problem File\n", "could not read the task"),
        ("[ros2run]: Segmentation fault", "crashed"),
        (
            "PlanGenerationResult(status=<PlanGenerationResultStatus.UNSOLVABLE_PROVEN: 3>, plan=None)",
            "found no plan",
        ),
    ],
)
def test_a_planners_failure_is_named(log, cause):
    verdict = validate(*SHELVING, [log])
    assert verdict.code == "no-plan"
    assert cause in verdict.findings[0].message


def test_a_failure_on_the_way_to_a_plan_is_no_failure():
    assert validate(*SHELVING, ["; no solution found by hill climbing\n" + "\n".join(STEPS)]).valid


def test_a_reply_may_hold_the_domain_and_the_problem():
    domain, problem = SHELVING
    reply = (
        "<think>\n```\n(define (problem draft))\n```\n</think>It's simple; see (a):\n```lisp\n"
        f"{domain}```\nAnd :)\n<problem>{problem}</problem>"
    )
    assert validate(reply, reply, STEPS).valid
    broken = reply.replace("(free) (at c1", "(fre) (at c1")
    error = validate(reply, broken, STEPS).findings[0]
    assert broken.split("\n")[error.position.line - 1][error.position.column - 1 :].startswith("fre)")
    two = f"```\n{problem}```\nor\n```\n{problem.replace('c1 top', 'c2 top')}```"
    assert validate(domain, two, STEPS).code == "ambiguous"


def test_a_cost_that_the_domain_charges_needs_no_declaration():
    domain = SHELVING[0].replace("(not (free))", "(not (free)) (increase (total-cost) 3)")
    problem = SHELVING[1].replace("c1 top)))", "c1 top)) (:metric minimize (total-cost)))")
    verdict = validate(domain, problem, STEPS)
    assert verdict.cost == 3
    assert "undeclared-cost" in [finding.kind for finding in verdict.findings]


@pytest.mark.parametrize(
    "text",
    [
        "(define (problem p) (:domain robosuite) (:language pick it up) (:objects b - bowl) "
        "(:init) (:goal (And)))",
        "(define (problem p) (:domain omnigibson) (:objects jar.n.01_1 - jar.n.01) (:init) "
        "(:goal (open ?jar.n.01_1)))",
    ],
)
def test_bddl_is_named(text):
    with pytest.raises(InputError, match="this is BDDL"):
        read_problem(text, read_domain(SHELVING[0]))
    with pytest.raises(InputError, match="this is BDDL"):
        read_domain(text)


def test_a_problems_object_in_the_domain_belongs_in_its_constants():
    with pytest.raises(InputError, match=":constants"):
        read_domain(SHELVING[0].replace("(holding ?i) :effect", "(at ?i basement) :effect"))


def test_a_folder_that_is_not_there_is_named(tmp_path, capsys):
    (tmp_path / "problems").mkdir()
    (tmp_path / "problems/p1.pddl").write_text(SHELVING[1])
    (tmp_path / "domain.pddl").write_text(SHELVING[0])
    for problem in ("problems", "problems/p1.pddl"):
        assert (
            main(["validate", *(str(tmp_path / name) for name in ("domain.pddl", problem, "replies"))]) == 2
        )
        assert "replies: error[missing-file]: there is no such file or folder" in capsys.readouterr().err


def test_a_log_whose_last_run_failed_has_no_plan():
    log = f"Number of literals: 4\n;;;; Solution Found\n{POPF}Number of literals: 4\n;; Problem unsolvable!"
    assert validate(*PATROL, [log]).code == "no-plan"


def test_one_fence_may_hold_both_files():
    reply = "```pddl\n; The domain\n" + "; The problem\n".join(SHELVING) + "```"
    assert validate(reply, reply, STEPS).valid


def test_an_actions_name_may_be_written_as_words():
    domain = SHELVING[0].replace(":action lift", ":action pick-up")
    assert validate(
        domain, SHELVING[1], ["Pick up the c1 crate from floor with the arm.\nDrop c1 on top."]
    ).valid
