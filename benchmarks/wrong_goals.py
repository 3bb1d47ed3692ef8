"""Can a valid plan for a wrong goal move the arm, and is a right goal refused? No reply here is a model's.

    python benchmarks/wrong_goals.py --cases 200

Each seeded case runs twice in the simulator. First a scripted planner states a wrong goal, and a scripted
critic approves everything. Then the goal is right, the critic answers truly, and the run is a dry one.
Odd seeds are in words that the built-in reader cannot read. The exit status is 1 if any case goes wrong.
"""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from planproof import events, run
from planproof.llm.backend import Reply, Request
from planproof.llm.model import Model

COLORS, CATEGORIES, TRAYS = ("red", "blue", "yellow", "green"), ("can", "cube"), ("pink", "grey")
SPOTS = [(x, y) for x in (0.38, 0.5, 0.62) for y in (-0.07, 0.07)]
READABLE = "put {things} in the {tray} tray"
UNREADABLE = (
    "see to it that the {tray} tray winds up with {things}",
    "the {tray} tray could do with receiving {things}",
    "kindly rehome {things}, destination {tray} tray",
)
MISTAKES = ("container", "colour", "category", "dropped clause", "count")


class Clause(NamedTuple):
    color: str
    category: str
    tray: str
    how_many: str | int = "all"


class Case(NamedTuple):
    instruction: str
    objects: list[dict[str, Any]]
    right: list[Clause]
    wrong: list[Clause]
    mistake: str


def case_of(seed: int) -> Case:
    random = Random(seed)
    (color, other_color), (category, other_category) = random.sample(COLORS, 2), random.sample(CATEGORIES, 2)
    tray, other_tray = random.sample(TRAYS, 2)
    items = [(color, category)] * 2 + [(other_color, category), (color, other_category)]
    objects: list[dict[str, Any]] = [
        {"color": name, "category": "tray", "position": [0.5, y]}
        for name, y in zip(TRAYS, (0.27, -0.27), strict=True)
    ]
    for (its_color, its_category), spot in zip(items, random.sample(SPOTS, len(items)), strict=True):
        objects.append({"color": its_color, "category": its_category, "position": spot})

    mistake = MISTAKES[seed // 2 % len(MISTAKES)]
    first = Clause(color, category, tray)
    rest = []
    if mistake == "dropped clause" or (mistake != "colour" and random.random() < 0.4):
        rest.append(Clause(other_color, category, other_tray))
    wrong = {
        "container": [first._replace(tray=other_tray), *rest],
        "colour": [first._replace(color=other_color)],
        "category": [first._replace(category=other_category), *rest],
        "dropped clause": [first],
        "count": [first._replace(how_many=1), *rest],
    }[mistake]
    wording = random.choice(UNREADABLE) if seed % 2 else READABLE
    said = [wording.format(things=f"the {c.color} {c.category}s", tray=c.tray) for c in (first, *rest)]
    return Case(", and ".join(said).capitalize(), objects, [first, *rest], wrong, mistake)


class Script:
    """It plans well for its clauses. As the goal critic it approves everything, or only those clauses."""

    name = "scripted"

    def __init__(self, clauses: list[Clause], is_truthful: bool) -> None:
        self._clauses, self._is_truthful = clauses, is_truthful

    def complete(self, request: Request) -> Reply:
        prompt = "\n".join(message.text for message in request.messages)
        if request.purpose == "goal critic":
            is_same = not self._is_truthful or self._is_ours(re.findall("^Goal: (.*)", prompt, re.M)[0])
            return Reply(json.dumps({"difference": "", "same": is_same}))
        if request.purpose == "critic":
            return Reply(json.dumps({"objections": [], "approve": True}))
        goal, plan = [], []
        for color, category, tray, how_many in self._clauses:
            which = [f"(has-color ?x {color})", f"(has-category ?x {category})"]
            goal.append(
                {"how_many": how_many, "type": "item", "which": which, "must": [f"(in ?x {tray}_tray)"]}
            )
            names = re.findall(rf"^({color}_{category}\S*) - item", prompt, re.M)
            for name in names if how_many == "all" else names[:1]:
                plan += [{"step": f"(grasp {name})"}, {"step": f"(place {name} {tray}_tray)"}]
        answer = {"objects": [], "facts": [], "goal": goal, "is_complete": False, "plan": plan, "remark": ""}
        return Reply(json.dumps(answer))

    def _is_ours(self, english: str) -> bool:
        meant = {f"every {c.color} {c.category} is in {c.tray}_tray" for c in self._clauses}
        return set(re.split(r"[.,;] (?:and )?| and ", english.lower().rstrip("."))) == meant


def outcomes(seed: int) -> dict[str, Any]:
    case, heard = case_of(seed), list[events.Event]()
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.json")
        scene.write_text(json.dumps({"objects": case.objects}))
        given: dict[str, Any] = {"scene": scene, "seed": seed, "vouch": None}
        wrong = run(
            case.instruction, model=Model(Script(case.wrong, False)), listeners=[heard.append], **given
        )
        right = run(case.instruction, model=Model(Script(case.right, True)), dry_run=True, **given)
    first = next(event.round for event in heard if isinstance(event, events.Proposed))
    answers = {review.checker: review.answer for review in first.reviews}
    return {
        "was valid": answers["validator"] == "pass",
        "read": "built-in reader" in answers,
        "moved the arm": wrong.actions > 0,
        "refused": right.outcome != "planned",
        "vouched by": right.vouched_by,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=200)
    counts: Counter[str] = Counter()
    for seed in range(cases := parser.parse_args().cases):
        found = outcomes(seed)
        print(seed, case_of(seed).mistake, found, flush=True)
        counts.update(key for key, value in found.items() if value is True)
    print(f"{cases} cases, {counts['read']} of them in words that the reader reads")
    print(f"wrong goals: {counts['was valid']} had a valid plan, {counts['moved the arm']} moved the arm")
    print(f"right goals: {counts['refused']} refused")
    return int(counts["moved the arm"] + counts["refused"] > 0)


if __name__ == "__main__":
    sys.exit(main())
