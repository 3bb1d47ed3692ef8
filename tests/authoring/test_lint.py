"""What lint says of a domain and its problems, where, and what it keeps quiet about."""

import json
import re
from pathlib import Path
from random import Random

import pytest

from planproof import lint
from planproof.cli import main
from planproof.domains import built_in_packs, domain_file
from planproof.verifier import read_text
from planproof.verifier.lint.codes import SILENCEABLE, UNREADABLE

DOMAIN = """\
(define (domain depot)
  (:requirements :adl :numeric-fluents :derived-predicates)
  (:types crate place - object dock - place)
  (:predicates (at ?c - crate ?p - place) (held ?c - crate) (free) (road ?a ?b - place)
               (here ?p - place) (open ?d - dock) (busy))
  (:functions (fuel))
  (:derived (busy) (exists (?c - crate) (held ?c)))
  (:action lift
    :parameters (?crate - crate ?place - place)
    :precondition (and (at ?crate ?place) (here ?place) (free))
    :effect (and (held ?crate) (not (free))
                 (not (at ?crate ?place))))
  (:action drop
    :parameters (?crate - crate ?dock - dock)
    :precondition (and (held ?crate) (here ?dock) (open ?dock) (busy))
    :effect (and (at ?crate ?dock) (free) (not (held ?crate))))
  (:action drive
    :parameters (?from ?to - place)
    :precondition (and (here ?from) (road ?from ?to) (>= (fuel) 1))
    :effect (and (here ?to) (not (here ?from)) (decrease (fuel) 1))))
"""
PROBLEM = """\
(define (problem one)
  (:domain depot)
  (:objects box - crate yard - place quay - dock)
  (:init (at box yard) (here yard) (free)
         (road yard quay) (open quay) (= (fuel) 3))
  (:goal (at box quay)))
"""


def found(*edits, problem=PROBLEM):
    texts = [DOMAIN, problem]
    for old, new in edits:
        which = int(old not in DOMAIN)
        assert old in texts[which], old
        texts[which] = texts[which].replace(old, new, 1)
    return lint(texts[0], filter(None, texts[1:])).findings


def brief(findings):
    return [f"{each.position.file[1]}{each.position.line} {each.severity} {each.kind}" for each in findings]


def test_the_sound_files_have_no_findings():
    assert found() == ()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("(here ?place)", "(heer ?place)", ["d10 error unknown-predicate"]),
        ("(here ?place)", "(here ?plcae)", ["d10 error unbound-variable"]),
        ("(here ?place)", "(here)", ["d10 error wrong-arity"]),
        ("(and (at ?crate ?place)", "(and (at ?place ?crate)", ["d10 error ill-typed"] * 2),
        ("(and (at ?crate ?place)", "(adn (at ?crate ?place)", ["d10 error unknown-keyword"]),
        ("?dock - dock", "?dock - dcok", ["d14 error unknown-type"]),
        ("(>= (fuel) 1)", "(>= (feul) 1)", ["d19 error unknown-function"]),
        (":precondition (and (held", ":precondtion (and (held", ["d15 error syntax"]),
        ("(:action drop", "(:acton drop", ["d13 error unknown-section"]),
        ("(:action drop", "(:action lift", ["d13 error duplicate-name"]),
        ("dock - place)", "dock - place place - dock)", ["d3 error type-cycle"]),
        ("(exists (?c - crate) (held ?c))", "(not (busy))", ["d7 error not-stratified"]),
        ("(at box quay)", "(at bx quay)", ["p6 error unknown-object"]),
        ("(open quay)", "(open yard)", ["p5 error ill-typed"]),
        ("(:domain depot)", "(:domain port)", ["p2 warning domain-name"]),
        (":adl ", ":typing ", ["d7 warning undeclared-requirement"]),
        ("(?from ?to - place)", "(?from ?to ?via - place)", ["d18 warning unused-parameter"]),
        ("(busy))", "(busy) (late))", ["d5 warning unused-predicate"]),
        ("(:functions (fuel))", "(:functions (fuel) (tolls))", ["d6 warning unused-function"]),
        ("crate place -", "crate ship place -", ["d3 warning unused-type"]),
        ("(?c - crate) (held", "(?c ?d - crate) (held", ["d7 warning unused-variable"]),
        ("?dock - dock", "?dock - place", ["d14 warning wide-type"]),
        ("(here ?place)", "(here ?place) (here ?place)", ["d10 warning repeated-condition"]),
        ("(held ?crate) (not (free))", "(held ?crate) (here ?place) (not (free))", ["d11 warning no-effect"]),
        ("(decrease (fuel) 1)", "(decrease (fuel) 0)", ["d20 warning no-effect"]),
        (
            "(held ?crate) (not (free))",
            "(held ?crate) (not (held ?crate)) (not (free))",
            ["d11 warning cancelled-effect"],
        ),
        (
            "(not (free))",
            "(not (free)) (when (not (free)) (here ?place))",
            ["d11 warning contradictory-condition"],
        ),
        ("(at box quay)", "(and (at box quay) (not (at box quay)))", ["p6 warning contradictory-goal"]),
        (" (open quay)", "", ["d15 warning never-true", "p6 warning unreachable-goal"]),
        ("(road yard quay)", "(road yard yard)", ["d13 warning never-runs", "p6 warning unreachable-goal"]),
        ("(at box quay)", "(> (fuel) 3)", ["p6 warning unreachable-goal"]),
        ("(at box quay)", "(not (open quay))", ["p6 warning unreachable-goal"]),
    ],
)
def test_a_mistake_has_its_code_and_its_line_and_nothing_follows_from_it(old, new, expected):
    findings = found((old, new))
    assert brief(findings) == expected
    assert all(each.fix and each.position.text and each.position.column for each in findings)


