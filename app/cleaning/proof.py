"""A demonstration's lines as a plan, passing over speech and failed attempts."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from planproof.cleaning.demonstrations import DemonstrationLine
from planproof.cleaning.keeping import is_speech
from planproof.domains import Pack
from planproof.llm import briefing
from planproof.llm.task import Task
from planproof.verifier import (
    Finding,
    InputError,
    Plan,
    Problem,
    Review,
    Step,
    check_plan,
    read_plan,
    repair,
)
from planproof.verifier.finding import counted, did_you_mean
from planproof.verifier.frozen import replace
from planproof.verifier.trim import trim


class Proof:
    """Without a problem, only a step's action and number of arguments are checked."""

    name = "validator"

    def __init__(self, pack: Pack, problem: Problem | None) -> None:
        self.pack = pack
        self.problem = problem

    def state(self, instruction: str) -> dict[str, Any] | None:
        """For prompts."""
        if self.problem is None:
            return None
        return briefing.state_values(
            Task(instruction, self.pack, self.problem), self.problem
        )

    def need_one_step_a_line(self, lines: Sequence[DemonstrationLine]) -> None:
        """In the order of running, too.

        Any other plan would be misread, and then rewritten for no reason.
        """
        for number, line in enumerate(lines, 1):
            if is_speech(line):
                continue
            plan = self._read(line.text)
            if plan and len(plan.steps) > 1 and not plan.garbled:
                message = f"step {number} holds {len(plan.steps)} steps"
                raise InputError.of(
                    "bad-demonstration",
                    message,
                    fix="write each as an entry of its own",
                )
        whole = self._read(
            "\n".join(lines[number - 1].text for number in self._plan(lines))
        )
        if whole and whole.order and [*whole.order] != sorted(whole.order):
            message = "the steps are not in the order of their times"
            raise InputError.of("bad-demonstration", message, fix="sort them")

    def check(self, lines: Sequence[DemonstrationLine], /) -> Review:
        plan = self._plan(lines)
        if self.problem is None:
            faults = tuple(self._malformed(plan))
            return Review(self.name, "fail" if faults else "pass", faults)
        verdict = check_plan(self.pack.domain, self.problem, plan.values())
        numbers = [None, *plan]
        findings = tuple(
            replace(each, step=numbers[each.step or 0]) for each in verdict.findings
        )
        if not verdict.valid and len(plan) < len(lines):
            counting = (
                "the validator's step numbers leave out speech and failed attempts"
            )
            findings += (Finding("numbering", counting),)
        return Review(self.name, "pass" if verdict.valid else "fail", findings)

    def is_tight(self, lines: Sequence[DemonstrationLine]) -> bool:
        """Whether the plan is proved valid, and `trim` finds nothing to remove."""
        trimmed = self.problem and trim(
            self.pack.domain, self.problem, self._plan(lines).values()
        )
        return bool(trimmed and not trimmed.removed)

    def recoveries(self, lines: Sequence[DemonstrationLine]) -> dict[int, str]:
        plan = self._plan(lines)
        trimmed = self.problem and trim(
            self.pack.domain, self.problem, plan.values(), keep_recoveries=True
        )
        if not trimmed:
            return {}
        numbers = list(plan)
        return {numbers[each.number - 1]: each.reason for each in trimmed.kept}

    def mended(
        self, lines: Sequence[DemonstrationLine], keep_recoveries: bool
    ) -> tuple[DemonstrationLine, ...] | Finding:
        """Repaired, and then trimmed."""
        assert self.problem is not None
        plan = self._plan(lines)
        domain = self.pack.domain
        repaired = repair(domain, self.problem, plan.values())
        if not repaired:
            return Finding("not-repaired", repaired.reason)
        mended = [DemonstrationLine(str(step)) for step in repaired.steps]
        old = [lines[number - 1] for number in plan]
        matcher = SequenceMatcher(
            None, [*plan.values()], repaired.steps, autojunk=False
        )
        for start, at, size in matcher.get_matching_blocks():
            mended[at : at + size] = old[start : start + size]
        trimmed = trim(
            domain, self.problem, repaired.steps, keep_recoveries=keep_recoveries
        )
        gone = {each.number for each in trimmed.removed}
        return tuple(
            line for number, line in enumerate(mended, 1) if number not in gone
        )

    def _plan(self, lines: Sequence[DemonstrationLine]) -> dict[int, Step]:
        """By line number."""
        actions = self.pack.domain.all_actions
        plan = {}
        for number, line in enumerate(lines, 1):
            if line.failed:
                continue
            step = self._step(line.text)
            if step.action in actions or not is_speech(line):
                plan[number] = step
        return plan

    def _read(self, text: str) -> Plan | None:
        objects = dict(self.pack.domain.constants)
        if self.problem:
            objects.update(self.problem.objects)
        phrases = self.pack.action_phrases
        try:
            return read_plan(text, self.pack.domain, objects, phrases=phrases)
        except InputError:
            return None

    def _step(self, text: str) -> Step:
        plan = self._read(text)
        if plan and len(plan.steps) == 1 and not plan.garbled:
            return plan.steps[0]
        return Step(briefing.one_line(text).strip("()")[:100])

    def _malformed(self, plan: dict[int, Step]) -> Iterator[Finding]:
        actions = self.pack.domain.all_actions
        for number, step in plan.items():
            if step.action not in actions:
                fix = did_you_mean(step.action, actions, "actions")
                yield Finding(
                    "unknown-action",
                    f"step {number}, {step}, is no action of the domain",
                    number,
                    fix=fix,
                )
            elif len(step.args) != (count := len(actions[step.action].parameters)):
                wanted = counted(count, "argument")
                message = f"step {number}, {step}: '{step.action}' takes {wanted}"
                yield Finding("wrong-arity", message, number)
