"""Read a planner's reply into a proposal. The checkers say whether it is right."""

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
from planproof.verifier.plans.steps import read_step

_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_WORD = re.compile(r"[\w-]+")
_FLUENT = r"\(?\s*[\w-]+(?:\s+[\w-]+)*\s*\)?"
_VALUE = re.compile(rf"\(\s*=\s*({_FLUENT})\s+(-?\d{{1,15}}(?:\.\d+)?)\s*\)")
_DENIAL = re.compile(r"\(\s*not\s*(\([^()]*\))\s*\)")


def read_reply(reply: Mapping[str, Any], form: Form, proposer: str) -> Proposal:
    """`reply` has the shape of `reply_shape`."""
    task = form.task
    faults: list[Finding] = []
    objects: dict[str, str] = {}
    boxes: dict[str, Box] = {}
    if form.asks_problem:
        objects, boxes = _objects(reply["objects"], form, faults)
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
        told = replace(told, objects={**told.objects, **objects})
        stated = _problem(reply["facts"], told, form, faults)
    steps = []
    step_boxes = []
    if form.asks_plan:
        for step, where in _steps(reply["plan"], boxes, form.names_freely, faults):
            steps.append(step)
            step_boxes.append(where)
    if not any(step_boxes):
        step_boxes = []
    remark = (reply.get("remark") or "").strip()
    return Proposal(
        And() if goal is None else goal,
        tuple(steps),
        form.asks_plan and reply["is_complete"],
        proposer,
        notes=(remark,) if remark else (),
        stated=stated,
        boxes=boxes,
        step_boxes=tuple(step_boxes),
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
            message = f"{name} has the type {kind!r}, which is none"
            faults.append(Finding("unknown-type", message, fix=fix))
        elif name in objects and form.names_freely:
            fix = "list each object once"
            faults.append(
                Finding("repeated-object", f"{name} is listed twice", fix=fix)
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
        fix = "give the bbox_2d of each that shows"
        faults.append(Finding("missing-box", "no object has a box", fix=fix))
    return objects, boxes


def _box(numbers: Sequence[float]) -> Box:
    x1, y1, x2, y2 = (round(min(max(number, -1e6), 1e6)) for number in numbers)
    return x1, y1, x2, y2


def _problem(
    texts: Sequence[str], told: Problem, form: Form, faults: list[Finding]
) -> Problem:
    domain = form.task.pack.domain
    facts = set(told.init)
    values = dict(told.values)
    denied: list[Fact | None] = []
    for given in texts:
        text = given.strip().lower()
        if denial := _DENIAL.fullmatch(text):
            denied.append(_words(denial[1]))
            continue
        valued = _VALUE.fullmatch(text)
        words = _words(valued[1] if valued else text)
        if fault := _fact_fault(text, words, bool(valued), told, form):
            faults.append(fault)
        elif words and valued:
            values[words] = float(valued[2])
        elif words and words[0] not in domain.derived:
            facts.add(words)
    for fact in denied:
        if fact and fact in facts:
            message = f"({' '.join(fact)}) is both true and false"
            faults.append(Finding("bad-fact", message, fix="list only what is true"))
    # An object that the model left out is one fault, and not one more for each fact
    # about it.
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
    """None also for a sentence, or anything else with punctuation in its names."""
    step = read_step(text)
    if step is None:
        return None
    words = (step.action, *step.args)
    if not all(map(_WORD.fullmatch, words)):
        return None
    return words


def _fact_fault(
    text: str, words: Fact | None, valued: bool, problem: Problem, form: Form
) -> Finding | None:
    def fault(reason: str, fix: str | None) -> Finding:
        message = f"{text[:200]!r} cannot be read: {reason}"
        return Finding("bad-fact", message, fix=fix, details={"text": text[:200]})

    if words is None:
        return fault("it is not a fact", "write it as (predicate object ...)")
    domain = form.task.pack.domain
    if valued:
        signatures, what = domain.functions, "function"
    else:
        signatures, what = domain.predicates, "predicate"
    name, *args = words
    if name not in signatures:
        fix = did_you_mean(name, signatures, f"{what}s")
        return fault(f"there is no {what} '{name}'", fix)
    signature = signatures[name]
    if len(args) != len(signature.parameters):
        wanted = counted(len(signature.parameters), "argument")
        return fault(f"'{name}' takes {wanted}", f"write it as {signature}")
    known = {**form.objects, **problem.objects}
    for arg in args:
        if arg not in known:
            fix = did_you_mean(arg, known, "objects")
            return fault(f"'{arg}' is not among the objects", fix)
    return None


def _steps(
    entries: Sequence[Any],
    boxed: Mapping[str, Box],
    needs_boxes: bool,
    faults: list[Finding],
) -> Iterator[tuple[Step, dict[str, Box]]]:
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, str):
            text, given = entry, []
        else:
            text, given = entry["step"], entry.get("bbox_2d", [])
        words = _words(text.lower())
        if words is None:
            message = f"step {number} cannot be read: {text[:200]!r}"
            fix = "write it as (action object ...)"
            faults.append(Finding("garbled-step", message, number, fix=fix))
            # It keeps its place, so that the later steps keep their numbers.
            yield Step("-".join(_NAME.findall(text.lower()))[:60] or "blank"), {}
            continue
        step = Step(words[0], words[1:])
        shown = [name for name in step.args if name in boxed]
        boxes = _step_boxes(step, shown, given)
        lacking = [name for name in shown if name not in boxes]
        if needs_boxes and lacking:
            message = f"step {number}, {step}, has no box for {lacking[0]}"
            fix = "give one box for each argument"
            faults.append(Finding("missing-box", message, number, fix=fix))
        yield step, boxes


def _step_boxes(
    step: Step, shown: Sequence[str], given: Sequence[Sequence[float]]
) -> dict[str, Box]:
    """A model gives a box for each argument, or only for those in the picture."""
    for names in (step.args, shown):
        if len(names) == len(given):
            pairs = zip(names, given, strict=True)
            return {name: _box(box) for name, box in pairs if box}
    return {}
