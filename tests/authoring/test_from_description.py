import json
import socket

import pytest

from planproof import InputError, build_method, check_pack, lint, pack_from_description, plan, validate
from planproof.cli import main
from planproof.domains import load_pack

LAMP = {
    "@context": "https://www.w3.org/2022/wot/td/v1.1",
    "title": "Hall Lamp",
    "base": "http://lamp.invalid/secret",
    "properties": {
        "on": {"type": "boolean", "readOnly": True},
        "level": {"type": "integer", "minimum": 1, "maximum": 100},
        "mode": {"type": "string", "enum": ["Day", "night"], "default": "night"},
    },
    "actions": {
        "powerOn": {"description": "Lights it.", "forms": [{"href": "http://lamp.invalid/on"}]},
        "fade": {
            "input": {
                "type": "object",
                "properties": {
                    "to": {"tm:ref": "#/properties/level"},
                    "ms": {"type": "number", "minimum": 0},
                },
                "required": ["to"],
            }
        },
    },
}
BEHAVIOUR = {
    "power-on": {"precondition": "(not (on))", "effect": "(on)"},
    "fade": {"precondition": "(on)", "effect": "(assign (level) (value ?to))"},
}


@pytest.fixture
def described(tmp_path):
    def write(description):
        (tmp_path / "thing.td.json").write_text(json.dumps(description))
        return tmp_path / "thing.td.json"

    return write


def behaving(prompt):
    return next(reply for action, reply in BEHAVIOUR.items() if f"the action {action} needs" in prompt)


def test_every_real_description_gives_a_pack_without_errors_and_no_socket_is_opened(
    shared, tmp_path, monkeypatch
):
    monkeypatch.setattr(socket, "socket", None)
    files = sorted((shared / "wot").iterdir())
    assert len(files) == 38
    for number, file in enumerate(files):
        made = pack_from_description(file, tmp_path / str(number))
        kinds = [finding.kind for finding in lint(made.folder).findings if finding.severity != "note"]
        assert kinds == ["unwritten"] * len(json.loads(file.read_text()).get("actions", {})), file.name


def test_without_a_model_the_actions_are_flagged_and_the_ranges_hold(described, tmp_path, capsys):
    assert main(["domain", "from-td", str(described(LAMP)), "--out", str(tmp_path / "lamp")]) == 0
    assert "Write what these need and do: power-on, fade" in capsys.readouterr().out
    assert [each.kind for each in lint(tmp_path / "lamp").findings] == ["unwritten"] * 2
    assert check_pack(tmp_path / "lamp")
    assert "invalid" not in "".join(file.read_text() for file in (tmp_path / "lamp").rglob("*.*"))
    start = (tmp_path / "lamp/examples/start.pddl").read_text()
    problem = start.replace("(:goal (and))", "(:goal (and (= (level) 100) (mode day) (not (mode night))))")
    assert validate(tmp_path / "lamp", problem, "(set-level n100)\n(set-mode day)\n(fade n1 no-amount)").valid
    assert validate(tmp_path / "lamp", problem, "(set-level n0)").failure == "precondition"
    assert validate(tmp_path / "lamp", problem, "(fade no-amount n1)").failure == "precondition"


@pytest.mark.parametrize(
    ("program", "failure"),
    [
        ("power_on()\nfade(73, 0.5)\nset_mode('Day')", None),
        ("fade(73)", "precondition"),
        ("power_on()\nfade(173)", "precondition"),
        ("power_on()\nfade(7.3)", "precondition"),
        ("power_on()\nfade('bright')", "malformed"),
        ("power_on()\nfade(72)", "goal"),
    ],
)
def test_a_traced_plan_is_validated_on_the_pack_that_a_model_filled_in(
    described, scripted, tmp_path, program, failure
):
    made = pack_from_description(described(LAMP), tmp_path / "lamp", model=scripted(action_writer=behaving))
    assert (made.written, lint(made.folder).findings) == (("power-on", "fade"), ())
    model = scripted(goal_writer={"goal": [{"pddl": "(= (level) 73)"}]}, programmer=program)
    method = build_method("code", model, variant="program")
    result = plan(
        "Fade to 73",
        domain=made.folder,
        problem=made.folder / "examples/start.pddl",
        method=method,
        out=tmp_path / "out",
    )
    assert (result.outcome == "planned") == (failure is None)
    if failure is None:
        assert [*map(str, result.steps)] == ["(power-on)", "(fade n73 n0_5)", "(set-mode day)"]
        assert validate(made.folder, tmp_path / "out/problem.pddl", tmp_path / "out/plan.txt").valid


