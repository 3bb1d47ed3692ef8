"""What one server takes in a request.

It starts from what is known of it, and learns from its refusals.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from planproof.llm.backend import Schema
from planproof.llm.backends.failures import Failure
from planproof.llm.backends.strict import BOUNDS, can_be_strict, strict_form

_OWN_SERVERS = ("vllm", "llamacpp", "sglang", "library")
"""How vLLM, llama.cpp, SGLang and Ollama sign their lists of models.

They take any sampling and schema.
"""


@dataclass(frozen=True)
class Dialect:
    temperature: float | None = None
    """What is sent where the user has set none."""
    schemas: Literal["whole", "strict", "unbounded", "loose", "in the prompt"] = (
        "strict"
    )
    limit_field: str = "max_tokens"

    @classmethod
    def of_owners(cls, owners: Sequence[object]) -> "Dialect":
        if owners and all(owner in _OWN_SERVERS for owner in owners):
            return cls(temperature=0.0, schemas="whole")
        return cls()

    def response_format(self, schema: Schema | None) -> dict[str, Any] | None:
        if schema is None or self.schemas == "in the prompt":
            return None
        described: dict[str, Any] = {"name": "reply", "schema": schema}
        if self.schemas != "loose" and can_be_strict(schema):
            described["strict"] = True
            if self.schemas != "whole":
                described["schema"] = strict_form(
                    schema, bounded=self.schemas == "strict"
                )
        return {"type": "json_schema", "json_schema": described}

    def after(self, failure: Failure, body: Mapping[str, Any]) -> "Dialect | None":
        """What to try once the server has refused this body.

        None if no other wording would help.
        """
        wants_new_field = failure.rejects("max_completion_tokens")
        if self.limit_field == "max_tokens" and wants_new_field:
            return replace(self, limit_field="max_completion_tokens")
        if self.temperature is not None and failure.rejects("temperature"):
            return replace(self, temperature=None)
        if "response_format" not in body:
            return None
        if "strict" in body["response_format"]["json_schema"]:
            if self.schemas != "unbounded" and failure.rejects(*map(str.lower, BOUNDS)):
                return replace(self, schemas="unbounded")
            if failure.rejects("strict"):
                return replace(self, schemas="loose")
        if failure.rejects("response_format", "schema", "grammar"):
            return replace(self, schemas="in the prompt")
        return None
