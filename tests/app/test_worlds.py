"""The loop on a problem file: in a user's world, and in the symbolic one."""

import itertools
import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from planproof import Halted, InputError, Limits, SkillFailed, check_pack, replay, run
from planproof.cli import main
from planproof.domains import built_in_packs, domain_file

PLATES = Path(__file__).parents[2] / "docs/examples/plates"
ASSAY = {"domain": PLATES, "problem": PLATES / "examples/assay.pddl"}
SWITCHES = """(define (domain switches) (:requirements :adl :constraints) (:predicates (on ?s) (wired ?s))
  (:action flip :parameters (?s) :precondition (and (wired ?s) (not (on ?s))) :effect (on ?s)))"""


@pytest.fixture
def switches(tmp_path):
    def write(goal="(and (on a) (on b))", more=""):
        (tmp_path / "d.pddl").write_text(SWITCHES)
        problem = f"(:domain switches) (:objects a b c) (:init (wired a) (wired b)) (:goal {goal}) {more}"
        (tmp_path / "p.pddl").write_text(f"(define (problem p) {problem})")
        return {"domain": tmp_path / "d.pddl", "problem": tmp_path / "p.pddl"}

    return write


class Panel:
    simulated = True

    def __init__(self):
        self.on, self.stopped = [], False

    def read(self):
        return [("on", name) for name in self.on]

    def do_flip(self, name):
        self.on.append(name)

    def stop(self):
        self.stopped = True


