"""Reading a plan.

Text that might be a step is never dropped: it is kept as garbled, or refused.
"""

import re
from collections.abc import Collection
from itertools import compress, count

from planproof.verifier.files.text import normalised
from planproof.verifier.finding import InputError
from planproof.verifier.pddl.domain import Domain
from planproof.verifier.pddl.plan import Phrases, Plan
from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.steps import step_of

_PLAIN = re.compile(r"\s*+(?:\(\s*+([\w-][\w \t-]*+)\)\s*+)?(?:;.*)?")
_REMEMBERED_LINES, _REMEMBERED_WIDTH = 20_000, 200


class _PlainLines(dict[str, Step | None]):
    """What lines of the usual kind mean, which no domain changes.

    Plans repeat their lines, and each other's. Any other line is a `KeyError`.
    """

    def __missing__(self, line: str) -> Step | None:
        match = _PLAIN.fullmatch(line)
        if match is None or " - " in (match[1] or ""):
            raise KeyError(line)
        step = step_of(match[1].lower()) if match[1] else None
        if len(self) >= _REMEMBERED_LINES:
            self.clear()
        if len(line) <= _REMEMBERED_WIDTH:
            self[line] = step
        return step


_plain_line = _PlainLines().__getitem__


def read_plan(
    text: str,
    domain: Domain,
    objects: Collection[str],
    source: str = "<plan>",
    *,
    extract: str | None = None,
    phrases: Phrases | None = None,
) -> Plan:
    """Raises `InputError` (`no-plan`, `cut-off`, `ambiguous`) unless there is one plan.

    `extract` is `last` or `tag:NAME`, and picks one of several. `phrases` gives actions
    in English, such as `place {item} in {container}`. The domain and the objects only
    serve to tell steps from prose: whether a step fits is not checked here.
    """
    text = normalised(text)
    tag = extracted_tag(extract)
    if tag is None and (plan := _read_plain(text, source)):
        if not plan.steps and ";" in text:
            from planproof.verifier.plans.failed_runs import check_not_a_failed_run

            check_not_a_failed_run(text, source)
        return plan
    from planproof.verifier.plans import names as plan_names
    from planproof.verifier.plans.printed import without_types
    from planproof.verifier.plans.reply import read_reply
    from planproof.verifier.plans.vocabulary import PlanVocabulary

    text = text.lower()
    last = extract == "last"
    unusual = plan_names.names_with_signs(
        (*objects, *domain.actions, *domain.durative_actions)
    )
    if not unusual:
        text = without_types(text, domain, objects)
        return read_reply(
            text, PlanVocabulary(domain, objects, phrases), source, tag, last
        )
    words = PlanVocabulary(domain, set(map(plan_names.escaped_name, objects)), phrases)
    words.actions = {
        plan_names.escaped_name(name): each for name, each in words.actions.items()
    }
    try:
        return plan_names.restored_plan(
            read_reply(plan_names.escaped(text, unusual), words, source, tag, last)
        )
    except InputError as error:
        raise InputError(plan_names.restored_finding(error.finding)) from None


def extracted_tag(extract: str | None) -> str | None:
    """The NAME in `tag:NAME`. Raises `InputError` for all but that, `last` or None."""
    if extract is None or extract == "last":
        return None
    if match := re.fullmatch(r"tag:<?([\w:.-]+)>?", extract):
        return match[1].lower()
    raise InputError.of(
        "usage",
        f"'{extract}' is no way to extract a plan",
        fix="use 'last' or 'tag:NAME'",
    )


def _read_plain(text: str, source: str) -> Plan | None:
    """The usual file: a step a line, and comments."""
    try:
        meanings = list(map(_plain_line, text.split("\n")))
    except KeyError:
        return None
    steps = list(filter(None, meanings))
    if len(steps) == 1 and ");" in text:
        # The semicolons may separate steps on one line.
        return None
    if not steps or all(meanings[: len(steps)]):
        return Plan(steps, source, range(1, len(steps) + 1))
    return Plan(steps, source, list(compress(count(1), meanings)))
