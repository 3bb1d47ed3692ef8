"""What every model back end is given, and what it hands back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from planproof.verifier import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

Schema = Mapping[str, Any]
"""A JSON schema."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str
    images: "tuple[Image, ...]" = ()
    """Shown before the text."""


@dataclass(frozen=True)
class Request:
    purpose: str
    """Who asks, for the record: `planner`, `critic`. The model does not see it."""
    messages: tuple[Message, ...]
    schema: Schema | None = None
    """Decoding is held to it where the back end can do that.

    The reply is checked all the same.
    """


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    """Whether the token limit ended it."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0


class ModelError(InputError):
    """A model cannot be loaded or reached. The finding says what to do."""


class Backend(Protocol):
    @property
    def name(self) -> str:
        """What a report calls the model. It never holds a key."""

    def complete(self, request: Request) -> Reply:
        """Raises `ModelError` once its retries are used up."""
