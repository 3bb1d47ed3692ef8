"""Write a run's record as it happens, so that a run cut short still leaves one."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from PIL.Image import Image

from planproof import events
from planproof.domains import Pack
from planproof.llm.task import Proposal
from planproof.perception.frame import save_frame
from planproof.perception.look import Look
from planproof.perception.picture import annotate, mark
from planproof.pictures import in_pixels
from planproof.record.rounds import round_json, steps_json
from planproof.robot.disturbance import Fault
from planproof.verifier import (
    Approved,
    Finding,
    InputError,
    Round,
    read_text,
    write_plan,
    write_problem,
)
from planproof.verifier.files.writing import write_whole

FORMAT = 1
_OF_AN_EXCHANGE = (
    "purpose",
    "model",
    "cut_off",
    "prompt_tokens",
    "completion_tokens",
    "seconds",
)


class RunFolder:
    def __init__(self, path: Path, pack: Pack, clock: Callable[[], float]) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            what = "is not empty" if path.is_dir() else "is a file"
            raise InputError.of(
                "bad-option",
                f"{str(path)!r} {what}",
                fix="name a new or empty folder for the run",
            )
        path.mkdir(parents=True, exist_ok=True)
        self.path = path
        self._pack = pack
        self._clock = clock
        self._look = 0
        self._photograph: Image | None = None
        self.write("domain.pddl", read_text(pack.domain_path))

    def write(self, name: str, text: str) -> str:
        """The file appears whole or not at all."""
        write_whole(self.path / name, text)
        return name

    def __call__(self, event: events.Event) -> None:
        """An event's files come before its line, so no line names a missing file."""
        kind, fields = self._store(event)
        self._append(
            "events.jsonl", {"event": kind, "time": round(self._clock(), 2), **fields}
        )

    def _append(self, name: str, line: dict[str, Any]) -> None:
        with (self.path / name).open("a", encoding="utf-8") as log:
            log.write(json.dumps(line) + "\n")

    def _store(self, event: events.Event) -> tuple[str, dict[str, Any]]:
        match event:
            case events.Started():
                return "started", {"format": FORMAT, **asdict(event)}
            case events.Looked(look):
                return "looked", self._store_look(look)
            case events.Proposed(cycle, latest):
                return "proposed", {"cycle": cycle, **self._store_round(cycle, latest)}
            case events.Asked(exchange):
                self._append("replies.jsonl", {"format": FORMAT, **exchange.to_json()})
                return "asked", {key: getattr(exchange, key) for key in _OF_AN_EXCHANGE}
            case events.Photographed(picture):
                self._photograph = picture.plain
                picture.image.save(self.path / "photograph.jpg", quality=85)
                return "photographed", {
                    "picture": "photograph.jpg",
                    "objects": list(picture.boxes),
                }
            case events.GoalFrozen(goal, english, vouched_by):
                return "goal-frozen", {
                    "goal": str(goal),
                    "english": english,
                    "vouched_by": vouched_by,
                }
            case events.GoalChosen():
                return "goal-chosen", asdict(event)
            case events.PlanApproved(cycle, plan, is_new):
                folder = f"cycles/{cycle:02}" if is_new else f"looks/{self._look:02}"
                return "plan-approved", {
                    "cycle": cycle,
                    "is_new": is_new,
                    "validated": isinstance(plan, Approved),
                    "steps": steps_json(plan.steps, self._pack),
                    "problem": self.write(
                        f"{folder}/problem.pddl", write_problem(plan.problem)
                    ),
                    "plan": self.write(f"{folder}/plan.txt", write_plan(plan.steps)),
                }
            case events.PlanOutdated(findings):
                return "plan-outdated", {"findings": _findings(findings)}
            case events.Acted(number, attempt):
                ending = {
                    "began": round(attempt.began, 2),
                    "outcome": attempt.outcome,
                    "detail": attempt.detail,
                }
                return "acted", {
                    "number": number,
                    **steps_json([attempt.step], self._pack)[0],
                    **ending,
                }
            case events.Startled(reflex):
                return "startled", {"kind": reflex.kind, "detail": str(reflex)}
            case events.Rehearsed(_, step, motions):
                said = {
                    **steps_json([step], self._pack)[0],
                    "lines": [*map(str, motions)],
                }
                return "rehearsed", {**event.to_json(), **said}
            case Fault(kind, _, description):
                return "disturbed", {"kind": kind, "description": description}
            case events.Finished():
                return "finished", {
                    **vars(event),
                    "findings": _findings(event.findings),
                }

    def _store_round(self, cycle: int, latest: Round[Proposal]) -> dict[str, Any]:
        proposal = latest.proposal
        stem = f"cycles/{cycle:02}/round{latest.number}"
        fields = round_json(latest, self._pack)
        if proposal.stated and proposal.readable:
            stated = replace(
                proposal.stated, name=f"round-{latest.number}", goal=proposal.goal
            )
            fields["problem"] = self.write(f"{stem}.pddl", write_problem(stated))
        if self._photograph and proposal.boxes:
            (self.path / stem).parent.mkdir(parents=True, exist_ok=True)
            boxes = in_pixels(proposal.boxes, self._photograph.size)
            drawable = {
                name: box
                for name, box in boxes.items()
                if box[0] < box[2] and box[1] < box[3]
            }
            mark(self._photograph, drawable).save(self.path / f"{stem}.jpg", quality=82)
            fields["picture"] = f"{stem}.jpg"
        return fields

    def _store_look(self, look: Look) -> dict[str, Any]:
        self._look = look.number
        folder = f"looks/{look.number:02}"
        if not look.frames:
            return {
                "number": look.number,
                "picture": None,
                "frames": [],
                **look.to_json(),
            }
        frames = [f"{folder}/frame{index}" for index in range(len(look.frames))]
        for frame, name in zip(look.frames, frames, strict=True):
            save_frame(frame, self.path / name)
        picture = f"{folder}/annotated.jpg"
        annotate(look.frames[0], look.scene).save(self.path / picture, quality=82)
        return {
            "number": look.number,
            "picture": picture,
            "frames": frames,
            **look.to_json(),
        }


def _findings(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [finding.to_json() for finding in findings]
