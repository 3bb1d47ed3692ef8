"""Read a planner's reply into a proposal. Whether it is right is for the checkers to say."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from planproof.domains.thing_description.literals import with_literals
from planproof.llm.planner.form import Form
from planproof.llm.planner.goal import read_goal
from planproof.llm.task import Proposal
from planproof.perception.scene import Box
from planproof.verifier import And, Fact, Finding, InputError, Problem, Step
from planproof.verifier.finding import counted, did_you_mean

_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_CALL = r"\(?\s*([\w-]+)((?:\s+[\w-]+)*)\s*\)?"
_STEP = re.compile(rf"{_CALL}|([\w-]+)\(([\w\s,-]*)\)")
_VALUE = re.compile(rf"\(\s*=\s*{_CALL}\s+(-?\d{{1,15}}(?:\.\d+)?)\s*\)")
_DENIAL = re.compile(r"\(\s*not\s*(\([^()]*\))\s*\)")


def read_reply(reply: Mapping[str, Any], form: Form, proposer: str) -> Proposal:
    """`reply` has the shape of `reply_shape`."""
    task, faults = form.task, list[Finding]()
    objects, boxes = (
        _objects(reply["objects"], form, faults) if form.asks_problem else ({}, {})
    )
    if not form.names_freely:
        form = replace(form, chosen=frozenset(objects))
    goal = task.goal
    if goal is None:
        try:
            known = with_literals(task.pack, task.problem, reply["goal"]).objects
            goal = read_goal(reply["goal"], task.pack.domain, {**objects, **known})
        except InputError as error:
            faults.append(error.finding)
    stated = None
    if form.asks_problem:
        told = form.told(task.problem if goal is None else task.problem_for(goal))
        stated = _problem(
            reply["facts"],
            replace(told, objects={**told.objects, **objects}),
            form,
            faults,
        )
    steps = list(
        _steps(
            reply["plan"] if form.asks_plan else (), boxes, form.names_freely, faults
        )
    )
    return Proposal(
        And() if goal is None else goal,
        tuple(step for step, _ in steps),
        form.asks_plan and reply["is_complete"],
        proposer,
        notes=(remark,) if (remark := (reply.get("remark") or "").strip()) else (),
        stated=stated,
        boxes=boxes,
        step_boxes=tuple(where for _, where in steps)
        if any(where for _, where in steps)
        else (),
        faults=tuple(dict.fromkeys(faults)),
        readable=goal is not None,
    )


def read_steps(texts: Sequence[str]) -> tuple[tuple[Step, ...], tuple[Finding, ...]]:
    """With a fault for each text that is no step."""
    faults: list[Finding] = []
    return tuple(step for step, _ in _steps(texts, {}, False, faults)), tuple(faults)


def _objects(
    entries: Sequence[Any], form: Form, faults: list[Finding]
) -> tuple[dict[str, str], dict[str, Box]]:
    domain = form.task.pack.domain
    objects: dict[str, str] = {}
    boxes: dict[str, Box] = {}
    for given in entries:
        entry: Mapping[str, Any] = {"name": given} if isinstance(given, str) else given
        name = entry["name"].strip().lower()
        kind = entry.get("type", form.objects.get(name, "object")).strip().lower()
        if not _NAME.fullmatch(name) and name not in form.objects:
            fix = "use a letter, then letters, digits, '_' or '-'"
            faults.append(
                Finding("bad-name", f"{name!r} cannot be an object's name", fix=fix)
            )
        elif kind not in (*domain.types, "object"):
            fix = did_you_mean(kind, domain.types, "types")
            faults.append(
                Finding(
                    "unknown-type",
                    f"{name} has the type {kind!r}, which is none",
                    fix=fix,
                )
            )
        elif name in objects and form.names_freely:
            faults.append(
                Finding(
                    "repeated-object",
                    f"{name} is listed twice",
                    fix="list each object once",
                )
            )
        elif name in domain.constants and domain.constants[name] != kind:
            message = (
                f"{name} is already the domain's name for a {domain.constants[name]}"
            )
            faults.append(Finding("bad-name", message, fix=f"call the object {name}_1"))
        elif name not in domain.constants:
            objects[name] = kind
            if entry.get("bbox_2d"):
                boxes[name] = _box(entry["bbox_2d"])
            elif name in form.shown and form.names_freely:
                faults.append(
                    Finding("missing-box", f"{name} has no box", fix="give its bbox_2d")
                )
    if objects and not boxes and form.names_freely and not form.shown:
        faults.append(
            Finding(
                "missing-box",
                "no object has a box",
                fix="give the bbox_2d of each that shows",
            )
        )
    return objects, boxes


def _box(numbers: Sequence[float]) -> Box:
    x1, y1, x2, y2 = (round(min(max(number, -1e6), 1e6)) for number in numbers)
    return x1, y1, x2, y2


def _problem(
    texts: Sequence[str], told: Problem, form: Form, faults: list[Finding]
) -> Problem:
    domain = form.task.pack.domain
    facts, values = set(told.init), dict(told.values)
    denied: list[Fact | None] = []
    for text in (each.strip().lower() for each in texts):
        if denial := _DENIAL.fullmatch(text):
            denied.append(_words(denial[1]))
            continue
        valued = _VALUE.fullmatch(text)
        words = (valued[1], *valued[2].split()) if valued else _words(text)
        if fault := _misfit(text, words, bool(valued), told, form):
            faults.append(fault)
        elif words and valued:
            values[words] = float(valued[3])
        elif words and words[0] not in domain.derived:
            facts.add(words)
    for text in (f"({' '.join(fact)})" for fact in denied if fact and fact in facts):
        faults.append(
            Finding(
                "bad-fact",
                f"{text} is both true and false",
                fix="list only what is true",
            )
        )
    # An object that the model left out is one fault, and not one more for each fact about it.
    declared = (told.objects.keys() | domain.constants.keys()).issuperset
    return replace(
        told,
        init=frozenset(fact for fact in facts if declared(fact[1:])),
        values={
            fluent: value for fluent, value in values.items() if declared(fluent[1:])
        },
        unknown=frozenset(fact for fact in told.unknown if declared(fact[1:])),
    )


def _words(text: str) -> Fact | None:
    match = _STEP.fullmatch(text)
    return match and (
        match[1] or match[3],
        *(match[2] or match[4] or "").replace(",", " ").split(),
    )


def _misfit(
    text: str, words: Fact | None, valued: bool, problem: Problem, form: Form
) -> Finding | None:
    domain = form.task.pack.domain
    signatures, what = (
        (domain.functions, "function") if valued else (domain.predicates, "predicate")
    )
    known = {**form.objects, **problem.objects}
    if words is None:
        reason, fix = "it is not a fact", "write it as (predicate object ...)"
    elif words[0] not in signatures:
        reason, fix = (
            f"there is no {what} '{words[0]}'",
            did_you_mean(words[0], signatures, f"{what}s"),
        )
    elif len(words) - 1 != len(parameters := signatures[words[0]].parameters):
        reason = f"'{words[0]}' takes {counted(len(parameters), 'argument')}"
        fix = f"write it as {signatures[words[0]]}"
    elif stranger := next((name for name in words[1:] if name not in known), None):
        reason, fix = (
            f"'{stranger}' is not among the objects",
            did_you_mean(stranger, known, "objects"),
        )
    else:
        return None
    return Finding(
        "bad-fact",
        f"{text[:200]!r} cannot be read: {reason}",
        fix=fix,
        details={"text": text[:200]},
    )


def _steps(
    entries: Sequence[Any],
    boxed: Mapping[str, Box],
    needs_boxes: bool,
    faults: list[Finding],
) -> Iterator[tuple[Step, dict[str, Box]]]:
    for number, entry in enumerate(entries, 1):
        text, given = (
            (entry, [])
            if isinstance(entry, str)
            else (entry["step"], entry.get("bbox_2d", []))
        )
        words = _words(text.strip().lower())
        if words is None:
            message, fix = (
                f"step {number} cannot be read: {text[:200]!r}",
                "write it as (action object ...)",
            )
            faults.append(Finding("garbled-step", message, number, fix=fix))
            # It keeps its place, so that the later steps keep their numbers.
            yield Step("-".join(_NAME.findall(text.lower()))[:60] or "blank"), {}
            continue
        step = Step(words[0], words[1:])
        shown = [name for name in step.args if name in boxed]
        names = (
            step.args
            if len(given) == len(step.args)
            else shown
            if len(given) == len(shown)
            else ()
        )
        boxes = {
            name: _box(box) for name, box in zip(names, given, strict=False) if box
        }
        if needs_boxes and (lacking := [name for name in shown if name not in boxes]):
            message = f"step {number}, {step}, has no box for {lacking[0]}"
            faults.append(
                Finding(
                    "missing-box", message, number, fix="give one box for each argument"
                )
            )
        yield step, boxes
