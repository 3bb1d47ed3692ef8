"""Where a pack keeps its files.

`lint` imports this on every run, so it does without pathlib.
"""

import os
import re

from planproof.domains.locate import DOMAIN_FILE

EXAMPLES = "examples"
CASES = "cases.jsonl"
DESCRIPTION = "domain.toml"


def beside(domain_file: str, *names: str) -> str | None:
    """A file or folder of the pack, if it is there.

    Other PDDL files in a pack's folder are not the pack.
    """
    folder, name = os.path.split(domain_file)
    path = os.path.join(folder, *names)
    if name == DOMAIN_FILE and os.path.exists(path):
        return path
    return None


def example_problems(domain_file: str) -> list[str]:
    folder = beside(domain_file, EXAMPLES)
    if folder is None or not os.path.isdir(folder):
        return []
    return _pddl_files(folder)


def _pddl_files(folder: str) -> list[str]:
    paths = []
    for name in sorted(os.listdir(folder)):
        if name.lower().endswith(".pddl") and not name.startswith("."):
            paths.append(os.path.join(folder, name))
    return paths


def expectation(problem_text: str) -> str | None:
    """The word after `; expect:`, which should be `solvable` or `unsolvable`."""
    match = re.search(r";\s*expect:[ \t]*(\S*)", problem_text, re.IGNORECASE)
    if match is None:
        return None
    return match[1].lower().rstrip(".,")
