"""Lines outside the plan that are no plan themselves, but may be one more step."""

import re
from collections.abc import Container, Sequence

from planproof.verifier.finding import InputError
from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.commands import (
    bare_mentions,
    commanded,
    is_labelled_step,
    is_terse,
)
from planproof.verifier.plans.fields import steps_named
from planproof.verifier.plans.grammar import mentioned
from planproof.verifier.plans.lines import Line, steps_in
from planproof.verifier.plans.vocabulary import PlanVocabulary

_EXPLAINS = re.compile(
    r"\b(?:expla|why|how|reason|rationale|break|walk-?through|summar|notes?\b|work"
    r"|detail|descri|words|english"
    r"|verif|check|analy|logic|mean|step.by.step|plan\b|steps\b|solution)"
)
_ADDS = re.compile(
    r"\b(?:then|next|finally|lastly|also|more|extra|additional|remaining|further|after)"
)
_CLAUSE_END = re.compile(r"[.!;]\s")
_COMMENT = re.compile(r";.*|(?:^|\s)(?:#|//).*")
_EDITS_THE_PLAN = re.compile(
    r"\W*+(?:(?:and|then|now|finally|but),? )*+"
    r"(repeat|redo|skip|omit|swap|reverse|undo|ignore|do)\b"
    r"[^.]{0,40}?\b(?:steps? \d"
    r"|(?:last|first|previous|above) (?:\w++ )?(?:steps?|actions?)"
    r"|twice|\w++ times|again)"
)


def check_nothing_unread(
    text: str, plan: Sequence[Line], words: PlanVocabulary, source: str
) -> None:
    """Raises `InputError` if the text names a step that the plan lacks.

    Labels, remarks and a planner's statistics are passed over by their form, so this
    reads them once more, from the plan's first line on.
    """
    steps = set(steps_in(plan))
    read = {line.number: len(line.steps) for line in plan}
    garbled = {line.number for line in plan if line.kind}
    rows = text.split("\n")
    for number in range(plan[0].number, len(rows) + 1):
        row = _COMMENT.sub("", rows[number - 1]).strip()
        if number in garbled:
            continue
        edit = number not in read and _EDITS_THE_PLAN.match(row)
        is_unread = edit and edit[1] not in words.actions
        actions = sum(word in words.actions for word in re.findall(r"[\w-]+", row))
        if not is_unread and actions > read.get(number, 0):
            is_unread = not steps.issuperset(steps_named(row, words))
        if is_unread:
            message = (
                "this could change what is done, and is no step of the plan: "
                f"{row[:200]}"
            )
            fix = "give each step by itself, as often as it is done"
            raise InputError.of("ambiguous", message, source, number, fix=fix)


def first_stray(
    lines: Sequence[Line],
    plan: Sequence[Line],
    taken: Container[int],
    words: PlanVocabulary,
) -> Line | None:
    """`lines` are in the reply's order. The numbers `taken` belong to a plan."""
    steps = set(steps_in(plan))
    following = len(steps_in(plan)) + 1
    start = plan[0].number if plan else 0
    explaining = False
    place = None
    for line in lines:
        if line.number in taken:
            explaining = explaining and line.remarked
            place = line.place
            continue
        below = line.number > start
        # Item 5 after a plan of four steps, unless it follows another list's item 4.
        if below and line.place == following and place != following - 1 and line.rest:
            return line
        if line.place is not None:
            place = line.place
        if _may_be_step(line, steps, explaining, below, words):
            return line
        if not line.listed and (line.kind == "aside" or line.rest.endswith(":")):
            explaining = not below or bool(
                _EXPLAINS.search(line.rest) and not _ADDS.search(line.rest)
            )
        elif line.kind == "words" and not line.listed and len(line.rest.split()) <= 3:
            explaining = explaining or bool(_EXPLAINS.match(line.rest))
    return None


def _may_be_step(
    line: Line, steps: set[Step], explaining: bool, below: bool, words: PlanVocabulary
) -> bool:
    if line.steps:
        quotes = (explaining or line.remarked) and steps.issuperset(line.steps)
        return not quotes and any(_acts(step, words) for step in line.steps)
    text = line.rest
    quoted = [
        step
        for step in mentioned(text, words)
        if step.args and words.are_objects(step.args)
    ]
    bare = bare_mentions(text, words)
    if (below or not (quoted or explaining)) and not steps.issuperset([*quoted, *bare]):
        return True
    if line.kind == "aside" or quoted:
        return False
    if is_labelled_step(text, words) and not (explaining and line.listed):
        return True
    clauses = _CLAUSE_END.split(text)
    if not below:
        clauses = clauses[:1]
    # Sentences under a heading of their own are an explanation.
    is_explanation = explaining and (below or line.listed)
    for clause in clauses:
        head, *tail = re.split(r",? (?:and )?then\b", clause)
        command = commanded(head, words)
        is_caption = clause.endswith(":") and not tail  # `Move the mug:`
        if command is None or is_caption:
            continue
        is_repeated = explaining and command in steps
        if not is_explanation or (is_terse(head, command) and not is_repeated):
            return True
    return False


def _acts(step: Step, words: PlanVocabulary) -> bool:
    """Whether this is neither a fact nor an action's signature."""
    if step.action in words.actions:
        return not any(arg[:1] == "?" for arg in step.args) and (
            any(arg in words.objects for arg in step.args)
            or not words.actions[step.action]
        )
    return commanded(" ".join((step.action, *step.args)), words) is not None
