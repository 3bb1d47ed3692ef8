"""A model in this process, through transformers."""

from planproof.llm.backend import Backend, ModelError
from planproof.llm.settings import Settings


def open_local(spec: str, settings: Settings) -> Backend:
    raise ModelError.of("unsupported", "give the URL of a server")