def test_the_plate_lab_passes_its_tests_and_runs_with_its_own_skills(tmp_path, capsys):
    assert check_pack(PLATES)
    words = ["--domain", PLATES, "--problem", ASSAY["problem"], "--world", f"{PLATES}/lab.py:Lab"]
    assert main(["run", *map(str, words), "--out", str(tmp_path), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["outcome"], result["cycles"], result["simulated"]) == ("complete", 2, False)
    assert "world" not in result
    assert "heat-sealer is still warming up" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("pack", built_in_packs())
def test_each_built_in_pack_survives_every_disturbance(pack):
    examples = sorted((domain_file(pack).parent / "examples").glob("*.pddl"))
    problem = next(each for each in reversed(examples) if "expect: solvable" in each.read_text())
    result = run(domain=pack, problem=problem, seed=1, disturb=["slip", "tamper", "collision"])
    assert (result.outcome, result.truly_complete) == ("complete", True), result.reason
    assert {"slip", "collision"} <= {fault.kind for fault in result.disturbances}


def test_a_symbolic_run_can_be_replayed(switches, tmp_path):
    first = run(**switches(), seed=1, fail_rate=0.3, out=tmp_path / "run")
    assert first.outcome == "complete"
    assert first.disturbances
    assert replay(tmp_path / "run").disturbances == first.disturbances


def test_a_step_that_always_fails_ends_the_run(switches):
    result = run(**switches(), fail_rate=1)
    assert (result.outcome, result.actions, result.truly_complete) == ("failed", Limits.tries, False)


def test_a_skill_that_only_claims_success_is_not_believed(switches):
    panel = Panel()
    panel.do_flip = lambda name: None
    result = run(**switches(), world=panel)
    assert (result.outcome, "none of its effects show" in result.reason) == ("failed", True)


def test_the_reader_decides_and_not_the_problem_file(switches):
    panel = Panel()
    panel.on = ["a", "b"]
    assert (run(**switches(), world=panel).actions, panel.on) == (0, ["a", "b"])


def test_an_unknown_reading_is_neither_true_nor_false(switches):
    panel = Panel()
    panel.read = lambda: {"(on a)": None, "(ON b)": True}
    assert (run(**switches(), world=panel).outcome, panel.on) == ("abstained", [])


def test_a_goal_that_nothing_measures_is_unconfirmed_and_the_truth_is_kept_apart(tmp_path):
    problem = tmp_path / "p.pddl"
    problem.write_text(
        "(define (problem p) (:domain plates) (:objects p - plate oven - incubator)"
        " (:init (at p oven) (shut oven) (sealed p)) (:goal (incubated p)))"
    )
    result = run(domain=PLATES, problem=problem, disturb=["slip"])
    assert "nothing has measured that p is incubated" in result.reason
    assert (result.outcome, result.truly_complete) == ("abstained", False)


def test_a_real_world_is_asked_about_first(switches):
    panel, questions = Panel(), []
    panel.simulated = False
    result = run(**switches(), world=panel, ask=lambda question: questions.append(question))
    assert (result.outcome, panel.on, "1. flip" in questions[0]) == ("abstained", [], True)
    assert (run(**switches(), world=panel, dry_run=True).outcome, panel.on) == ("planned", [])
    assert run(**switches(), world=panel, ask=lambda _: True).outcome == "complete"


@pytest.mark.parametrize(
    "error", [ZeroDivisionError("oops"), Halted("the door is open"), KeyboardInterrupt()]
)
def test_however_a_skill_ends_the_run_the_world_is_stopped(switches, tmp_path, error):
    def flip(name):
        raise error

    panel = Panel()
    panel.do_flip = flip
    if isinstance(error, Halted):
        assert run(**switches(), world=panel, out=tmp_path / "run").reason == "the door is open"
    else:
        with pytest.raises(InputError if isinstance(error, Exception) else KeyboardInterrupt):
            run(**switches(), world=panel, out=tmp_path / "run")
    last = json.loads((tmp_path / "run/events.jsonl").read_text().splitlines()[-1])
    assert (panel.stopped, last["outcome"]) == (True, "failed")


def test_one_method_can_take_every_action(switches):
    class Generic:
        simulated, calls = True, []

        def __init__(self, problem):
            self.facts = set(problem.init)

        def read(self):
            return self.facts

        def do(self, action, name):
            self.calls.append(name)
            if len(self.calls) == 1:
                raise SkillFailed("stuck", "try again")
            self.facts.add(("on", name))

    assert (run(**switches(), world=Generic).outcome, len(Generic.calls)) == ("complete", 3)


@pytest.mark.parametrize(
    ("member", "value", "words"),
    [
        ("read", None, "no method `read`"),
        ("do_flip", None, "no skill for the action 'flip'"),
        ("do_flip", lambda: None, "does not take 1 argument"),
        ("read", lambda: None, "returned NoneType"),
        ("read", lambda: ["(onn a)"], "did you mean 'on'"),
        ("read", lambda: ["(on d)"], "no object 'd'"),
        ("read", lambda: ["(on a b)"], "takes 1 argument"),
        ("read", lambda: ["(wired c)"], "is not measured"),
        ("read", lambda: {"(on a)": "yes"}, "True or False"),
    ],
)
def test_a_world_that_does_not_fit_is_refused_before_any_step(switches, member, value, words):
    panel = Panel()
    setattr(panel, member, value)
    with pytest.raises(InputError) as caught:
        run(**switches(), world=panel)
    assert (words in str(caught.value), panel.on) == (True, [])


def test_constraints(switches):
    panel = Panel()
    panel.do_flip = lambda name: panel.on.extend([name, "c"])
    result = run(**switches("(on a)", "(:constraints (always (not (on c))))"), world=panel)
    assert (result.outcome, "constraint" in result.reason) == ("failed", True)
    with pytest.raises(InputError, match="cannot keep a 'sometime' constraint"):
        run(**switches(more="(:constraints (sometime (on a)))"))


@pytest.mark.parametrize(
    "options", [{"robot": "franka"}, {"scene": "kitchen"}, {"disturb": ["fire"]}, {"world": Panel, "seed": 2}]
)
def test_options_that_would_be_ignored_are_refused(switches, options):
    with pytest.raises(InputError):
        run(**switches(), **options)


def test_an_instruction_beside_a_goal_draws_a_warning(switches):
    assert [each.kind for each in run("switch c on", **switches()).findings] == ["given-goal"]


def test_only_a_truth_value_reports_failure(switches):
    panel, answers = Panel(), [np.False_, 0, 0]
    panel.do_flip = lambda name: (
        answers.pop(0) if len(answers) == 3 else panel.on.append(name) or answers.pop()
    )
    assert (run(**switches(), world=panel).actions, answers) == (3, [])
    panel = Panel()
    panel.do_flip = lambda name: (each for each in name)
    with pytest.raises(InputError, match="work that nothing runs"):
        run(**switches(), world=panel)


def test_a_lagging_or_blinking_sensor_repeats_no_step(switches):
    panel, shown, count = Panel(), [[], []], itertools.count()

    def read():
        shown.append([*panel.on])
        return {f"(on {name})": True for name in shown[-3]} | ({"(on b)": None} if next(count) == 0 else {})

    panel.read = read
    assert (run(**switches(), world=panel).outcome, sorted(panel.on)) == ("complete", ["a", "b"])


def test_a_step_whose_effect_cannot_be_read_is_not_repeated(tmp_path):
    class Blind(Panel):
        def read(self):
            return {"(at p photometer)": True, "(sealed p)": True, "(measured p)": None if self.on else False}

        def do(self, action, *objects):
            self.on.append(action)

    problem, world = tmp_path / "p.pddl", Blind()
    problem.write_text(
        "(define (problem p) (:domain plates) (:objects p - plate photometer - reader)"
        " (:init (incubated p)) (:goal (measured p)))"
    )
    result = run(domain=PLATES, problem=problem, world=world)
    assert (result.outcome, "cannot say" in result.reason, world.on) == ("abstained", True, ["measure"])


def test_noise_is_no_effect_and_believed_steps_are_named():
    lab = runpy.run_path(str(PLATES / "lab.py"))["Lab"]
    assert "no reading confirmed these steps: incubate" in run(**ASSAY, world=lab).reason
    drifting = lab()
    drifting.do_dispense = lambda *_: setattr(drifting, "doses", drifting.doses - 1e-4)
    assert run(**ASSAY, world=drifting).outcome == "failed"
