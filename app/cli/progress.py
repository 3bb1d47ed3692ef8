"""A run's events as lines in a terminal, as they happen."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

from planproof import events
from planproof.loop.goal import PROBLEM_FILE
from planproof.robot.disturbance import Fault
from planproof.verifier import Approved, Finding
from planproof.verifier.finding import counted
from planproof.verifier.rendering import printable

BOLD, FAINT, RED, GREEN, YELLOW = "1", "2", "31", "32", "33"


class Progress:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._colored = stream.isatty() and not os.environ.get("NO_COLOR")

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self._say_start(event)
            case events.Asked(exchange):
                tokens = exchange.completion_tokens
                size = "" if tokens is None else f" with {counted(tokens, 'token')}"
                self._say(
                    "model",
                    f"the {exchange.purpose} answers{size} in {exchange.seconds:.1f} s",
                    FAINT,
                )
            case events.Looked(look) if look.frames:
                views = f" in {len(look.frames)} views" if len(look.frames) > 1 else ""
                self._say(
                    f"look {look.number}",
                    counted(len(look.scene.objects), "object") + views,
                    FAINT,
                )
            case events.GoalFrozen(_, english, vouched_by):
                self._say("goal", english, BOLD)
                if vouched_by is None:
                    self._say(
                        "",
                        "nothing has compared this goal with the instruction",
                        YELLOW,
                    )
                elif vouched_by != PROBLEM_FILE:
                    self._say("", f"the {vouched_by} vouches for it", FAINT)
            case events.Proposed():
                self._say_reviews(event)
            case events.PlanApproved(cycle, plan, is_new=True):
                plan_of = f"a plan of {counted(len(plan.steps), 'step')}"
                if isinstance(plan, Approved):
                    self._say(f"cycle {cycle}", f"{plan_of} is approved", GREEN)
                else:
                    self._say(
                        f"cycle {cycle}",
                        f"{plan_of} is taken, and is not validated",
                        YELLOW,
                    )
            case events.PlanOutdated(findings):
                self._say_findings("replan", "the plan no longer holds", findings)
            case events.Acted(number, attempt) if attempt.outcome == "done":
                self._say(f"action {number}", str(attempt.step))
            case events.Acted(number, attempt):
                self._say(
                    f"action {number}", f"{attempt.step} failed: {attempt.detail}", RED
                )
            case events.Startled(reflex):
                self._say("look", f"interrupted by a {reflex}", RED)
            case events.Finished(holding=str(name)):
                self._say(
                    "gripper",
                    f"still holds {name}: support it before you open the hand",
                    YELLOW,
                )
            case Fault(kind, _, description):
                self._say(kind, f"injected: {description}", YELLOW)

    def _say_start(self, event: events.Started) -> None:
        self._say("task", event.instruction or "the problem's goal", BOLD)
        self._say("proposer", event.proposer)
        if event.critic:
            self._say("critic", event.critic)
        if not event.robot:
            return
        settings = event.settings
        if "problem" in settings:
            self._say("world", event.robot)
        elif "scene" in settings:
            scene = f"scene {settings['scene']}, seed {settings['seed']}"
            self._say("robot", f"{event.robot}, {scene}")
        else:
            self._say("robot", event.robot)
            self._say("camera", event.camera)

    def _say_reviews(self, event: events.Proposed) -> None:
        latest = event.round
        if latest.proposal.is_repair:
            label = "repair"
            self._say(label, " ".join(latest.proposal.notes), YELLOW)
        else:
            label = f"round {latest.number}"
        for review in latest.reviews:
            if review.blocks and review.answer == "cannot-judge":
                verb = "not passed"
            elif review.blocks:
                verb = "sent back"
            elif review.findings:
                verb = "noted"
            else:
                continue
            self._say_findings(
                label, f"{verb} by the {review.checker}", review.findings
            )

    def _say_findings(self, label: str, what: str, findings: Iterable[Finding]) -> None:
        errors_first = sorted(findings, key=lambda each: each.severity != "error")
        if errors_first:
            what += ": " + "; ".join(errors_first[0].message.splitlines()[:4])
        self._say(label, what, YELLOW)

    def _say(self, label: str, text: str, style: str = "") -> None:
        line = f"{label:>10}  {printable(text)}"
        if self._colored and style:
            line = f"\x1b[{style}m{line}\x1b[0m"
        # Ctrl-C also ends a `tee` that reads this, and the record still needs its
        # ending.
        with suppress(OSError):
            print(line, file=self._stream, flush=True)
