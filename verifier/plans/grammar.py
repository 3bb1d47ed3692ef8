"""Reading one line of a plan, taken by itself."""

import re

from planproof.verifier.pddl.problem import Step
from planproof.verifier.plans.commands import CHANGES_A_STEP, is_further_step
from planproof.verifier.plans.lines import NUMBER, Line, read_stamped
from planproof.verifier.plans.markup import without_markup
from planproof.verifier.plans.steps import step_of
from planproof.verifier.plans.vocabulary import PlanVocabulary

_NAME = r"""[^\s();,:`*"'\[\]{}]++"""
_NAMES = rf"\s*+{_NAME}(?:[\s,]++{_NAME})*+[\s,]*+"
_STEP = re.compile(rf"\(({_NAMES})\)|(?<![\w-])([\w-]++)\(({_NAMES}|\s*+)\)")
_INTERVAL = rf"\[\s*+({NUMBER})\s*+(?:,|-+>?|\u2013|\u2192|to)\s*+({NUMBER})\s*+\]"
# After a step: its times or its duration, its cost, and whatever leads to the next.
_AFTER = re.compile(
    rf"(?:\s*+{_INTERVAL}|\s*+\[\s*+(?:d:\s*+)?({NUMBER})(?![\d.])[^\]()]*+\](?:\)$)?)?"
    rf"(?:\s*+\({NUMBER}\))?[\s,.;\u2705\u2713\u2714]*+"
)
_LINK = re.compile(
    r"(?:\\n|-+>|=>|\u2192|(?:and\s++)?then\b|and\b|\d{1,9}+[.)]\s)[\s,]*+"
)
_BULLET = re.compile(
    r"(?:>\s*+)*+(?:[-+*\u2022\u2013\u25e6\u25aa](?:\s++|(?=\()|$)(?:\[[ x]\]\s++)?"
    r"|[a-z][.)]\s++(?=\())?"
)
_MARKER = re.compile(
    rf"(?:(?P<time>{NUMBER})\s*+:"
    r"|(?:step|action)[\s_#]*+(?P<named>\d{1,9}+)(?:\.\d++)?\s*+[-:.)\u2013\u2014]?"
    r"|[(\[#]?(?P<plain>\d{1,9}+)"
    r"(?:[.)\],](?!\d)|\s++[-\u2013\u2014]\s|\t|(?P<loose>\s)))\s*+"
)
# A start, or a start and an end, perhaps after the step's number.
_WHEN = re.compile(
    rf"(?:\d{{1,9}}+[.)]\s++({NUMBER})\s*+:(?=\s*+\()|(?:\d{{1,9}}+[.)]\s++)?(?:{_INTERVAL}\s*+:?"
    rf"|({NUMBER})\s*+(?:-|\u2013|to)\s*+({NUMBER})\s*+:|(?:t\s*+=|(?:at )?time)\s*+({NUMBER})\s*+:))"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#(?!\d)|//).*")
_REMARK = re.compile(
    r"[-:\u2013\u2014\u2192]|=>|<-"
    r"|(?:to|so|because|since|which|this|[a-z]{2,20}s)\s\S++\s\S"
)
_ASIDE = re.compile(r"\([^()]*+\)\.?")
ENGLISH = frozenset(
    ("the", "is", "are", "as", "it", "now", "this", "that", "of", "we", "you", "steps")
)
_LEAD = re.compile(
    r"(?:(?:first|second|then|next|finally|lastly|and|after that),?\s)++"
    r"|[\w ]{0,30}plan is\s"
)
_COMMENTARY = re.compile(
    r"(?:(?:new|current|resulting|initial|final|goal)\s)?"
    r"(?:state|pre-?conditions?|effects?|result|reason(?:ing)?|why|thought"
    r"|observation|note|explanation"
    r"|cost|total cost|plan (?:cost|length)|makespan)\b[\w ]{0,20}:"
)
_FIRST_WORD = re.compile(r"\(*+\s*+([\w-]*+)")
_MENTION = re.compile(r"\(\s*+([\w-]++)|(?<![\w-])([\w-]++)\(")


def read_line(number: int, text: str, words: PlanVocabulary) -> Line:
    """`text` is in lower case, and stripped.

    A comment gives a line with neither steps nor a kind.
    """
    if stamped := read_stamped(number, text):
        return stamped
    bold = text.startswith("**") and text.endswith("**") and text.count("**") == 2
    text = without_markup(_without_comment(text, words))
    heading = text.startswith(("#", "//")) and not text[1:2].isdecimal()
    text = text.lstrip("#/ ") if heading else _COMMENT.sub("", text)
    line, body = _without_marker(number, text, words)
    if not body and not line.listed:
        return line
    if heading:
        if line.place is not None and (read := _read_body(line, body, words)).steps:
            return read
        return _as_aside(line, body, words)
    if (
        _COMMENTARY.match(body)
        and line.place is None
        and not _opens_with_action(body, words)
    ):
        return _as_aside(line, body, words)
    read = _read_body(line, body, words)
    if not read.is_step:
        read = _labelled(line, body, words) or read
    if bold and read.kind == "words" and not read.listed:
        return read._replace(kind="aside")
    return read


def _as_aside(line: Line, body: str, words: PlanVocabulary) -> Line:
    if mentions(body, words):
        return line._replace(rest=body, kind="doubtful")
    return line._replace(rest=body, kind="aside")


def mentions(text: str, words: PlanVocabulary) -> bool:
    """Whether something inside the text looks like a step.

    That is an action, or a new name applied to objects.
    """
    for in_parentheses, called in _MENTION.findall(text):
        if (in_parentheses or called) in words.actions:
            return True
    return bool(mentioned(text, words))


def mentioned(text: str, words: PlanVocabulary) -> list[Step]:
    steps = []
    for groups in _STEP.findall(text):
        step = _step(" ".join(groups))
        if step.action in words.actions or _is_new_name_on_objects(step, words):
            steps.append(step)
    return steps


def _is_new_name_on_objects(step: Step, words: PlanVocabulary) -> bool:
    if step.action in words.predicates or step.action in words.objects:
        return False
    return bool(step.args) and words.are_objects(step.args)


def _without_comment(text: str, words: PlanVocabulary) -> str:
    """A semicolon starts a comment, unless it stands directly between two steps."""
    kept, *others = text.split(";")
    parts = [kept]
    for part in others:
        leads = _opens_with_action(part.strip(), words) or _STEP.fullmatch(part.strip())
        if "(" in part:
            separates = leads and parts[-1].endswith(")")
        else:
            _, *args = part.replace(",", " ").split() or [""]
            separates = bool(
                "(" not in kept and parts[-1][-1:].strip() and args
            ) and words.are_objects(args)
        # LPG writes [D:1.0; C:1.0].
        if not separates and not ("[" in parts[-1] and part.lstrip().startswith("c:")):
            break
        parts.append(part)
    return ", ".join(parts).strip()


def _without_marker(number: int, text: str, words: PlanVocabulary) -> tuple[Line, str]:
    bullet = _BULLET.match(text)
    body = text[bullet.end() if bullet else 0 :]
    if when := _WHEN.match(body):
        time, *end = filter(None, when.groups())
        line = Line(number, listed=True, time=time, end=next(iter(end), None))
        return line, body[when.end() :].strip()
    marker = _MARKER.match(body)
    after = body[marker.end() :] if marker else body
    if not marker or (
        marker["loose"] and after[:1] != "(" and not _opens_with_action(after, words)
    ):
        return Line(number, listed=bool(bullet and bullet[0].strip("> "))), body.strip()
    digits = marker["time"] or marker["named"] or marker["plain"]
    line = Line(
        number,
        listed=True,
        place=int(digits) if digits.isdecimal() else None,
        time=marker["time"],
    )
    return line, after.strip()


def _labelled(line: Line, body: str, words: PlanVocabulary) -> Line | None:
    """Steps after a label or a description: `Pick up the mug: (pick-up mug desk)`."""
    if (lead := _LEAD.match(body)) and _opens_with_action(body[lead.end() :], words):
        read = _read_body(line, body[lead.end() :], words)
        if read.steps and not read.kind and not read.remarked:
            return read
    split = re.search(r":\s*+|\s(?:[-=\u2013\u2014\u2192]|-+>|=>)\s++", body)
    if split and not mentions(label := body[: split.start()], words):
        after = body[split.end() :]
        before = _read_body(line, label, words)
        if before.steps and before.steps[0].args and not mentions(after, words):
            is_followed = is_further_step(
                body[split.start() :], before.steps[-1], words
            )
            if is_followed or CHANGES_A_STEP.search(after):
                return before._replace(rest=after, kind="garbled")
            if before.steps[0].action in words.actions:
                return before._replace(remarked=True)
            return None
        if label in words.actions and "(" not in body:
            # `pick-up: mug, desk` has its action for a label.
            after = body.replace(":", " ", 1)
        read = _read_body(line, after, words)
        if read.steps and (
            read.steps[0].action in words.actions or body.startswith("action:")
        ):
            return read
        if read.steps and not read.bare and mentions(body, words):
            return read
    return _in_numbered_sentence(line, body, words)


def _in_numbered_sentence(line: Line, body: str, words: PlanVocabulary) -> Line | None:
    """`3. Now we do (pick-up mug desk).`"""
    if (
        line.place is not None
        and (found := _STEP.search(body))
        and mentioned(found[0], words)
    ):
        read = _read_body(line, body[found.start() :].rstrip("."), words)
        if not read.kind and not re.search(
            r"\b(?:not|cannot|can't|don't|if|instead|or)\b", body
        ):
            return read._replace(remarked=True)
    return None


def _unwrapped(body: str, words: PlanVocabulary) -> str:
    """`[a b]` and `<a b>` become `a b`, and `a (b)` becomes `a(b)`."""
    if body[:1] + body[-1:] in ("[]", "<>"):
        args = body[1:-1].split()[1:]
        if _opens_with_action(body[1:].lstrip(), words) or (
            args and words.are_objects(args)
        ):
            body = body[1:-1].strip()
    if (call := re.match(r"([\w-]++)\s++(?=\()", body)) and call[1] in words.actions:
        inner = body[call.end() :]
        if not _opens_with_action(inner, words):
            return call[1] + inner
    return body


def _read_body(line: Line, body: str, words: PlanVocabulary) -> Line:
    body = _unwrapped(body, words)
    steps: list[Step] = []
    start = end = position = 0
    while match := _STEP.match(body, position):
        step = _step(" ".join(filter(None, match.groups())), words)
        if _is_english(step, words) and (steps or not line.listed):
            break
        after = _AFTER.match(body, match.end())
        steps.append(step)
        start = match.start()
        end = (after or match).end()
        if after and after[1]:
            line = line._replace(time=after[1], end=after[2])
        elif after and after[3]:
            line = line._replace(duration=after[3])
        position = end
        if link := _LINK.match(body, end):
            position = link.end()
    rest = body[end:]
    if not steps:
        return _without_parentheses(line, body, words)
    remark = (_REMARK.match(rest) or _ASIDE.fullmatch(rest)) and not re.match(
        r"\W*+(?:and )?then\b", rest
    )
    # In a chain of steps, whatever the last arrow leads to is one too, unless it is a
    # sentence.
    chained = position > end and len(steps) > 1 and ENGLISH.isdisjoint(rest.split())
    if rest and (
        chained
        or is_further_step(rest, steps[-1], words)
        or CHANGES_A_STEP.search(rest)
    ):
        return line._replace(
            steps=tuple(steps), rest=body[position:] or rest, kind="garbled"
        )
    # After an arrow, a bare name of an action is the next step.
    if not rest or (
        remark
        and not mentions(rest, words)
        and not _is_bare_step(body[position:], words)
    ):
        return line._replace(steps=tuple(steps), remarked=bool(rest))
    if rest[0] == "(" or position > end:
        return line._replace(
            steps=tuple(steps), rest=body[position:] or rest, kind="garbled"
        )
    return line._replace(steps=tuple(steps[:-1]), rest=body[start:], kind="garbled")


def _without_parentheses(line: Line, text: str, words: PlanVocabulary) -> Line:
    """A line that starts with no well-formed `(action ...)` or `action(...)`."""
    sentence = text.endswith((".", "!", "?", ":"))
    acts = _opens_with_action(text, words)
    names = text.rstrip(".,")
    duration = None
    if acts and (tail := re.search(rf"\[({NUMBER})\]$|\({NUMBER}\)$", names)):
        names = names[: tail.start()].rstrip()
        duration = tail[1]
    steps = _bare_steps(names, words)
    on_objects = (
        bool(steps)
        and (acts or bool(steps[0].args))
        and words.are_objects(steps[0].args)
    )
    if acts and on_objects:
        return line._replace(steps=steps, bare=True, duration=duration)
    if (
        "(" not in text
        and not text.endswith((":", "?"))
        and (said := words.phrased(text))
    ):
        return line._replace(steps=said, bare=True, phrased=True)
    if not text.endswith((":", "?")) and (joined := words.connected(names)):
        return line._replace(steps=joined, bare=True, phrased=True, duration=duration)
    on_objects = on_objects and steps[0].action not in words.objects
    if (
        steps
        and (acts or on_objects)
        and not sentence
        and not ENGLISH.intersection(steps[0].args)
    ):
        return line._replace(steps=steps, bare=True, duration=duration)
    line = line._replace(rest=text)
    if (acts and "(" in text.split()[0]) or (text[:1] == "(" and ")" not in text):
        return line._replace(kind="garbled")
    if re.fullmatch(r"[\w-]++\([^)]*+", text):
        return line._replace(kind="garbled")
    if on_objects or mentions(text, words) or (acts and not text.endswith(":")):
        return line._replace(kind="doubtful")
    remark = (
        text.endswith(".)")
        or re.match(r"\([\w ]++:", text)
        or ENGLISH.intersection(text[1:].split())
    )
    if text[:1] in ("(", ")") and not remark:
        return line._replace(kind="garbled")
    if text and not text.strip("-=_* "):
        return line._replace(kind="aside")
    parts = text.split()
    chat = (
        not ENGLISH.isdisjoint(parts)
        and "the" not in parts
        and not any(p in words.objects for p in parts)
    )
    markup = not text or text[0] in "[<(" or (chat and len(parts) > 2)
    if markup or (sentence and any(map(str.isalpha, text))):
        return line._replace(kind="prose")
    return line._replace(kind="words")


def _bare_steps(text: str, words: PlanVocabulary) -> tuple[Step, ...]:
    """`a b c`, or several such with commas or arrows between them."""
    if not re.fullmatch(_NAMES, text):
        return ()
    steps: list[list[str]] = []
    for part in re.split(r",|->|\u2192", text):
        names = part.split()
        if names and (
            not steps
            or len(names) > 1
            or (names[0] in words.actions and not words.are_objects(names))
        ):
            steps.append(names)
        elif names:
            steps[-1] += names
    if len(steps) > 1 and steps[0][0] not in words.actions:
        return (_step(text),)
    return tuple(Step(names[0], tuple(names[1:])) for names in steps)


def _is_bare_step(text: str, words: PlanVocabulary) -> bool:
    names = text.split()
    return bool(names) and names[0] in words.actions and words.are_objects(names[1:])


def _is_english(step: Step, words: PlanVocabulary) -> bool:
    """Whether this is a remark in parentheses."""
    loose = {name for name in (step.action, *step.args) if name not in words.objects}
    return step.action not in words.actions and not ENGLISH.isdisjoint(loose)


def _opens_with_action(text: str, words: PlanVocabulary) -> bool:
    word = _FIRST_WORD.match(text)
    return word is not None and word[1] in words.actions


def _step(text: str, words: PlanVocabulary | None = None) -> Step:
    """Names with commas between them, where arguments may also be `name=value`."""
    step = step_of(text.replace(",", " "))
    if words and step.args and all("=" in arg for arg in step.args):
        named = dict(arg.split("=", 1) for arg in step.args)
        if len(named) == len(step.args):
            return Step(step.action, words.arranged(step.action, named))
    return step
