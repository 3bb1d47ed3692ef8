"""How many of a set of everyday instructions the built-in reader reads rightly, and how many wrongly.

    python benchmarks/instructions.py [FILE] [--show]

The default set was written by a model that had not seen the grammar, and is model-labelled. It is kept aside:
`--show` prints the cases that are not read rightly, so use it on other sets only.

A reading is right if its goal has just the labelled facts and its constraints hold the labelled
prohibitions and order. A typing mistake is read rightly if the reader suggests the word that was meant.
"""

import argparse
import itertools
import json
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

from planproof.domains import load_pack
from planproof.domains.english.default_pack import default_pack
from planproof.domains.english.reader import left_alone
from planproof.environments.arm.constraints import OpenConstraints
from planproof.llm.embedded import read_goal
from planproof.perception.facts import measure
from planproof.perception.look import Look
from planproof.perception.scene import Scene, SceneObject
from planproof.perception.workspace import Workspace
from planproof.verifier import Abstention
from planproof.verifier.grounding.budget import Deadline
from planproof.verifier.grounding.formula import leaves_of
from planproof.verifier.grounding.grounder import Grounder
from planproof.verifier.semantics.task import PlanningTask

HELD_OUT = Path(__file__).with_name("held_out_instructions.json")
TABLETOP = load_pack("tabletop")


def scene_of(objects: list[dict]) -> Scene:
    things = []
    for each in objects:
        category = TABLETOP.categories[each["category"]]
        thing = SceneObject(
            each["name"],
            category.name,
            each["color"],
            None if category.holds else "medium",
            (*each["position"], category.size[2] / 2),
            category.size,
            outline="square" if category.shape == "box" else "round",
            flat_top=category.shape in ("box", "cylinder") and not category.holds,
            holds=category.holds,
            on=each.get("on"),
            inside=each.get("in"),
        )
        things.append(thing)
    return Scene(tuple(things))


def facts_of(label: list[str], scene: Scene) -> set[tuple[str, ...]]:
    """A label in the pack's own predicates."""
    kind, *names = label
    if kind == "lined-up":
        return {("in-row", name) for name in names}
    if kind == "swapped":
        return {in_place_of(one, scene[other]) for one, other in itertools.permutations(names)}
    if kind in ("next-to", "left-of", "right-of", "in-front-of", "behind"):
        return {("stands", names[0], kind.replace("-", "_"), names[1])}
    return {canonical((kind, *names))}


def in_place_of(name: str, other: SceneObject) -> tuple[str, ...]:
    if other.on:
        return "on", name, other.on
    if other.inside:
        return "in", name, other.inside
    return "in-place-of", name, other.name


def canonical(fact: tuple[str, ...]) -> tuple[str, ...]:
    if fact[0] == "between":
        return (*fact[:2], *sorted(fact[2:]))
    return fact


def judged(case: dict, scene: Scene) -> tuple[str, str]:
    """`right`, `abstained` or `wrong`, and what the reader made of it."""
    instruction = case["instruction"]
    pack = load_pack(default_pack(instruction))
    goal = read_goal(instruction, pack, scene)
    if isinstance(goal, Abstention):
        suggests = case.get("typo") and f"did you mean '{case['typo'][1].lower()}'" in goal.reason
        return "right" if suggests else "abstained", goal.reason
    look = Look(1, (), scene, measure(scene, pack, Workspace()))
    problem = OpenConstraints(instruction, pack, look).problem(look, goal)

    def about(condition, positive: bool = True) -> set[tuple[str, ...]]:
        task = PlanningTask(pack.domain, replace(problem, goal=condition))
        leaves = leaves_of(Grounder(task, Deadline(math.inf), one_way=False).goal())
        return {canonical(leaf.fact) for leaf in leaves if leaf.positive == positive}

    def labelled(labels: list) -> set[tuple[str, ...]]:
        return set().union(*(facts_of(label, scene) for label in labels))

    now = set(map(canonical, problem.init))
    never, order = set(), set()
    for constraint in problem.constraints:
        if constraint.operator == "always":
            never |= about(constraint.conditions[0], positive=False)
        elif constraint.operator == "sometime-before":
            order |= set(itertools.product(*map(about, reversed(constraint.conditions))))
    wanted_order = set()
    for first, later in case.get("order", ()):
        wanted_order |= set(itertools.product(labelled([first]) - now, labelled([later]) - now))
    is_right = (
        about(goal) - now == labelled(case["goal"]) - now
        and labelled(case.get("never", ())) - now <= never
        and wanted_order <= order
        and {name for name in case.get("still", ()) if not scene[name].holds}
        <= left_alone(instruction, pack, scene)
    )
    return "right" if is_right else "wrong", f"{goal} {' '.join(map(str, problem.constraints))}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path, default=HELD_OUT)
    parser.add_argument("--show", action="store_true")
    args = parser.parse_args()
    labels = json.loads(args.file.read_text(encoding="utf-8"))
    scenes = {name: scene_of(objects) for name, objects in labels["scenes"].items()}
    counts: Counter[tuple[str, str]] = Counter()
    for case in labels["cases"]:
        verdict, reading = judged(case, scenes[case["scene"]])
        counts[case["kind"], verdict] += 1
        counts["all", verdict] += 1
        if args.show and verdict != "right":
            print(f"{verdict}: {case['instruction']}\n    {reading}")
    for kind in [*dict.fromkeys(case["kind"] for case in labels["cases"]), "all"]:
        print(f"{kind:16}", "  ".join(f"{v} {counts[kind, v]:3}" for v in ("right", "abstained", "wrong")))


if __name__ == "__main__":
    main()
