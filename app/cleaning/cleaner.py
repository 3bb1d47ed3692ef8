"""Clean one demonstration in the revise loop.

The first proposal is the demonstration itself.
"""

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
FORMAT = 1
ROUNDS = 5
_UNREADABLE_REPLY = ("cut-off", "empty-reply", "not-json", "off-schema")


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
        reasons = {}
        for each in self.rounds:
            for mark in each.findings:
                if mark.kind == REMOVE and mark.step:
                    origin = each.proposal[mark.step - 1].origin
                    reasons[origin] = mark.details.get("reason", "")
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
        draft = None
        if self.draft != self.lines:
            draft = [line.text for line in self.draft]
        return {
            "format": FORMAT,
            "id": self.id,
            "outcome": self.outcome,
            "method": self.method,
            "validated": self.validated,
            "steps": self.steps,
            "removed": removed,
            "added": added,
            "rounds": len(self.rounds),
            "draft": draft,
            "findings": [finding.to_json() for finding in self.findings],
        }


class Cleaner:
    """`method` is `judge` (needs models), `rules`, or `symbolic` (needs a problem)."""

    def __init__(
        self,
        demonstration: Demonstration,
        method: str,
        proof: Proof | None = None,
        planner: Model | None = None,
        judge: Model | None = None,
        keep_recoveries: bool = True,
    ) -> None:
        self.name = method
        self._demonstration = demonstration
        self._proof = proof
        self._planner = planner
        self._judge = judge or planner
        self._keep_recoveries = keep_recoveries
        self._goal = demonstration.instruction
        if proof and proof.problem and not self._goal:
            self._goal = read_back(proof.pack, proof.problem.goal)
        self._state = proof.state(self._goal) if proof else None
        self._kept = self._lines_to_keep(demonstration.lines)

    def _lines_to_keep(self, lines: Lines) -> dict[int, str]:
        """By number, with the reason."""
        kept: dict[int, str] = {}
        if self._keep_recoveries:
            if self._proof:
                kept.update(self._proof.recoveries(lines))
            kept.update(recoveries(lines))
        for number, line in enumerate(lines, 1):
            if is_speech(line):
                kept[number] = "it is speech"
        return kept

    def clean(self, rounds: int = ROUNDS) -> Cleaned:
        original = self._demonstration.lines
        if self._proof:
            revision = revise(self._propose, [self._proof, self], rounds)
        else:
            revision = revise(self._propose, [self], rounds)
        found = list(revision.rounds[-1].findings)
        if revision.abstention:
            found += revision.abstention.findings
        findings = tuple(dict.fromkeys(found))
        return Cleaned(
            self._demonstration.id,
            _outcome(original, revision.accepted, findings),
            original,
            original if revision.accepted is None else revision.accepted,
            self.name,
            revision.rounds,
            findings,
            self._validated(),
        )

    def _validated(self) -> Literal["in full", "for form"] | None:
        if self._proof is None:
            return None
        if self._proof.problem:
            return "in full"
        return "for form"

    def check(self, lines: Lines, /) -> Review | None:
        """The marks, less those on what has to stay or that the validator disproves."""
        if self.name == "symbolic" and self._proof:
            mended = self._mended(self._proof, lines)
            if isinstance(mended, Finding):
                return Review(self.name, "fail", (mended,))
            return Review(self.name, "pass" if mended == lines else "fail", ())
        texts = _texts(lines)
        if self.name == "judge" and self._judge:
            review = Judge(self._judge).review(self._goal, texts, self._state)
        else:
            review = RuleChecker().review(self._goal, texts)
        if review.answer != "fail":
            return replace(review, required=True)
        marks = tuple(self._weighed(mark, lines) for mark in review.findings)
        if any(mark.severity == "error" for mark in marks):
            return replace(review, findings=marks)
        return replace(review, answer="pass", findings=marks)

    def _weighed(self, mark: Finding, lines: Lines) -> Finding:
        proof = self._proof
        if mark.kind == REMOVE and mark.step:
            if why := self._kept.get(lines[mark.step - 1].origin or 0):
                return _overruled(mark, why)
            if proof and proof.is_tight(lines):
                return _overruled(mark, "the plan fails without any one step")
        elif proof and proof.problem and proof.check(lines).answer == "pass":
            return _overruled(mark, "the plan is valid as it is")
        elif self.name == "rules":
            return replace(mark, severity="warning")  # The rules cannot write a step.
        return mark

    def _propose(self, history: Sequence[Round[Lines]]) -> Lines | Abstention:
        if not history:
            return self._demonstration.lines
        latest = history[-1]
        lines = latest.proposal
        errors = [each for each in latest.findings if each.severity == "error"]
        marked = {each.step for each in errors if each.kind == REMOVE}
        unmarked = tuple(line for n, line in enumerate(lines, 1) if n not in marked)
        draft = self._rewritten(lines, unmarked, errors)
        if isinstance(draft, Finding):
            return Abstention("there is no rewrite", (draft,))
        kept: set[int | None] = set(self._kept)
        # Only a mark lets a step go, unless the plan is invalid: mending it may take
        # any change.
        if self.name == "judge" and _passed_the_validator(latest):
            kept.update(line.origin for line in unmarked)
        draft = restored(draft, self._demonstration.lines, kept)
        if draft == lines:
            # Asking again until the judge gives in would get round its marks.
            return Abstention("the rewrite changes nothing")
        return draft

    def _rewritten(
        self, lines: Lines, unmarked: Lines, errors: Sequence[Finding]
    ) -> Lines | Finding:
        if self.name == "symbolic" and self._proof:
            return self._mended(self._proof, lines)
        if self.name == "rules":
            return unmarked
        if not errors or not self._planner:
            return lines
        entries = rewrite(self._planner, self._goal, _texts(lines), errors, self._state)
        if isinstance(entries, Finding):
            return entries
        return _resolved(entries, lines)

    def _mended(self, proof: Proof, lines: Lines) -> Lines | Finding:
        mended = proof.mended(lines, self._keep_recoveries)
        if isinstance(mended, Finding):
            return mended
        whole = restored(mended, self._demonstration.lines, {*self._kept})
        if proof.check(whole).answer == "fail":
            return lines
        return whole


