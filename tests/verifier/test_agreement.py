"""Seeded random domains: they survive printing, and unified-planning judges their plans as we do."""

import random
import warnings
from collections import Counter
from fractions import Fraction

import pytest

from planproof.cli import main
from planproof.verifier import (
    Step,
    check_plan,
    read_domain,
    read_problem,
    validate,
    write_domain,
    write_problem,
)
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.semantics.task import PlanningTask
from planproof.verifier.validation.check import judge

OBJECTS = ["a", "b", "k"]


def atom(rng, terms):
    return rng.choice(["(s)", f"(p {rng.choice(terms)})", f"(q {rng.choice(terms)} {rng.choice(terms)})"])


def condition(rng, terms, depth=2):
    kind = rng.choice(
        ["atom", "not", "compare", "equal", *["and", "or", "imply", "exists", "forall"] * depth]
    )
    if kind in ("and", "or", "imply"):
        return f"({kind} {condition(rng, terms, depth - 1)} {condition(rng, terms, depth - 1)})"
    if kind in ("exists", "forall"):
        name = f"?v{len(terms)}"
        return f"({kind} ({name} - thing) {condition(rng, [*terms, name], depth - 1)})"
    if kind == "compare":
        return f"({rng.choice(['<', '<=', '=', '>=', '>'])} (+ (n {rng.choice(terms)}) 1) {rng.randrange(4)})"
    if kind == "equal":
        return f"(not (= {rng.choice(terms)} {rng.choice(terms)}))"
    return atom(rng, terms) if kind == "atom" else f"(not {atom(rng, terms)})"


def effect(rng, terms):
    """Each predicate and function has one effect at most, since validators differ on conflicts."""
    literals = ["(s)", f"(p {rng.choice(terms)})", f"(q {rng.choice(terms)} ?w)"]
    parts = [literal if rng.random() < 0.5 else f"(not {literal})" for literal in literals]
    parts.append(
        f"({rng.choice(['increase', 'decrease', 'assign'])} (n {rng.choice(terms)}) {rng.randrange(3)})"
    )
    parts = [f"(when {condition(rng, terms, 1)} {part})" if rng.random() < 0.4 else part for part in parts]
    parts[2] = f"(forall (?w - thing) {parts[2]})"
    return rng.sample(parts, rng.randint(1, 3))


def action(rng, name):
    terms = ["?x", "?y", "k"]
    return f"""(:action {name} :parameters (?x ?y - thing) :precondition {condition(rng, terms)}
      :effect (and {" ".join(effect(rng, terms))}))"""


def durative_action(rng, name):
    """There is an effect at the start, without which unified-planning may skip `over all`."""
    terms = ["?x", "?y", "k"]
    moments = rng.sample(["at start", "over all", "at end"], rng.randint(1, 2))
    conditions = [
        f"({moment} (or {condition(rng, terms, 0)} {condition(rng, terms, 0)}))" for moment in moments
    ]
    effects = [
        f"(at {rng.choice(['start', 'end'])} {part})" for part in effect(rng, terms) if "when" not in part
    ]
    return f"""(:durative-action {name} :parameters (?x ?y - thing)
      :duration (and (>= ?duration 1) (<= ?duration 3))
      :condition (and {" ".join(conditions)}) :effect (and (at start (moved)) {" ".join(effects)}))"""


def texts(rng, make_action):
    domain = f"""(define (domain random) (:requirements :adl :fluents :duration-inequalities)
      (:types small - thing) (:constants k - small)
      (:predicates (s) (moved) (p ?x - thing) (q ?x ?y - thing)) (:functions (n ?x - thing))
      {" ".join(make_action(rng, f"act{n}") for n in range(3))})"""
    init = sorted({atom(rng, OBJECTS) for _ in range(8)}) + [
        f"(= (n {o}) {rng.randrange(3)})" for o in OBJECTS
    ]
    problem = f"""(define (problem random) (:domain random) (:objects a - thing b - small)
      (:init {" ".join(init)}) (:goal {condition(rng, OBJECTS, 1)}))"""
    return domain, problem


def steps(rng, count):
    return [Step(f"act{rng.randrange(3)}", tuple(rng.choices(OBJECTS, k=2))) for _ in range(count)]


