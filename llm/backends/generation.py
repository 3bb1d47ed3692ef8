"""Replies from a transformers model in this process."""

import re
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from jinja2 import TemplateError

from planproof.llm.backend import Message, ModelError, Reply, Request
from planproof.llm.backends.chat import opaque, pause, with_schema_in_prompt
from planproof.llm.backends.constraint import Constraints
from planproof.llm.backends.local import is_out_of_memory, out_of_memory
from planproof.llm.settings import DEFAULT_MODEL, Settings
from planproof.perception.weights import quiet_transformers


@contextmanager
def quiet() -> Iterator[None]:
    with quiet_transformers(), warnings.catch_warnings(action="ignore"):
        yield


class Generator:
    def __init__(
        self, name: str, model: Any, processor: Any, settings: Settings
    ) -> None:
        """`processor` is the tokenizer itself for a model that reads only text."""
        self.name = name
        self._model = model
        self._processor = processor
        self._settings = settings
        self._tokenizer = getattr(processor, "tokenizer", processor)
        self._sees = self._tokenizer is not processor
        text = model.config.get_text_config()
        self._context = getattr(text, "max_position_embeddings", None)
        ends = model.generation_config.eos_token_id
        if not isinstance(ends, list):
            ends = [ends]
        ends = [self._tokenizer.eos_token_id, *ends]
        self._ends = [token for token in dict.fromkeys(ends) if token is not None]
        self._constraints = Constraints(self._tokenizer, text.vocab_size, self._ends)
        special = [
            token.content
            for token in self._tokenizer.added_tokens_decoder.values()
            if token.special
        ]
        self._special = re.compile("|".join(map(re.escape, special)) or "(?!)")

    def complete(self, request: Request) -> Reply:
        if not self._sees and any(message.images for message in request.messages):
            fix = f"use a vision-language model, such as {DEFAULT_MODEL}"
            raise ModelError.of(
                "text-only",
                f"'{self.name}' reads only text, and this has a picture",
                fix=fix,
            )
        for attempt in range(self._settings.retries + 1):
            if attempt:
                # Memory is the one thing that may be there later: a GPU is often
                # shared.
                torch.cuda.empty_cache()
                pause(attempt)
            try:
                with quiet(), torch.inference_mode():
                    return self._generate(request)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
        raise out_of_memory(self.name)

    def _generate(self, request: Request) -> Reply:
        settings = self._settings
        started = time.monotonic()
        constraint = None
        if request.schema is not None:
            constraint = self._constraints.of(request.schema)
        if constraint:
            inputs = self._inputs(request.messages)
        else:
            inputs = self._inputs(with_schema_in_prompt(request))
        length = inputs["input_ids"].shape[1]
        limit = self._reply_limit(length)
        device = self._model.device
        devices = [] if device.type == "cpu" else [device]
        with torch.random.fork_rng(
            devices, enabled=settings.seed is not None, device_type=device.type
        ):
            if settings.seed is not None:
                torch.manual_seed(settings.seed)
            output = self._model.generate(
                **inputs,
                **self._sampling(),
                do_sample=bool(settings.temperature),
                num_beams=1,
                max_new_tokens=limit,
                max_time=max(settings.timeout - (time.monotonic() - started), 0.0),
                eos_token_id=self._ends,
                logits_processor=[constraint] if constraint else None,
            )
        tokens = output[0, length:].tolist()
        ended = tokens[-1] in self._ends
        if not ended and len(tokens) < limit:
            message = f"'{self.name}' gave no answer in time: {settings.timeout:g} s"
            raise ModelError.of(
                "timeout",
                message,
                fix="raise --timeout, lower --max-tokens, or use a GPU",
            )
        text = self._tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return Reply(text, not ended, length, len(tokens), time.monotonic() - started)

    def _reply_limit(self, length: int) -> int:
        """The most tokens that may follow a prompt of that length."""
        limit = self._settings.max_tokens
        if self._context:
            limit = min(limit, self._context - length)
        if limit < 1:
            message = (
                f"the request has {length} tokens, "
                f"and '{self.name}' takes {self._context} in all"
            )
            raise ModelError.of(
                "context-overflow", message, fix="use a model with a longer context"
            )
        return limit

    def _sampling(self) -> dict[str, float]:
        if not self._settings.temperature:
            return {}
        return {
            "temperature": float(self._settings.temperature),
            "top_p": self._settings.top_p or 1.0,
            "top_k": 0,
        }

    def _inputs(self, messages: tuple[Message, ...]) -> Any:
        chat = []
        for message in messages:
            # An instruction that spells a control token, such as <image>, stays text.
            text = self._special.sub(
                lambda found: f"{found[0][0]} {found[0][1:]}", message.text
            )
            parts = [
                {"type": "image", "image": opaque(image)} for image in message.images
            ]
            content = [*parts, {"type": "text", "text": text}] if self._sees else text
            chat.append({"role": message.role, "content": content})
        try:
            inputs = self._processor.apply_chat_template(
                chat,
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
            )
        except (TemplateError, ValueError) as error:
            problem = f"'{self.name}' cannot take this request: {error}"
            raise ModelError.of(
                "rejected", problem, fix="try another model or picture"
            ) from None
        inputs = inputs.to(self._model.device)
        if self._sees:
            return inputs.to(self._model.dtype)
        return inputs
