"""Do the symbolic checks catch every corruption of a correct proposal, and pass the correct ones?

python benchmarks/corruptions.py --proposals 1000 --seeds 4

Whether a corruption changes the meaning is settled by its construction or by interpreter.py, never by the
checks. Each one returns None if it does not.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from typing import Any

from planproof.audit import GoalAudit, PlanAudit, ProblemAudit, Validator
from planproof.llm.embedded import EmbeddedProposer
from planproof.llm.task import BOX_SCALE, Proposal
from planproof.perception.scene import Box
from planproof.verifier import And, Problem, Step, read_condition
from proposals import PACK, SCENES, Case, cases, correct, jittered, with_steps

CHECKERS = (ProblemAudit(), GoalAudit(), Validator(), PlanAudit())


def wrong_fact(case: Case, proposal: Proposal, random: Random) -> Proposal | None:
    """One visible fact is added, left out, or put in another's place."""
    truth, domain = case.task.problem, PACK.domain
    asked = [name for name, spec in PACK.predicates.items() if spec.visible and name not in domain.derived]
    name = random.choice(asked)
    added = (name, *random.choice(case.world().bindings(domain.predicates[name].parameters, {})).values())
    dropped = random.choice(sorted(fact for fact in truth.init if fact[0] in asked))
    facts = random.choice([truth.init | {added}, truth.init - {dropped}, truth.init - {dropped} | {added}])
    return _stating(proposal, replace(truth, init=facts)) if (facts ^ truth.init) - truth.unknown else None


def invented_object(case: Case, proposal: Proposal, random: Random) -> Proposal | None:
    """A twin of a real object, with its facts, beside it or in its place."""
    truth = case.task.problem
    real = random.choice(sorted(case.boxes))
    twin = random.choice([f"{real}_9", f"other_{real}", "sponge"])
    facts = {tuple(twin if word == real else word for word in fact) for fact in truth.init}
    objects = {**truth.objects, twin: truth.objects[real]}
    if random.random() < 0.5:
        boxes = {**proposal.boxes, twin: _moved(case.boxes[real], random)}
        return _stating(
            replace(proposal, boxes=boxes), replace(truth, objects=objects, init=truth.init | facts)
        )
    del objects[real]
    steps = tuple(Step(s.action, tuple(twin if n == real else n for n in s.args)) for s in proposal.steps)
    boxes = {twin if name == real else name: box for name, box in proposal.boxes.items()}
    goal = read_condition(_renamed(str(proposal.goal), {real: twin}), PACK.domain, objects)
    renamed = replace(proposal, goal=goal, steps=steps, boxes=boxes, step_boxes=())
    return _stating(renamed, replace(truth, objects=objects, init=frozenset(facts)))


def wrong_box(case: Case, proposal: Proposal, random: Random) -> Proposal | None:
    """An object's or a step's box moves, so far that the old and the new do not hold each other's centre."""
    sets = [dict(boxes) for boxes in (proposal.boxes, *proposal.step_boxes)]
    boxes = random.choice([sets[0], random.choice([each for each in sets if each])])
    name = random.choice(sorted(boxes))
    own, other = case.boxes[name], random.choice([box for n, box in case.boxes.items() if n != name])
    boxes[name] = jittered(other, random) if random.random() < 0.7 else _moved(own, random)
    if _holds_centre(own, boxes[name]) and _holds_centre(boxes[name], own):
        return None
    return replace(proposal, boxes=sets[0], step_boxes=tuple(sets[1:]))


def dropped_step(case: Case, proposal: Proposal, random: Random) -> Proposal | None:
    """One step, or two in a row."""
    steps, index = list(proposal.steps), random.randrange(len(proposal.steps))
    del steps[index : index + random.choice((1, 1, 2))]
    return None if case.is_solved_by(steps) else with_steps(case, proposal, steps, random)


def swapped_steps(case: Case, proposal: Proposal, random: Random) -> Proposal | None:
    steps = list(proposal.steps)
    first, second = random.sample(range(len(steps)), 2)
    steps[first], steps[second] = steps[second], steps[first]
    return None if case.is_solved_by(steps) else with_steps(case, proposal, steps, random)


