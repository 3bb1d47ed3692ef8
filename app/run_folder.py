"""Write a run's record as it happens, so that a run that is cut short still leaves one."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from planproof import events
from planproof.domains import Pack
from planproof.looking import Look
from planproof.perception.frame import save_frame
from planproof.perception.picture import annotate
from planproof.robot.sim.faults import Fault
from planproof.verifier import Finding, InputError, Step, read_text, write_plan, write_problem

FORMAT = 1


class RunFolder:
    def __init__(self, path: Path, pack: Pack, clock: Callable[[], float]) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            what = "is not empty" if path.is_dir() else "is a file"
            raise InputError.of(
                "bad-option", f"{str(path)!r} {what}", fix="name a new or empty folder for the run"
            )
        path.mkdir(parents=True, exist_ok=True)
        self.path, self._pack, self._clock = path, pack, clock
        self._look = 0
        self.write("domain.pddl", read_text(pack.domain_path))

    def write(self, name: str, text: str) -> str:
        """The file appears whole or not at all."""
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(target.name + ".partial")
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")
        partial.replace(target)
        return name

    def __call__(self, event: events.Event) -> None:
        """An event's files are written before its line, so a line never points to a missing file."""
        kind, fields = self._store(event)
        line = json.dumps({"event": kind, "time": round(self._clock(), 2), **fields})
        with (self.path / "events.jsonl").open("a", encoding="utf-8") as log:
            log.write(line + "\n")

    def _store(self, event: events.Event) -> tuple[str, dict[str, Any]]:
        match event:
            case events.Started():
                return "started", {"format": FORMAT, **asdict(event)}
            case events.Looked(look):
                return "looked", self._store_look(look)
            case events.Proposed(cycle, latest):
                proposal = latest.proposal
                reviews = [
                    {"checker": each.checker, "answer": each.answer, "findings": _findings(each.findings)}
                    for each in latest.reviews
                ]
                return "proposed", {
                    "cycle": cycle,
                    "round": latest.number,
                    "proposer": proposal.proposer,
                    "goal": str(proposal.goal),
                    "is_complete": proposal.is_complete,
                    "steps": self._steps(proposal.steps),
                    "notes": proposal.notes,
                    "passed": latest.passed,
                    "reviews": reviews,
                }
            case events.GoalFrozen(goal, english):
                return "goal-frozen", {"goal": str(goal), "english": english}
            case events.PlanApproved(cycle, plan, is_new):
                folder = f"cycles/{cycle:02}" if is_new else f"looks/{self._look:02}"
                return "plan-approved", {
                    "cycle": cycle,
                    "is_new": is_new,
                    "steps": self._steps(plan.steps),
                    "problem": self.write(f"{folder}/problem.pddl", write_problem(plan.problem)),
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
                return "acted", {"number": number, **self._steps([attempt.step])[0], **ending}
            case Fault(kind, _, description):
                return "disturbed", {"kind": kind, "description": description}
            case events.Finished():
                return "finished", {**vars(event), "findings": _findings(event.findings)}

    def _store_look(self, look: Look) -> dict[str, Any]:
        self._look, folder = look.number, f"looks/{look.number:02}"
        frames = [f"{folder}/frame{index}" for index in range(len(look.frames))]
        for frame, name in zip(look.frames, frames, strict=True):
            save_frame(frame, self.path / name)
        picture = f"{folder}/annotated.jpg"
        annotate(look.frames[0], look.scene).save(self.path / picture, quality=82)
        return {"number": look.number, "picture": picture, "frames": frames, **look.to_json()}

    def _steps(self, steps: Iterable[Step]) -> list[dict[str, str]]:
        return [{"step": str(step), "english": self._pack.say_step(step)} for step in steps]


def _findings(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [finding.to_json() for finding in findings]
