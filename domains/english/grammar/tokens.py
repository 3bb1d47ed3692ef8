"""Split an instruction into words.

Only quotation marks and list markers are left out.
"""

import re
import unicodedata

PUNCTUATION = frozenset({",", ".", ":", "->"})

_REWRITES = (
    (r"[\u2018\u2019\u02bc`]", "'"),
    (r"^[ \t]*(?:step\s*)?\d+[.):](?!\d)|^[ \t]*[-*\u2022](?=\s)", " . "),
    (r"(?<=[.;:!])\s+(?:step\s*)?\d+[.):](?=\s)", " . "),
    (r"\u2192|=>|-+>", " -> "),
    (r"\s-+\s|[\u2013\u2014()]", " , "),
    (r"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=[a-z])", " "),
    (r"\b(do|are|is|should|must|does)n'?t\b", r"\1 not"),
    (r"\b(i|we|it|that)'d\b", r"\1 would"),
    (r"\b(you|i|we)'ve\b", r"\1 have"),
    (r"\b(you|we)'re\b", r"\1 are"),
    (r"\bcan'?t\b", "cannot"),
    (r"\b(that|there)s\b", r"\1 is"),
    (r"\b(that|it|what|there|whatever)'s\b", r"\1 is"),
    (r"\b(?!robot|let)(\w+)'s (?=left|right|place|spot)", r"\1 s "),
    (r"\bthey're\b", "they are"),
    (r"\blet'?s\b", "let us"),
    (r"(?<!\w)'|'(?!\w)|[\"\u201c\u201d\ufeff]", " "),
    (r"[&+]", " and "),
    (r"[;!?]", " . "),
)

SPELLINGS = {
    "gray": "grey",
    "colour": "color",
    "colours": "colors",
    "coloured": "colored",
    "centre": "center",
    "pls": "please",
    "plz": "please",
    "thx": "thanks",
    "ty": "thanks",
    "favour": "favor",
    "furthest": "farthest",
}


def tokenize(instruction: str) -> tuple[str, ...]:
    """Lower-case words and punctuation.

    A symbol that means nothing to the reader stays, to be reported.
    """
    text = unicodedata.normalize("NFKC", instruction).lower()
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    words: list[str] = []
    for word in re.findall(r"->|-?\d+(?:[.,/]\d+)*(?!\w)|\w+(?:'\w+)*|\S", text):
        if word in ",." and (not words or words[-1] in PUNCTUATION):
            if word == "." and words[-1:] == [","]:
                words[-1] = "."
        else:
            words.append(SPELLINGS.get(word, word))
    while words[-1:] in ([","], ["."]):
        words.pop()
    return tuple(words)


def untokenize(words: tuple[str, ...]) -> str:
    return re.sub(r" ([,.:])", r"\1", " ".join(words))