@pytest.mark.parametrize("make_action", [action, durative_action])
def test_printing_then_reading_gives_the_same(make_action):
    for seed in range(100):
        domain_text, problem_text = texts(random.Random(seed), make_action)
        domain = read_domain(domain_text)
        problem = read_problem(problem_text, domain)
        assert read_domain(write_domain(domain)) == domain, seed
        assert read_problem(write_problem(problem), domain) == problem, seed


@pytest.mark.parametrize("make_action", [action, durative_action])
def test_unified_planning_agrees(make_action):
    pytest.importorskip("unified_planning")
    from unified_planning.engines import plan_validator
    from unified_planning.io import PDDLReader
    from unified_planning.plans import ActionInstance, SequentialPlan, TimeTriggeredPlan

    timed, seen, reader = make_action is durative_action, Counter(), PDDLReader()
    judge = (plan_validator.TimeTriggeredPlanValidator if timed else plan_validator.SequentialPlanValidator)()
    judge.skip_checks = True
    for seed in range(12):
        rng = random.Random(seed)
        domain_text, problem_text = texts(rng, make_action)
        domain = read_domain(domain_text)
        problem = read_problem(problem_text, domain)
        theirs = reader.parse_problem_string(domain_text, problem_text)
        for _ in range(20):
            plan = steps(rng, rng.randint(1, 4))
            ground = [
                ActionInstance(theirs.action(name), list(map(theirs.object, args))) for name, args in plan
            ]
            if timed:
                # No two events coincide: unified-planning lets them read what another writes.
                times = [rng.randrange(4) + Fraction(n + 1, 8) for n in range(len(plan))]
                rows = list(
                    zip(times, plan, rng.choices([1, 2, 3, 4], [5, 5, 5, 1], k=len(plan)), strict=True)
                )
                text = "\n".join(f"{float(time)}: {step} [{length}]" for time, step, length in rows)
                other = TimeTriggeredPlan(
                    [(t, a, Fraction(d)) for (t, _, d), a in zip(rows, ground, strict=True)]
                )
            else:
                text, other = "\n".join(map(str, plan)), SequentialPlan(ground)
            with warnings.catch_warnings(action="ignore"):
                expected = judge.validate(theirs, other).status.name == "VALID"
            verdict = validate(domain, problem, text)
            assert verdict.valid == expected, (seed, text)
            seen[verdict.failure] += 1
    assert min(seen[failure] for failure in (None, "precondition", "goal")) >= 10


def test_a_long_plan_is_judged_the_same_when_packed(monkeypatch):
    domain = read_domain("""(define (domain ring) (:predicates (at ?x) (next ?x ?y) (seen ?x))
      (:action go :parameters (?x ?y) :precondition (and (at ?x) (next ?x ?y))
        :effect (and (not (at ?x)) (at ?y) (seen ?y))))""")
    problem = read_problem(
        """(define (problem ring) (:domain ring) (:objects a b c)
          (:init (at a) (next a b) (next b b) (next b a)) (:goal (and (at a) (seen b))))""",
        domain,
    )
    lap = [Step("go", tuple(pair)) for pair in ("ab", "bb", "ba")]
    plans = [lap * 40 + ending for ending in ([], lap[:1], lap[1:], [Step("go", ("a", "c")), *lap])]
    plain = [check_plan(domain, problem, plan) for plan in plans]
    assert [verdict.failure for verdict in plain] == [None, "goal", "precondition", "precondition"]
    monkeypatch.setattr("planproof.verifier.semantics.task._PACKED_AFTER", 0)
    assert [check_plan(domain, problem, plan) for plan in plans] == plain
    task = PlanningTask(domain, problem)
    brief = [judge(task, Plan(plan), explain=False) for plan in plans]
    assert [(each.failure, each.step) for each in brief] == [(each.failure, each.step) for each in plain]


def test_packing_changes_no_verdict_and_no_fix(shared, monkeypatch, capsys):
    said = []
    for after in (0, 10**9):
        monkeypatch.setattr("planproof.verifier.semantics.task._PACKED_AFTER", after)
        main(["validate", "--batch", str(shared / "planbench/cases.jsonl"), "--json"])
        said.append(capsys.readouterr().out.splitlines())
    assert len(said[0]) == 1537
    assert [packed for packed, plain in zip(*said, strict=True) if packed != plain] == []
