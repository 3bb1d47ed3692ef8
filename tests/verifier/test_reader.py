"""Reading and writing PDDL: what is refused, what is only warned about, and where."""

import random
import re
from dataclasses import replace

import pytest

from planproof.verifier import (
    InputError,
    read_condition,
    read_domain,
    read_problem,
    render,
    validate,
    write_problem,
)


def word_at(finding):
    position = finding.position
    return position.text[position.column - 1 :][: position.width]


@pytest.fixture
def edited(domain_text, problem_text):
    """The verdict on the empty plan, after one replacement in whichever file has the text."""

    def verdict(old, new, strict=False):
        assert (old in domain_text) != (old in problem_text)
        texts = (text.replace(old, new, 1) for text in (domain_text, problem_text))
        return validate(*texts, "", strict=strict)

    return verdict


ERRORS = [
    ("(and (free) (at", "(and (fre) (at", "unknown-predicate", "fre"),
    ("(and (held ?i) (>=", "(and (held ?j) (>=", "unbound-variable", "?j"),
    ("(and (held ?i) (>=", "(and (held ?i ?p) (>=", "wrong-arity", "held"),
    ("(>= (room", "(>= (space", "unknown-function", "space"),
    ("(at ?i floor)", "(at ?i ground)", "unknown-object", "ground"),
    ("floor - place", "floor - plaice", "unknown-type", "plaice"),
    ("(:types item place)", "(:types item - place place - item)", "type-cycle", "place"),
    ("(:types item place)", "(:types object item - place)", "object-parent", "object"),
    ("(:action drop", "(:action put", "duplicate-name", "put"),
    ("drop :parameters (?i", "drop :parameters (?i ?i", "duplicate-variable", "?i"),
    (":precondition (held", ":preconditions (held", "syntax", ":preconditions"),
    ("(broken ?i)))))", "(bare floor)))))", "derived-set", "bare"),
    ("(at ?i ?p))))\n  (:action take", "(bare ?p))))\n  (:action take", "not-stratified", "("),
    ("(increase (room ?p) 1)))", "(increase (room ?p) 1))", "unbalanced", ""),
    ("(:constants", "(:konstants", "unknown-section", ":konstants"),
    ("(:action drop", "(:method drop", "unsupported", ":method"),
    ("(when (fragile ?i)", "(probabilistic 0.5", "unsupported", "probabilistic"),
    ("(at pen desk)", "(at pan desk)", "unknown-object", "pan"),
    ("(at pen desk)", "(at pen)", "wrong-arity", "at"),
    ("(at pen desk)", "( )", "syntax", ")"),
    ("(at pen desk)", "(bare top)", "derived-set", "bare"),
    ("(at pen desk)", "(and (at pen desk))", "and-in-init", "and"),
    ("(at pen desk)", "(not (at mug desk))", "conflicting-init", "("),
    ("(at pen desk)", "(at -5 (free))", "syntax", "-5"),
    ("(= (room top) 2)", "(= (room desk) 2)", "conflicting-init", "2"),
    ("(= (room top) 2)", "(= (room top) 2,5)", "syntax", "2,5"),
    ("(= (room top) 2)", "(= (room top) 1e999)", "too-large", "1e999"),
    ("desk top - place", "desk top Mug - place", "conflicting-types", "Mug"),
    ("desk top - place", "desk top \u2013 place", "syntax", "\u2013"),
    ("(at ?i top)", "(at ?i tip)", "unknown-object", "tip"),
    ("(at ?i top)", "(not (preference p (at ?i top)))", "syntax", "preference"),
    ("(:goal", "(:constraints (always (sometime (free)))) (:goal", "unsupported", "sometime"),
    ("(at ?i top)", "(not " * 500 + "(free)" + ")" * 500, "too-deep", "("),
]
WARNINGS = [
    (":adl :numeric-fluents", ":adl", "undeclared-requirement"),
    (":adl", ":adl :typnig", "unknown-requirement"),
    ("(:types item place)", "(:types object item place)", "object-type"),
    ("(:types item place)", "(:types item - a item - b place)", "two-parents"),
    ("floor - place", "floor -place", "type-spacing"),
    ("(at ?i - item ?p - place)", "(at ?i - item ?i - place)", "repeated-placeholder"),
    ("(:functions", "(:functions fuel", "bare-function"),
    ("(when (fragile ?i) (broken ?i))", "(when (free) (when (fragile ?i) (broken ?i)))", "nested-when"),
    ("(:domain shelf)", "(:domain shelves)", "domain-name"),
    ("(:domain shelf)", "(:metric minimize (room top)) (:domain shelf)", "section-order"),
    ("(fragile mug)", "(fragile desk)", "ill-typed"),
    ("(fragile mug)", "(not (fragile mug))", "negative-init"),
    ("desk top - place", "desk top floor - place", "repeated-object"),
]