@pytest.mark.parametrize(
    "extra",
    [
        "(not (here ?from))",
        "(< (fuel) 1)",
        "(> 0 (fuel))",
        "(not (= ?to ?to))",
        "(= ?from ?to) (not (here ?to))",
    ],
)
def test_contradictory_preconditions(extra):
    findings = found(("(>= (fuel) 1)", f"(>= (fuel) 1) {extra}"), problem=None)
    assert brief(findings) == ["d19 warning contradictory-precondition"]


@pytest.mark.parametrize("extra", ["(not (here ?to))", "(<= (fuel) 1)", "(or (free) (not (free)))"])
def test_what_only_looks_contradictory(extra):
    assert found(("(>= (fuel) 1)", f"(>= (fuel) 1) {extra}"), problem=None) == ()


def test_every_finding_comes_in_one_pass():
    findings = found(
        ("(busy))", "(busy) (late))"),
        ("(here ?place) (free))", "(heer ?plac) (free)"),
        ("(open ?dock) (busy))", "(open ?dock ?dock) (busy)))"),
        ("(?from ?to - place)", "(?from ?to ?via - place)"),
        ("(here yard)", "(here yrad)"),
        ("(at box quay)", "(on box quay)"),
    )
    assert brief(findings) == [
        *("d5 warning unused-predicate", "d10 error unknown-predicate", "d10 error unbound-variable"),
        *("d10 error unbalanced", "d15 error wrong-arity", "d15 error unbalanced"),
        *("d18 warning unused-parameter", "p4 error unknown-object", "p6 error unknown-predicate"),
    ]


@pytest.mark.parametrize(
    ("old", "new", "first"),
    [
        ("(held ?c - crate)", "(hled ?c - crate)", "d4 error unknown-predicate"),
        ("(held ?c - crate)", "(held)", "d4 error wrong-arity"),
        ("(:types crate", "(:types crat", "d3 error unknown-type"),
        ("(?crate - crate ?place", "(?crat - crate ?place", "d9 error unbound-variable"),
    ],
)
def test_a_slip_in_a_declaration_is_blamed_on_it(old, new, first):
    assert brief(found((old, new)))[0] == first


@pytest.mark.parametrize("pack", built_in_packs())
def test_a_lost_or_doubled_parenthesis_is_found_on_its_line(pack):
    text, random = re.sub(";.*", "", read_text(domain_file(pack))), Random(pack)
    for match in random.sample(list(re.finditer(r"[()]", text))[1:], 12):
        for replacement in ("", match[0] * 2):
            findings = lint(text[: match.start()] + replacement + text[match.end() :]).findings
            errors = [(each.kind, each.position.line) for each in findings if each.severity == "error"]
            assert errors == [("unbalanced", text.count("\n", 0, match.start()) + 1)]


def test_a_parenthesis_that_moved_to_another_action_is_found_at_both_ends():
    findings = found(
        ("(not (at ?crate ?place))))", "(not (at ?crate ?place)))"), ("(fuel) 1))))", "(fuel) 1)))))")
    )
    assert brief(findings) == ["d12 error unbalanced", "d20 error unbalanced"]


def test_a_lost_parenthesis_among_many_facts():
    facts = [f"(road yard quay) ; {number}" for number in range(3000)]
    facts[1700] = "(road yard quay"
    assert brief(found(("(road yard quay)", "\n".join(facts) + "\n"))) == ["p1705 error unbalanced"]


@pytest.mark.parametrize(
    "text", ["(", "())", "(define", "(define (domain", "(:action", "(a) (b", "(define (domain d) (:"]
)
def test_scraps_get_an_error_with_a_position(text):
    result = lint(text)
    assert not result
    assert all(each.position.line and each.position.column for each in result.findings)


