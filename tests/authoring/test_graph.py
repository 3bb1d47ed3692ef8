"""The links of `domain graph` are those by which one action can enable another."""

import pytest

from planproof import draw_domain
from planproof.verifier import read_domain
from planproof.verifier.analysis.enabling import EnablingGraph


def enables(effect, precondition, other_effect="(done)"):
    domain = read_domain(
        f"""(define (domain d) (:requirements :adl :fluents) (:predicates (lit) (done)) (:functions (f) (g))
        (:action first :parameters () :effect {effect})
        (:action second :parameters () :precondition {precondition} :effect {other_effect}))"""
    )
    return "second" in EnablingGraph(domain).feeds()["first"]


@pytest.mark.parametrize(
    ("effect", "precondition", "expected"),
    [
        ("(increase (f) 1)", "(>= (f) 3)", True),
        ("(decrease (f) 1)", "(>= (f) 3)", False),
        ("(decrease (f) (g))", "(not (>= (f) 3))", True),
        ("(increase (f) -1)", "(< 3 (f))", False),
        ("(increase (f) (- (g) 1))", "(< (f) 3)", True),
        ("(increase (f) 1)", "(<= (+ (f) 2) (g))", False),
        ("(decrease (f) 1)", "(> (- (g) (f)) 0)", True),
        ("(increase (f) 1)", "(> (* -2 (f)) 0)", False),
        ("(increase (f) 1)", "(> (/ (g) (f)) 2)", False),
        ("(decrease (f) 1)", "(= (f) 0)", True),
        ("(assign (f) 0)", "(> (f) 0)", False),
        ("(assign (f) 9)", "(> (f) 0)", True),
        ("(assign (f) (g))", "(> (f) 0)", True),
        ("(assign (f) (- (f) 1))", "(> (f) 0)", False),
        ("(scale-down (f) 2)", "(> (f) 1)", False),
    ],
)
def test_a_number_enables_only_in_the_right_direction(effect, precondition, expected):
    assert enables(effect, precondition) is expected


def test_the_guard_of_an_effect_enables_nothing():
    assert enables("(lit)", "(lit)")
    assert not enables("(lit)", "(and)", "(when (lit) (done))")


def test_a_wide_graph_is_shown_whole(tmp_path, in_browser):
    long = "a-very-long-name-for-a-thing-that-is-done-here"
    (tmp_path / "d.pddl").write_text(
        f"""(define (domain wide) (:requirements :time) (:predicates ({long})) (:functions (heat))
        (:action {long} :parameters () :precondition (> (heat) 9) :effect ({long}))
        (:process warm :parameters () :precondition ({long}) :effect (increase (heat) (* #t 1))))"""
    )
    (page,) = draw_domain(tmp_path / "d.pddl", tmp_path / "wide.html")
    script = """const boxes = [...document.querySelectorAll('.box')];
        const right = Math.max(...boxes.map(box => box.getBoundingClientRect().right));
        const seen = [right <= innerWidth, boxes.map(box => box.querySelector('text').textContent)];"""
    is_inside, labels = in_browser(page, script)
    assert is_inside
    assert {"warm", "more heat"} <= set(labels)