def needless_move(case: Case, proposal: Proposal, random: Random) -> Proposal | None:
    """One or two random trips are added. They are needless if the plan stays valid, as it was without."""
    trips, world = case.trips(proposal.steps), case.world()

    def options(*skills: str) -> Iterator[Step]:
        for action in (PACK.domain.actions[name] for skill in skills for name in PACK.carried_out_by(skill)):
            yield from (Step(action.name, tuple(b.values())) for b in world.bindings(action.parameters, {}))

    pick = random.choice(list(options("pick")))
    for _ in range(random.choice((1, 2))):
        skill = random.choice(("place-in", "place-on", "place-on-table"))
        put = random.choice([step for step in options(skill) if step.args[0] == pick.args[0]])
        trips.insert(random.randint(0, len(trips)), (pick, put))
    steps = [step for trip in trips for step in trip]
    valid = case.is_solved_by(steps)
    return with_steps(case, replace(proposal, is_complete=False), steps, random) if valid else None


def false_complete(case: Case, proposal: Proposal, random: Random) -> Proposal | None:
    steps = random.choice([(), proposal.steps])
    return (
        None
        if case.is_solved_by(())
        else with_steps(case, replace(proposal, is_complete=True), steps, random)
    )


CORRUPTIONS = (
    wrong_fact,
    invented_object,
    wrong_box,
    dropped_step,
    swapped_steps,
    needless_move,
    false_complete,
)
NEED_STEPS = (dropped_step, swapped_steps, false_complete)


def wrong_goals(case: Case) -> Iterator[Proposal]:
    """Sound plans for the goal with its containers exchanged, or without its last part."""
    goal, objects = case.solution.goal, case.task.problem.objects
    holders = [name for name, kind in objects.items() if kind == PACK.object_types["container"]]
    exchanged = _renamed(str(goal), dict(zip(holders, reversed(holders), strict=True)))
    halves = [And(goal.parts[:-1])] if isinstance(goal, And) and len(goal.parts) > 1 else []
    for wrong in (read_condition(exchanged, PACK.domain, objects), *halves):
        planned = EmbeddedProposer().propose(replace(case.task, goal=wrong))
        if isinstance(planned, Proposal) and not case.is_solved_by(planned.steps):
            yield planned


def _stating(proposal: Proposal, problem: Problem) -> Proposal:
    return replace(proposal, stated=replace(problem, goal=proposal.goal))


def _renamed(text: str, names: dict[str, str]) -> str:
    return " ".join(names.get(word, word) for word in text.replace(")", " )").split())


def _moved(box: Box, random: Random) -> Box:
    width, height = box[2] - box[0], box[3] - box[1]
    x, y = random.randint(0, BOX_SCALE - width), random.randint(0, BOX_SCALE - height)
    return x, y, x + width, y + height


def _holds_centre(box: Box, other: Box) -> bool:
    return all(box[axis] <= (other[axis] + other[axis + 2]) / 2 <= box[axis + 2] for axis in (0, 1))


def kinds(case: Case, proposal: Proposal) -> set[str]:
    return {finding.kind for checker in CHECKERS for finding in checker.check(case.task, proposal).findings}


def measure(looks: Sequence[Case], count: int, random: Random) -> dict[str, Any]:
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    found: dict[str, Counter[str]] = defaultdict(Counter)

    def record(row: str, case: Case, proposal: Proposal) -> None:
        found[row].update(faults := kinds(case, proposal))
        rows[row].update({"proposals": 1, "rejected": int(bool(faults))})

    for case in islice(cycle(looks), count):
        record("correct", case, correct(case, case.solution, random))
    for corrupt in islice(cycle(CORRUPTIONS), count):
        fitting = [case for case in looks if case.solution.steps or corrupt not in NEED_STEPS]
        while True:
            case = random.choice(fitting)
            if corrupted := corrupt(case, correct(case, case.solution, random), random):
                break
            rows[corrupt.__name__]["discarded"] += 1
        record(corrupt.__name__, case, corrupted)
    for case in looks:
        for proposal in wrong_goals(case):
            record("wrong_goal", case, correct(case, proposal, random))
    return {row: {**counts, "findings": dict(found[row])} for row, counts in rows.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--proposals", type=int, default=1000, help="correct ones, and as many corrupted")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=SCENES)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=4, help="of each scene")
    options = parser.parse_args()
    looks = list(cases(options.scenes, range(options.first_seed, options.first_seed + options.seeds)))
    report = measure(looks, options.proposals, Random(options.first_seed))
    print(json.dumps({"tasks": len(looks), **report}, indent=2, sort_keys=True))
