"""BDDL looks like a PDDL problem, and is taken for one."""

import re

from planproof.verifier.finding import InputError
from planproof.verifier.reader.syntax import Source

_SIGNS = re.compile(
    r"\(\s*:(?:language|regions|fixtures|obj_of_interest)\b"
    r"|\w\.n\.\d\d_\d|\(\s*:domain\s+(?:igibson|omnigibson|robosuite)\b"
)


def check_not_bddl(source: Source) -> None:
    """For a file that could not be read. Raises `InputError`."""
    if source.name.lower().endswith(".bddl") or _SIGNS.search(source.code):
        message = (
            "this is BDDL, the task language of BEHAVIOR and LIBERO, and not PDDL\n"
            "a simulator judges its facts, and it has no actions to check a plan by"
        )
        fix = "write the task in PDDL; 'planproof bench libero' runs LIBERO's own"
        raise InputError.of("unsupported", message, source.name, fix=fix)
