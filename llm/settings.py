"""How a model is asked.

It is stored with each run, so it holds the key's variable and never the key.
"""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NoReturn

from planproof.verifier import InputError
from planproof.verifier.finding import did_you_mean

DEFAULT_MODEL = "Qwen/Qwen3-VL-8B-Instruct"
KEY_VARIABLE = "PLANPROOF_API_KEY"


@dataclass(frozen=True)
class Settings:
    name: str | None = None
    """The model's name at a server.

    By default the only one that it lists, or else `DEFAULT_MODEL`.
    """
    temperature: float | None = None
    """By default 0, where the back end is known to take that.

    Several hosted models refuse any.
    """
    top_p: float | None = None
    seed: int | None = None
    max_tokens: int = 4096
    timeout: float = 300.0
    """Seconds for one attempt at one reply."""
    retries: int = 2
    """Further attempts after a failure that may pass."""
    prompts: str | os.PathLike[str] | None = None
    """A folder whose files replace the built-in prompts of the same names."""
    device: str | None = None
    """For a model in this process: `cpu`, `cuda`, `cuda:1`, `mps`.

    By default a GPU if there is one.
    """
    api_key_env: str | None = KEY_VARIABLE
    """The name of the environment variable that holds the server's key.

    None sends no key.
    """

    def __post_init__(self) -> None:
        if self.temperature is not None and not _between(self.temperature, 0, 2):
            self._refuse("temperature", "a number from 0 to 2")
        if self.top_p is not None and (
            not _between(self.top_p, 0, 1) or self.top_p == 0
        ):
            self._refuse("top_p", "a number above 0 and at most 1")
        # llama.cpp keeps 32 bits of a seed, and takes the largest value to mean "any".
        if self.seed is not None and not _whole(self.seed, 0, 2**32 - 2):
            self._refuse("seed", f"a whole number from 0 to {2**32 - 2}")
        if not _whole(self.max_tokens, 1, math.inf):
            self._refuse("max_tokens", "a whole number above 0")
        if not _between(self.timeout, 0, 86_400) or self.timeout == 0:
            self._refuse("timeout", "a number of seconds above 0, up to a day")
        if not _whole(self.retries, 0, 20):
            self._refuse("retries", "a whole number from 0 to 20")
        for field in ("name", "device"):
            value = getattr(self, field)
            if value is not None and not (isinstance(value, str) and value.strip()):
                self._refuse(field, "a name")
        if self.prompts is not None:
            if not isinstance(self.prompts, str | os.PathLike):
                self._refuse("prompts", "a folder")
            object.__setattr__(self, "prompts", os.fspath(self.prompts))
        variable = self.api_key_env
        if variable is not None and not re.fullmatch(
            r"[A-Z_][A-Z0-9_]*", str(variable)
        ):
            # The usual mistake is to give the key itself, so the value is not repeated.
            message = (
                "api_key_env must be the name of an environment variable, "
                "in capitals, and not the key"
            )
            raise InputError.of(
                "bad-setting", message, fix=f"export the key as {KEY_VARIABLE}"
            )

    def _refuse(self, field: str, expected: str) -> NoReturn:
        raise InputError.of(
            "bad-setting", f"{field} must be {expected}, not {getattr(self, field)!r}"
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Settings":
        if not isinstance(data, Mapping):
            raise InputError.of(
                "bad-setting", "a model's settings must be a JSON object"
            )
        known = [field.name for field in fields(cls)]
        for key in data:
            if key not in known:
                fix = did_you_mean(str(key), known, "settings")
                raise InputError.of(
                    "bad-setting", f"'{key}' is not a setting of a model", fix=fix
                )
        return cls(**data)


def _between(value: object, low: float, high: float) -> bool:
    return (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and low <= value <= high
    )


def _whole(value: object, low: float, high: float) -> bool:
    return isinstance(value, int) and _between(value, low, high)
