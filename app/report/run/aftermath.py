"""What to do after a run that stopped before its end."""

from typing import NamedTuple

from planproof.record.reading import RunRecord

_RUN_AGAIN = "Run the command again, with a new --out folder."


class Aftermath(NamedTuple):
    warning: str | None
    """About what the hand holds."""
    steps: list[str]


def aftermath(record: RunRecord) -> Aftermath | None:
    """None for a run that came to its own end with an empty hand."""
    started = record.events[0]
    settings = started.get("settings") or {}
    finished = record.last("finished")
    acted = record.last("acted")
    held = finished and finished.get("holding")
    was_stopped = acted is not None and acted["outcome"] == "stopped"
    is_interrupted = finished and finished["reason"].startswith("interrupted")
    if finished and not (held or was_stopped or is_interrupted):
        return None
    has_arm = started.get("command") != "plan" and "problem" not in settings
    if not has_arm:
        return Aftermath(None, [_RUN_AGAIN])

    # A step has its line only once it ends, so any approved plan may have been begun.
    may_have_begun = finished is None and record.last("plan-approved") is not None
    warning = None
    if held:
        warning = f"The hand still holds {held}, and opening it drops that."
    elif was_stopped or may_have_begun:
        warning = "The hand may still hold something, and opening it drops that."
    if "scene" in settings:
        return Aftermath(warning, [f"This was a simulation. {_RUN_AGAIN}"])
    steps = []
    if finished is None:
        steps.append(
            "Make sure that the run has ended and the arm stands still, before you"
            " reach into the cell."
        )
    if warning:
        steps.append("Support what the hand holds, and open the hand in Desk.")
    steps.append(f"{_RUN_AGAIN} It plans from a fresh look at the table.")
    return Aftermath(warning, steps)
