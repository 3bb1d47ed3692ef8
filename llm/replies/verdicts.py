"""Whether a reply in a model's own words says that a plan is valid.

A wrong reading would be counted against the model, so what is not plain stays unread.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from planproof.verifier.plans.thinking import find_thinking, without_thinking

_GOOD = "valid|correct|feasible|executable|approved?|accept(?:ed|able)?|sound"
_BAD = "invalid|incorrect|infeasible|reject(?:ed)?|flawed|wrong|unacceptable"
_WORD = rf"(?P<no>not )?(?P<word>{_GOOD}|{_BAD})\b"
_VALUE = rf"(?P<no>not )?(?P<word>{_GOOD}|{_BAD}|true|false|yes|no)\b"
_HEDGE = r"\b(?:but|however|except|if|unless|until|when|up to|so far|syntactic\w*)\b"

_KEYS = (
    r"final[ _](?:verdict|answer|decision)",
    r"(?:overall[ _])?(?:verdict|decision|conclusion|judge?ment)|approved?",
    r"answer|result|(?:is_|plan_)*(?:valid|correct|feasible)",
)
"""The surest first. The last may as well head a remark on one step."""
_LEAD = (
    r"(?:^|[:;] |, (?:and )?(?=so |therefore |thus |hence ))\W*"
    r"(?:(?:yes|no|so|therefore|thus|hence|overall|consequently|as a result"
    r"|in (?:conclusion|summary|short)|i (?:conclude|find|believe|think)(?: that)?),? )*"
)
_PLAN = (
    r"(?:the|this|your) (?:(?:above|given|provided|proposed|whole) )?plan(?: above)?"
)
_STATEMENTS = (
    rf"{_LEAD}{_PLAN} (?:is|seems|appears|looks)(?: to be| therefore| thus| indeed)? {_WORD}",
    rf"{_LEAD}(?:{_PLAN}|this) is (?P<no>not )?an? (?P<word>{_GOOD}|{_BAD}) (?:plan|solution)",
    rf"{_LEAD}{_PLAN} (?P<word>fails|does not (?:work|reach|achieve|solve))",
    rf"{_LEAD}i (?P<no>(?:do|can) ?not )?(?P<word>approve|accept|reject)\b",
    rf"^\W*(?:the final answer is\W*)?{_WORD}\W*$",
    rf"^\W*(?P<no>not )?(?P<word>{_BAD})\s*[:,\u2013\u2014-]",
)
_FAULT = re.compile(
    r"\b(?:fails?|unmet|violat\w+|cannot (?:run|be)|is false"
    r"|(?:not|never) (?:met|reached|achieved|satisfied|hold))\b"
)


def stated_verdict(reply: str) -> bool | None:
    text = without_thinking(reply, find_thinking(reply)).lower()
    text = re.sub(r"```\w*|[*`]|\\boxed|\\text", "", text).strip()
    text = re.sub(r"(?<=is|do|es)n['\u2019]t\b", " not", text)
    if re.fullmatch(r"\W*(yes|no)\W*", text):
        return "yes" in text
    with suppress(ValueError, RecursionError):
        return _in_json(json.loads(text))
    for key in _KEYS[:-1]:
        if answers := list(_labelled(key, text)):
            return _agreed(answers)
    sentences = [each for each in re.split(r"(?<=[.!?])\s+|\n+", text) if each.strip()]
    answers = [each for sentence in sentences for each in _stated(sentence)]
    # A fault may turn up late. An approval after a rejection is often of another plan.
    if sentences and list(_stated(sentences[-1])) == [False]:
        return False
    if not answers and sentences and "?" not in text and "step" not in sentences[-1]:
        answers = list(_labelled(_KEYS[-1], sentences[-1]))
    verdict = _agreed(answers)
    if verdict and _FAULT.search(re.sub(r"\b(?:no|none|nothing)\b[^.]*", "", text)):
        return None
    return verdict


def _in_json(value: object) -> bool | None:
    """Only the outermost keys speak of the whole plan."""
    if not isinstance(value, dict):
        return _agreed(_stated(str(value))) if isinstance(value, str) else None
    for key in _KEYS:
        given = [
            str(each).lower() for name, each in value.items() if re.fullmatch(key, name)
        ]
        if given:
            return _agreed(
                each for said in given for each in _labelled("it", f"it: {said}")
            )
    return None


def _labelled(key: str, text: str) -> Iterator[bool | None]:
    label = rf"(?:^|[{{,.<])[\s\"'#>-]*(?:{key})[\"' ]*[:=>\n]\W*"
    for match in re.finditer(label + _VALUE + r"(?P<rest>[^.\n]*)", text, re.MULTILINE):
        starts_sentence = match["word"] in ("no", "yes") and re.match(
            r" \w", match["rest"]
        )
        if not starts_sentence:
            yield _meaning(match, match["rest"])


def _stated(sentence: str) -> Iterator[bool | None]:
    if sentence.endswith("?") or re.match(
        r"\W*(?:if|with|assuming|unless)\b", sentence
    ):
        return
    for pattern in _STATEMENTS:
        if match := re.search(pattern, sentence):
            yield _meaning(match, sentence[match.end() :])
            return


def _meaning(match: re.Match[str], rest: str) -> bool | None:
    is_good = bool(re.fullmatch(f"{_GOOD}|true|yes", match["word"]))
    approves = is_good != bool(match.groupdict().get("no"))
    if re.match(r",? (?:only )?if\b", rest) or (approves and re.search(_HEDGE, rest)):
        return None
    return approves


def _agreed(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None
