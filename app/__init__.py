"""Check robot plans from vision-language models before an arm runs them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planproof.interrupts import Interrupted
    from planproof.lab.cell_file import CellFile, load_cell
    from planproof.limits import Limits
    from planproof.llm.model import Model, Settings, open_model
    from planproof.loading import LoadedTask, load
    from planproof.methods import Method, build_method
    from planproof.observing import observe
    from planproof.plan_result import PlanResult
    from planproof.planning import plan
    from planproof.replaying import replay
    from planproof.run_result import RunResult
    from planproof.running import run
    from planproof.validation import validate
    from planproof.verifier import Finding, InputError, Step, Verdict
    from planproof.verifier.training import Score, reward

__version__ = "0.1.0"

# This file runs on every import of any part, so each name is loaded only when it is first used.
_EXPORTS = {
    "CellFile": "planproof.lab.cell_file",
    "Finding": "planproof.verifier",
    "InputError": "planproof.verifier",
    "Interrupted": "planproof.interrupts",
    "Limits": "planproof.limits",
    "LoadedTask": "planproof.loading",
    "Method": "planproof.methods",
    "Model": "planproof.llm.model",
    "PlanResult": "planproof.plan_result",
    "RunResult": "planproof.run_result",
    "Score": "planproof.verifier.training",
    "Settings": "planproof.llm.model",
    "Step": "planproof.verifier",
    "Verdict": "planproof.verifier",
    "build_method": "planproof.methods",
    "load": "planproof.loading",
    "load_cell": "planproof.lab.cell_file",
    "observe": "planproof.observing",
    "open_model": "planproof.llm.model",
    "plan": "planproof.planning",
    "replay": "planproof.replaying",
    "reward": "planproof.verifier.training",
    "run": "planproof.running",
    "validate": "planproof.validation",
}

__all__ = [
    "CellFile",
    "Finding",
    "InputError",
    "Interrupted",
    "Limits",
    "LoadedTask",
    "Method",
    "Model",
    "PlanResult",
    "RunResult",
    "Score",
    "Settings",
    "Step",
    "Verdict",
    "build_method",
    "load",
    "load_cell",
    "observe",
    "open_model",
    "plan",
    "replay",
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
