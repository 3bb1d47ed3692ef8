"""Every schema of the published methods is taken by both back ends' grammar engines."""

import runpy
from pathlib import Path

import pytest

from planproof import plan
from planproof.llm.backend import Message, Request
from planproof.llm.model import Settings, open_model

METHODS = Path(__file__).parents[1] / "methods"


@pytest.mark.parametrize("back_end", ["smolvlm", "llama_server"])
def test_decoding_is_held_to_each_schema(back_end, request, scripted, tmp_path):
    flow = runpy.run_path(str(METHODS / "test_control_flow.py"))
    (tmp_path / "tower.pddl").write_text(runpy.run_path(str(METHODS / "conftest.py"))["TOWER"] % "(and)")
    script = scripted(
        **flow["scripts"](flow["GOOD"]) | {"planner": flow["planned"](flow["GOOD"]) | {"goal": ["(on a b)"]}}
    )
    for name in flow["ALL"]:
        plan("Put a on b", domain="blocks", problem=tmp_path / "tower.pddl", method=name, model=script)
    schemas = {role: asked.schema for role, _, asked in script.backend.requests if asked.schema}
    assert len(schemas) >= 12
    model = open_model(request.getfixturevalue(back_end), Settings(max_tokens=10))
    for role, schema in schemas.items():
        answer = model.ask(Request(role, (Message("user", "Hello"),), schema))
        first = next(iter(schema["properties"]))
        assert "".join(answer.text.removeprefix("```json").split()).startswith('{"' + first[:2]), (
            role,
            answer.text,
        )
