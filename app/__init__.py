"""Check robot plans from vision-language models before an arm runs them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planproof.authoring.drafting import Draft, draft_pack
    from planproof.authoring.drawing import draw_domain
    from planproof.authoring.from_description import Translated, pack_from_description
    from planproof.authoring.linting import LintResult, lint
    from planproof.authoring.starting import new_pack
    from planproof.authoring.teaching import teach
    from planproof.authoring.testing import PackReport, check_pack
    from planproof.bench.benching import run_bench
    from planproof.cleaning.cleaner import Cleaned
    from planproof.cleaning.files import clean
    from planproof.comparison.comparing import compare
    from planproof.comparison.generating import make_cases
    from planproof.lab.calibrating import CalibrationResult, calibrate, calibrate_from
    from planproof.lab.calibrating_looks import teach_looks
    from planproof.lab.cell_file import CellFile, load_cell
    from planproof.lab.checks import Check
    from planproof.lab.doctor import doctor
    from planproof.llm.model import Model, Settings, open_model
    from planproof.loading import LoadedTask, load
    from planproof.loop.interrupts import Interrupted
    from planproof.loop.limits import Limits
    from planproof.loop.looking import Look
    from planproof.methods.method import Method, build_method
    from planproof.observing import observe
    from planproof.perception.own_measures import Observation, register_measure
    from planproof.plan_result import PlanResult
    from planproof.planning import plan
    from planproof.replaying import replay
    from planproof.robot.arm import Halted
    from planproof.robot.skills import Situation, SkillFailed, register_skill
    from planproof.run_result import RunResult
    from planproof.running import run
    from planproof.study.report import Report
    from planproof.study.runner import Pace
    from planproof.validation import validate
    from planproof.verifier import Finding, InputError, Step, Verdict
    from planproof.verifier.training import Score, reward

__version__ = "0.2.0"

# This file runs on every import of any part, so each name is loaded only when it is first used.
_MODULES = {
    "authoring.drafting": ("Draft", "draft_pack"),
    "authoring.drawing": ("draw_domain",),
    "authoring.linting": ("LintResult", "lint"),
    "authoring.starting": ("new_pack",),
    "authoring.testing": ("PackReport", "check_pack"),
    "authoring.from_description": ("Translated", "pack_from_description"),
    "authoring.teaching": ("teach",),
    "cleaning.cleaner": ("Cleaned",),
    "cleaning.files": ("clean",),
    "bench.benching": ("run_bench",),
    "comparison.comparing": ("compare",),
    "comparison.generating": ("make_cases",),
    "study.report": ("Report",),
    "study.runner": ("Pace",),
    "loop.interrupts": ("Interrupted",),
    "lab.calibrating": ("CalibrationResult", "calibrate", "calibrate_from"),
    "lab.calibrating_looks": ("teach_looks",),
    "lab.cell_file": ("CellFile", "load_cell"),
    "lab.checks": ("Check",),
    "lab.doctor": ("doctor",),
    "loop.limits": ("Limits",),
    "loop.looking": ("Look",),
    "llm.model": ("Model", "Settings", "open_model"),
    "loading": ("LoadedTask", "load"),
    "methods.method": ("Method", "build_method"),
    "observing": ("observe",),
    "perception.own_measures": ("Observation", "register_measure"),
    "plan_result": ("PlanResult",),
    "planning": ("plan",),
    "replaying": ("replay",),
    "robot.arm": ("Halted",),
    "robot.skills": ("Situation", "SkillFailed", "register_skill"),
    "run_result": ("RunResult",),
    "running": ("run",),
    "validation": ("validate",),
    "verifier": ("Finding", "InputError", "Step", "Verdict"),
    "verifier.training": ("Score", "reward"),
}
_EXPORTS = {name: f"{__name__}.{module}" for module, names in _MODULES.items() for name in names}

__all__ = [
    "CalibrationResult", "CellFile", "Check", "Cleaned", "Draft", "Finding", "Halted", "InputError",
    "Interrupted", "Limits", "LintResult", "LoadedTask", "Look", "Method", "Model", "Observation", "Pace",
    "PackReport", "PlanResult", "Report", "RunResult", "Score", "Settings", "Situation", "SkillFailed",
    "Step", "Translated", "Verdict", "build_method", "calibrate", "calibrate_from", "check_pack", "clean",
    "compare", "doctor", "draft_pack", "draw_domain", "lint", "load", "load_cell", "make_cases", "new_pack",
    "observe", "open_model", "pack_from_description", "plan", "register_measure", "register_skill", "replay",
    "reward", "run", "run_bench", "teach", "teach_looks", "validate",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_EXPORTS[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_EXPORTS})
