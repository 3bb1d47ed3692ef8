"""A model as its users see it: prompts in, checked answers out, and every exchange
counted and announced.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import cache
from typing import Any

from planproof.llm.backend import Backend, ModelError, Reply, Request, Schema
from planproof.llm.recording import Exchange, Replay
from planproof.llm.replies.reading import Answer, read_reply, well_formed
from planproof.llm.settings import Settings
from planproof.llm.templates import Templates, read_prompts

__all__ = [
    "Answer",
    "Exchange",
    "Model",
    "Settings",
    "Usage",
    "open_model",
    "replay_described",
    "replay_model",
]

SIDE_BY_SIDE = 8
WORDING = 3
"""It goes up when the built-in prompts or schemas change, so that a replay can allow
for that.
"""
_DEFAULTS = Settings()
_ADDRESS = re.compile(
    r"[a-z][a-z0-9+.-]*://|(localhost|[\w.@:-]+:\d+|\[[0-9a-f:]+\](:\d+)?)(/|$)",
    re.IGNORECASE,
)


@dataclass
class Usage:
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0

    def count(self, reply: Reply | Exchange) -> None:
        self.calls += 1
        self.prompt_tokens += reply.prompt_tokens or 0
        self.completion_tokens += reply.completion_tokens or 0
        self.seconds += reply.seconds

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"seconds": round(self.seconds, 3)}


class Model:
    def __init__(
        self,
        backend: Backend,
        settings: Settings = _DEFAULTS,
        *,
        spec: str | None = None,
        own_prompts: Mapping[str, str] | None = None,
    ) -> None:
        """`spec` says where the model is, for the record.

        `own_prompts` stand in for the settings' folder.
        """
        self.backend = backend
        self.settings = settings
        self.spec = spec
        self.usage = Usage()
        self.listeners: list[Callable[[Exchange], None]] = []
        self._templates = _templates(settings, own_prompts)

    @property
    def name(self) -> str:
        return self.backend.name

    def twin(self) -> "Model":
        """The same model with a count and listeners of its own, for one of several
        threads.
        """
        twin = Model.__new__(Model)
        vars(twin).update(vars(self), usage=Usage(), listeners=[])
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the model for itself, once."""
        if self.spec is None:
            raise ModelError.of(
                "bad-option",
                f"another machine cannot open {self.name!r}",
                fix="use open_model",
            )
        return _reopened, (self.spec, self.settings, tuple(self._templates.own.items()))

    def describe(self) -> dict[str, Any]:
        """What to store with a run.

        With the recorded exchanges it is all that `replay_described` needs.
        """
        return {
            "spec": self.spec,
            "name": self.name,
            "settings": self.settings.to_json(),
            "prompts": dict(self._templates.own),
            "wording": WORDING,
        }

    def prompt(self, template_name: str, /, **values: Any) -> str:
        return self._templates.render(template_name, values)

    def ask(self, request: Request, shape: Schema | None = None) -> Answer:
        """Raises `ModelError` if no reply comes, and never for what a reply says.

        The reply is checked against `shape`, if given, in place of the request's
        schema. A looser one lets through what a later check can explain better.
        """
        return self.ask_each([request], shape)[0]

    def ask_each(
        self, requests: Sequence[Request], shape: Schema | None = None
    ) -> list[Answer]:
        """A server is asked side by side.

        The exchanges are counted and announced in the requests' order.
        """
        requests = [_well_formed(request) for request in requests]
        is_served = (
            self.spec is not None
            and is_address(self.spec)
            and not isinstance(self.backend, Replay)
        )
        if len(requests) < 2 or not is_served:
            return [
                self._answer(request, self.backend.complete(request), shape)
                for request in requests
            ]
        pool = ThreadPoolExecutor(SIDE_BY_SIDE)
        try:
            replies = pool.map(self.backend.complete, requests)
            return [
                self._answer(each, reply, shape)
                for each, reply in zip(requests, replies, strict=True)
            ]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _answer(self, request: Request, reply: Reply, shape: Schema | None) -> Answer:
        reply = replace(reply, text=well_formed(reply.text))
        self.usage.count(reply)
        if self.listeners:
            exchange = Exchange.of(request, self.name, reply)
            for listener in self.listeners:
                listener(exchange)
        return read_reply(reply, request.schema if shape is None else shape)


