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
    r"mmproj|not a multimodal|at most 0 image"
    r"|(image|vision).{0,40}support|support.{0,40}image",
    re.I,
)
_CONTEXT = re.compile(r"maximum context length is (\d{1,9})")
_PROMPT = re.compile(r"(\d{1,9}) (?:input tokens|in the messages)")
SHORTEST_REPLY = 256

# For each kind of failure: what the server did, and the usual fix.
_EXPLANATIONS = {
    "unreachable": (
        "cannot be reached",
        "check the address and that the server is up; "
        f"`vllm serve {DEFAULT_MODEL}` starts one",
    ),
    "timeout": ("gave no answer in time", "raise --timeout, or lower --max-tokens"),
    "unauthorized": (
        "wants a valid key",
        "a key goes to one server only: name this one's variable with"
        " --critic-api-key-env, or in compare with an --api-key-env for each --model",
    ),
    "redirect": ("redirects elsewhere", "give that address if you trust it"),
    "not-an-api": (
        "does not answer like an OpenAI-compatible API",
        "check the port and the path, and give --model-name if it lists no models; "
        f"{EXAMPLE}",
    ),
    "unknown-model": ("does not have the model", "check --model-name"),
    "rate-limit": (
        "takes no more requests for now",
        "wait, check the quota, or raise --retries",
    ),
    "context-overflow": (
        "has too short a context for this request",
        "lengthen it (vLLM: --max-model-len, llama.cpp: --ctx-size), "
        "or lower --max-tokens",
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
    "rejected": ("rejected the request", "see the server's log"),
    "no-choices": (
        "sent no reply in its answer",
        "check that it serves a chat model, and see its log",
    ),
    "refusal": ("refused to answer", "reword the instruction, or use another model"),
    "only-reasoning": (
        "sent reasoning but no answer",
        "for an Instruct model, start the server without --reasoning-parser",
    ),
}


class Failure(Exception):
    """`said` may hold a secret, so a failure is never raised out of the back end, or
    chained.
    """

    def __init__(self, kind: str, said: str, status: int | None = None) -> None:
        super().__init__(kind)
        self.kind = kind
        self.said = said
        self.status = status
        self.retry_after = 0.0
        self.attempts = 1

    @classmethod
    def of_response(
        cls, status: int, body: str, headers: Mapping[str, str]
    ) -> "Failure":
        said = _complaint(body)
        kind = _kind_of(status, said)
        if kind == "redirect":
            said = headers.get("location", "").partition("?")[0]
        failure = cls(kind, said, status)
        if re.fullmatch(r"\d+(\.\d+)?", pause := headers.get("retry-after", "")):
            failure.retry_after = float(pause)
        return failure

    @property
    def may_pass(self) -> bool:
        return self.kind in ("unreachable", "timeout", "rate-limit", "server-error")

    def rejects(self, *fields: str) -> bool:
        if self.kind not in ("rejected", "server-error"):
            return False
        return any(field in self.said.lower() for field in fields)

    def room(self, limit: int) -> int | None:
        """A token limit that fits. vLLM refuses a prompt if the longest reply allowed
        would overflow.
        """
        context, prompt = _CONTEXT.search(self.said), _PROMPT.search(self.said)
        if self.kind != "context-overflow" or not context or not prompt:
            return None
        room = int(context[1]) - int(prompt[1])
        if "at least" in self.said:
            # It stopped counting once the prompt was too long.
            room = min(room, limit // 2)
        if SHORTEST_REPLY <= room < limit:
            return room
        return None


def _kind_of(status: int, said: str) -> str:
    if status in (401, 403):
        return "unauthorized"
    if 300 <= status < 400:
        return "redirect"
    if status in (404, 405):
        if re.search(r"\bmodel\b", said, re.I):
            return "unknown-model"
        return "not-an-api"
    if status == 429:
        return "rate-limit"
    if _OVERFLOW.search(said):
        return "context-overflow"
    if _NO_IMAGES.search(said):
        return "text-only"
    if status >= 500 or status in (200, 408):
        return "server-error"
    return "rejected"


def _complaint(body: str) -> str:
    try:
        found = json.loads(body)
    except (ValueError, RecursionError):
        if body.lstrip().startswith("<"):
            return "a web page"
        return body
    for key in ("error", "message", "detail"):
        if isinstance(found, dict) and found.get(key):
            found = found[key]
    if isinstance(found, str):
        return found
    return json.dumps(found)


def explain(
    failure: Failure, address: Address, settings: Settings, secrets: Secrets
) -> InputError:
    what, usual_fix = _EXPLANATIONS[failure.kind]
    message = f"the server at {address.shown} {what}"
    if failure.attempts > 1:
        message += f" ({failure.attempts} attempts)"
    if failure.status:
        message += f": HTTP {failure.status}"
    if said := _quotable(failure.said, secrets):
        message += f": {said}"
    fix = _particular_fix(failure, address, settings) or usual_fix
    return ModelError.of(failure.kind, message, fix=fix)


def _quotable(said: str, secrets: Secrets) -> str:
    # Hidden before it is shortened, or the start of a key could stay.
    words = " ".join(well_formed(secrets.hidden(said)).split())
    return "".join(letter for letter in words[:400] if letter.isprintable())


def _particular_fix(
    failure: Failure, address: Address, settings: Settings
) -> str | None:
    """Where the address or the settings point to something better than the usual."""
    variable = settings.api_key_env
    if failure.kind == "unauthorized" and variable:
        return f"export it as {variable}, or name its variable with --api-key-env"
    if failure.kind == "not-an-api" and not re.search(r"/v\d", address.path):
        return f"try {address.shown}/v1"
    if failure.kind == "rejected":
        for name in ("temperature", "top_p"):
            if getattr(settings, name) is not None and failure.rejects(name):
                return f"leave out --{name.replace('_', '-')}"
    return None
