"""SmolVLM-256M through both back ends."""

import pytest
from PIL import Image, ImageDraw

from planproof.llm.backend import Message, ModelError, Request
from planproof.llm.model import Settings, open_model

COORDINATE = {"type": "integer", "minimum": 0, "maximum": 1000}
SCHEMA = {
    "type": "object",
    "properties": {
        "color": {"enum": ["blue", "green", "red"]},
        "name": {"anyOf": [{"type": "string", "pattern": "^[a-z][a-z0-9_]{0,10}$"}, {"const": 0}]},
        "box": {"type": "array", "items": COORDINATE, "minItems": 4, "maxItems": 4},
        "why": {"type": "string", "maxLength": 12},
    },
    "required": ["color", "name", "box", "why"],
    "additionalProperties": False,
}


@pytest.fixture(params=["smolvlm", "llama_server"])
def spec(request):
    return request.getfixturevalue(request.param)


def test_it_sees_a_picture_and_keeps_to_the_schema(spec, capfd):
    picture = Image.new("RGB", (320, 240), "white")
    ImageDraw.Draw(picture).ellipse((90, 50, 230, 190), "red")
    model = open_model(spec, Settings(max_tokens=120))
    question = Message("user", "What color is the circle? Reply in JSON.", (picture,))
    answer = model.ask(Request("planner", (question,), SCHEMA))
    assert (answer.fault, answer.value["color"]) == (None, "red")
    assert "SmolVLM-256M" in model.name
    assert 64 < model.usage.prompt_tokens < 128, "the picture is one tile"
    assert capfd.readouterr().out == ""


def test_the_token_limit_cuts_a_reply_off(spec):
    model = open_model(spec, Settings(max_tokens=3))
    answer = model.ask(Request("planner", (Message("user", "Describe a circle."),), SCHEMA))
    assert (answer.fault.kind, model.usage.completion_tokens) == ("cut-off", 3)


def test_a_request_beyond_the_context_is_explained(spec):
    with pytest.raises(ModelError) as raised:
        open_model(spec).ask(Request("planner", (Message("user", "1 2 3 " * 3000),)))
    assert raised.value.finding.kind == "context-overflow"


def test_a_wrong_name_gets_the_one_that_the_server_has(llama_server):
    with pytest.raises(ModelError, match="SmolVLM-256M"):
        open_model(llama_server, Settings(name="Qwen/Qwen3-VL-8B-Instruct"))
