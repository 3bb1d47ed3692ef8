"""What decorates a step without changing it."""

import re

_TAG = re.compile(r"</?\w++(?:\s++\w++=\"[^\"<>]*+\")*+\s*+/?>")
_QUOTED = re.compile(
    r"""(?<![\w])["'\u2018\u201c]"""
    r"""([^"'\u2018\u2019\u201c\u201d]*+)["'\u2019\u201d](?!\w)"""
)
_HYPHENS = {
    0x2010: "-",
    0x2011: "-",
    0xFF08: "(",
    0xFF09: ")",
    0xFF0C: ",",
    0xFF1A: ":",
    0x200B: "",
}


def without_markup(text: str) -> str:
    """A line without Markdown, LaTeX, HTML tags, quotes and typographic signs."""
    if not text.isascii():
        text = " ".join(text.translate(_HYPHENS).split())
    text = re.sub(
        r"\\(?=[-_.()\[\]])|\\\\$|\$|`|\*\*|\\(?:text\w{0,2}|mathrm)\b", "", text
    )
    if "<" in text:
        text = _TAG.sub("", text)
    text = re.sub(
        r"(?<![\w*])([*_])\1?(?=[(\w])([^*]{1,200}?)(?<=[)\w:.])\1{1,2}(?![\w*])",
        r"\2",
        text,
    )
    return re.sub(r'^"(?=\()|(?<=\))"$', "", _QUOTED.sub(r"\1", text)).strip()
