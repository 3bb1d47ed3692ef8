"""Settings, prompts, recording and replay, and the options that give them."""

import argparse
import json
import math
import shutil

import pytest
from PIL import Image

from planproof.cli.options.model import add_model_options, open_models
from planproof.llm.backend import Message, ModelError, Reply, Request
from planproof.llm.model import Model, Settings, replay_described, replay_model
from planproof.verifier import InputError


class Counter:
    name = "counter"
    count = 0

    def complete(self, request):
        self.count += 1
        return Reply(str(self.count), False, 5, 1, 0.25)


def request(text="Plan.\nNow.", color="red", kind="integer"):
    return Request("planner", (Message("user", text, (Image.new("RGB", (2, 2), color),)),), {"type": kind})


def recorded(model, *requests):
    lines = []
    model.listeners.append(lambda exchange: lines.append(json.dumps(exchange.to_json())))
    for each in requests:
        model.ask(each)
    return [json.loads(line) for line in lines]


@pytest.fixture
def own(tmp_path, monkeypatch):
    """An empty folder for a user's prompts, where the only built-in one is greeting.txt."""
    for name in ("ours", "own"):
        (tmp_path / name).mkdir()
    (tmp_path / "ours" / "greeting.txt").write_text("{% if name %}\nHello {{ name }}\n{% endif %}")
    monkeypatch.setattr("planproof.llm.templates.BUILT_IN", tmp_path / "ours")
    return tmp_path / "own"


@pytest.mark.parametrize(
    "bad",
    [{"temperature": math.nan}, {"top_p": 0}, {"seed": -1}, {"max_tokens": 1.5}, {"timeout": 0}, {"sead": 1}],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Settings.from_json(bad)


def test_a_key_in_place_of_its_variable_is_not_repeated():
    with pytest.raises(InputError) as raised:
        Settings(api_key_env="sk-made-up")
    assert "sk-made-up" not in str(raised.value)


def test_a_shape_takes_the_schemas_place_in_the_check():
    model = Model(Counter())
    assert model.ask(request(kind="string")).fault.kind == "off-schema"
    assert model.ask(request(kind="string"), shape={}).value == 2


def test_values_stay_text_in_a_prompt(own):
    assert Model(Counter()).prompt("greeting", name="<b>{{ 1 }}") == "Hello <b>{{ 1 }}\n"


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("greting.txt", "", "did you mean 'greeting.txt'"),
        ("greeting.txt", "\n{% if %}", "greeting.txt:2: "),
        ("greeting.txt", "\n\n{{ nmae }}", "greeting.txt:3: .*'nmae'.*its values are name"),
        ("greeting.txt", "{{ name.__class__.__mro__ }}", "greeting.txt:1: .*unsafe"),
        ("greeting.txt", "{% include '../ours/greeting.txt' %}", "greeting.txt:1: .*no prompt"),
    ],
)
def test_a_broken_prompt_is_located(own, file, text, words):
    (own / file).write_text(text)
    with pytest.raises(InputError, match=words):
        Model(Counter(), Settings(prompts=own)).prompt("greeting", name="you")


def test_a_replay_needs_only_what_was_stored(own):
    (own / "greeting.txt").write_text("Hi {{ name }}")
    model = Model(Counter(), Settings(prompts=own, seed=3))
    records = recorded(model, request(), request(color="blue"), request())
    shutil.rmtree(own)
    replay = replay_described(json.loads(json.dumps(model.describe())), records)
    assert [replay.ask(each).value for each in (request(), request(), request(color="blue"))] == [1, 3, 2]
    assert (replay.describe(), replay.usage) == (model.describe(), model.usage)
    assert replay.prompt("greeting", name="you") == "Hi you"
    with pytest.raises(ModelError, match="recorded 2 times"):
        replay.ask(request())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"text": "Plan.\nLater."}, "line 2 of message 1"),
        ({"color": "blue"}, "picture"),
        ({"kind": "null"}, "schema"),
    ],
)
def test_a_replay_says_how_a_request_differs(change, words):
    replay = replay_model(recorded(Model(Counter()), request()), "counter")
    with pytest.raises(ModelError, match=words):
        replay.ask(request(**change))


def test_a_damaged_record_is_named():
    (record,) = recorded(Model(Counter()), request())
    with pytest.raises(ModelError, match=r"reply 2 .* 'reply'"):
        replay_model([record, record | {"reply": None}], "counter")


def opened(*arguments):
    parser = argparse.ArgumentParser()
    add_model_options(parser)
    return open_models(parser.parse_args(arguments))


def test_options_need_a_model():
    assert opened() == (None, None)
    with pytest.raises(InputError, match="--temperature needs a model"):
        opened("--temperature", "0")


def test_the_critic_can_be_another_model_and_gets_no_other_servers_key(chat_server, monkeypatch):
    monkeypatch.setenv("PLANPROOF_API_KEY", "made-up-key")
    first, second = chat_server(None, models=["big", "small"]), chat_server(None)
    options = ["--model", first.url, "--model-name", "big", "--model-seed", "4"]
    assert opened(*options)[1] is None
    planner, critic = opened(*options, "--critic-model-name", "small")
    assert (planner.name, critic.name, critic.settings.seed) == ("big", "small", 4)
    assert opened(*options, "--critic-model", second.url)[1].name == "scripted"
    assert {headers["Authorization"] for _, headers in first.seen} == {"Bearer made-up-key"}
    assert {headers["Authorization"] for _, headers in second.seen} == {None}
