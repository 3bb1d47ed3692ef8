"""What is said about a goal comes from its PDDL, whoever wrote it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planproof.domains import goal_classes, load_pack, read_back
from planproof.verifier import (
    And,
    Atom,
    Equals,
    Exists,
    Forall,
    Imply,
    Not,
    Or,
    Parameter,
    Problem,
    read_condition,
)
from planproof.verifier.pddl.conditions import named_objects

PACK = load_pack("tabletop")
OBJECTS = {"a": "item", "b": "item", "c": "item", "pink_tray": "container", "grey_tray": "container"}
RED, CAN, CUBE = "(has-color ?x red)", "(has-category ?x can)", "(has-category ?x cube)"
BALL, IN = "(has-category ?x ball)", "(in ?x pink_tray)"


def goal(text):
    return read_condition(text, PACK.domain, OBJECTS)


def every(guard, claim=IN):
    return f"(forall (?x - item) (imply {guard} {claim}))"


def two(claim):
    both = claim + claim.replace("?x", "?y")
    return f"(exists (?x ?y - item) (and (not (= ?y ?x)) {both}))"


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("(and)", "Nothing is required."),
        ("(and (in a pink_tray) (in b pink_tray) (on c a))", "a and b are in pink_tray, and c is on a."),
        (every(f"(and {RED} {CAN})"), "Every red can is in pink_tray."),
        (f"(forall (?x - item) (or (not {RED}) (not {CAN}) {IN}))", "Every red can is in pink_tray."),
        (f"(not (exists (?x - item) (and {RED} {CAN} (not {IN}))))", "Every red can is in pink_tray."),
        (f"(not (exists (?x - item) (and {CAN} {IN})))", "No can is in pink_tray."),
        (f"(not {every(CAN)})", "At least one can is not in pink_tray."),
        (every(f"(and {RED} (or {CUBE} {BALL}))"), "Every red cube and every red ball is in pink_tray."),
        (every(f"(and {CUBE} (not {RED}))"), "Every cube that is not red is in pink_tray."),
        (every(f"(not (and {RED} {CAN}))"), "Every item that is not a red can is in pink_tray."),
        (every("(in ?x grey_tray)", RED), "Every item that is in grey_tray is red."),
        (every(CAN, f"(or {IN} (on-table ?x))"), "Every can is in pink_tray or on the table."),
        (every(CAN, "(clear ?x)"), "For every can, nothing is on it."),
        (every(CAN, "(exists (?t - container) (in ?x ?t))"), "Every can is in a container."),
        (
            f"(exists (?t - container) {every(CAN, '(in ?x ?t)')})",
            "There is a container (call it A) such that every can is in A.",
        ),
        (two(f"(has-color ?x blue) {CUBE} {IN}"), "At least two blue cubes are in pink_tray."),
        (two("(has-category ?x bell_pepper) (flat-top ?x)"), "At least two bell peppers have a flat top."),
        (f"(not {two(IN)})", "It is not so that at least two items are in pink_tray."),
        (
            "(exists (?x ?y - item) (and (in ?x pink_tray) (in ?y pink_tray)))",
            "There are an item (call it A) and an item (call it B) such that A is in pink_tray and B is in "
            "pink_tray.",
        ),
        ("(imply (on a b) (not (hand-empty)))", "If a is on b, then the gripper is not empty."),
        ("(or (on a b) (and (on b c) (on c a)))", "Either a is on b, or b is on c and c is on a."),
        ("(not (< (free-slots pink_tray) 2))", "The number of free slots in pink_tray is at least 2."),
    ],
)
def test_read_back(text, english):
    assert read_back(PACK, goal(text)) == english


@st.composite
def conditions(draw, terms=("a", "b"), depth=3):
    term, inner = st.sampled_from(terms), st.deferred(lambda: conditions(terms, depth - 1))
    kind = draw(st.sampled_from([Atom, Equals, *([Not, And, Or, Imply, Exists, Forall] if depth else [])]))
    if kind is Atom:
        name, *rest = draw(
            st.sampled_from([("has-color", "red"), ("has-category", "can"), ("clear",), ("on",)])
        )
        return Atom(name, (draw(term), *rest, *([draw(term)] if name == "on" else [])))
    if kind is Equals:
        return Equals(draw(term), draw(term))
    if kind in (Exists, Forall):
        names = draw(st.lists(st.sampled_from(["?x", "?y"]), min_size=1, max_size=2, unique=True))
        body = draw(conditions((*names, *names, *terms), depth - 1))
        return kind(tuple(Parameter(name, ("item",)) for name in names), body)
    if kind in (And, Or):
        return kind(tuple(draw(st.lists(inner, max_size=3))))
    return Not(draw(inner)) if kind is Not else Imply(draw(inner), draw(inner))


@given(conditions())
@settings(max_examples=300, deadline=None)
def test_any_condition_becomes_a_sentence_that_names_its_objects(condition):
    english = read_back(PACK, condition)
    assert english.endswith(".")
    assert "?" not in english
    assert named_objects(condition) <= set(re.findall(r"\w+", english))


def classes(text):
    facts = {("has-color", "a", "red"), ("has-category", "a", "cube"), ("has-category", "b", "cube")}
    unknown = frozenset({("has-color", "b", "red")})
    problem = Problem("p", "tabletop", OBJECTS, frozenset(facts), {}, goal(text), unknown)
    return [(c.description, set(c.members), c.required) for c in goal_classes(PACK, problem)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (every(CUBE), [("cube", {"a", "b"}, True)]),
        (every(f"(and {RED} {CUBE})"), [("red cube", {"a"}, True)]),
        (every(f"(and {RED} (or {CUBE} {BALL}))"), [("red cube", {"a"}, True), ("red ball", set(), False)]),
        (f"(and {every(CUBE)} {every(BALL)})", [("cube", {"a", "b"}, True), ("ball", set(), True)]),
        (every(f"(or {CAN} {BALL})"), [("can", set(), True), ("ball", set(), True)]),
        (every(f"(not {CUBE})"), [("item that is not a cube", {"c"}, True)]),
        (f"(not (exists (?x - item) (and {CUBE} (not {IN}))))", [("cube", {"a", "b"}, True)]),
        (f"(forall (?x - item) (not {IN}))", []),
        (two(f"{CUBE} {IN}"), []),
    ],
)
def test_classes(text, expected):
    assert classes(text) == expected


def test_named_objects():
    text = f"(and (on a b) {every('(not (= ?x c))')} (> (free-slots grey_tray) 0))"
    assert named_objects(goal(text)) == OBJECTS.keys()
