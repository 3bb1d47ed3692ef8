"""What `solve` and `repair` share: the time limit, exit status and printed answer."""

import argparse
import math
import sys
from collections.abc import Iterable

from planproof.cli import NO, UNUSABLE, YES
from planproof.verifier.finding import counted
from planproof.verifier.pddl.conditions import number_text
from planproof.verifier.rendering import printable

STATUS = {
    "solved": YES,
    "valid": YES,
    "repaired": YES,
    "unsolvable": NO,
    "gave-up": NO,
    "unsupported": UNUSABLE,
}
HEADLINES = {
    "unsolvable": "proved unsolvable",
    "gave-up": "gave up",
    "unsupported": "cannot take this task",
}
EPILOG = (
    "Exit status: 0 a valid plan, 1 proved unsolvable or gave up, "
    "2 the input or set-up could not be used."
)


def add_planning_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EPILOG
    add = parser.add_argument
    add(
        "--time-limit",
        type=seconds,
        default=30.0,
        metavar="SECONDS",
        help="give up after (default: 30)",
    )
    add(
        "--json", action="store_true", help="print one JSON object, with the plan in it"
    )


def seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("expected a number of seconds above 0")


def size(steps: int, cost: float | None) -> str:
    text = counted(steps, "step")
    if cost is not None:
        text += f", cost {number_text(cost)}"
    return text


def show(plan: Iterable[str], remarks: Iterable[str]) -> None:
    """Standard output holds the plan alone, so that it can be piped or saved."""
    for line in plan:
        print(line)
    sys.stdout.flush()
    for remark in remarks:
        print(printable(remark), file=sys.stderr)