def test_durative_actions_and_timed_literals_count():
    domain = """(define (domain kiln) (:requirements :durative-actions :timed-initial-literals)
      (:predicates (lit) (power) (fired) (glazed))
      (:durative-action fire :parameters () :duration (= ?duration 2)
        :condition (and (at start (power)) (over all (lit)))
        :effect (and (at start (lit)) (at end (not (lit))) (at end (fired)))))"""
    problem = "(define (problem p) (:domain kiln) (:init (at 5 (power))) (:goal (and (fired) (glazed))))"
    (finding,) = lint(domain, [problem]).findings
    assert (finding.kind, "(glazed)" in finding.message) == ("unreachable-goal", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("?via - place)", "?via - place) ; lint: allow unused-parameter"),
        (
            "    :parameters (?from",
            "    ; lint: allow no-effect, unused-parameter -- kept for old plans\n:parameters (?from",
        ),
        ("(:action drive", "(:action drive ; LINT: allow unused-parameter"),
        ("(define", "; lint: allow unused-parameter\n(define"),
    ],
)
def test_a_code_can_be_silenced_in_place(old, new):
    result = lint(DOMAIN.replace("?to - place)", "?to ?via - place)").replace(old, new))
    assert (result.findings, result.silenced) == ((), 1)


def test_a_silence_reaches_no_further_and_hides_no_error():
    unused = ("?to - place)", "?to ?via - place)")
    assert brief(found(unused, ("(:action drop", "(:action drop ; lint: allow unused-parameter"))) == [
        "d18 warning unused-parameter"
    ]
    typo = ("(here ?place) (free))", "(heer ?place) (free)) ; lint: allow unknown-predicate unusd-type")
    assert [each.kind for each in found(typo)] == ["unknown-predicate", "unknown-code", "unknown-code"]


def test_the_command_keeps_its_contract(tmp_path, capsys):
    domain, problem = tmp_path / "d.pddl", tmp_path / "p.pddl"
    problem.write_text(PROBLEM)
    domain.write_text(DOMAIN.replace("(busy))", "(busy) (late))", 1))
    assert [main(["lint", str(domain), str(problem), *more]) for more in ([], ["--strict"])] == [0, 1]
    assert main(["lint", str(domain), "--strict", "--ignore", "unused-predicate"]) == 0
    assert main(["lint", str(domain), "--ignore", "syntax"]) == main(["lint", str(domain), "nowhere"]) == 2
    domain.write_bytes(
        DOMAIN.replace("(here ?place)", "(heer ?place)").replace("\n", "\r\n").encode("utf-16")
    )
    capsys.readouterr()
    assert main(["lint", str(domain), "--json"]) == 1
    (finding,) = json.loads(capsys.readouterr().out)["findings"]
    wanted = {"code": "unknown-predicate", "severity": "error", "file": str(domain), "line": 10, "column": 44}
    assert wanted.items() <= finding.items()
    assert main(["lint", str(domain)]) == 1
    assert "^^^^ did you mean 'here'?" in capsys.readouterr().out


def test_portability_says_who_reads_the_files_and_why_not():
    pytest.importorskip("tarski")
    plain = lint("blocks", [domain_file("blocks").parent / "examples/ring.pddl"], portability=True).findings
    assert [each.kind for each in plain] == ["portable"] * 3
    rich = [each for each in lint(DOMAIN, portability=True).findings if "pyperplan" in each.message]
    assert brief(rich) == ["d7 warning not-portable"]
    assert "it lacks derived predicates" in rich[0].message


def test_every_code_is_in_the_manual():
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "author/lint.md").read_text() + (docs / "reference/pddl.md").read_text()
    assert [code for code in (*UNREADABLE, *SILENCEABLE) if f"`{code}`" not in manual] == []


def test_no_competition_task_has_an_error_or_an_unreachable_goal(shared):
    for domain in sorted(shared.glob("ipc/*/domain.pddl")):
        findings = lint(domain, [domain.with_name("problem.pddl")]).findings
        assert [each for each in findings if each.severity == "error" or "goal" in each.kind] == []
        assert not {each.kind for each in findings} & {
            "missing-type",
            "broken-over-all",
            "contradictory-duration",
        }
        idle = {each.message.split("'")[1] for each in findings if each.kind == "never-runs"}
        idle.update(name for each in findings for name in each.details.get("actions", ()))
        valid = [case for case in _cases(shared) if case["domain"] == f"{domain.parent.name}/domain.pddl"]
        for case in (case for case in valid if idle and case["expected"]["verdict"] == "valid"):
            assert not idle & set(
                re.findall(r"\(\s*([^\s()]+)", read_text(shared / "ipc" / case["plan"]).lower())
            )


def _cases(shared):
    return map(json.loads, (shared / "ipc/cases.jsonl").read_text().splitlines())


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([("(held ?c - crate)", "(held ?c - crate))"), ("(busy))", "(busy)")], ["d4", "d5"]),
        ([("(here ?place) (free))", "(here ?place) (free)"), ("?place))))", "?place)))))")], ["d10", "d12"]),
        ([("(here yard) (free)", "(here yard) (free))"), ("(fuel) 3))", "(fuel) 3)")], ["p4", "p5"]),
    ],
)
def test_a_parenthesis_that_moved_within_a_section(edits, expected):
    assert brief(found(*edits)) == [f"{place} error unbalanced" for place in expected]


def test_commas_and_forgotten_types_are_blamed_at_the_declaration():
    assert brief(found(("box - crate yard", "box, bag - crate yard"))) == ["p3 error syntax"]
    assert brief(found(("quay - dock", "quay")))[0] == "p3 error ill-typed"
