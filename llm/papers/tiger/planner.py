"""The keyword extractor and the subgoal planner. Neither is shown the scene."""

from collections.abc import Sequence
from typing import NamedTuple

from planproof.domains import Pack
from planproof.llm import briefing
from planproof.llm.backend import Message, Request
from planproof.llm.model import Model
from planproof.llm.papers.tiger.examples import EXAMPLES
from planproof.llm.papers.tiger.subgoals import (
    FIND,
    Subgoal,
    keyword,
    read_subgoal,
    verbs_of,
)
from planproof.llm.planner import patterns
from planproof.llm.replies.schemas import array, record, text
from planproof.verifier import Finding
from planproof.verifier.finding import counted, did_you_mean

_MOST_KEYWORDS, _MOST_SUBGOALS, _LARGEST_COUNT = 12, 32, 12
_COUNTS = [*range(1, _LARGEST_COUNT + 1), "all"]


class Outline(NamedTuple):
    kind: str
    counts: dict[str, int | None]
    """For each keyword, how many objects it stands for. None is all."""
    subgoals: tuple[Subgoal, ...]
    reply: str


class UnusableSubgoals(Exception):
    def __init__(self, fault: Finding, reply: str) -> None:
        self.fault, self.reply = fault, reply


def outline(
    model: Model, pack: Pack, instruction: str, findings: Sequence[str] = ()
) -> Outline:
    """`findings` are those against an earlier outline. Raises `UnusableSubgoals`."""
    kind, counts = _keywords(model, instruction, findings)
    verbs = verbs_of(pack)
    example = EXAMPLES[kind] if FIND in verbs else None
    prompt = model.prompt(
        "tiger_subgoals",
        verbs=[
            Subgoal(verb, ("a", "b", "c", "d", "e", "f", "g", "h")[:count])
            for verb, count in verbs.items()
        ],
        meanings=[]
        if example
        else briefing.predicate_lines(
            pack, map(pack.domain.predicates.__getitem__, verbs)
        ),
        example=example
        and {**example._asdict(), "subgoals": example.subgoals.split("; ")},
        instruction=instruction,
        keywords=[
            word if count == 1 else f"{word} ({count or 'all'})"
            for word, count in counts.items()
        ],
        findings=findings,
    )
    word = patterns.either(map(patterns.escaped, counts))
    calls = [
        rf"{patterns.escaped(verb)}\({', '.join([word] * count)}\)"
        for verb, count in verbs.items()
    ]
    schema = record(subgoals=patterns.list_matching(calls, 1, _MOST_SUBGOALS))
    request = Request("subgoal planner", (Message("user", prompt),), schema)
    answer = model.ask(request, record(subgoals=array(text(), 1, 4 * _MOST_SUBGOALS)))
    if answer.fault:
        raise UnusableSubgoals(answer.fault, answer.text)
    subgoals = tuple(
        _subgoal(each, verbs, answer.text) for each in answer.value["subgoals"]
    )
    used = {word: counts.get(word, 1) for subgoal in subgoals for word in subgoal.args}
    return Outline(kind, used, subgoals, answer.text)


def _keywords(
    model: Model, instruction: str, findings: Sequence[str]
) -> tuple[str, dict[str, int | None]]:
    kinds = {name: example.about for name, example in EXAMPLES.items()}
    prompt = model.prompt(
        "tiger_keywords", kinds=kinds, instruction=instruction, findings=findings
    )
    schema, shape = (
        record(
            type={"enum": list(EXAMPLES)},
            keywords=array(
                record(word=word, count={"enum": counts}), 1, _MOST_KEYWORDS
            ),
        )
        for word, counts in (
            (patterns.matching(["[a-z][a-z0-9 ]{0,29}"]), _COUNTS),
            (
                {"type": "string", "pattern": r"[^\W_]"},
                [*_COUNTS, *map(str, _COUNTS[:-1])],
            ),
        )
    )
    answer = model.ask(
        Request("keyword extractor", (Message("user", prompt),), schema), shape
    )
    if answer.fault:
        raise UnusableSubgoals(answer.fault, answer.text)
    counts = {keyword(each["word"]): each["count"] for each in answer.value["keywords"]}
    return answer.value["type"], {
        word: None if count == "all" else int(count) for word, count in counts.items()
    }


def _subgoal(written: str, verbs: dict[str, int], reply: str) -> Subgoal:
    subgoal, spelt = read_subgoal(written), {verb.lower(): verb for verb in verbs}
    if subgoal is None:
        reason, fix = "it is not a subgoal", "write it as Verb(keyword)"
    elif (verb := spelt.get(subgoal.verb.lower())) is None:
        reason, fix = (
            f"there is no verb '{subgoal.verb}'",
            did_you_mean(subgoal.verb, verbs, "verbs"),
        )
    elif len(subgoal.args) != verbs[verb]:
        reason, fix = f"{verb} takes {counted(verbs[verb], 'keyword')}", "correct it"
    else:
        return subgoal._replace(verb=verb)
    raise UnusableSubgoals(
        Finding("bad-subgoal", f"{written[:100]!r} cannot be read: {reason}", fix=fix),
        reply,
    )
