"""Check robot plans from vision-language models before an arm runs them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planproof.authoring.drafting import Draft, draft_pack
    from planproof.authoring.drawing import draw_domain
    from planproof.authoring.from_description import Translated, pack_from_description
    from planproof.authoring.pack_lint.linting import LintResult, lint
    from planproof.authoring.starting import new_pack
    from planproof.authoring.teaching import teach
    from planproof.authoring.testing import PackReport, check_pack
    from planproof.cleaning.cleaner import Cleaned
    from planproof.cleaning.files import clean
    from planproof.differences import diff, diff_cases, diff_domains
    from planproof.environments.arm.cell_file import CellFile, load_cell
    from planproof.evaluation.cases.generating import make_cases
    from planproof.evaluation.compare.comparing import compare
    from planproof.evaluation.runner import Pace
    from planproof.evaluation.suites.running import run_bench
    from planproof.lab.calibrating import CalibrationResult, calibrate, calibrate_from
    from planproof.lab.checks import Check
    from planproof.lab.doctor import doctor
    from planproof.lab.look_poses import teach_looks
    from planproof.llm.model import Model, Settings, open_model
    from planproof.methods.method import Method, build_method
    from planproof.observing import observe
    from planproof.perception.look import Look
    from planproof.perception.own_measures import Observation, register_measure
    from planproof.perception.workspace import Area, Hand, KeepOut, Workspace
    from planproof.plan_result import PlanResult
    from planproof.planning import plan
    from planproof.replaying import replay
    from planproof.report.study.tables import Report
    from planproof.robot.arm import Halted, Pose, Reflex
    from planproof.robot.own.interface import JointTrajectory, Robot, RobotCamera
    from planproof.robot.skills import Situation, SkillFailed, register_skill
    from planproof.run_result import RunResult
    from planproof.running import run
    from planproof.settings import Limits
    from planproof.user.interrupts import Interrupted
    from planproof.validation import LoadedTask, load, validate
    from planproof.verifier import Finding, InputError, Step, Verdict
    from planproof.verifier.difference.problems import Difference
    from planproof.verifier.validation.reward import Score, reward

__version__ = "0.2.0"

# This file runs on every import of any part, so each name is loaded only when it is
# first used.
_HOMES = {
    "Draft": "planproof.authoring.drafting",
    "draft_pack": "planproof.authoring.drafting",
    "draw_domain": "planproof.authoring.drawing",
    "Translated": "planproof.authoring.from_description",
    "pack_from_description": "planproof.authoring.from_description",
    "LintResult": "planproof.authoring.pack_lint.linting",
    "lint": "planproof.authoring.pack_lint.linting",
    "new_pack": "planproof.authoring.starting",
    "teach": "planproof.authoring.teaching",
    "PackReport": "planproof.authoring.testing",
    "check_pack": "planproof.authoring.testing",
    "Cleaned": "planproof.cleaning.cleaner",
    "clean": "planproof.cleaning.files",
    "diff": "planproof.differences",
    "diff_cases": "planproof.differences",
    "diff_domains": "planproof.differences",
    "Difference": "planproof.verifier.difference.problems",
    "CellFile": "planproof.environments.arm.cell_file",
    "load_cell": "planproof.environments.arm.cell_file",
    "make_cases": "planproof.evaluation.cases.generating",
    "compare": "planproof.evaluation.compare.comparing",
    "Pace": "planproof.evaluation.runner",
    "run_bench": "planproof.evaluation.suites.running",
    "CalibrationResult": "planproof.lab.calibrating",
    "calibrate": "planproof.lab.calibrating",
    "calibrate_from": "planproof.lab.calibrating",
    "Check": "planproof.lab.checks",
    "doctor": "planproof.lab.doctor",
    "teach_looks": "planproof.lab.look_poses",
    "Model": "planproof.llm.model",
    "Settings": "planproof.llm.model",
    "open_model": "planproof.llm.model",
    "Method": "planproof.methods.method",
    "build_method": "planproof.methods.method",
    "observe": "planproof.observing",
    "Look": "planproof.perception.look",
    "Observation": "planproof.perception.own_measures",
    "register_measure": "planproof.perception.own_measures",
    "PlanResult": "planproof.plan_result",
    "plan": "planproof.planning",
    "replay": "planproof.replaying",
    "Report": "planproof.report.study.tables",
    "Area": "planproof.perception.workspace",
    "Hand": "planproof.perception.workspace",
    "KeepOut": "planproof.perception.workspace",
    "Workspace": "planproof.perception.workspace",
    "Halted": "planproof.robot.arm",
    "Pose": "planproof.robot.arm",
    "Reflex": "planproof.robot.arm",
    "Robot": "planproof.robot.own.interface",
    "RobotCamera": "planproof.robot.own.interface",
    "JointTrajectory": "planproof.robot.own.interface",
    "Situation": "planproof.robot.skills",
    "SkillFailed": "planproof.robot.skills",
    "register_skill": "planproof.robot.skills",
    "RunResult": "planproof.run_result",
    "run": "planproof.running",
    "Limits": "planproof.settings",
    "Interrupted": "planproof.user.interrupts",
    "LoadedTask": "planproof.validation",
    "load": "planproof.validation",
    "validate": "planproof.validation",
    "Finding": "planproof.verifier",
    "InputError": "planproof.verifier",
    "Step": "planproof.verifier",
    "Verdict": "planproof.verifier",
    "Score": "planproof.verifier.validation.reward",
    "reward": "planproof.verifier.validation.reward",
}

__all__ = [
    "Area",
    "CalibrationResult",
    "CellFile",
    "Check",
    "Cleaned",
    "Difference",
    "Draft",
    "Finding",
    "Halted",
    "Hand",
    "InputError",
    "Interrupted",
    "JointTrajectory",
    "KeepOut",
    "Limits",
    "LintResult",
    "LoadedTask",
    "Look",
    "Method",
    "Model",
    "Observation",
    "Pace",
    "PackReport",
    "PlanResult",
    "Pose",
    "Reflex",
    "Report",
    "Robot",
    "RobotCamera",
    "RunResult",
    "Score",
    "Settings",
    "Situation",
    "SkillFailed",
    "Step",
    "Translated",
    "Verdict",
    "Workspace",
    "build_method",
    "calibrate",
    "calibrate_from",
    "check_pack",
    "clean",
    "compare",
    "diff",
    "diff_cases",
    "diff_domains",
    "doctor",
    "draft_pack",
    "draw_domain",
    "lint",
    "load",
    "load_cell",
    "make_cases",
    "new_pack",
    "observe",
    "open_model",
    "pack_from_description",
    "plan",
    "register_measure",
    "register_skill",
    "replay",
    "reward",
    "run",
    "run_bench",
    "teach",
    "teach_looks",
    "validate",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
