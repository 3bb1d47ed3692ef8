"""The server back end against scripted servers, and what the in-process one says before it loads anything."""

import base64
import io
import json
import sys
import threading
import traceback

import pytest
from PIL import Image

from planproof.llm.backend import Message, ModelError, Request
from planproof.llm.model import Settings, open_model

SCHEMA = {"type": "object", "required": ["a"]}
REQUEST = Request("planner", (Message("user", "Plan."),), SCHEMA)
GOOD = '{"a": 1}'
KEY = "sk-made/up-0123456789"


def error(status, message, **headers):
    return status, {"error": {"message": message}}, headers


def in_turn(*replies):
    left = iter(replies)
    return lambda _: next(left)


def failure(spec, **settings):
    with pytest.raises(ModelError) as raised:
        open_model(spec, Settings(**settings)).ask(REQUEST)
    return raised.value


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("planproof.llm.backends.chat.sleep", taken.append)
    monkeypatch.delenv("PLANPROOF_API_KEY", raising=False)
    return taken


def test_the_request_carries_the_settings_the_picture_and_the_schema(chat_server):
    server = chat_server(lambda _: GOOD)
    model = open_model(server.url, Settings(temperature=0.5, top_p=0.9, seed=7, max_tokens=99))
    message = Message("user", "Plan \ud800", (Image.new("RGBA", (3, 2)),))
    assert model.ask(Request("planner", (message,), SCHEMA)).value == {"a": 1}
    (body,) = server.requests
    assert [body[key] for key in ("temperature", "top_p", "seed", "max_tokens")] == [0.5, 0.9, 7, 99]
    assert body["response_format"]["json_schema"]["schema"] == SCHEMA
    picture, text = body["messages"][0]["content"]
    sent = Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].partition(",")[2])))
    assert (sent.size, sent.getpixel((0, 0)), text["text"]) == ((3, 2), (255, 255, 255), "Plan \ufffd")
    assert (model.usage.calls, model.usage.prompt_tokens, model.usage.completion_tokens) == (1, 100, 10)


def test_the_model_is_chosen_from_the_servers_list(chat_server):
    default = "Qwen/Qwen3-VL-8B-Instruct"
    assert open_model(chat_server(None, models=["other", default]).url).name == default
    server = chat_server(None, models=["alpha", "beta"])
    assert open_model(server.url.removeprefix("http://"), Settings(name="beta")).name == "beta"
    assert "alpha, beta" in str(failure(server.url))
    assert "did you mean 'alpha'" in str(failure(server.url, name="alpah"))
    assert server.requests == []


def test_a_server_without_a_list_is_tried_with_one_token(chat_server):
    server = chat_server(lambda _: "Hi", models=(404, "Not Found"))
    assert open_model(server.url, Settings(name="mine")).name == "mine"
    assert [body["max_tokens"] for body in server.requests] == [1]


def test_a_wrong_address_fails_at_once(chat_server):
    server = chat_server(None)
    assert f"try {server.url}" in str(failure(server.url.removesuffix("/v1")))
    assert "a web page" in str(failure(chat_server(None, models=(200, "<html>")).url))
    server.stop()
    assert "cannot be reached (3 attempts)" in str(failure(server.url))


@pytest.mark.parametrize(
    ("reply", "kind", "attempts"),
    [
        (error(401, "no"), "unauthorized", 1),
        (error(404, "The model `x` does not exist."), "unknown-model", 1),
        (error(400, "the request exceeds the available context size"), "context-overflow", 1),
        (error(500, "image input is not supported - you may need to provide the mmproj"), "text-only", 1),
        (error(400, "bad \x1b[2J"), "rejected", 1),
        (error(429, "slow down"), "rate-limit", 3),
        (error(200, "overloaded"), "server-error", 3),
        ((502, "<html>Bad Gateway</html>"), "server-error", 3),
        (None, "unreachable", 3),
        ((200, "<html></html>"), "not-an-api", 1),
        ((200, {"choices": []}), "no-choices", 1),
        (error(307, "", Location="/elsewhere"), "redirect", 1),
        ({"content": None, "refusal": "I will not."}, "refusal", 1),
        ({"content": None, "reasoning": GOOD}, "only-reasoning", 1),
    ],
)
def test_each_failure_says_what_to_do(chat_server, reply, kind, attempts):
    server = chat_server(lambda _: reply)
    finding = failure(server.url).finding
    assert (finding.kind, len(server.requests)) == (kind, attempts)
    assert finding.fix and finding.message.isprintable()


