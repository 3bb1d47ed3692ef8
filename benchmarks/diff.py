"""`diff` on seeded problems of 50 objects: renamed, with implied goals added, and with one fact changed.

    python benchmarks/diff.py --problems 10

Each change is one that matters by construction. Times are of the call, with the reading of both problems.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import planproof
from planproof.verifier import And, Atom, Fact, Problem, write_problem

Draft = tuple[dict[str, str], list[Fact], list[Fact], list[Fact]]
"""Objects, the initial state, the goal, and facts that the goal implies."""


def action(name: str, parameters: str, needs: str, adds: str, deletes: str) -> str:
    negated = " ".join(f"(not ({atom}))" for atom in deletes.split(", "))
    needs, adds = (" ".join(f"({atom})" for atom in atoms.split(", ")) for atoms in (needs, adds))
    head = f"(:action {name} :parameters ({parameters})"
    return f"{head} :precondition (and {needs}) :effect (and {adds} {negated}))"


def domain(types: str, predicates: str, *actions: str) -> str:
    head = f"(:requirements :typing) (:types {types}) (:predicates {predicates})"
    return f"(define (domain d) {head} {' '.join(actions)})"


GRIPPER = domain(
    "ball room hand",
    "(robot ?r - room) (at ?b - ball ?r - room) (free ?h - hand) (carry ?b - ball ?h - hand)",
    action("move", "?a ?b - room", "robot ?a", "robot ?b", "robot ?a"),
    action(
        "pick",
        "?b - ball ?r - room ?h - hand",
        "at ?b ?r, robot ?r, free ?h",
        "carry ?b ?h",
        "at ?b ?r, free ?h",
    ),
    action(
        "drop", "?b - ball ?r - room ?h - hand", "carry ?b ?h, robot ?r", "at ?b ?r, free ?h", "carry ?b ?h"
    ),
)
LOGISTICS = domain(
    "truck plane - vehicle vehicle parcel - thing city place",
    "(at ?t - thing ?p - place) (in ?x - parcel ?v - vehicle) (of ?p - place ?c - city) (airport ?p - place)",
    action("load", "?x - parcel ?v - vehicle ?p - place", "at ?x ?p, at ?v ?p", "in ?x ?v", "at ?x ?p"),
    action("unload", "?x - parcel ?v - vehicle ?p - place", "in ?x ?v, at ?v ?p", "at ?x ?p", "in ?x ?v"),
    action(
        "drive", "?v - truck ?a ?b - place ?c - city", "at ?v ?a, of ?a ?c, of ?b ?c", "at ?v ?b", "at ?v ?a"
    ),
    action("fly", "?v - plane ?a ?b - place", "at ?v ?a, airport ?a, airport ?b", "at ?v ?b", "at ?v ?a"),
)
LIFT = domain(
    "person floor",
    "(lift ?f - floor) (next ?a ?b - floor) (waits ?p - person ?f - floor) (aboard ?p - person)"
    " (bound ?p - person ?f - floor) (served ?p - person)",
    action("go", "?a ?b - floor", "lift ?a, next ?a ?b", "lift ?b", "lift ?a"),
    action("board", "?p - person ?f - floor", "lift ?f, waits ?p ?f", "aboard ?p", "waits ?p ?f"),
    action("leave", "?p - person ?f - floor", "lift ?f, aboard ?p, bound ?p ?f", "served ?p", "aboard ?p"),
)


def named(kind: str, count: int) -> dict[str, str]:
    return {f"{kind}{number}": kind for number in range(count)}


def gripper(rng: random.Random) -> Draft:
    balls, rooms = named("ball", 44), list(named("room", 4))
    init = [("robot", "room0"), ("free", "hand0"), ("free", "hand1")]
    init += [("at", ball, rng.choice(rooms)) for ball in balls]
    goal = [("at", ball, rng.choice(rooms)) for ball in balls]
    return balls | named("room", 4) | named("hand", 2), init, goal, [("free", "hand0"), ("free", "hand1")]


def logistics(rng: random.Random) -> Draft:
    objects = (
        named("parcel", 24) | named("place", 15) | named("city", 5) | named("truck", 5) | named("plane", 1)
    )
    init: list[Fact] = [("of", f"place{n}", f"city{n % 5}") for n in range(15)] + [("at", "plane0", "place0")]
    for n in range(5):
        init += [("airport", f"place{n}"), ("at", f"truck{n}", f"place{n + 5 * rng.randrange(3)}")]
    start, goal = ([("at", f"parcel{n}", f"place{rng.randrange(15)}") for n in range(24)] for _ in range(2))
    return objects, [*init, *start], list(goal), [("airport", "place0")]


def lift(rng: random.Random) -> Draft:
    init: list[Fact] = [("lift", "floor0")]
    for n in range(19):
        init += [("next", f"floor{n}", f"floor{n + 1}"), ("next", f"floor{n + 1}", f"floor{n}")]
    for person in named("person", 30):
        init += [(each, person, f"floor{rng.randrange(20)}") for each in ("waits", "bound")]
    goal = [("served", person) for person in named("person", 30)]
    return named("person", 30) | named("floor", 20), init, list(goal), [("next", "floor0", "floor1")]


def blocks(rng: random.Random) -> Draft:
    states = []
    for _ in range(2):
        order = rng.sample(sorted(named("block", 50)), 50)
        ends = [0, *sorted(rng.sample(range(2, 49, 2), 6)), 50]
        facts: list[Fact] = []
        for tower in (order[a:b] for a, b in pairwise(ends)):
            facts += [("on-table", tower[0]), ("clear", tower[-1])]
            facts += [("on", *pair) for pair in zip(tower[1:], tower, strict=False)]
        states.append(facts)
    goal = [fact for fact in states[1] if fact[0] != "clear"]
    implied = [fact for fact in states[1] if fact[0] == "clear"]
    return named("block", 50), [*states[0], ("hand-empty",)], goal, implied


TASKS: dict[str, tuple[str, Callable[[random.Random], Draft]]] = {
    "gripper": (GRIPPER, gripper),
    "logistics": (LOGISTICS, logistics),
    "lift": (LIFT, lift),
    "blocks": ("blocks", blocks),
}


def text(
    objects: dict[str, str], init: list[Fact], goal: list[Fact], rng: random.Random | None = None
) -> str:
    """With `rng`, under names that say nothing."""
    names = {name: name for name in objects}
    if rng:
        names = {name: f"o{n}" for n, name in enumerate(rng.sample(sorted(objects), len(objects)))}
    init, goal = ([(fact[0], *map(names.__getitem__, fact[1:])) for fact in facts] for facts in (init, goal))
    problem = Problem(
        "p", "d", {names[name]: kind for name, kind in objects.items()}, frozenset(init), {}, And()
    )
    return write_problem(replace(problem, goal=And(tuple(Atom(fact[0], fact[1:]) for fact in sorted(goal)))))


def altered(fact: Fact, objects: dict[str, str], init: list[Fact], rng: random.Random) -> Fact:
    """With another last object or, where it has only one, a fact of the initial state."""
    if len(fact) == 2:
        return rng.choice(
            sorted(each for each in init if each[0] != fact[0] and fact[1] in each[1:2]) or init
        )
    others = [name for name, kind in objects.items() if kind == objects[fact[-1]] and name != fact[-1]]
    return (*fact[:-1], rng.choice(others))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--problems", type=int, default=10)
    args = parser.parse_args()
    for name, (pddl, draw) in TASKS.items():
        results = defaultdict(list)
        for seed in range(args.problems):
            rng = random.Random(seed)
            objects, init, goal, implied = draw(rng)
            lost_start, lost_goal = rng.choice(init), rng.choice([fact for fact in goal if fact[0] != "on"])
            fewer = [fact for fact in goal if fact != lost_goal]
            changes = {
                "renamed": ("equivalent", init, goal),
                "implied goals added": ("equivalent", init, goal + implied),
                "an initial fact lost": ("different", [fact for fact in init if fact != lost_start], goal),
                "a goal lost": ("different", init, fewer),
                "a goal altered": ("different", init, [*fewer, altered(lost_goal, objects, init, rng)]),
            }
            for change, (expected, start, wanted) in changes.items():
                reference, candidate = text(objects, init, goal), text(objects, start, wanted, rng)
                began = time.process_time()
                verdict = planproof.diff(pddl, reference, candidate).verdict
                results[change].append((verdict == expected, time.process_time() - began))
        for change, each in results.items():
            right, slowest = sum(is_right for is_right, _ in each), max(seconds for _, seconds in each)
            print(f"{name:10} {change:22} {right} of {len(each)} right, {slowest:.2f} s at most", flush=True)


if __name__ == "__main__":
    main()