def _well_formed(request: Request) -> Request:
    messages = tuple(
        replace(message, text=well_formed(message.text)) for message in request.messages
    )
    return replace(request, messages=messages)


def _templates(settings: Settings, own: Mapping[str, str] | None) -> Templates:
    if own is None and settings.prompts is not None:
        own = read_prompts(settings.prompts)
    return Templates(own or {}, settings.prompts)


def is_address(spec: str) -> bool:
    return bool(_ADDRESS.match(spec.strip()))


def open_model(spec: str, settings: Settings = _DEFAULTS) -> Model:
    """`spec` is an OpenAI-compatible base URL, or a Hugging Face name or folder.

    The server is asked for its models, or the weights are loaded, so that a bad set-up
    shows at once.
    """
    # A mistake in a prompt should not wait for the weights.
    own = _templates(settings, None).own
    if is_address(spec):
        from planproof.llm.backends.server import Server

        server = Server(spec, settings)
        return Model(server, settings, spec=server.address.shown, own_prompts=own)

    from planproof.llm.backends.local import open_local

    return Model(open_local(spec, settings), settings, spec=spec, own_prompts=own)


def origin_of(spec: str | None) -> str | None:
    """The scheme, host and port of a server. None for a model in this process."""
    if spec is None or not is_address(spec):
        return None
    from planproof.llm.backends.address import Address

    return Address.of(spec).origin


def with_key_for(
    spec: str, together: Iterable["Model | str | None"], settings: Settings
) -> Settings:
    """Of models that are used together, the first server gets the key, and no other is
    shown it.
    """
    first = _first_origin(together)
    if origin_of(spec) in (None, first):
        return settings
    return replace(settings, api_key_env=None)


def _first_origin(models: Iterable["Model | str | None"]) -> str | None:
    for model in models:
        spec = model.spec if isinstance(model, Model) else model
        if origin := origin_of(spec):
            return origin
    return None


def open_together(models: Sequence["Model | str | None"]) -> list[Model | None]:
    opened: list[Model | None] = []
    for each in models:
        if isinstance(each, str):
            opened.append(open_model(each, with_key_for(each, models, _DEFAULTS)))
        else:
            opened.append(each)
    return opened


@cache
def _reopened(
    spec: str, settings: Settings, prompts: tuple[tuple[str, str], ...]
) -> Model:
    backend = open_model(spec, replace(settings, prompts=None)).backend
    return Model(backend, settings, spec=spec, own_prompts=dict(prompts))


def replay_model(
    records: Iterable[Mapping[str, Any]],
    name: str,
    settings: Settings = _DEFAULTS,
    own_prompts: Mapping[str, str] | None = None,
) -> Model:
    """Answers from `Exchange.to_json` records.

    It needs no server, no weights and no folder of prompts.
    """
    return Model(Replay(records, name), settings, own_prompts=own_prompts or {})


def replay_described(
    description: Mapping[str, Any], records: Iterable[Mapping[str, Any]]
) -> Model:
    """The replay of the model whose `describe` gave `description`."""
    match description:
        case {"name": str(name), "settings": settings, "prompts": {**prompts}} if all(
            isinstance(text, str) for text in prompts.values()
        ):
            own = {str(file): str(text) for file, text in prompts.items()}
            model = replay_model(records, name, Settings.from_json(settings), own)
            model.spec = description.get("spec")
            if isinstance(model.backend, Replay):
                model.backend.is_reworded = description.get("wording") != WORDING
            return model
    raise ModelError.of(
        "bad-record",
        "the stored model needs a name, settings and the texts of its prompts",
    )
