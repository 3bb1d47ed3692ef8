"""Names such as `x'` or `a:b`.

PDDL files may have them, though in a reply their signs are markup.
"""

import re
from collections.abc import Iterable

from planproof.verifier.finding import Finding
from planproof.verifier.frozen import replace
from planproof.verifier.pddl.plan import Plan
from planproof.verifier.pddl.problem import Step

_SIGNS = "\"'`*,:[]{}|$\\<>#/=!&"
# While the reply is read, a letter of the Yi script stands for each sign in a name.
_AS_LETTERS = {ord(sign): 0xA000 + ord(sign) for sign in _SIGNS}
_AS_SIGNS = {letter: sign for sign, letter in _AS_LETTERS.items()}
_SIGN = re.compile(f"[{re.escape(_SIGNS)}]")


def names_with_signs(names: Iterable[str]) -> list[str]:
    return sorted(filter(_SIGN.search, names), key=len, reverse=True)


def escaped_name(name: str) -> str:
    return name.translate(_AS_LETTERS)


def escaped(text: str, names: Iterable[str]) -> str:
    """The text with these names written in letters alone."""
    pattern = rf"(?<![\w'-])(?:{'|'.join(map(re.escape, names))})(?![\w-])"
    return re.sub(pattern, lambda match: escaped_name(match[0]), text)


def restored_plan(plan: Plan) -> Plan:
    steps = [
        Step(_restored(step.action), tuple(map(_restored, step.args)))
        for step in plan.steps
    ]
    return replace(
        plan,
        steps=steps,
        garbled={at: _restored(text) for at, text in plan.garbled.items()},
    )


def restored_finding(finding: Finding) -> Finding:
    return replace(finding, message=_restored(finding.message))


def _restored(text: str) -> str:
    return text.translate(_AS_SIGNS)