@pytest.mark.parametrize(("old", "new", "code", "word"), ERRORS, ids=lambda value: value[:30])
def test_an_error_has_its_code_and_points_at_the_word(edited, old, new, code, word):
    verdict = edited(old, new)
    assert (verdict.verdict, verdict.code, word_at(verdict.findings[0])) == ("error", code, word)


@pytest.mark.parametrize(("old", "new", "code"), WARNINGS)
def test_a_liberty_is_a_warning_and_under_strict_an_error(edited, old, new, code):
    lenient = edited(old, new)
    assert lenient.failure == "goal"
    assert {finding.kind for finding in lenient.findings if finding.severity == "warning"} == {code}
    assert edited(old, new, strict=True).code == code


def test_tidy_files_have_no_warnings(domain, problem):
    assert domain.warnings + problem.warnings == ()


def test_an_error_looks_like_a_compilers(domain_text):
    with pytest.raises(InputError) as error:
        read_domain(domain_text.replace("(and (free) (at", "(and (fre) (at"), "domain.pddl")
    assert render(error.value.finding).splitlines() == [
        "domain.pddl:10:25: error[unknown-predicate]: the predicate 'fre' is not declared",
        "  10 |     :precondition (and (fre) (at ?i ?p))",
        "     |                         ^^^ did you mean 'free'?",
    ]


def test_a_position_after_the_bulk_of_init_and_after_comments_is_right(domain, problem_text):
    text = problem_text.replace("(:init", "; (a remark\n(:init").replace("(at ?i top)", "(held desk)")
    [warning] = read_problem(text, domain).warnings
    assert (warning.position.line, word_at(warning)) == (6, "desk")


def test_swapped_files_are_named_as_such(domain_text, problem_text):
    verdict = validate(problem_text, domain_text, "")
    assert (verdict.code, verdict.input) == ("wrong-file", "domain")


def test_case_and_line_ends_do_not_matter(domain, domain_text):
    assert read_domain("\ufeff" + domain_text.upper().replace("\n", "; remark\r")) == domain


def test_a_written_problem_reads_back(domain, problem):
    goal = (
        "(and " + "(exists (?p - (either item place)) (or (= ?p top) (< (- (room top)) (/ 1 0.00001)))) " * 3
    )
    objects = {**problem.objects, "aside": "object"}
    problem = replace(problem, objects=objects, goal=read_condition(goal + ")", domain, objects))
    assert read_problem(write_problem(problem), domain) == problem


def test_unknown_facts_are_written_as_comments(domain, problem):
    hidden = frozenset({("at", "pen", "desk")})
    text = write_problem(replace(problem, init=hidden, values={}, unknown=hidden))
    assert "; unknown: (at pen desk)" in text
    assert read_problem(text, domain).init == frozenset()


@pytest.mark.parametrize("text", ["", "(free) (free)", "(held desk)", "(held ?i)", "free", "(free"])
def test_a_bad_condition_is_refused(domain, problem, text):
    with pytest.raises(InputError):
        read_condition(text, domain, problem.objects)


def test_damaged_input_always_gets_a_verdict(domain_text, problem_text):
    texts = [domain_text, problem_text, "Plan:\n```\n1. (take mug desk)\n2: put mug top\n```"]
    tokens = [re.findall(r"[()\n]|[^\s()]+", text) for text in texts]
    pool = [token for part in tokens for token in part] + ["()", "-", "?", "either", ":metric", "/", ","]
    rng = random.Random(0)
    seen = set()
    for _ in range(1500):
        damaged = [list(part) for part in tokens]
        victim = rng.choice(damaged)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(victim))
            victim[at : at + rng.randint(0, 3)] = rng.choices(pool, k=rng.randint(0, 2))
        verdict = validate(*(" ".join(part) for part in damaged))
        assert all(map(render, verdict.findings))
        seen.add(verdict.verdict)
    assert seen >= {"invalid", "error"}