@pytest.mark.parametrize(
    "bad",
    [
        "nonsense",
        {"precondition": "(lit)", "effect": "(on)"},
        {"precondition": "(and (on) (not (on)))", "effect": "(on)"},
        {"precondition": "(and)", "effect": "(on)) (:action rogue :parameters () :effect (on)"},
    ],
)
def test_a_bad_behaviour_is_sent_back_and_else_left_unwritten(described, scripted, tmp_path, bad):
    model = scripted(action_writer=[bad, BEHAVIOUR["power-on"], bad])
    made = pack_from_description(described(LAMP), tmp_path / "lamp", model=model)
    assert (made.written, made.unwritten) == (("power-on",), ("fade",))
    assert "sent back" in model.backend.prompts("action_writer")[1]
    assert list(load_pack(made.folder).actions) == ["power-on", "fade", "set-level", "set-mode"]


def test_awkward_names_and_texts_stay_text(described, tmp_path):
    texts = {"description": 'a\n) (:action x) "q" \\ \x07 \ud800 ; lint: allow unwritten {b}'}
    schemas = [
        {"type": "boolean"},
        {"type": "number", "maximum": "{{MAX}}"},
        {"enum": [1, "1", "on", "ON", None, "é"]},
        7,
    ]
    names = [
        "and",
        "not",
        "value",
        "n1",
        "温度",
        "湿度",
        "1st",
        "a b",
        "a-b",
        "aB",
        "class",
        "",
        "text",
        "yes",
        "object",
    ]
    members = {name: schemas[index % 4] for index, name in enumerate(names)}
    actions = {name: texts | {"input": {"properties": members}} for name in [*names, "set and"]}
    made = pack_from_description(
        described({"title": "温度", **texts, "properties": members, "actions": actions}), tmp_path / "p"
    )
    assert [each.kind for each in lint(made.folder).findings if each.severity != "note"] == ["unwritten"] * 16
    assert len(load_pack(made.folder).actions) == 31


@pytest.mark.parametrize(
    ("description", "said"),
    [
        ([1, 2], "not a Thing Description"),
        ({"a": 1}, "not a Thing Description"),
        ({"actions": [1]}, "must be an object"),
    ],
)
def test_what_is_no_description_is_refused(described, tmp_path, description, said):
    with pytest.raises(InputError, match=said):
        pack_from_description(described(description), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_roundabout_range_is_kept_and_a_lost_one_is_reported(described, tmp_path):
    properties = {
        "level": {"type": ["integer", "null"], "minimum": 1, "maximum": "{{MAX}}"},
        "way": {"oneOf": [{"const": -1}, {"const": 1}]},
        "same": {"tm:ref": "#/properties/again"},
        "again": {"tm:ref": "#/properties/level"},
        "loop": {"tm:ref": "#/properties/loop"},
    }
    made = pack_from_description(described({"properties": properties}), tmp_path / "p")
    domain = load_pack(made.folder).domain
    assert ({"level", "same"} <= domain.functions.keys(), [*domain.constants]) == (
        True,
        ["way-minus-1", "way-1"],
    )
    assert made.findings[0].message == """the 'maximum' of 'level' is left out: "{{MAX}}\""""


def test_a_goal_may_name_a_new_text(described, scripted, tmp_path):
    made = pack_from_description(described({"properties": {"label": {"type": "string"}}}), tmp_path / "p")
    model = scripted(goal_writer={"goal": [{"pddl": "(label t-kitchen)"}]}, programmer="set_label('Kitchen')")
    method = build_method("code", model, variant="program")
    result = plan(
        "Label it Kitchen", domain=made.folder, problem=made.folder / "examples/start.pddl", method=method
    )
    assert [*map(str, result.steps)] == ["(set-label t-kitchen)"]
