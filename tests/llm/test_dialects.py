"""What is sent to which server, and what a server's answers give away."""

import json

import pytest

from planproof.cli import main
from planproof.llm.backend import Message, ModelError, Request
from planproof.llm.model import Settings, open_model
from planproof.llm.replies.schemas import BOOLEAN, record, text

SCHEMA = record(why=text(20), same=BOOLEAN)
REQUEST = Request("critic", (Message("user", "Judge."),), SCHEMA)
GOOD = '{"why": "", "same": true}'


def refusal(message):
    return 400, {"error": {"message": message}}


def test_an_unknown_server_gets_no_sampling_and_a_strict_schema(chat_server):
    server = chat_server(lambda _: GOOD)
    open_model(server.url).ask(REQUEST)
    (body,) = server.requests
    assert not {"temperature", "top_p", "seed"} & body.keys()
    assert body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize("owner", ["vllm", "llamacpp"])
def test_a_server_that_is_known_to_take_it_gets_temperature_zero(chat_server, owner):
    server = chat_server(lambda _: GOOD, owner=owner)
    open_model(server.url).ask(REQUEST)
    assert (server.requests[0]["temperature"], "top_p" in server.requests[0]) == (0, False)


def test_a_setting_of_the_users_is_never_dropped(chat_server):
    server = chat_server(lambda _: refusal("Unsupported parameter: 'temperature' is not supported"))
    with pytest.raises(ModelError) as raised:
        open_model(server.url, Settings(temperature=0.2)).ask(REQUEST)
    assert raised.value.finding.fix == "leave out --temperature"


def test_bounds_go_if_the_server_refuses_them_and_strictness_stays(chat_server):
    def reply(body):
        is_bounded = "maxLength" in json.dumps(body["response_format"])
        return refusal("For 'string' type, property 'maxLength' is not supported") if is_bounded else GOOD

    server = chat_server(reply)
    assert open_model(server.url).ask(REQUEST).value["same"]
    assert server.requests[-1]["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize(("words", "counted"), [(3000, 2000), (4000, 4096)])
def test_a_prompt_that_was_cut_is_an_error(chat_server, words, counted):
    server = chat_server(lambda _: {"content": GOOD, "usage": {"prompt_tokens": counted}})
    with pytest.raises(ModelError) as raised:
        open_model(server.url).ask(Request("critic", (Message("user", "word " * words),), SCHEMA))
    assert raised.value.finding.kind == "prompt-cut"


def test_a_prompt_of_just_that_length_is_not(chat_server):
    def reply(body):
        return {"content": GOOD, "usage": {"prompt_tokens": len(json.dumps(body["messages"]).split()) + 93}}

    request = Request("critic", (Message("user", "word " * 4000),), SCHEMA)
    server = chat_server(reply)
    assert open_model(server.url).ask(request).value["same"]
    assert len(server.requests) == 2


@pytest.mark.parametrize("secret", ["ab+cd+ef+12345", "ab%2Bcd%2Bef/12345=="])
def test_a_secret_in_a_query_is_hidden_however_the_server_echoes_it(chat_server, secret):
    server = chat_server(lambda _: refusal(f"bad request to {server.seen[-1][0]}, key {secret}"))
    with pytest.raises(ModelError) as raised:
        open_model(f"{server.url}?key={secret}").ask(REQUEST)
    assert "12345" not in str(raised.value) + json.dumps(raised.value.finding.to_json())


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ([], ["Bearer first-key", None]),
        (["--api-key-env", "", "--api-key-env", "OTHER"], [None, "Bearer other-key"]),
    ],
)
def test_compare_gives_a_key_to_one_server_only(chat_server, tmp_path, monkeypatch, options, keys):
    monkeypatch.setenv("PLANPROOF_API_KEY", "first-key")
    monkeypatch.setenv("OTHER", "other-key")
    servers = [chat_server(lambda _: '{"objections": [], "approve": true}') for _ in range(2)]
    cases = str(tmp_path / "cases.jsonl")
    assert main(["cases", "blocks", "--count", "2", "--out", cases]) == 0
    models = [word for server in servers for word in ("--model", server.url)]
    assert main(["compare", cases, "--checker", "critic", *models, *options]) == 0
    assert [{headers["Authorization"] for _, headers in server.seen} for server in servers] == [
        {k} for k in keys
    ]
