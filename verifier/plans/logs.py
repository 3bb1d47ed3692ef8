"""The plan in all that a planner prints."""

import re

from planproof.verifier.finding import InputError
from planproof.verifier.plans.grammar import read_line
from planproof.verifier.plans.lines import Line
from planproof.verifier.plans.vocabulary import PlanVocabulary

# These print each better plan that they find: Fast Downward, OPTIC and POPF, LPG, TFD.
_IMPROVING = (
    r"(?:\[t=[^\]]*+\] )?actual search time:.*|; plan found with metric.*"
    r"|;;;; solution found"
    r"|time: \(action\) \[.*|found new plan:|rescheduled plan:"
)
# FF and its kin, PDDL4J, ENHSP, Madagascar.
_ONCE = (
    r"(?:ff: )?found (?:legal )?plan as follows:?|found plan:|problem solved"
    r"|plan found: \d++ steps"
)
_LOGGER = re.compile(
    r"^(?:\[[\w.-]+-\d++\] )?\[ ?(?:info|debug|warn)\] \[[\d., ]++\](?: \[[\w./]++\])?: "
    r"|^\[[a-z][\w.-]*-\d++\] ",
    re.MULTILINE,
)
_PLANSYS2_COMMAND = re.compile(
    r"^> (?:get|set|remove|run|check|source|help|quit)\b.*", re.MULTILINE
)
# POPF, OPTIC and COLIN.
_CHATTER = re.compile(
    r"^(?:(?:post filtering unreachable actions:|constructing lookup tables:)"
    r"(?:\s*?\[\d++%\])*+[ \t]*+)?"
    r"pruning \(.*|^b \(.*\)(?=;;;; solution found)|^data: (?=\d)",
    re.MULTILINE,
)
_EMPTY = "goal can be simplified to true"
_START = re.compile(rf"({_IMPROVING})|{_ONCE}")
_END = re.compile(
    r"\[t=|plan[ -](?:length|cost)|time spent|solution number|total time"
    r"|\d++ actions in the plan"
    r"|metric ?(?:value|\()|solution with original|makespan|search time|\* all goal"
    r"|b \(|; plan found|[`~]{3}"
)
# FF writes "step" before the first number only. Fast Downward's cost, in "rest  (1)",
# is no argument.
_TRIMMINGS = re.compile(r"^step\s++(?=\d++:)|(?<= )\(\d++\)$")
_SIGNS = (
    "search time",
    "found",
    "(action)",
    "problem solved",
    "problem parsed",
    "sequentialplan:",
    _EMPTY,
)
_PYPERPLAN = r"[\d :,-]{23} info ++"
# ENHSP, pyperplan, and unified-planning, which prints Tamer's plans.
_NO_STEPS = re.compile(
    rf"^(?:plan-length:0|{_PYPERPLAN}plan length: 0)$|^(?:plan: )?sequentialplan:\Z",
    re.M,
)
# Without this, a statistic such as ENHSP's "h(I):3.0" would pass for a step.
_PLANLESS = {
    rf"^{_PYPERPLAN}plan length: \d": (
        "this is pyperplan's log, which does not list the steps",
        "give the file that it wrote beside the problem, whose name ends in .soln",
    ),
    r"\A(?!(?s:.*)^found plan:)(?s:.*)^problem parsed\ngrounding\.\.$": (
        "this is ENHSP's log, and it found no plan",
        None,
    ),
}


def without_chatter(text: str) -> str:
    """Without the marks of ROS's loggers, and the planners' remarks on single steps."""
    text = _LOGGER.sub("", text)
    if "> get plan" in text:
        text = _PLANSYS2_COMMAND.sub("", text)
    return _CHATTER.sub("", text)


def plan_in_log(
    text: str, words: PlanVocabulary, source: str
) -> tuple[str, int] | None:
    """The text with all but the plan's lines left empty, and how many plans it had.

    None if it is no log.
    """
    if not any(sign in text for sign in _SIGNS):
        return None
    lines = [line.strip() for line in text.split("\n")]
    sections: list[list[int]] = []
    inside = improving = False
    for at, line in enumerate(lines):
        if start := _START.fullmatch(line):
            inside = True
            improving = improving or bool(start[1])
            sections.append([])
        elif inside and not _END.match(line):
            if line and line[0] != ";" and not line.endswith(": reach-goal"):
                sections[-1].append(at)
        else:
            inside = False
            if words.names_action(line) and _is_step(read_line(at, line, words), line):
                return None
    plans = []
    for section in sections:
        if any(words.names_action(lines[at]) for at in section):
            plans.append(section)
    if not plans:
        if _is_empty_plan("\n".join(lines).strip(), source):
            return "", 1
        return None
    if len(plans) > 1 and not improving:
        return None
    steps = [""] * len(lines)
    for at in plans[-1]:
        steps[at] = _TRIMMINGS.sub("", lines[at])
    return "\n".join(steps), len(plans)


def _is_step(read: Line, text: str) -> bool:
    """A planner that remarks on a step has words before it, and no time."""
    if not read.steps:
        return False
    return read.listed or text.lstrip("( ").startswith(read.steps[0].action)


def _is_empty_plan(log: str, source: str) -> bool:
    """Whether a log without steps says that none is needed.

    Raises `InputError` if it has no plan.
    """
    if _EMPTY in log or "plan length: 0 step" in log or _NO_STEPS.search(log):
        return True
    for pattern, (message, fix) in _PLANLESS.items():
        if re.search(pattern, log, re.M):
            raise InputError.of("no-plan", message, source, fix=fix)
    return False
