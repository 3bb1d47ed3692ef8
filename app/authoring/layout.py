"""Where a pack keeps its files. `lint` imports this on every run, so it does without pathlib."""

import os
import re

from planproof.domains.locate import DOMAIN_FILE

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
    names = sorted(name for name in os.listdir(folder) if name.lower().endswith(".pddl") and name[0] != ".")
    return [os.path.join(folder, name) for name in names]


def expectation(problem_text: str) -> str | None:
    """The word after `; expect:` in a problem, which should be `solvable` or `unsolvable`."""
    match = re.search(r";\s*expect:[ \t]*(\S*)", problem_text, re.IGNORECASE)
    return match[1].lower().rstrip(".,") if match else None
