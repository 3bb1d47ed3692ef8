from planproof.llm.backend import Message, Request
from planproof.llm.model import open_model, replay_described


def test_a_reply_comes_through(chat_server):
    server = chat_server(lambda body: '```json\n{"a": 1}\n```')
    model, records = open_model(server.url), []
    model.listeners.append(lambda exchange: records.append(exchange.to_json()))
    request = Request("planner", (Message("user", "hi"),), {"type": "object"})
    assert model.ask(request).value == {"a": 1}
    assert replay_described(model.describe(), records).ask(request).value == {"a": 1}
