"""Check robot plans from vision-language models before an arm runs them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planproof.cycle import Limits
    from planproof.observing import observe
    from planproof.running import RunResult, run
    from planproof.validation import validate
    from planproof.verifier import Finding, InputError, Step, Verdict

__version__ = "0.1.0"

# This file runs on every import of any part, so each name is loaded only when it is first used.
_EXPORTS = {
    "Finding": "planproof.verifier",
    "InputError": "planproof.verifier",
    "Limits": "planproof.cycle",
    "RunResult": "planproof.running",
    "Step": "planproof.verifier",
    "Verdict": "planproof.verifier",
    "observe": "planproof.observing",
    "run": "planproof.running",
    "validate": "planproof.validation",
}

__all__ = ["Finding", "InputError", "Limits", "RunResult", "Step", "Verdict", "observe", "run", "validate"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_EXPORTS[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_EXPORTS})
