"""Holds decoding to a JSON schema, with llguidance."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from llguidance import LLMatcher
from llguidance.hf import from_tokenizer

from planproof.llm.backend import Schema

# With free whitespace a small model can write blanks until the token limit.
# What llguidance cannot enforce is left to the check that every reply gets.
OPTIONS: Any = {"whitespace_flexible": False, "lenient": True, "coerce_one_of": True}


class SchemaConstraint:
    """A logits processor for one reply."""

    def __init__(self, matcher: Any) -> None:
        self._matcher = matcher
        self._begun = False

    def __call__(self, tokens: Any, scores: Any) -> Any:
        if self._begun:
            self._matcher.consume_token(int(tokens[0, -1]))
        self._begun = True
        bits = np.unpackbits(
            np.frombuffer(self._matcher.compute_bitmask(), np.uint8), bitorder="little"
        )
        allowed = torch.from_numpy(np.resize(bits, scores.shape[-1])).to(scores.device)
        return scores.masked_fill(allowed == 0, -torch.inf)


class Constraints:
    def __init__(self, tokenizer: Any, size: int, ends: list[int]) -> None:
        self._tokenizer = tokenizer
        self._size = size
        self._ends = ends

    @cached_property
    def _vocabulary(self) -> Any:
        # A model's output layer is often wider than its tokenizer.
        size = max(self._size, len(self._tokenizer))
        return from_tokenizer(self._tokenizer, n_vocab=size, eos_token=self._ends[0])

    def of(self, schema: Schema) -> SchemaConstraint | None:
        """None if llguidance cannot take this tokenizer or this schema."""
        try:
            grammar = LLMatcher.grammar_from_json_schema(
                dict(schema), overrides=OPTIONS
            )
            matcher = LLMatcher(self._vocabulary, grammar, log_level=0)
        except ValueError:
            return None
        if matcher.is_error():
            return None
        return SchemaConstraint(matcher)
