"""Whether a reply in a model's own words says that a plan is valid."""

import re

from planproof.verifier.plans.thinking import find_thinking, without_thinking

_GOOD = r"valid|correct|feasible|approved?|accept(?:ed|able)?|sound"
_BAD = r"invalid|incorrect|infeasible|reject(?:ed)?|flawed|wrong|unacceptable"
_LABELLED = re.compile(
    rf"""(?:^|[{{,.]|<)[\s"'#>-]*(?:final[ _])?(?P<key>verdict|answer|decision|conclusion|judge?ment|result
    |(?:is_|plan_)*(?:valid|correct|feasible)|approved?)["'\s]*[:=>][\s"']*
    (?P<no>not\ )?(?P<word>{_GOOD}|{_BAD}|true|false|yes|no)\b
    (?=[ \t]*(?:["'.,;:!}}<(\u2013\u2014-]|$))""",
    re.VERBOSE | re.MULTILINE,
)
_STATED = re.compile(
    rf"""\bplan\b(?:\ (?:above|given|provided|proposed|shown|as\ \w+))?
    \ (?:is|was|seems|appears|looks)(?P<no>n't|\ not)?
    (?:\ (?:to\ be|therefore|thus|indeed|clearly|fully|also|an?))*(?P<no2>\ not)?\ (?P<word>{_GOOD}|{_BAD})\b
    |\bi\ (?P<no3>(?:do\ not|don't|cannot|can't)\ )?(?P<word2>approve|accept|reject)\b""",
    re.VERBOSE,
)
_ALONE = re.compile(
    rf"\W*(?P<no>not )?(?P<word>{_GOOD}|{_BAD})\s*(?:[.!:,\u2013\u2014-]|$)"
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|assum\w+|suppos\w+|would|when|until"
    r"|(?:check|verify|ensure|show|see|prove)(?: that)? the plan)\b"
)
_QUALIFIED = re.compile(
    r"\b(?:but|however|although|though|except|until|up to|so far|only)\b"
)


def stated_verdict(reply: str) -> bool | None:
    """None unless it is plain. A labelled verdict outranks sentences."""
    text = without_thinking(reply, find_thinking(reply)).lower()
    text = re.sub(r"[*`]|\\boxed|\\text", "", text).replace("\u2019", "'").strip()
    if labelled := list(_LABELLED.finditer(text)):
        # `valid: true` may stand for each step in turn.
        final = [each for each in labelled if each["key"] == labelled[-1]["key"]]
        answers = {_is_good(each) for each in final}
        return answers.pop() if len(answers) == 1 else None
    if re.fullmatch(r"\W*(yes|no)\W*", text):
        return "yes" in text
    sentences = [each for each in re.split(r"(?<=[.!?])\s+|\n+", text) if each.strip()]
    said: list[tuple[int, bool | None]] = []
    for number, sentence in enumerate(sentences):
        is_outer = number in (0, len(sentences) - 1)
        match = _STATED.search(sentence) or (
            _ALONE.match(sentence) if is_outer else None
        )
        if match and not sentence.endswith("?") and not _is_supposed(sentence, match):
            after = " ".join(
                [sentence[match.end() :], *sentences[number + 1 : number + 2]]
            )
            is_qualified = _is_good(match) and _QUALIFIED.search(after)
            said.append((number, None if is_qualified else _is_good(match)))
    if not said:
        return None
    number, last = said[-1]
    if all(answer == last for _, answer in said):
        return last
    # A fault may turn up late. An approval after a rejection is often of another plan.
    return False if last is False and number >= len(sentences) - 2 else None


def _is_supposed(sentence: str, match: re.Match[str]) -> bool:
    before, after = sentence[: match.end()], sentence[match.end() :]
    return bool(
        _SUPPOSED.search(before)
        or re.match(r",? (?:only )?(?:if|unless|when)\b", after)
    )


def _is_good(match: re.Match[str]) -> bool:
    parts = match.groupdict()
    word = parts["word"] or parts["word2"]
    is_negated = any(parts.get(name) for name in ("no", "no2", "no3"))
    return bool(re.fullmatch(f"{_GOOD}|true|yes", word)) != is_negated