def _outcome(
    original: Lines, accepted: Lines | None, findings: Sequence[Finding]
) -> Outcome:
    if accepted is None:
        if any(each.kind in _UNREADABLE_REPLY for each in findings):
            return "unjudged"
        return "unsettled"
    if any(each.kind == MISSING and each.severity == "warning" for each in findings):
        return "incomplete"
    if accepted == original:
        return "clean"
    return "cleaned"


def _overruled(mark: Finding, why: str) -> Finding:
    return replace(mark, message=f"{mark.message}\noverruled: {why}", severity="note")


def _passed_the_validator(latest: Round[Lines]) -> bool:
    reviews = [review for review in latest.reviews if review.checker == Proof.name]
    return all(review.answer == "pass" for review in reviews)


def _texts(lines: Lines) -> list[str]:
    texts = []
    for line in lines:
        text = " ".join(line.text.split())
        if line.failed:
            text += FAILED
        texts.append(text)
    return texts


def _resolved(entries: Sequence[int | str], lines: Lines) -> Lines:
    """A step that was copied instead of numbered is still the old one.

    The second use of a number is new.
    """
    free = dict(enumerate(lines, 1))
    numbered = {entry for entry in entries if isinstance(entry, int)}

    def number_of(entry: int | str) -> int:
        if isinstance(entry, int):
            return entry
        for number, line in free.items():
            if number not in numbered and line.text == entry:
                return number
        return 0

    draft = []
    for entry in entries:
        number = number_of(entry)
        if number in free:
            draft.append(free.pop(number))
        elif number:
            draft.append(DemonstrationLine(lines[number - 1].text))
        else:
            draft.append(DemonstrationLine(str(entry)))
    return tuple(draft)
