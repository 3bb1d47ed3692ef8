"""What to do after a run that stopped before its end."""

from typing import NamedTuple

from planproof.record.reading import RunRecord


class Aftermath(NamedTuple):
    warning: str | None
    """About what the hand holds."""
    steps: list[str]


def aftermath(record: RunRecord) -> Aftermath | None:
    """None for a run that came to its own end with an empty hand."""
    started, finished, acted = (
        record.events[0],
        record.last("finished"),
        record.last("acted"),
    )
    has_arm = started.get("command") != "plan" and "problem" not in (
        started.get("settings") or {}
    )
    held = finished and finished.get("holding")
    was_stopped = acted is not None and acted["outcome"] == "stopped"
    is_interrupted = finished is not None and finished["reason"].startswith(
        "interrupted"
    )
    if finished and not (held or was_stopped or is_interrupted):
        return None
    if not has_arm:
        return Aftermath(None, ["Run the command again, with a new --out folder."])

    # A step has its line only once it ends, so any approved plan may have been begun.
    may_hold = was_stopped or (
        finished is None and record.last("plan-approved") is not None
    )
    warning = None
    if held:
        warning = f"The hand still holds {held}, and opening it drops that."
    elif may_hold:
        warning = "The hand may still hold something, and opening it drops that."
    if "scene" in (started.get("settings") or {}):
        return Aftermath(
            warning,
            ["This was a simulation. Run the command again, with a new --out folder."],
        )
    steps = []
    if finished is None:
        steps.append(
            "Make sure that the run has ended and the arm stands still, before you reach into the cell."
        )
    if warning:
        steps.append("Support what the hand holds, and open the hand in Desk.")
    steps.append(
        "Run the command again, with a new --out folder. It plans from a fresh look at the table."
    )
    return Aftermath(warning, steps)
