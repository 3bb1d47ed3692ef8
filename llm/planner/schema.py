"""The JSON schema of a planner's reply, from the pack and the objects in view."""

from typing import Any

from planproof.llm.backend import Schema
from planproof.llm.planner import patterns
from planproof.llm.planner.form import Form
from planproof.llm.replies.schemas import BOOLEAN, NULL, any_of, array, record, text
from planproof.llm.task import BOX_SCALE
from planproof.verifier import Signature

LARGEST_COUNT = 12
_BOX = array({"type": "integer", "minimum": 0, "maximum": BOX_SCALE}, 4, 4)


def reply_schema(form: Form) -> Schema:
    """For decoding.

    Its fields are in the order of thought: what is there, what is wanted, what to do.
    """
    fields: dict[str, Schema] = {}
    if form.asks_problem:
        fields |= {"objects": _objects(form), "facts": _facts(form)}
    # A small model repeats an entry until its tokens run out, so the lists are bounded
    # where a scene allows.
    most_goals = most_steps = None
    if scene := form.task.scene:
        most_goals = len(scene.objects) + 1
        items = sum(not thing.holds for thing in scene.objects)
        most_steps = len(form.task.pack.domain.actions) * max(2, items)
    if form.asks_goal:
        fields["goal"] = array(any_of(_goal_entries(form)), most=most_goals)
    if form.asks_plan:
        fields["is_complete"] = BOOLEAN
        if steps := _steps(form):
            fields["plan"] = array(any_of(steps), most=most_steps)
        else:
            fields["plan"] = array(text(), most=0)
    return record(**fields, remark=text(200))


def reply_shape(form: Form) -> Schema:
    """For checking on our side.

    It leaves the names open, because the audit explains a wrong one better.
    """
    box = {
        "type": ["array", "null"],
        "items": {"type": "number"},
        "minItems": 4,
        "maxItems": 4,
    }
    step = {"type": ["string", "object"], "required": ["step"]}
    fields: dict[str, Any] = {}
    if form.asks_plan:
        plan = array(step | {"properties": {"step": text(), "bbox_2d": array(box)}})
        fields |= {"is_complete": BOOLEAN, "plan": plan}
    if form.asks_problem:
        thing: dict[str, Any] = {
            "properties": {"name": text(), "type": text(), "bbox_2d": box}
        }
        if form.names_freely:
            thing |= {"type": "object", "required": ["name", "type"]}
        else:
            thing |= {"type": ["string", "object"], "required": ["name"]}
        fields |= {"objects": array(thing), "facts": array(text())}
    if form.asks_goal:
        count = any_of(
            [
                {"const": "all"},
                {"type": "integer", "minimum": 1, "maximum": LARGEST_COUNT},
            ]
        )
        keys = {
            "how_many": count,
            "type": text(),
            "which": array(text()),
            "must": array(text(), 1),
        }
        entry = {"type": ["string", "object"], "properties": keys | {"pddl": text()}}
        fields["goal"] = array(
            entry | {"if": {"required": ["pddl"]}, "else": {"required": list(keys)}}
        )
    return {
        "type": "object",
        "properties": fields | {"remark": {"type": ["string", "null"]}},
        "required": list(fields),
    }


def _objects(form: Form) -> Schema:
    if form.names_freely:
        kind = {"enum": _types(form)}
        return array(
            record(
                name=patterns.matching([patterns.NAME]),
                type=kind,
                bbox_2d=any_of([_BOX, NULL]),
            )
        )
    if not form.shown:
        return array(text(), most=0)
    return array({"enum": list(form.shown)}, most=len(form.shown))


def _types(form: Form) -> list[str]:
    """The types that objects have: where the model names them, any."""
    if form.names_freely:
        types = [kind for kind in form.task.pack.domain.types if kind != "object"]
        return types or ["object"]
    return list(dict.fromkeys(form.objects.values()))


def _facts(form: Form) -> Schema:
    functions = form.task.pack.domain.functions
    predicates = [each for each in form.asked.values() if each.name not in functions]
    fluents = [each for each in form.asked.values() if each.name in functions]
    options = patterns.calls(form, predicates)
    for fluent in patterns.calls(form, fluents):
        options.append(rf"\(= {fluent} {patterns.NUMBER}\)")
    if form.names_freely:
        return patterns.list_matching(options)
    problem = form.task.problem
    measured = sum(map(form.is_asked, [*problem.init, *problem.values]))
    return patterns.list_matching(options, most=measured + len(form.shown))


def _goal_entries(form: Form) -> list[Schema]:
    domain = form.task.pack.domain
    static = []
    changing = []
    for predicate in domain.predicates.values():
        if predicate.name in domain.static_predicates:
            static.append(predicate)
        else:
            changing.append(predicate)
    entries = []
    if facts := patterns.signed(patterns.calls(form, changing)):
        entries.append(patterns.matching(facts))
    count = {"enum": ["all", *range(1, LARGEST_COUNT + 1)]}
    for kind in _types(form):
        which = patterns.signed(patterns.calls_about(form, static, kind))
        must = patterns.signed(patterns.calls_about(form, changing, kind))
        if must:
            lists = {
                "which": patterns.list_matching(which, most=4),
                "must": patterns.list_matching(must, 1, 3),
            }
            entries.append(record(how_many=count, type={"enum": [kind]}, **lists))
    return [*entries, record(pddl=text(800))]


def _steps(form: Form) -> list[Schema]:
    steps = []
    for action in form.task.pack.domain.actions.values():
        call = patterns.calls(form, [Signature(action.name, action.parameters)])
        if not call:
            continue
        if form.asks_problem and form.names_freely:
            count = len(action.parameters)
            boxes = array(any_of([_BOX, NULL]), count, count)
            steps.append(record(step=patterns.matching(call), bbox_2d=boxes))
        else:
            steps.append(record(step=patterns.matching(call)))
    return steps
