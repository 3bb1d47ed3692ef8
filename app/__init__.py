"""Check robot plans from vision-language models before an arm runs them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planproof.cycle import Limits
    from planproof.loading import LoadedTask, load
    from planproof.observing import observe
    from planproof.running import RunResult, run
    from planproof.validation import validate
    from planproof.verifier import Finding, InputError, Step, Verdict
    from planproof.verifier.training import Score, reward

__version__ = "0.1.0"

# This file runs on every import of any part, so each name is loaded only when it is first used.
_EXPORTS = {
    "Finding": "planproof.verifier",
    "InputError": "planproof.verifier",
    "Limits": "planproof.cycle",
    "LoadedTask": "planproof.loading",
    "RunResult": "planproof.running",
    "Score": "planproof.verifier.training",
    "Step": "planproof.verifier",
    "Verdict": "planproof.verifier",
    "load": "planproof.loading",
    "observe": "planproof.observing",
    "reward": "planproof.verifier.training",
    "run": "planproof.running",
    "validate": "planproof.validation",
}

__all__ = [
    "Finding",
    "InputError",
    "Limits",
    "LoadedTask",
    "RunResult",
    "Score",
    "Step",
    "Verdict",
    "load",
    "observe",
    "reward",
    "run",
    "validate",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_EXPORTS[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_EXPORTS})
