"""Clean one demonstration in the revise loop. The first proposal is the demonstration itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from planproof.cleaning.demonstrations import Demonstration, DemonstrationLine
from planproof.cleaning.keeping import is_speech, recoveries, restored
from planproof.cleaning.proof import Proof
from planproof.domains import read_back
from planproof.llm.model import Model
from planproof.llm.papers.judge import Judge, RuleChecker
from planproof.llm.papers.judge.gestures import FAILED
from planproof.llm.papers.judge.marks import MISSING, REMOVE
from planproof.llm.papers.judge.rewriter import rewrite
from planproof.verifier import Abstention, Finding, Review, Round, revise

Lines = tuple[DemonstrationLine, ...]
Outcome = Literal["clean", "cleaned", "incomplete", "unsettled", "unjudged", "error"]
FORMAT, ROUNDS = 1, 5


@dataclass(frozen=True)
class Cleaned:
    id: str | int
    outcome: Outcome
    original: Lines
    lines: Lines
    """A rewrite only if it passed its checks, and else the original."""
    method: str = ""
    rounds: tuple[Round[Lines], ...] = ()
    findings: tuple[Finding, ...] = ()
    """What still speaks against the last rewrite."""
    validated: Literal["in full", "for form"] | None = None

    def __bool__(self) -> bool:
        return self.outcome in ("clean", "cleaned")

    @property
    def steps(self) -> list[str]:
        return [line.text for line in self.lines]

    @property
    def draft(self) -> Lines:
        """The last rewrite, whether or not it passed."""
        return self.rounds[-1].proposal if self.rounds else self.original

    @property
    def removed(self) -> dict[int, str]:
        """By number in the original, with the reason that was given."""
        reasons = {
            each.proposal[mark.step - 1].origin: mark.details.get("reason", "")
            for each in self.rounds
            for mark in each.findings
            if mark.kind == REMOVE and mark.step
        }
        left = {line.origin for line in self.lines}
        return {
            n: reasons.get(n, "")
            for n in range(1, len(self.original) + 1)
            if n not in left
        }

    def to_json(self) -> dict[str, Any]:
        removed = [
            {"step": n, "action": self.original[n - 1].text, "reason": why}
            for n, why in self.removed.items()
        ]
        added = [
            {"step": n, "action": line.text}
            for n, line in enumerate(self.lines, 1)
            if line.origin is None
        ]
        return {
            "format": FORMAT,
            **{
                key: getattr(self, key)
                for key in ("id", "outcome", "method", "validated", "steps")
            },
            "removed": removed,
            "added": added,
            "rounds": len(self.rounds),
            "draft": None
            if self.draft == self.lines
            else [line.text for line in self.draft],
            "findings": [finding.to_json() for finding in self.findings],
        }


class Cleaner:
    """`method` is `judge`, which needs the models, `rules`, or `symbolic`, which needs a problem."""

    def __init__(
        self,
        demonstration: Demonstration,
        method: str,
        proof: Proof | None = None,
        planner: Model | None = None,
        judge: Model | None = None,
        keep_recoveries: bool = True,
    ) -> None:
        self._demonstration, self.name, self._proof = demonstration, method, proof
        self._planner, self._judge, self._keeps = (
            planner,
            judge or planner,
            keep_recoveries,
        )
        self._goal, lines = demonstration.instruction, demonstration.lines
        if proof and proof.problem and not self._goal:
            self._goal = read_back(proof.pack, proof.problem.goal)
        self._state = proof.state(self._goal) if proof else None
        self._kept = {
            number: "it is speech"
            for number, line in enumerate(lines, 1)
            if is_speech(line)
        }
        if keep_recoveries:
            self._kept = (
                (proof.recoveries(lines) if proof else {})
                | recoveries(lines)
                | self._kept
            )

    def clean(self, rounds: int = ROUNDS) -> Cleaned:
        original, proof = self._demonstration.lines, self._proof
        revision = revise(self._propose, [*([proof] if proof else ()), self], rounds)
        refusal = revision.abstention.findings if revision.abstention else ()
        findings = tuple(dict.fromkeys([*revision.rounds[-1].findings, *refusal]))
        outcome: Outcome = "clean" if revision.accepted == original else "cleaned"
        if revision.accepted is None:
            is_garbled = any(
                each.kind in ("cut-off", "empty-reply", "not-json", "off-schema")
                for each in findings
            )
            outcome = "unjudged" if is_garbled else "unsettled"
        elif any(
            each.kind == MISSING and each.severity == "warning" for each in findings
        ):
            outcome = "incomplete"
        validated: Any = proof and ("in full" if proof.problem else "for form")
        lines = original if revision.accepted is None else revision.accepted
        return Cleaned(
            self._demonstration.id,
            outcome,
            original,
            lines,
            self.name,
            revision.rounds,
            findings,
            validated,
        )

    def check(self, lines: Lines, /) -> Review | None:
        """The marks, less those on what has to stay and those that the validator disproves."""
        texts, proof = _texts(lines), self._proof
        if self.name == "symbolic" and proof:
            mended = self._mended(proof, lines)
            return Review(
                self.name,
                "pass" if mended == lines else "fail",
                (mended,) if isinstance(mended, Finding) else (),
            )
        if self.name == "judge" and self._judge:
            review = Judge(self._judge).review(self._goal, texts, self._state)
        else:
            review = RuleChecker().review(self._goal, texts)
        if review.answer != "fail":
            return replace(review, required=True)
        marks = tuple(self._weighed(mark, lines) for mark in review.findings)
        return replace(
            review,
            answer="fail" if any(m.severity == "error" for m in marks) else "pass",
            findings=marks,
        )

    def _weighed(self, mark: Finding, lines: Lines) -> Finding:
        proof, why = self._proof, None
        if mark.kind == REMOVE and mark.step:
            why = self._kept.get(lines[mark.step - 1].origin or 0)
            why = why or (
                "the plan fails without any one step"
                if proof and proof.is_tight(lines)
                else None
            )
        elif proof and proof.problem and proof.check(lines).answer == "pass":
            why = "the plan is valid as it is"
        elif self.name == "rules":
            return replace(mark, severity="warning")  # The rules cannot write a step.
        return (
            replace(mark, message=f"{mark.message}\noverruled: {why}", severity="note")
            if why
            else mark
        )

    def _propose(self, history: Sequence[Round[Lines]]) -> Lines | Abstention:
        if not history:
            return self._demonstration.lines
        lines, findings = (
            history[-1].proposal,
            [each for each in history[-1].findings if each.severity == "error"],
        )
        draft: Lines | Finding = lines
        if self.name == "symbolic" and self._proof:
            draft = self._mended(self._proof, lines)
        elif self.name == "rules":
            gone = {each.step for each in findings if each.kind == REMOVE}
            draft = tuple(
                line for number, line in enumerate(lines, 1) if number not in gone
            )
        elif findings and self._planner:
            entries = rewrite(
                self._planner, self._goal, _texts(lines), findings, self._state
            )
            draft = (
                entries if isinstance(entries, Finding) else _resolved(entries, lines)
            )
        if isinstance(draft, Finding):
            return Abstention("there is no rewrite", (draft,))
        # Only a mark lets a step go, unless the plan is invalid: mending it may take any change.
        is_valid = all(
            review.answer == "pass"
            for review in history[-1].reviews
            if review.checker == Proof.name
        )
        marked = {each.step for each in findings if each.kind == REMOVE}
        unmarked = [
            line.origin
            for n, line in enumerate(lines, 1)
            if n not in marked and is_valid and self.name == "judge"
        ]
        draft = restored(draft, self._demonstration.lines, {*self._kept, *unmarked})
        # Asking again until the judge gives in would get round its marks.
        return Abstention("the rewrite changes nothing") if draft == lines else draft

    def _mended(self, proof: Proof, lines: Lines) -> Lines | Finding:
        mended = proof.mended(lines, self._keeps)
        if isinstance(mended, Finding):
            return mended
        whole = restored(mended, self._demonstration.lines, {*self._kept})
        return lines if proof.check(whole).answer == "fail" else whole


def _texts(lines: Lines) -> list[str]:
    return [" ".join(line.text.split()) + FAILED * line.failed for line in lines]


def _resolved(entries: Sequence[int | str], lines: Lines) -> Lines:
    """A step that was copied instead of numbered is still the old one. The second use of a number is new."""
    free = dict(enumerate(lines, 1))
    numbered = {entry for entry in entries if isinstance(entry, int)}
    draft = []
    for entry in entries:
        copied = (
            n for n, line in free.items() if n not in numbered and line.text == entry
        )
        number = entry if isinstance(entry, int) else next(copied, 0)
        draft.append(
            free.pop(number)
            if number in free
            else DemonstrationLine(lines[number - 1].text if number else str(entry))
        )
    return tuple(draft)
