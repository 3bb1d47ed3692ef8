"""A domain or a problem that stands inside a model's reply."""

import re

from planproof.verifier.finding import InputError

_BORDER = re.compile(
    r"^[ \t>]*+(?:`{3,}+|~{3,}+)[\w+-]*+|`{3,}+[ \t]*+$"
    r"|</?(?:pddl|domain|problem|answer)(?:[_-](?:file|pddl))?>"
    r"|(?=^[ \t]*+\(\s*+define\b)",
    re.MULTILINE | re.IGNORECASE,
)
_DEFINITION = re.compile(r"\s*+\(\s*+define\s*+\(\s*+(domain|problem)\b", re.IGNORECASE)
_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>|<\|channel\|>final<\|message\|>")


def definition_in_reply(text: str, kind: str, name: str) -> str | None:
    """The text with all blanked out but the fence or tag that holds the definition.

    None if there is no such thing. Raises `InputError` if there are different ones.
    """
    start = max((end.end() for end in _END_OF_THOUGHT.finditer(text)), default=0)
    borders = list(_BORDER.finditer(text, start))
    if not start and not any(border[0] for border in borders):
        return None
    starts = [start, *(border.end() for border in borders)]
    ends = [*(border.start() for border in borders), len(text)]
    spans: dict[str, list[tuple[int, int]]] = {"domain": [], "problem": []}
    for span in zip(starts, ends, strict=True):
        if found := _DEFINITION.match(text, *span):
            spans[found[1].lower()].append(span)
    # One of the other kind is kept, so that the reader can say which it is.
    chosen = spans[kind] or spans["domain"][:1] or spans["problem"][:1]
    if not chosen:
        return None
    start, end = chosen[0]
    for other, other_end in chosen[1:]:
        if text[other:other_end].split() != text[start:end].split():
            first, second = (text.count("\n", 0, at) + 1 for at in (start, other))
            message = (
                f"there are different {kind}s here, "
                f"from line {first} and from line {second}"
            )
            raise InputError.of("ambiguous", message, name, second, fix="keep one")
    return re.sub(r"[^\n]", " ", text[:start]) + text[start:end]
