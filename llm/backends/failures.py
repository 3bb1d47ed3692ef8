"""The ways in which a server fails, and what to do about each."""

import json
import re
from collections.abc import Mapping

from planproof.llm.backend import ModelError
from planproof.llm.backends.address import EXAMPLE, Address, Secrets
from planproof.llm.replies.reading import well_formed
from planproof.llm.settings import DEFAULT_MODEL, Settings
from planproof.verifier import InputError

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|max(imum)?[ _]model[ _]len|prompt is too long",
    re.I,
)
_NO_IMAGES = re.compile(
    r"mmproj|not a multimodal|at most 0 image|(image|vision).{0,40}support|support.{0,40}image",
    re.I,
)
_CONTEXT = re.compile(r"maximum context length is (\d{1,9})")
_PROMPT = re.compile(r"(\d{1,9}) (?:input tokens|in the messages)")
SHORTEST_REPLY = 256


class Failure(Exception):
    """`said` may hold a secret, so a failure is never raised out of the back end, or chained."""

    def __init__(self, kind: str, said: str, status: int | None = None) -> None:
        super().__init__(kind)
        self.kind, self.said, self.status = kind, said, status
        self.retry_after = 0.0
        self.attempts = 1

    @classmethod
    def of_response(
        cls, status: int, body: str, headers: Mapping[str, str]
    ) -> "Failure":
        said = _complaint(body)
        if status in (401, 403):
            kind = "unauthorized"
        elif 300 <= status < 400:
            kind, said = "redirect", headers.get("location", "").partition("?")[0]
        elif status in (404, 405):
            kind = (
                "unknown-model" if re.search(r"\bmodel\b", said, re.I) else "not-an-api"
            )
        elif status == 429:
            kind = "rate-limit"
        elif _OVERFLOW.search(said):
            kind = "context-overflow"
        elif _NO_IMAGES.search(said):
            kind = "text-only"
        else:
            kind = (
                "server-error" if status >= 500 or status in (200, 408) else "rejected"
            )
        failure = cls(kind, said, status)
        if re.fullmatch(r"\d+(\.\d+)?", pause := headers.get("retry-after", "")):
            failure.retry_after = float(pause)
        return failure

    @property
    def may_pass(self) -> bool:
        return self.kind in ("unreachable", "timeout", "rate-limit", "server-error")

    def rejects(self, *fields: str) -> bool:
        return self.kind in ("rejected", "server-error") and any(
            f in self.said.lower() for f in fields
        )

    def room(self, limit: int) -> int | None:
        """A token limit that fits. vLLM refuses a prompt if the longest reply allowed would overflow."""
        context, prompt = _CONTEXT.search(self.said), _PROMPT.search(self.said)
        if self.kind != "context-overflow" or not context or not prompt:
            return None
        room = int(context[1]) - int(prompt[1])
        if "at least" in self.said:
            room = min(
                room, limit // 2
            )  # It stopped counting once the prompt was too long.
        return room if SHORTEST_REPLY <= room < limit else None


def _complaint(body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        return "a web page" if body.lstrip().startswith("<") else body
    for key in ("error", "message", "detail"):
        if isinstance(found, dict) and found.get(key):
            found = found[key]
    return found if isinstance(found, str) else json.dumps(found)


def _refused_setting(failure: Failure, settings: Settings) -> str | None:
    for name in ("temperature", "top_p"):
        if getattr(settings, name) is not None and failure.rejects(name):
            return f"leave out --{name.replace('_', '-')}"
    return None


def explain(
    failure: Failure, address: Address, settings: Settings, secrets: Secrets
) -> InputError:
    # Hidden before it is shortened, or the start of a key could stay.
    words = " ".join(well_formed(secrets.hidden(failure.said)).split())
    said = "".join(letter for letter in words[:400] if letter.isprintable())
    said = ": ".join(
        filter(None, [f"HTTP {failure.status}" if failure.status else "", said])
    )
    variable = settings.api_key_env
    versioned = re.search(r"/v\d", address.path)
    what, fix = {
        "unreachable": (
            "cannot be reached",
            f"check the address and that the server is up; `vllm serve {DEFAULT_MODEL}` starts one",
        ),
        "timeout": ("gave no answer in time", "raise --timeout, or lower --max-tokens"),
        "unauthorized": (
            "wants a valid key",
            f"export it as {variable}, or name its variable with --api-key-env"
            if variable
            else "a key goes to one server only: name this one's variable with --critic-api-key-env,"
            " or in compare with an --api-key-env for each --model",
        ),
        "redirect": ("redirects elsewhere", "give that address if you trust it"),
        "not-an-api": (
            "does not answer like an OpenAI-compatible API",
            f"check the port and the path, and give --model-name if it lists no models; {EXAMPLE}"
            if versioned
            else f"try {address.shown}/v1",
        ),
        "unknown-model": ("does not have the model", "check --model-name"),
        "rate-limit": (
            "takes no more requests for now",
            "wait, check the quota, or raise --retries",
        ),
        "context-overflow": (
            "has too short a context for this request",
            "lengthen it (vLLM: --max-model-len, llama.cpp: --ctx-size), or lower --max-tokens",
        ),
        "prompt-cut": (
            "dropped part of the prompt to fit its context",
            "lengthen it (Ollama: OLLAMA_CONTEXT_LENGTH=16384 ollama serve)",
        ),
        "text-only": (
            "takes no images",
            "serve a vision-language model; llama.cpp also needs --mmproj",
        ),
        "server-error": (
            "failed",
            "see the server's log; if it is still loading, wait or raise --retries",
        ),
        "rejected": (
            "rejected the request",
            _refused_setting(failure, settings) or "see the server's log",
        ),
        "no-choices": (
            "sent no reply in its answer",
            "check that it serves a chat model, and see its log",
        ),
        "refusal": (
            "refused to answer",
            "reword the instruction, or use another model",
        ),
        "only-reasoning": (
            "sent reasoning but no answer",
            "for an Instruct model, start the server without --reasoning-parser",
        ),
    }[failure.kind]
    attempts = f" ({failure.attempts} attempts)" if failure.attempts > 1 else ""
    message = f"the server at {address.shown} {what}{attempts}" + (
        f": {said}" if said else ""
    )
    return ModelError.of(failure.kind, message, fix=fix)
