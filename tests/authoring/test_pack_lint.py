"""Lint on a pack: its description, and its actions against its invariants."""

import shutil

import pytest

from planproof import lint, validate
from planproof.domains import bindings, broken_invariants, load_pack
from planproof.verifier import read_plan, read_problem, read_text, state_after


def kinds(folder):
    return [(each.kind, each.severity) for each in lint(folder).findings]


@pytest.mark.parametrize(
    ("like", "old", "new", "action", "fix"),
    [
        (None, "(not (robot-in ?from))", "", "go", "add the effect (not (robot-in ?from))"),
        ("blocks", "(not (hand-empty))", "", "pick-up", "add the effect (not (hand-empty))"),
        ("blocks", "(clear ?base)\n", "\n", "unstack", "add the effect (clear ?base)"),
        ("tabletop", "(not (on-table ?item))", "", "grasp", "add the effect (not (on-table ?item))"),
        ("tabletop", "(not (in ?item ?container))", "", "grasp", "add the effect (not (in ?item ?other))"),
        ("tabletop", "(clear ?item)\n", "\n", "grasp", "a precondition"),
        ("cooking", "(>= (room ?pot) 1)", "", "add", "bound the value"),
        ("cooking", "(>= (room ?pot) 1)", "(>= (room ?pot) 0)", "add", "bound the value"),
        ("household", "(not (cold ?item))", "", "heat", "add the effect (not (cold ?item))"),
    ],
)
def test_an_action_that_breaks_an_invariant_is_an_error(changed, like, old, new, action, fix):
    folder = changed(like, (old, new))
    first = next(each for each in lint(folder).findings if each.severity == "error")
    assert (first.kind, first.details["action"]) == ("broken-invariant", action)
    assert f"(:action {action}" in first.position.text
    assert fix in first.fix


def test_the_counterexample_is_real(changed):
    folder = changed("tabletop", ("(not (stacked ?item))", ""))
    details = next(each for each in lint(folder).findings if each.severity == "error").details
    pack, steps = load_pack(folder), [*details["plan"], details["step"]]
    problem = read_problem(read_text(details["problem"]), pack.domain)
    steps = read_plan("\n".join(steps), pack.domain, problem.objects).steps
    assert broken_invariants(pack, state_after(pack.domain, problem, steps[:-1])) == ()
    broken = broken_invariants(pack, state_after(pack.domain, problem, steps))
    assert details["invariant"] in [each.details["invariant"] for each in broken]


def test_without_examples_a_counterexample_is_a_small_state(changed):
    folder = changed("blocks", ("(not (hand-empty))", ""))
    shutil.rmtree(folder / "examples")
    (finding,) = lint(folder).findings
    assert finding.severity == "error"
    assert finding.details["state"] == ["(clear block-1)", "(hand-empty)", "(on-table block-1)"]


def test_a_state_that_no_problem_reaches_gives_only_a_warning(changed):
    # Without the other invariants, nothing says that a held block is on no other.
    folder = changed("blocks")
    (folder / "domain.toml").write_text(
        '[invariants.one-base]\nfor-each = "?x - block"\nover = "?y - block"\nat-most-one = ["(on ?x ?y)"]'
    )
    assert kinds(folder) == [("broken-invariant", "warning")]


def test_a_precondition_that_the_invariants_rule_out(changed):
    folder = changed(
        "blocks",
        (":precondition (holding ?block)", ":precondition (and (holding ?block) (on ?block ?block))"),
    )
    assert kinds(folder) == [("never-runs", "warning")]


def test_invariants_that_cannot_hold_prove_nothing(changed):
    folder = changed("blocks")
    shutil.rmtree(folder / "examples")
    (folder / "domain.toml").write_text(
        '[invariants.absurd]\nalways = "(and (hand-empty) (not (hand-empty)))"'
    )
    assert kinds(folder) == [("not-checked", "note")]


def test_a_problem_is_held_to_the_invariants(changed):
    edits = ("(clear b)", "(clear b) (clear a)"), ("(on b c)", "(on a c)")
    folder = changed("blocks", *edits, file="examples/sussman.pddl")
    assert kinds(folder) == [("impossible-init", "error"), ("contradictory-goal", "warning")]


def test_all_mistakes_of_a_description_come_at_once(changed):
    edits = [
        ("clear = {", "claer = {"),
        ('measure = "color"', 'measure = "colour"'),
        ('measure = "rests-on",', 'measure = "held",'),
        ('"grasp {item}"', '"grasp {thing}"'),
        ('skill = "place-in"', 'skill = "place-inn"'),
        ('skill = "place-on" ', 'skill = "gone.py:stack" '),
        ('(on ?item ?base) (stacked ?item))"', '(on ?item ?base) (stakced ?item))"'),
    ]
    findings = lint(changed("tabletop", *edits, file="domain.toml")).findings
    assert [each.kind for each in findings] == [
        *("unknown-measure", "unknown-measure", "unknown-predicate", "unknown-placeholder"),
        *("unknown-skill", "unknown-skill", "unknown-predicate"),
    ]
    assert all(each.position.file.endswith("domain.toml") and each.position.text for each in findings)


def test_a_misspelt_action_is_blamed_on_the_domain(changed):
    first = lint(changed("blocks", ("(:action stack", "(:action stakc"))).findings[0]
    assert (first.kind, first.position.text.strip()) == ("unknown-action", "(:action stakc")


def test_a_tracked_fact_that_nothing_adds_is_never_true_before_a_camera(changed):
    changed("tabletop", (', measure = "flat-top"', ""), file="domain.toml")
    folder = changed("tabletop")
    assert kinds(folder) == [("never-true", "warning")]
    assert validate(folder, folder / "examples/tower.pddl", folder / "examples/tower.plan")


def test_the_names_that_lint_knows_are_those_that_exist():
    from planproof.perception.measurements import FUNCTIONS, PREDICATES
    from planproof.robot.skills import _BUILT_IN

    assert {name: arity for name, (arity, _) in PREDICATES.items()} == bindings.MEASURED_PREDICATES
    assert {name: arity for name, (arity, _) in FUNCTIONS.items()} == bindings.MEASURED_FUNCTIONS
    assert set(bindings.BUILT_IN_SKILLS) == _BUILT_IN


def test_another_action_cannot_crowd_the_objects_so_that_nothing_can_move(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        """(define (domain d) (:requirements :typing) (:types plate slot)
        (:predicates (at ?p - plate ?s - slot) (empty ?s - slot) (alike ?p ?q - plate))
        (:action compare :parameters (?p ?q - plate) :effect (alike ?p ?q))
        (:action move :parameters (?p - plate ?a ?b - slot) :precondition (and (at ?p ?a) (empty ?b))
          :effect (and (at ?p ?b) (empty ?a) (not (empty ?b)))))"""
    )
    (tmp_path / "domain.toml").write_text(
        """[invariants]
        somewhere = { for-each = "?p - plate", over = "?s - slot", exactly-one = ["(at ?p ?s)"] }
        alone = { for-each = "?s - slot", over = "?p - plate", exactly-one = ["(at ?p ?s)", "(empty ?s)"] }"""
    )
    (finding,) = lint(tmp_path).findings
    assert (finding.severity, finding.fix) == ("error", "add the effect (not (at ?p ?a))")
