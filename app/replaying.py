"""Do a recorded `run` or `plan` again, with the recorded replies in place of its
models.
"""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from planproof import events
from planproof.llm.model import Model, replay_described
from planproof.llm.task import Proposer, TaskChecker
from planproof.methods.catalogue import CHECKERS
from planproof.methods.method import Method, build_method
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
_PATHS = ("domain", "scene", "image", "camera", "problem", "cell")


def replay(
    folder: str | PathLike[str],
    *,
    command: events.Command | None = None,
    proposer: Proposer | str | None = None,
    checkers: Sequence[TaskChecker | str] = (),
    out: str | PathLike[str] | None = None,
    listeners: Sequence[events.Listener] = (),
) -> RunResult | PlanResult:
    """The input files are read again from their recorded paths.

    `command` refuses a record of the other.

    A record never chooses code to run, so a proposer or checker of your own has to be
    passed again.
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
    settings = _part(started, "settings", dict, folder) or {}
    described = _part(started, "models", dict, folder) or {}
    if recorded == "run":
        _check_simulated(settings, folder)
    models = _recorded_models(described, folder)
    method = _recorded_method(settings, models, proposer, checkers, folder)
    _check_same_plug_ins(method, started.get("proposer"), settings, folder)

    arguments = _recorded_arguments(recorded, settings, folder)
    _locate_inputs(arguments, str(started.get("directory", "")), folder)
    chosen = [event.get("english") for event in record.all("goal-chosen")]

    def vouch(instruction: str, goals: Sequence[str]) -> str | None:
        for goal in goals:
            if goal in chosen:
                return goal
        return None

    arguments |= {"method": method, "out": out, "listeners": listeners, "vouch": vouch}
    if recorded == "plan":
        return plan(started["instruction"], **arguments)
    limits: dict[str, Any] = {
        key: _part(settings, key, int, folder) or usual
        for key, usual in vars(Limits()).items()
    }
    return run(started["instruction"], limits=Limits(**limits), **arguments)


def _check_simulated(settings: dict[str, Any], folder: Path) -> None:
    if "world" in settings:
        message = "a run in a world of your own cannot be replayed"
        raise InputError.of("bad-option", message, folder)
    if not settings.keys() & {"scene", "problem"}:
        message = "only a run in the simulator can be replayed"
        fix = (
            "plan on one of its frames: "
            "planproof plan INSTRUCTION --camera FOLDER/looks/01/frame0"
        )
        raise InputError.of("bad-option", message, folder, fix=fix)


def _recorded_models(described: dict[str, Any], folder: Path) -> dict[str, Model]:
    """By role. Each answers from the recorded replies."""
    log = folder / "replies.jsonl"
    replies = []
    if log.exists():
        lines = read_json_lines(log, "bad-run-folder", torn=True)
        replies = [reply for _, reply in lines]
    models: dict[str, Model] = {}
    for role in ("planner", "critic"):
        if role in described:
            models[role] = replay_described(described[role], replies)
    return models


def _recorded_method(
    settings: dict[str, Any],
    models: dict[str, Model],
    proposer: Proposer | str | None,
    checkers: Sequence[TaskChecker | str],
    folder: Path,
) -> Method:
    name = _part(settings, "method", str, folder)
    options = _part(settings, "options", dict, folder) or {}
    named = _part(options, "with", list, folder) or ()
    built_in = [each for each in named if str(each) in CHECKERS]
    others = [each for each in checkers if each not in built_in]
    return build_method(
        name,
        models.get("planner"),
        models.get("critic"),
        proposer,
        [*built_in, *others],
        repair=settings.get("repair") is not False,
        validator=options.get("validator") is not False,
        variant=_part(options, "variant", str, folder),
        given_class=_part(options, "given_class", str, folder),
    )


def _check_same_plug_ins(
    method: Method, proposer: object, settings: dict[str, Any], folder: Path
) -> None:
    if method.proposer.name != proposer:
        message = f"the recorded proposer is {proposer!r}, not {method.proposer.name!r}"
        fix = "pass the same --proposer"
        raise InputError.of("bad-option", message, folder, fix=fix)
    own = settings.get("checkers", [])
    if method.own_checkers != own:
        message = (
            f"the recorded checkers of one's own are {own}, not {method.own_checkers}"
        )
        fix = "pass the same --checker options"
        raise InputError.of("bad-option", message, folder, fix=fix)


def _recorded_arguments(
    command: str, settings: dict[str, Any], folder: Path
) -> dict[str, Any]:
    arguments: dict[str, Any] = {"detector": BUILT_IN}
    for key, kind in _SETTINGS[command].items():
        value = _part(settings, key, kind, folder)
        if value is not None:
            arguments[key] = value
    return arguments


def _locate_inputs(arguments: dict[str, Any], directory: str, folder: Path) -> None:
    """The recorded paths are relative to the `directory` that the command ran in."""
    for key in arguments.keys() & _PATHS:
        there = Path(directory, arguments[key])
        if there.exists() and there.resolve() != Path(arguments[key]).resolve():
            arguments[key] = there
    camera = arguments.get("camera", "sim")
    if camera != "sim" and not Path(camera).is_dir():
        message = f"the recorded camera {str(camera)!r} is no frame folder"
        raise InputError.of("bad-option", message, folder)


def _part(whole: dict[str, Any], key: str, kind: type, folder: Path) -> Any:
    if not isinstance(value := whole.get(key), kind | None):
        raise InputError.of(
            "bad-run-folder",
            f"the 'started' event has no usable {key!r}",
            folder / "events.jsonl",
        )
    return value
