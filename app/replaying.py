"""Do a recorded `run` or `plan` again, with the recorded replies in place of its models."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from planproof import events
from planproof.llm.model import replay_described
from planproof.llm.task import Proposer, TaskChecker
from planproof.methods.catalogue import CHECKERS
from planproof.methods.method import build_method
from planproof.perception.detectors.choice import BUILT_IN
from planproof.plan_result import PlanResult
from planproof.planning import plan
from planproof.record.reading import read_record
from planproof.run_result import RunResult
from planproof.running import run
from planproof.settings import Limits
from planproof.verifier import InputError
from planproof.verifier.files.json_files import read_json_lines

_COMMON = {
    "domain": str,
    "scene": str,
    "state": str,
    "seed": int,
    "detector": str,
    "cell": str,
    "given": list,
}
_SETTINGS: dict[str, dict[str, type]] = {
    "run": _COMMON
    | {"disturb": list, "dry_run": bool, "problem": str, "fail_rate": float},
    "plan": _COMMON | {"image": str, "camera": str, "problem": str, "rounds": int},
}


def replay(
    folder: str | PathLike[str],
    *,
    command: events.Command | None = None,
    proposer: Proposer | str | None = None,
    checkers: Sequence[TaskChecker | str] = (),
    out: str | PathLike[str] | None = None,
    listeners: Sequence[events.Listener] = (),
) -> RunResult | PlanResult:
    """The input files are read again from their recorded paths. `command` refuses a record of the other.

    A record never chooses code to run, so a proposer or checker of your own has to be passed again.
    """
    folder = Path(folder)
    record = read_record(folder)
    started = record.events[0]
    recorded = started.get("command", "run")
    if recorded != (command or recorded) or recorded not in ("run", "plan"):
        raise InputError.of(
            "bad-option",
            f"this is a record of {recorded!r}",
            folder,
            fix=f"use planproof {recorded}",
        )
    settings, described = (
        _part(started, key, dict, folder) or {} for key in ("settings", "models")
    )
    if recorded == "run" and "world" in settings:
        raise InputError.of(
            "bad-option", "a run in a world of your own cannot be replayed", folder
        )
    if recorded == "run" and not settings.keys() & {"scene", "problem"}:
        fix = "plan on one of its frames: planproof plan INSTRUCTION --camera FOLDER/looks/01/frame0"
        raise InputError.of(
            "bad-option", "only a run in the simulator can be replayed", folder, fix=fix
        )
    log = folder / "replies.jsonl"
    replies = (
        [reply for _, reply in read_json_lines(log, "bad-run-folder", torn=True)]
        if log.exists()
        else []
    )
    planner, critic = (
        role in described and replay_described(described[role], replies)
        for role in ("planner", "critic")
    )
    name = _part(settings, "method", str, folder)
    options = _part(settings, "options", dict, folder) or {}
    built_in = [
        each
        for each in _part(options, "with", list, folder) or ()
        if str(each) in CHECKERS
    ]
    method = build_method(
        name,
        planner or None,
        critic or None,
        proposer,
        [*built_in, *(each for each in checkers if each not in built_in)],
        repair=settings.get("repair") is not False,
        validator=options.get("validator") is not False,
        variant=_part(options, "variant", str, folder),
        given_class=_part(options, "given_class", str, folder),
    )
    if method.proposer.name != started.get("proposer"):
        message = f"the recorded proposer is {started.get('proposer')!r}, not {method.proposer.name!r}"
        raise InputError.of(
            "bad-option", message, folder, fix="pass the same --proposer"
        )
    if method.own_checkers != (own := settings.get("checkers", [])):
        message = (
            f"the recorded checkers of one's own are {own}, not {method.own_checkers}"
        )
        raise InputError.of(
            "bad-option", message, folder, fix="pass the same --checker options"
        )
    given = {
        key: _part(settings, key, kind, folder)
        for key, kind in _SETTINGS[recorded].items()
    }
    arguments = {key: value for key, value in given.items() if value is not None}
    arguments.setdefault("detector", BUILT_IN)
    for key in arguments.keys() & {
        "domain",
        "scene",
        "image",
        "camera",
        "problem",
        "cell",
    }:
        there = Path(str(started.get("directory", "")), arguments[key])
        if there.exists() and there.resolve() != Path(arguments[key]).resolve():
            arguments[key] = there
    if (camera := arguments.get("camera", "sim")) != "sim" and not Path(
        camera
    ).is_dir():
        raise InputError.of(
            "bad-option",
            f"the recorded camera {str(camera)!r} is no frame folder",
            folder,
        )
    arguments |= {"method": method, "out": out, "listeners": listeners}
    chosen = [event.get("english") for event in record.all("goal-chosen")]
    arguments["vouch"] = lambda _, goals: next(
        (goal for goal in goals if goal in chosen), None
    )
    if recorded == "plan":
        return plan(started["instruction"], **arguments)
    limits: dict[str, Any] = {
        key: _part(settings, key, int, folder) or usual
        for key, usual in vars(Limits()).items()
    }
    return run(started["instruction"], limits=Limits(**limits), **arguments)


def _part(whole: dict[str, Any], key: str, kind: type, folder: Path) -> Any:
    if not isinstance(value := whole.get(key), kind | None):
        raise InputError.of(
            "bad-run-folder",
            f"the 'started' event has no usable {key!r}",
            folder / "events.jsonl",
        )
    return value
