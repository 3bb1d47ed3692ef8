"""The keyword extractor and the subgoal planner. Neither is shown the scene."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from planproof.domains import Pack
from planproof.llm import briefing
from planproof.llm.backend import Message, Request, Schema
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
        self.fault = fault
        self.reply = reply


def outline(
    model: Model, pack: Pack, instruction: str, findings: Sequence[str] = ()
) -> Outline:
    """`findings` are those against an earlier outline. Raises `UnusableSubgoals`."""
    kind, counts = _keywords(model, instruction, findings)
    verbs = verbs_of(pack)
    prompt = model.prompt(
        "tiger_subgoals",
        **_verb_values(pack, verbs, kind),
        instruction=instruction,
        keywords=[_with_count(word, count) for word, count in counts.items()],
        findings=findings,
    )
    schema = _subgoals_schema(verbs, list(counts))
    request = Request("subgoal planner", (Message("user", prompt),), schema)
    answer = model.ask(request, record(subgoals=array(text(), 1, 4 * _MOST_SUBGOALS)))
    if answer.fault:
        raise UnusableSubgoals(answer.fault, answer.text)
    subgoals = tuple(
        _subgoal(each, verbs, answer.text) for each in answer.value["subgoals"]
    )
    used = {}
    for subgoal in subgoals:
        for word in subgoal.args:
            used[word] = counts.get(word, 1)
    return Outline(kind, used, subgoals, answer.text)


def _verb_values(pack: Pack, verbs: dict[str, int], kind: str) -> dict[str, Any]:
    """The usual verbs are shown by an example, and a pack's own by their meanings."""
    example = None
    meanings = []
    if FIND in verbs:
        exemplar = EXAMPLES[kind]
        example = {**exemplar._asdict(), "subgoals": exemplar.subgoals.split("; ")}
    else:
        signatures = [pack.domain.predicates[verb] for verb in verbs]
        meanings = briefing.predicate_lines(pack, signatures)
    forms = [Subgoal(verb, tuple("abcdefgh"[:count])) for verb, count in verbs.items()]
    return {"verbs": forms, "meanings": meanings, "example": example}


def _with_count(word: str, count: int | None) -> str:
    if count == 1:
        return word
    return f"{word} ({count or 'all'})"


def _subgoals_schema(verbs: dict[str, int], keywords: Sequence[str]) -> Schema:
    word = patterns.either(map(patterns.escaped, keywords))
    calls = [
        rf"{patterns.escaped(verb)}\({', '.join([word] * count)}\)"
        for verb, count in verbs.items()
    ]
    return record(subgoals=patterns.list_matching(calls, 1, _MOST_SUBGOALS))


def _keywords(
    model: Model, instruction: str, findings: Sequence[str]
) -> tuple[str, dict[str, int | None]]:
    kinds = {name: example.about for name, example in EXAMPLES.items()}
    prompt = model.prompt(
        "tiger_keywords", kinds=kinds, instruction=instruction, findings=findings
    )
    schema = _keywords_schema(patterns.matching(["[a-z][a-z0-9 ]{0,29}"]), _COUNTS)
    shape = _keywords_schema(
        {"type": "string", "pattern": r"[^\W_]"}, [*_COUNTS, *map(str, _COUNTS[:-1])]
    )
    answer = model.ask(
        Request("keyword extractor", (Message("user", prompt),), schema), shape
    )
    if answer.fault:
        raise UnusableSubgoals(answer.fault, answer.text)
    counts: dict[str, int | None] = {}
    for entry in answer.value["keywords"]:
        count = entry["count"]
        counts[keyword(entry["word"])] = None if count == "all" else int(count)
    return answer.value["type"], counts


def _keywords_schema(word: Schema, counts: Sequence[object]) -> Schema:
    entry = record(word=word, count={"enum": counts})
    return record(
        type={"enum": list(EXAMPLES)}, keywords=array(entry, 1, _MOST_KEYWORDS)
    )


def _subgoal(written: str, verbs: dict[str, int], reply: str) -> Subgoal:
    subgoal = read_subgoal(written)
    spelt = {verb.lower(): verb for verb in verbs}
    if subgoal is None:
        reason = "it is not a subgoal"
        fix = "write it as Verb(keyword)"
    elif (verb := spelt.get(subgoal.verb.lower())) is None:
        reason = f"there is no verb '{subgoal.verb}'"
        fix = did_you_mean(subgoal.verb, verbs, "verbs")
    elif len(subgoal.args) != verbs[verb]:
        reason = f"{verb} takes {counted(verbs[verb], 'keyword')}"
        fix = "correct it"
    else:
        return subgoal._replace(verb=verb)
    raise UnusableSubgoals(
        Finding("bad-subgoal", f"{written[:100]!r} cannot be read: {reason}", fix=fix),
        reply,
    )
