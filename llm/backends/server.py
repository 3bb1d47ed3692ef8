"""A model behind an OpenAI-compatible server."""

import json
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import openai

from planproof.llm.backend import Message, ModelError, Reply, Request
from planproof.llm.backends.address import Address, Secrets, read_key
from planproof.llm.backends.chat import pause, with_schema_in_prompt
from planproof.llm.backends.dialect import Dialect
from planproof.llm.backends.failures import Failure, explain
from planproof.llm.backends.truncation import is_at_a_limit, is_too_few
from planproof.llm.backends.wire import message_json, read_completion
from planproof.llm.settings import DEFAULT_MODEL, Settings
from planproof.verifier import InputError
from planproof.verifier.finding import did_you_mean

LISTING_TIME = 20.0


def _headers(key: str | None) -> dict[str, Any]:
    """Left alone, the client would add what it finds in OpenAI's own variables."""
    headers: dict[str, Any] = {}
    for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n"):
        if ":" in line:
            headers[line.partition(":")[0].strip()] = openai.omit
    headers["OpenAI-Organization"] = openai.omit
    headers["OpenAI-Project"] = openai.omit
    headers["Authorization"] = f"Bearer {key}" if key else openai.omit
    return headers


class Server:
    def __init__(self, url: str, settings: Settings) -> None:
        self.address = Address.of(url)
        self._settings = settings
        key = read_key(settings.api_key_env)
        self._secrets = Secrets(key, self.address)
        self._headers = _headers(key)
        self._client = openai.OpenAI(
            base_url=self.address.shown,
            api_key="unused",
            max_retries=0,
            default_query=dict(self.address.query),
            # A redirect would take the pictures to a host that the user did not name.
            http_client=openai.DefaultHttpxClient(
                trust_env=not self.address.is_loopback, follow_redirects=False
            ),
        )
        self._dialect = Dialect()
        self._served = self._choose_model()
        self.name = self._secrets.hidden(self._served, shortest=8)

    def _choose_model(self) -> str:
        wanted = self._settings.name
        try:
            listing = self._call(
                self._client.models.with_raw_response.list, LISTING_TIME
            )
        except Failure as failure:
            if (
                failure.status not in (404, 405)
                or wanted is None
                or not self.address.path
            ):
                raise self._error(failure) from None
            # Some gateways list nothing. One token shows whether the address and the
            # name are right.
            self._served = wanted
            self._complete(Request("probe", (Message("user", "Hello"),)), 1)
            return wanted
        entries = listing.get("data")
        if not isinstance(entries, list):
            raise self._error(
                Failure("not-an-api", "its answer is not a list of models")
            )
        models = [each for each in entries if isinstance(each, dict)]
        names = [each["id"] for each in models if isinstance(each.get("id"), str)]
        self._dialect = Dialect.of_owners([each.get("owned_by") for each in models])
        return self._choose_among(names)

    def _choose_among(self, names: list[str]) -> str:
        wanted = self._settings.name
        if wanted is None and len(names) == 1:
            return names[0]
        if (wanted or DEFAULT_MODEL) in names:
            return wanted or DEFAULT_MODEL
        if not names:
            message = "lists no models"
            fix = "load one there"
        elif wanted is None:
            message = "has several models"
            fix = f"choose with --model-name: {did_you_mean('', names, 'models')}"
        else:
            message = f"has no model '{wanted}'"
            fix = did_you_mean(wanted, names, "models")
        message = f"the server at {self.address.shown} {message}"
        raise ModelError.of(
            "unknown-model",
            self._secrets.hidden(message),
            fix=self._secrets.hidden(fix),
        )

    def complete(self, request: Request) -> Reply:
        reply = self._complete(request, self._settings.max_tokens)
        if reply.prompt_tokens and self._was_cut(request, reply.prompt_tokens):
            said = f"it read only {reply.prompt_tokens} of its tokens"
            raise self._error(Failure("prompt-cut", said))
        return reply

    def _was_cut(self, request: Request, counted: int) -> bool:
        if is_too_few(counted, request.messages):
            return True
        if not is_at_a_limit(counted):
            return False
        # It may have that length by chance. Then a longer prompt is counted as longer.
        *earlier, last = request.messages
        padded = replace(last, text=last.text + " and so on" * 20)
        longer = replace(request, messages=(*earlier, padded))
        try:
            again = self._complete(longer, 1).prompt_tokens
        except InputError:
            return False
        return again is not None and again <= counted

    def _complete(self, request: Request, limit: int) -> Reply:
        started = time.monotonic()
        dialect = self._dialect
        while True:
            body = self._body(request, dialect) | {dialect.limit_field: limit}
            try:
                create = self._client.chat.completions.with_raw_response.create
                data = self._call(create, self._settings.timeout, **body)
                reply = read_completion(data, time.monotonic() - started, self._secrets)
            except Failure as failure:
                if (other := dialect.after(failure, body)) is not None:
                    dialect = other
                elif room := failure.room(limit):
                    limit = room
                else:
                    raise self._error(failure) from None
            else:
                self._dialect = dialect  # A change is kept only once it has helped.
                return reply

    def _body(self, request: Request, dialect: Dialect) -> dict[str, Any]:
        settings = self._settings
        response_format = dialect.response_format(request.schema)
        messages = request.messages
        if not response_format:
            messages = with_schema_in_prompt(request)
        temperature = settings.temperature
        if temperature is None:
            temperature = dialect.temperature
        optional = {
            "temperature": temperature,
            "top_p": settings.top_p,
            "seed": settings.seed,
            "response_format": response_format,
        }
        body = {"model": self._served, "messages": [*map(message_json, messages)]}
        return body | {
            key: value for key, value in optional.items() if value is not None
        }

    def _call(
        self, method: Callable[..., Any], seconds: float, **body: Any
    ) -> dict[str, Any]:
        seconds = min(seconds, self._settings.timeout)
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._attempt(method, seconds, body)
            except Failure as failure:
                failure.attempts = attempt
                if not failure.may_pass or attempt > self._settings.retries:
                    raise
                pause(attempt, failure.retry_after)

    def _attempt(
        self, method: Callable[..., Any], seconds: float, body: dict[str, Any]
    ) -> dict[str, Any]:
        outcome: Future[str] = Future()

        def send() -> None:
            try:
                outcome.set_result(
                    method(**body, timeout=seconds, extra_headers=self._headers).text
                )
            except Exception as error:
                outcome.set_exception(error)

        # The client's limit is on each read, which a server that trickles blanks never
        # reaches.
        threading.Thread(target=send, daemon=True).start()
        try:
            text = outcome.result(seconds)
        except (TimeoutError, openai.APITimeoutError):
            raise Failure("timeout", f"{seconds:g} s") from None
        except openai.APIStatusError as error:
            response = error.response
            raise Failure.of_response(
                response.status_code, response.text, response.headers
            ) from None
        except openai.APIError as error:
            raise Failure("unreachable", str(error.__cause__ or error)) from None
        return _read_body(text)

    def _error(self, failure: Failure) -> InputError:
        return explain(failure, self.address, self._settings, self._secrets)


def _read_body(text: str) -> dict[str, Any]:
    """Of a response whose status says success, which some servers give to
    errors too.
    """
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        if text.lstrip().startswith("<"):
            raise Failure("not-an-api", "its answer is a web page")
        raise Failure("not-an-api", "its answer is not a JSON object")
    if data.get("error") and not data.get("choices"):
        raise Failure.of_response(200, text, {})
    return data