def test_pauses_grow_and_heed_the_server_within_a_bound(chat_server, pauses):
    waits = [error(429, "wait", **{"Retry-After": seconds}) for seconds in (9, 9999)]
    server = chat_server(in_turn(None, error(503, "loading"), *waits, GOOD))
    assert open_model(server.url, Settings(retries=4)).ask(REQUEST).value == {"a": 1}
    assert pauses == [0.5, 1, 9, 30]


def test_a_silent_server_is_given_up(chat_server):
    over = threading.Event()
    server = chat_server(lambda _: over.wait() and None)
    assert failure(server.url, timeout=0.3, retries=0).finding.kind == "timeout"
    over.set()


def test_thinking_that_uses_up_the_tokens_is_a_cut_off(chat_server):
    server = chat_server(lambda _: {"content": None, "reasoning": "Hm", "finish_reason": "length"})
    assert open_model(server.url).ask(REQUEST).fault.kind == "cut-off"


def test_a_rejected_schema_goes_into_the_prompt_from_then_on(chat_server):
    server = chat_server(in_turn(error(400, "response_format is not supported"), GOOD, "{}"))
    model = open_model(server.url)
    assert model.ask(REQUEST).value == {"a": 1}
    assert model.ask(REQUEST).fault.kind == "off-schema"
    assert ["response_format" in body for body in server.requests] == [True, False, False]
    assert '"required":["a"]' in server.requests[2]["messages"][0]["content"]


def test_the_token_limit_is_fitted_to_the_server(chat_server):
    full = "This model's maximum context length is 4096 tokens and your request has 3000 input tokens"
    server = chat_server(in_turn(error(400, full), error(400, "Use 'max_completion_tokens' instead."), GOOD))
    assert open_model(server.url).ask(REQUEST).value == {"a": 1}
    assert server.requests[2]["max_completion_tokens"] == 1096


def test_a_key_is_sent_and_never_shown(chat_server, monkeypatch):
    monkeypatch.setenv("PLANPROOF_API_KEY", KEY)
    server = chat_server(in_turn(f"your key is {KEY}", error(401, f"{KEY} and query-secret are wrong")))
    model, exchanges = open_model(server.url + "?token=query-secret"), []
    model.listeners.append(exchanges.append)
    answer = model.ask(REQUEST)
    with pytest.raises(ModelError) as raised:
        model.ask(REQUEST)
    trace = "".join(traceback.format_exception(raised.value))
    shown = json.dumps([answer.text, exchanges[0].to_json(), model.describe(), trace])
    assert KEY not in shown and "query-secret" not in shown
    path, headers = server.seen[-1]
    assert (path, headers["Authorization"]) == ("/v1/chat/completions?token=query-secret", f"Bearer {KEY}")


def test_openais_variables_are_used_only_by_name(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    server = chat_server(None)
    open_model(server.url)
    open_model(server.url, Settings(api_key_env="OPENAI_API_KEY"))
    assert [str(headers).count(KEY) for _, headers in server.seen] == [0, 1]
    assert failure(server.url, api_key_env="PLANPROOF_UNSET").finding.kind == "no-key"


def test_a_password_in_the_url_is_refused_unseen(chat_server):
    server = chat_server(None)
    refusal = failure(server.url.replace("//", "//me:hunter2@"))
    assert (refusal.finding.kind, "hunter2" in str(refusal), server.seen) == ("bad-address", False, [])


def test_loopback_goes_past_a_proxy(chat_server, monkeypatch):
    proxy, server = chat_server(None), chat_server(None)
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert (open_model(server.url).name, proxy.seen) == ("scripted", [])


def test_a_local_model_that_cannot_be_is_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install '.[transformers]'" in str(failure("someone/model"))
    assert "config.json" in str(failure(str(tmp_path)))
    assert "is not a folder" in str(failure(str(tmp_path / "absent")))
    assert "llama-server" in str(failure("model.gguf"))
    assert "--model-name" in str(failure("someone/model", name="x"))
