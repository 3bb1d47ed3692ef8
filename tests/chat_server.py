"""A scripted OpenAI-compatible server on loopback, which the `chat_server` fixture starts."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ChatServer(ThreadingHTTPServer):
    """`reply(body)` scripts each chat completion. It returns one of:

    - a string: the reply's text;
    - a dict: the message's fields (`content`, `refusal`, `reasoning`), perhaps `finish_reason`, `usage`;
    - `(status, body)` or `(status, body, headers)`: the HTTP response, as JSON unless `body` is a string;
    - None: the connection is dropped.

    `models` is a list of names, or such a response. `requests` holds the chat requests' bodies, and `seen`
    the path and headers of every request.
    """

    def __init__(self, reply, models=("scripted",), owner="someone"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.reply, self.models, self.owner = reply, models, owner
        self.requests, self.seen, self.errors = [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        models = self.server.models
        if self.is_for("/v1/models"):
            if models and isinstance(models[0], int):
                self.respond(*models)
            else:
                self.respond(
                    200,
                    {
                        "object": "list",
                        "data": [{"id": name, "owned_by": self.server.owner} for name in models],
                    },
                )

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.is_for("/v1/chat/completions"):
            return
        self.server.requests.append(body)
        try:
            reply = self.server.reply(body)
        except Exception as error:
            self.server.errors.append(error)
            reply = 400, {"error": {"message": "the test's script raised"}}
        if isinstance(reply, tuple):
            self.respond(*reply)
        elif reply is not None:
            message = {"role": "assistant"} | ({"content": reply} if isinstance(reply, str) else reply)
            choice = {"index": 0, "finish_reason": message.pop("finish_reason", "stop"), "message": message}
            usage = message.pop("usage", {"prompt_tokens": 100, "completion_tokens": 10})
            self.respond(200, {"model": body["model"], "choices": [choice], "usage": usage})

    def is_for(self, route):
        self.server.seen.append((self.path, self.headers))
        if self.path.partition("?")[0] != route:
            self.respond(404, {"detail": "Not Found"})
            return False
        return True

    def respond(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        kind = "text/html" if isinstance(body, str) else "application/json"
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": kind, "Content-Length": len(data), **(headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
