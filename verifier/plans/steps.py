"""One step or fact from its text: a name and its arguments."""

import re

from planproof.verifier.pddl.problem import Step

# Left to `re` to compile on first use, since a plain plan needs neither.
_AS_IN_PDDL = r"\(?([^()]*+)\)?"
_AS_A_CALL = r"([^\s(),]++)\(([^()]*+)\)"


def read_step(text: str) -> Step | None:
    """From `(on a b)`, `on a b` or `on(a, b)`. None if the text is anything else."""
    text = text.strip()
    if call := re.fullmatch(_AS_A_CALL, text):
        return step_of(f"{call[1]} {call[2].replace(',', ' ')}")
    listed = re.fullmatch(_AS_IN_PDDL, text)
    if listed and listed[1].strip():
        return step_of(listed[1])
    return None


def step_of(names: str) -> Step:
    """From one name or more, with spaces between them."""
    action, *args = names.split()
    return Step(action, tuple(args))
