"""What Python libraries print for a plan, written again as plain steps."""

import re
from collections.abc import Container

from planproof.verifier.pddl.domain import Domain

_CALL = r"[\w-]++(?:\([^()]*+\))?"
_FRACTION = r"fraction\((\d{1,30}), ([1-9]\d{0,29})\)"
_TIMED_STEP = rf"\({_FRACTION},\s*+({_CALL}),\s*+(?:{_FRACTION}|none)\)"
_SEQUENTIAL = rf"sequentialplan\(\[((?:[\s,]*+{_CALL})*+)[\s,]*+\]\)"
_TIME_TRIGGERED = rf"(?:timetriggeredplan\(|(?=\[\(fraction))\[((?:[\s,]*+{_TIMED_STEP})*+)[\s,]*+\]\)?"
_TYPED = re.compile(r"(?<=[(,\s])([\w-]++)(?::|\s-\s)([\w-]++)(?=[\s,)])")


def steps_of_repr(text: str) -> str | None:
    """From `repr` of a plan of unified-planning's, alone or in its result."""
    if "plan([" not in text and "[(fraction(" not in text:
        return None
    plans = []
    for plan in re.finditer(_SEQUENTIAL, text):
        plans.append(list(map(_applied, re.findall(_CALL, plan[1]))))
    for plan in re.finditer(_TIME_TRIGGERED, text):
        steps = []
        for top, bottom, call, *duration in re.findall(_TIMED_STEP, plan[1]):
            step = f"{_decimal(top, bottom)}: {_applied(call)}"
            if duration[0]:
                step += f" [{_decimal(*duration)}]"
            steps.append(step)
        plans.append(steps)
    if not plans:
        return None
    rest = re.sub(f"{_SEQUENTIAL}|{_TIME_TRIGGERED}", "", text)
    if rest.lstrip().startswith("plangenerationresult("):
        rest = ""
    return "\nanother plan:\n".join(map("\n".join, plans)) + f"\n{rest}"


def without_types(text: str, domain: Domain, objects: Container[str]) -> str:
    """PDDLGym prints `c1:crate`, with `default` in a domain that has no types."""

    def untyped(match: re.Match[str]) -> str:
        name, type_name = match.groups()
        is_type = type_name in domain.types or type_name == "default"
        is_in_step = text.rfind("(", 0, match.start()) > text.rfind(
            ")", 0, match.start()
        )
        if name in objects and is_type and type_name not in objects and is_in_step:
            return name
        if ":" in match[0] and is_type and name not in domain.types and is_in_step:
            return name
        return match[0]

    return _TYPED.sub(untyped, text)


def _applied(call: str) -> str:
    if "(" in call:
        return call
    return f"({call})"


def _decimal(numerator: str, denominator: str) -> str:
    from decimal import Decimal

    return f"{Decimal(numerator) / Decimal(denominator):.12f}".rstrip("0").rstrip(".")
