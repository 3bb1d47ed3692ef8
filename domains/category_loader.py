"""Read a pack's categories and groups."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar, cast, get_args

from planproof.domains.category import COLORS, NO_SIZE, SIZES, Category, Shape
from planproof.domains.pack import Group
from planproof.domains.toml_table import TomlTable
from planproof.domains.words import plural

Noun = TypeVar("Noun", Category, Group)

_WORDS = re.compile(r"[a-z][a-z0-9]*( [a-z0-9]+)*")


def read_nouns(root: TomlTable) -> tuple[dict[str, Category], dict[str, Group]]:
    owners = dict.fromkeys(COLORS, "a colour") | dict.fromkeys(SIZES, "a size")
    category_table = root.table("categories")

    def read_category(key: str) -> Category:
        entry = category_table.table(key)
        return _claim(entry, _category(key, entry), owners)

    read = category_table.each(category_table.entries, read_category)
    categories = {category.name: category for category in read.values()}
    group_table = root.table("groups")

    def read_group(key: str) -> Group:
        entry = group_table.table(key)
        return _claim(entry, _group(key, entry, categories), owners)

    groups = group_table.each(group_table.entries, read_group)
    return categories, {group.name: group for group in groups.values()}


def _claim(entry: TomlTable, noun: Noun, owners: dict[str, str]) -> Noun:
    for word in (noun.name, *noun.synonyms):
        if word in owners:
            message = f"'{word}' is already {owners[word]}"
            raise entry.error(
                "",
                message,
                "one word can only mean one thing; choose another",
                "duplicate",
            )
        owners[word] = f"a name for '{noun.name}'"
    return noun


def _word(entry: TomlTable, key: str, word: str) -> str:
    spoken = " ".join(re.split(r"[\s_-]+", word.strip().lower()))
    if not _WORDS.fullmatch(spoken):
        raise entry.error(
            key,
            f"'{word}' cannot be a name",
            "use the letters a to z, digits and spaces",
        )
    return spoken


def _names(key: str, entry: TomlTable) -> tuple[str, str, tuple[str, ...]]:
    name = _word(entry, "", key)
    many = _word(entry, "plural", entry.get("plural", str) or plural(name))
    return (
        name,
        many,
        tuple(_word(entry, "synonyms", word) for word in entry.texts("synonyms")),
    )


def _category(key: str, entry: TomlTable) -> Category:
    entry.allow(
        ("shape", "size", "holds", "plural", "synonyms", "usual_colors", "pictures")
    )
    pictures = _pictures(entry)
    is_shapeless = (
        entry.entries.get("shape") == "unknown" and "size" not in entry.entries
    )
    if is_shapeless or (pictures and not entry.entries.keys() & {"shape", "size"}):
        name, many, synonyms = _names(key, entry)
        holds = bool(entry.get("holds", bool))
        return Category(
            name, "unknown", NO_SIZE, holds, many, synonyms, pictures=pictures
        )
    entry.need("shape", str)
    shape = cast(Shape, entry.choice("shape", get_args(Shape), "shapes"))
    size = entry.need("size", list)
    if len(size) != 3 or not all(
        type(side) in (int, float) and side > 0 for side in size
    ):
        raise entry.error(
            "size", "expected three positive numbers: length, width and height"
        )
    if max(size) > 1:
        raise entry.error(
            "size",
            f"{max(size)} metres is too large for a table",
            "give sizes in metres",
        )
    holds = bool(entry.get("holds", bool))
    if holds and shape not in ("box", "cylinder"):
        raise entry.error("holds", "only a box or a cylinder can hold things")
    colors = entry.texts("usual_colors", (*COLORS, "gray"), "colours")
    name, many, synonyms = _names(key, entry)
    length, width, height = map(float, size)
    usual = tuple(color.replace("gray", "grey") for color in colors)
    return Category(
        name, shape, (length, width, height), holds, many, synonyms, usual, pictures
    )


def _pictures(entry: TomlTable) -> tuple[Path, ...]:
    """They are found from the file that lists them."""
    paths = tuple(entry.source().file.parent / name for name in entry.texts("pictures"))
    for path in paths:
        if not path.is_file():
            raise entry.error(
                "pictures",
                f"there is no file {str(path)!r}",
                "give its path from this file",
            )
    return paths


def _group(key: str, entry: TomlTable, categories: Mapping[str, Category]) -> Group:
    entry.allow(("members", "plural", "synonyms", "uncountable"))
    if not entry.need("members", list):
        raise entry.error("members", "a group needs at least one category")
    members = entry.texts("members", categories, "categories")
    if len({categories[member].holds for member in members}) > 1:
        raise entry.error("members", "a group cannot mix containers with loose things")
    name, many, synonyms = _names(key, entry)
    return Group(name, members, many, synonyms, bool(entry.get("uncountable", bool)))
