"""Where a pack keeps its files. `lint` imports this on every run, so it does without pathlib."""

import os
import re

from planproof.domains.locate import DOMAIN_FILE
from planproof.verifier.files.text import read_text

EXAMPLES, CASES, DESCRIPTION = "examples", "cases.jsonl", "domain.toml"


def beside(domain_file: str, *names: str) -> str | None:
    """A file or folder of the pack, if it is there. Other PDDL files in a pack's folder are not the pack."""
    folder, name = os.path.split(domain_file)
    path = os.path.join(folder, *names)
    return path if name == DOMAIN_FILE and os.path.exists(path) else None


def example_problems(domain_file: str) -> list[str]:
    folder = beside(domain_file, EXAMPLES)
    if folder is None or not os.path.isdir(folder):
        return []
    names = sorted(
        name
        for name in os.listdir(folder)
        if name.lower().endswith(".pddl") and name[0] != "."
    )
    return [os.path.join(folder, name) for name in names]


def problems_beside(domain_file: str, domain_text: str) -> list[str]:
    """The PDDL files in the domain's folder, but for other domains and the problems that name those."""
    folder = os.path.dirname(domain_file)
    names = sorted(
        name
        for name in os.listdir(folder)
        if name.lower().endswith(".pddl") and name[0] != "."
    )
    paths = [os.path.join(folder, name) for name in names]
    texts = {path: read_text(path) for path in paths if os.path.isfile(path)}
    domains = {
        path: name
        for path, text in texts.items()
        if (name := _name_after("domain", text))
    }
    others = set(domains.values()) - {_name_after("domain", domain_text)}
    return [
        path
        for path, text in texts.items()
        if path != domain_file
        and path not in domains
        and _name_after(":domain", text) not in others
    ]


def _name_after(keyword: str, text: str) -> str | None:
    opening = r"\(\s*define\s*" if keyword == "domain" else ""
    match = re.search(
        rf"{opening}\(\s*{keyword}\s+([^\s()]+)", re.sub(";.*", "", text.lower())
    )
    return match[1] if match else None


def expectation(problem_text: str) -> str | None:
    """The word after `; expect:` in a problem, which should be `solvable` or `unsolvable`."""
    match = re.search(r";\s*expect:[ \t]*(\S*)", problem_text, re.IGNORECASE)
    return match[1].lower().rstrip(".,") if match else None
