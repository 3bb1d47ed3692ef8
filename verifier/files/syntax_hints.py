"""The usual mistakes behind a JSON or TOML parser's terse complaint."""

import re
import unicodedata


def syntax_hint(text: str, line: int, column: int) -> str | None:
    """A fix for what stands where the parser stopped. Both numbers count from 1."""
    lines = text.split("\n")
    before = text
    if line <= len(lines):
        before = "\n".join([*lines[: line - 1], lines[line - 1][: column - 1]])
    rest = text[len(before) :]
    if not rest:
        return None
    if rest.startswith("```"):
        return "remove the Markdown fence"
    if not rest[0].isascii() and not rest[0].isalpha():
        name = unicodedata.name(rest[0], "character").lower()
        return f"replace this {name} (U+{ord(rest[0]):04X}) with its plain form"
    if "\\" in before[-2:] + rest[0]:
        return "write a backslash twice, or use / in a path"
    is_after_comma = before.rstrip().endswith(",") and rest[0] in "]}"
    if is_after_comma or re.match(r",\s*[\]}]", rest):
        return "remove the comma after the last entry"
    if rest.startswith(("//", "/*", "#")):
        return "remove the comment"
    if before[-1:].isdecimal() and re.match(r",\d", rest):
        return "write a decimal point, not a comma"
    if word := re.match(r"(True|False)\b", rest):
        return f"write {word[1].lower()}"
    if rest[0] == "'" or (
        rest[0].isalpha() and before.rstrip().endswith(("=", ":", "["))
    ):
        return "put text in double quotes"
    return None
